<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sunder-project">
    <comment>Sunder project</comment>
    <sub-class-of type="application/json"/>
    <icon name="sunder"/>
    <glob pattern="*.sunder"/>
  </mime-type>
</mime-info>
