#pragma once

#include "core/external/external_system.h"

#include <QStringList>

#include <functional>

class QWidget;

namespace sunder {

/// Opens a window-modal dialog for the name and the file, directory or command of an external system. `onAccepted`
/// receives a valid system whose name is not among `usedNames`. The user typed its command, which counts as confirmed.
void showSystemDialog(QWidget& parent, const QStringList& usedNames, std::function<void(ExternalSystem)> onAccepted);

/// Opens a window-modal dialog that shows `commands` whole, as plain text, and says that they come from the file
/// `originName`. `onConfirmed` is called only if the user chooses to run them, which is not the default button.
void showCommandConfirmation(QWidget& parent, const QStringList& commands, const QString& originName,
                             std::function<void()> onConfirmed);

} // namespace sunder
