#pragma once

#include "app/session/application_context.h"
#include "app/views/common/view.h"
#include "core/io/files.h"

#include <QPointer>

class QMainWindow;
class QMenu;

namespace sunder {

class NoticeBar;
class SpeechExporter;
class StemsDialog;

/// The menu actions that export models, stems, plots and commands. Each exports the full result, never a preview.
class ExportActions : public QObject {
    Q_OBJECT

public:
    /// Adds the progress of the speech export to the status bar of `window`. Its outcome appears in `notices`.
    ExportActions(ApplicationContext& appContext, QMainWindow& window, Workbench& workbench, NoticeBar& notices);

    void addToMenu(QMenu& menu);
    [[nodiscard]] QAction* copyCommandAction() const { return copyCommandAction_; }

    void exportStems();
    void exportSpeech();
    [[nodiscard]] bool isBusy() const;

private:
    using ModelWriter = void (*)(const Model&, const std::filesystem::path&, IfExists);

    void writeModel(const QString& title, const QString& filter, const std::filesystem::path& name, ModelWriter write);
    void showStemsDialog(bool forBatch);
    void copyCommand();
    void populatePlotMenu(QMenu& menu);
    void refresh();

    ApplicationContext& appContext_;
    QWidget& window_;
    Workbench& workbench_;
    SpeechExporter* speechExporter_;
    QAction* saveModelAction_ = new QAction(tr("Save &model…"), this);
    QAction* exportMatlabAction_ = new QAction(tr("Export dictionaries to MA&TLAB…"), this);
    QAction* exportStemsAction_ = new QAction(tr("&Export stems…"), this);
    QAction* batchAction_ = new QAction(tr("Separate a d&irectory…"), this);
    QAction* copyCommandAction_ = new QAction(tr("&Copy as command"), this);
    QPointer<StemsDialog> dialog_;
    JobRunner runner_;
};

} // namespace sunder
