#include "app/shell/shortcut_filter.h"

#include <QCoreApplication>
#include <QKeyEvent>

#include <algorithm>
#include <array>

namespace sunder {

ShortcutFilter::ShortcutFilter(QObject* parent) : QObject(parent) {
    QCoreApplication::instance()->installEventFilter(this);
}

bool ShortcutFilter::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride) {
        return false;
    }
    constexpr std::array editingKeys{QKeySequence::SelectAll, QKeySequence::Copy, QKeySequence::Cut,
                                     QKeySequence::Paste,     QKeySequence::Undo, QKeySequence::Redo};
    const auto* key = static_cast<QKeyEvent*>(event);
    return key->modifiers().testFlag(Qt::ControlModifier) && key->key() >= Qt::Key_A && key->key() <= Qt::Key_Z &&
           std::ranges::none_of(editingKeys, [key](auto standardKey) { return key->matches(standardKey); });
}

} // namespace sunder
