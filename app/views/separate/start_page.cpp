#include "app/views/separate/start_page.h"

#include "app/session/application_context.h"
#include "app/views/common/view.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace sunder {

StartPage::StartPage(ApplicationContext& appContext, Workbench& workbench) : workbench_(workbench) {
    auto* actionGrid = new QGridLayout;
    actionGrid->setSpacing(14);
    actionGrid->setColumnStretch(1, 1);
    const auto addStartButton = [&](const QString& label, const QString& explanation,
                                    const std::function<void()>& onClicked) {
        auto* button = new QPushButton(label);
        button->setMinimumHeight(fontMetrics().height() * 5 / 2);
        button->setAccessibleDescription(explanation);
        connect(button, &QPushButton::clicked, this, onClicked);
        const int row = actionGrid->rowCount();
        actionGrid->addWidget(button, row, 0);
        actionGrid->addWidget(makeNote(explanation), row, 1);
    };
    addStartButton(tr("Clean up a recording…"), tr("Or drop it here. It needs no other audio and no settings."),
                   [this] { workbench_.showOpenRecordingDialog(); });
    addStartButton(tr("Open the demo"), tr("A finished separation. Press Space, and drag λS while it plays."),
                   [this] { workbench_.openDemo(); });
    addStartButton(tr("Train on a speech directory…"), tr("Add a noise recording, and find the best λS and λN for it."),
                   [this, &appContext] {
                       if (const auto directory = promptForDirectory(this, tr("Training speech"))) {
                           appContext.inputs.replaceSources(InputEditor::Role::Speech, {{*directory}});
                       }
                   });
    addStartButton(tr("Open a project…"), tr("Or drop a project or a model on the window."),
                   [this] { workbench_.showOpenProjectDialog(); });

    auto* card = new QWidget;
    card->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 86);
    column_ = new QVBoxLayout(card);
    column_->setSpacing(16);
    column_->addWidget(makeHeading(tr("Drop a recording to remove its noise"), 1.8));
    column_->addLayout(actionGrid);

    auto* page = new QGridLayout(this);
    page->addWidget(card, 1, 1);
    page->setRowStretch(0, 2);
    page->setRowStretch(2, 3);
    page->setColumnStretch(0, 1);
    page->setColumnStretch(1, 100);
    page->setColumnStretch(2, 1);
}

void StartPage::showEvent(QShowEvent* /*event*/) {
    constexpr int maxRecentCount = 5;
    if (recent_ != nullptr) {
        recent_->hide();
        recent_->deleteLater();
    }
    recent_ = new QWidget;
    auto* list = new QVBoxLayout(recent_);
    list->setContentsMargins({});
    list->setSpacing(0);
    for (const QString& file : workbench_.getRecentProjects().mid(0, maxRecentCount)) {
        if (list->isEmpty()) {
            list->addWidget(makeHeading(tr("Recent projects")));
            list->addSpacing(4);
        }
        auto* button = new QToolButton;
        button->setAutoRaise(true);
        button->setText(QFileInfo(file).completeBaseName().replace('&', "&&"));
        button->setToolTip(escapeRichText(file));
        connect(button, &QToolButton::clicked, this, [this, file] { workbench_.openProject(toPath(file)); });
        list->addWidget(button);
    }
    column_->addWidget(recent_);
}

} // namespace sunder
