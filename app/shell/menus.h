#pragma once

#include "app/session/application_context.h"
#include "app/views/common/view.h"

class QMenu;

namespace sunder {

/// Adds the actions for undo, redo, pinning, adding a system, default settings, cancelling and reloading.
void populateEditMenu(QMenu& menu, ApplicationContext& appContext, Workbench& workbench);

void populateHelpMenu(QMenu& menu, QWidget& window);

/// Adds a submenu of mutually exclusive `labels`. `onSelected` receives the index of the triggered one.
void addChoiceMenu(QMenu& menu, const QString& title, const QStringList& labels, int selectedIndex,
                   const std::function<void(int)>& onSelected);

} // namespace sunder
