#pragma once

#include <QObject>

namespace sunder {

/// Keeps the menus' Ctrl+letter shortcuts working while a text field has the focus. On X11 and Wayland, Qt's text
/// fields claim Emacs bindings such as Ctrl+E. They keep those of the clipboard, selection and undo.
class ShortcutFilter : public QObject {
public:
    /// Filters the application's events until it is destroyed.
    explicit ShortcutFilter(QObject* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace sunder
