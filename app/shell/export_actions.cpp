#include "app/shell/export_actions.h"

#include "app/session/stem_export.h"
#include "app/shell/speech_exporter.h"
#include "app/shell/stems_dialog.h"
#include "core/features/project/command.h"
#include "core/features/project/segments.h"
#include "core/io/mat_file.h"
#include "core/io/model_file.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/plots/plot.h"
#include "widgets/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMainWindow>
#include <QMenu>
#include <QStatusBar>

namespace sunder {
namespace {

QString getModelFileFilter() {
    return ExportActions::tr("Sunder models (*.npz);;All files (*)");
}

} // namespace

ExportActions::ExportActions(ApplicationContext& appContext, QMainWindow& window, Workbench& workbench,
                             NoticeBar& notices)
    : appContext_(appContext), window_(window), workbench_(workbench),
      speechExporter_(new SpeechExporter(appContext.session, notices)) {
    window.statusBar()->addPermanentWidget(speechExporter_);
    saveModelAction_->setShortcut(tr("Ctrl+M"));
    batchAction_->setShortcut(tr("Ctrl+B"));
    copyCommandAction_->setShortcut(tr("Ctrl+Shift+C"));
    connect(saveModelAction_, &QAction::triggered, this,
            [this] { writeModel(tr("Save the model"), getModelFileFilter(), "model.npz", saveModel); });
    connect(exportMatlabAction_, &QAction::triggered, this, [this] {
        writeModel(tr("Export the dictionaries"), tr("MATLAB files (*.mat)"), "dictionaries.mat", exportMatlab);
    });
    connect(exportStemsAction_, &QAction::triggered, this, &ExportActions::exportStems);
    connect(batchAction_, &QAction::triggered, this, [this] { showStemsDialog(true); });
    connect(copyCommandAction_, &QAction::triggered, this, &ExportActions::copyCommand);

    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        workbench_.showMessage({});
        workbench_.showError(message);
    });
    connect(&runner_, &JobRunner::busyChanged, this, &ExportActions::refresh);
    connect(&appContext.session.document(), &Document::changed, this, &ExportActions::refresh);
    refresh();
}

void ExportActions::addToMenu(QMenu& menu) {
    menu.addAction(tr("&Load model…"), this, [this] {
        if (const auto file = promptForFile(&window_, tr("Load a model"), getModelFileFilter())) {
            appContext_.inputs.loadModel(*file);
        }
    });
    menu.addActions({saveModelAction_, exportMatlabAction_});
    menu.addSeparator();
    menu.addActions({speechExporter_->getAction(), exportStemsAction_, batchAction_});
    QMenu* plots = menu.addMenu(tr("Export &plot"));
    plots->setObjectName("plotMenu");
    connect(&menu, &QMenu::aboutToShow, this, [this, plots] { populatePlotMenu(*plots); });
}

bool ExportActions::isBusy() const {
    return runner_.isBusy() || speechExporter_->isBusy() || (dialog_ && dialog_->isBusy());
}

void ExportActions::refresh() {
    const Request& request = appContext_.session.document().request();
    const MethodDescriptor& method = getMethod(request.settings.method);
    saveModelAction_->setEnabled(request.hasModelInputs() && !runner_.isBusy());
    exportMatlabAction_->setEnabled(saveModelAction_->isEnabled() && method.hasDictionaries());
    copyCommandAction_->setEnabled(hasCliCommand(request) && !runner_.isBusy());
    batchAction_->setEnabled(canSeparateOtherRecordings(request));
    exportStemsAction_->setEnabled(request.canSeparate());
    // The shortcut does the same as the Export button of the mode.
    const QKeySequence exportKey(tr("Ctrl+E"));
    const bool exportsSpeech = appContext_.session.document().isInDenoiseMode();
    speechExporter_->getAction()->setShortcut(exportsSpeech ? exportKey : QKeySequence());
    exportStemsAction_->setShortcut(exportsSpeech ? QKeySequence() : exportKey);
}

void ExportActions::writeModel(const QString& title, const QString& filter, const std::filesystem::path& name,
                               ModelWriter write) {
    const auto file = promptForSavePath(&window_, title, filter, name);
    if (!file) {
        return;
    }
    workbench_.showMessage(tr("Writing %1…").arg(formatPath(*file)));
    runner_.start(
        [this, request = appContext_.session.document().request(), file = *file,
         write](const TaskContext& taskContext) {
            write(*appContext_.session.computeModel(request, taskContext), file, IfExists::Replace);
        },
        [this, file = *file] { workbench_.showMessage(tr("Wrote %1").arg(formatPath(file))); });
}

void ExportActions::exportStems() {
    if (exportStemsAction_->isEnabled()) {
        showStemsDialog(false);
    }
}

void ExportActions::exportSpeech() {
    if (QAction* action = speechExporter_->getAction(); action->isEnabled()) {
        action->trigger();
    }
}

void ExportActions::showStemsDialog(bool forBatch) {
    if (!dialog_ || !dialog_->isBusy()) {
        delete dialog_;
        dialog_ =
            new StemsDialog(appContext_, forBatch ? StemsDialog::Mode::Batch : StemsDialog::Mode::Result, &window_);
    }
    dialog_->show();
    dialog_->activateWindow();
}

void ExportActions::copyCommand() {
    runner_.start(
        [this, request = appContext_.session.document().request()](const TaskContext& taskContext) {
            return formatCliCommand(limitSegmentDuration(request, appContext_.session.pipeline(), taskContext));
        },
        [this](const std::string& command) {
            QGuiApplication::clipboard()->setText(toQString(command));
            workbench_.showMessage(tr("Copied the command that reproduces this result."));
        });
}

void ExportActions::populatePlotMenu(QMenu& menu) {
    menu.clear();
    for (Plot* plot : window_.findChildren<Plot*>()) {
        if (plot->isVisible() && !plot->isEmpty()) {
            menu.addAction(plot->title().replace('&', "&&") + "…", plot, &Plot::showExportDialog);
        }
    }
    menu.setEnabled(!menu.isEmpty());
}

} // namespace sunder
