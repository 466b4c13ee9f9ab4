set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Runtime)

# Debian 12's own C++ runtime is too old for GCC 16's code, so the programs carry theirs.
foreach(program sunder sunder-cli)
    target_link_options(${program} PRIVATE "$<$<CONFIG:Release>:-static-libstdc++;-static-libgcc>")

    set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
    execute_process(COMMAND gzip -9n INPUT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/${program}.1 OUTPUT_FILE ${page}
        COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program}.1)
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(TARGETS ${program} DESTINATION bin)
endforeach()

# The programs look in ../share/sunder, whatever the prefix.
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/sunder/demo DESTINATION share/sunder)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/sunder/manual)
install(FILES sunder.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES sunder.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES sunder.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sunder)

# No tool can see what is loaded at run time: Qt's platform plug-ins, a font, FFmpeg and libmatio.
string(REGEX MATCH "^[0-9]+" avformatMajor ${SUNDER_LAZY_libavformat_VERSION})
string(REPLACE ".so." "" matioPackage ${SUNDER_MATIO_SONAME})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libavformat${avformatMajor}, ${matioPackage}, qt6-qpa-plugins, qt6-wayland, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pulseaudio | pipewire-pulse")
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Sunder Runtime /)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_NAME sunder)
set(CPACK_PACKAGE_CONTACT "The Sunder project <sunder@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION [[
A workbench that trains speech and noise dictionaries by non-negative matrix
factorization, tunes them by eye and ear, and separates recordings with them.
It has a window (sunder) and a command line (sunder-cli).]])
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
include(CPack)
