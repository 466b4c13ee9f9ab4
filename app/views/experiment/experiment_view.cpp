#include "app/session/experiment_controller.h"
#include "app/views/common/system_dialogs.h"
#include "app/views/common/view.h"
#include "app/views/experiment/corpus_form.h"
#include "app/views/experiment/experiment_form.h"
#include "app/views/experiment/make_view.h"
#include "app/views/experiment/results_panel.h"
#include "app/views/experiment/system_list.h"
#include "core/base/error.h"
#include "core/features/experiment/manifest.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QClipboard>
#include <QDesktopServices>
#include <QGridLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>
#include <QUrl>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

constexpr auto noticeId = "experiment.notice";
constexpr auto failureNoticeId = "experiment.failures";

class ExperimentView : public View {
    Q_DECLARE_TR_FUNCTIONS(ExperimentView)

public:
    explicit ExperimentView(const ViewContext& context)
        : View(context), controller_(context.session.pipeline().systemRunner()) {
        auto* introduction = makeNote(
            tr("Choose the audio and the methods, and press Run.\n\nFor each noise and SNR, every method is trained, "
               "tuned on the validation set and scored once on the test set.\nThe output directory "
               "gets CSV files, Markdown and LaTeX tables, and a report to share."));
        introduction->setAlignment(Qt::AlignCenter);
        pages_->addWidget(introduction);
        pages_->addWidget(resultsPanel_);
        progress_->setObjectName("experiment.progress");

        auto* resultsLayout = new QVBoxLayout;
        resultsLayout->addWidget(notices_);
        resultsLayout->addWidget(pages_, 1);
        resultsLayout->addWidget(progress_);
        auto* layout = new QHBoxLayout(this);
        layout->addWidget(makeSidePanel());
        layout->addLayout(resultsLayout, 1);

        connectController();
        connect(&form_->getSystemList(), &SystemList::systemEntered, this,
                [this](const ExternalSystem& system) { controller_.confirmCommands({system.command}); });
        refreshOn(session().document(), &Document::changed, [this] { showDocument(); });
        updateControls();
    }

    /// The panel refers to `controller_`, which is destroyed before the child widgets.
    ~ExperimentView() override { delete resultsPanel_; }

    [[nodiscard]] bool usesSettingsPanel() const override { return false; }

    [[nodiscard]] bool isIdle() const override { return controller_.isIdle() && form_->getCorpusForm().isIdle(); }

private:
    void connectController() {
        connect(progress_, &ProgressStrip::cancelled, &controller_, &ExperimentController::cancel);
        connect(&controller_, &ExperimentController::progressed, this,
                [this](const QString& text, double fraction) { progress_->showProgress(text, fraction); });
        connect(&controller_, &ExperimentController::busyChanged, this, &ExperimentView::updateControls);
        connect(&controller_, &ExperimentController::failed, this, &ExperimentView::showError);
        connect(&controller_, &ExperimentController::runFinished, this, &ExperimentView::showOutputConflict);
        connect(&controller_, &ExperimentController::runFinished, this, &ExperimentView::showSystemFailures);
        connect(&controller_, &ExperimentController::resultsReplaced, this, &ExperimentView::showResults);
        connect(&controller_, &ExperimentController::optionsLoaded, this, [this](const ExperimentOptions& options) {
            openedManifest_ = controller_.outputDirectory() / manifestName;
            form_->setOptions(options, controller_.outputDirectory());
        });
        connect(&controller_, &ExperimentController::utteranceRequestReady, this, [this](const Request& request) {
            form_->getCorpusForm().detachFromLoadedAudio(); // the utterance replaces the loaded audio
            workbench().openRequest(request);
        });
    }

    void showDocument() {
        const Document& document = session().document();
        form_->getCorpusForm().setLoadedAudio(makeCorpusRequest(document.inputs()));
        std::vector<ExternalSystem> systems;
        for (const Pin& pin : document.pins()) {
            if (pin.request.system) {
                systems.push_back(*pin.request.system);
            }
        }
        form_->getSystemList().offerSystems(std::move(systems));
    }

    QPushButton* makeButton(const QString& name, const QString& label, std::function<void()> action) {
        auto* button = new QPushButton(label);
        button->setObjectName("experiment." + name);
        connect(button, &QPushButton::clicked, this, [this, action = std::move(action)] {
            notices_->remove(noticeId);
            try {
                action();
            } catch (const Error& error) {
                showError(toQString(error.what()));
            }
        });
        return button;
    }

    QWidget* makeSidePanel() {
        auto* scrollArea = new QScrollArea;
        scrollArea->setWidget(form_);
        scrollArea->setWidgetResizable(true);
        scrollArea->setFrameShape(QFrame::NoFrame);
        scrollArea->setFocusPolicy(Qt::NoFocus);
        scrollArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        runButton_ = makeButton("run", tr("Run"), [this] { startRun(); });
        openButton_ = makeButton("open", tr("Open results…"), [this] { openResults(); });
        reportButton_ = makeButton("report", tr("Show report"), [this] { showReport(); });

        auto* panel = new QWidget;
        panel->setFixedWidth(fontMetrics().averageCharWidth() * 42);
        auto* layout = new QGridLayout(panel);
        layout->setContentsMargins({});
        layout->addWidget(scrollArea, 0, 0, 1, 2);
        layout->addWidget(runButton_, 1, 0);
        layout->addWidget(reportButton_, 1, 1);
        layout->addWidget(openButton_, 2, 0);
        layout->addWidget(makeButton("copy", tr("Copy as command"), [this] { copyCommand(); }), 2, 1);
        return panel;
    }

    void startRun() {
        const ExperimentOptions options = form_->options();
        const std::filesystem::path directory = form_->outputDirectory();
        if (form_->isPesqCommandTyped()) {
            controller_.confirmCommands({options.pesq.command});
        }
        const std::vector<std::string> commands = controller_.listUnconfirmedCommands(options);
        if (commands.empty()) {
            controller_.startRun(options, directory);
            return;
        }
        QStringList texts;
        std::ranges::transform(commands, std::back_inserter(texts), toQString);
        showCommandConfirmation(*this, texts, formatCommandOrigins(commands), [this, commands, options, directory] {
            controller_.confirmCommands(commands);
            controller_.startRun(options, directory);
        });
    }

    /// A command that the user did not type is from a pin or from the opened experiment.
    [[nodiscard]] QString formatCommandOrigins(const std::vector<std::string>& commands) const {
        QStringList origins;
        for (const std::string& command : commands) {
            origins += form_->getSystemList().isOfferedCommand(command) ? tr("the project's pins")
                                                                        : formatPath(openedManifest_);
        }
        origins.removeDuplicates();
        return origins.join(", ");
    }

    void showSystemFailures() {
        QStringList lines;
        if (controller_.hasResults()) {
            std::ranges::transform(describeSystemFailures(controller_.results()), std::back_inserter(lines), toQString);
        }
        notices_->post(failureNoticeId, {Notice::Kind::Warning, lines.join('\n')});
    }

    /// An empty `message` removes the notice.
    void showOutputConflict(const QString& message) {
        const auto replaceOutputs = [this] {
            controller_.restartReplacingOutputs();
            notices_->remove(noticeId);
        };
        notices_->post(noticeId, {Notice::Kind::Warning, message, {{tr("Replace"), replaceOutputs}}});
    }

    void openResults() {
        if (const auto directory = promptForDirectory(this, tr("Open an experiment's results"))) {
            controller_.loadResults(*directory);
        }
    }

    void showResults() {
        QStringList warnings;
        std::ranges::transform(controller_.results().plan.warnings | std::views::take(5), std::back_inserter(warnings),
                               toQString);
        notices_->post("experiment.warnings", {Notice::Kind::Warning, warnings.join('\n')});
        notices_->remove(failureNoticeId);
        pages_->setCurrentWidget(resultsPanel_);
    }

    void showReport() {
        const std::filesystem::path report = controller_.requireReportFile();
        if (!QDesktopServices::openUrl(QUrl::fromLocalFile(formatPath(report)))) {
            throw Error(report, "could not be opened: no web browser is available");
        }
    }

    void copyCommand() {
        const ExperimentOptions options = form_->options();
        QGuiApplication::clipboard()->setText(toQString(formatExperimentCommand(options, form_->outputDirectory())));
        workbench().showMessage(tr("The command is on the clipboard"));
    }

    void updateControls() {
        const bool busy = controller_.isBusy();
        const ExperimentResults& results = controller_.results();
        form_->setEnabled(!busy);
        runButton_->setEnabled(!busy);
        openButton_->setEnabled(!busy);
        reportButton_->setEnabled(!busy && controller_.hasCompleteResults());
        if (busy) {
            return;
        }
        if (!controller_.hasResults()) {
            progress_->showIdle();
        } else if (results.isComplete()) {
            progress_->showIdle(tr("Finished. The results are in %1").arg(formatPath(controller_.outputDirectory())));
        } else {
            progress_->showIdle(tr("%1 of %2 results are saved. Run resumes from there")
                                    .arg(results.cells.size())
                                    .arg(results.plan.cells().size()));
        }
    }

    void showError(const QString& message) { notices_->post(noticeId, {Notice::Kind::Error, message}); }

    ExperimentController controller_;
    std::filesystem::path openedManifest_; ///< of the experiment that last filled the form
    ExperimentForm* form_ = new ExperimentForm;
    ResultsPanel* resultsPanel_ = new ResultsPanel(controller_);
    QStackedWidget* pages_ = new QStackedWidget;
    NoticeBar* notices_ = new NoticeBar;
    ProgressStrip* progress_ = new ProgressStrip;
    QPushButton* runButton_ = nullptr;
    QPushButton* openButton_ = nullptr;
    QPushButton* reportButton_ = nullptr;
};

} // namespace

View* makeExperimentView(const ViewContext& context) {
    return new ExperimentView(context);
}

} // namespace sunder
