#include "app/shell/mode_button.h"

#include <QAction>

namespace sunder {

ModeButton::ModeButton(Document& document, Workbench& workbench, QWidget* parent)
    : QToolButton(parent), document_(document) {
    auto* action = new QAction(this);
    action->setShortcut(tr("Ctrl+R"));
    action->setAutoRepeat(false);
    setDefaultAction(action);
    connect(action, &QAction::triggered, this, [this, &workbench] {
        document_.isInDenoiseMode() ? workbench.showView("separate") : document_.setMode(WindowMode::Denoise);
    });
    connect(&document, &Document::changed, this, &ModeButton::refresh);
    refresh();
}

void ModeButton::refresh() {
    QAction* action = defaultAction();
    const bool isDenoising = document_.isInDenoiseMode();
    action->setText(isDenoising ? tr("&Research controls") : tr("Simple &view"));
    action->setToolTip(isDenoising ? tr("Show the methods, settings, scores and all views (Ctrl+R)")
                                   : tr("Show only the recording before and after (Ctrl+R)"));
    action->setEnabled(supportsDenoiseMode(document_.inputs()));
    setVisible(action->isEnabled());
}

} // namespace sunder
