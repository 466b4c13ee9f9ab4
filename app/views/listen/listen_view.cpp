#include "app/views/listen/listen_view.h"

#include "app/audio/player.h"
#include "app/views/common/quick_abx.h"
#include "app/views/common/system_dialogs.h"
#include "app/views/listen/build_panel.h"
#include "app/views/listen/listener_session_page.h"
#include "app/views/listen/make_view.h"
#include "core/audio/resample.h"
#include "core/base/error.h"
#include "core/features/listening/test_builder.h"
#include "core/features/listening/web_mushra.h"
#include "core/io/atomic_directory.h"
#include "widgets/controls/elided_label.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/controls/section.h"
#include "widgets/plots/plot.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>
#include <QStackedLayout>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// The last test is reopened at startup, so that a session can resume immediately after a crash.
constexpr const char* lastTestKey = "lastTest";

QSettings openListenSettings() {
    return QSettings("sunder", "listen");
}

ListeningResultsPtr loadListeningResults(std::span<const fs::path> paths, const TaskContext& taskContext) {
    return std::make_shared<const ListeningResults>(analyzeListeningFiles(paths, taskContext));
}

std::vector<fs::path> askForRatings(QWidget* parent) {
    return promptForFiles(parent, ListenView::tr("Ratings files"),
                          ListenView::tr("Ratings (*.csv *.tsv *.txt);;All files (*)"));
}

} // namespace

ListenView::ListenView(const ViewContext& context)
    : AbxHost(context), pages_(new QStackedLayout(this)), blindPages_(new QStackedLayout),
      builder_(new BuildPanel(context.session)), title_(new ElidedLabel), headline_(makeNote()),
      resultsPanel_(new ListeningResultsPanel), progress_(new ProgressStrip), sessionPage_(new ListenerSessionPage),
      quickAbx_(new QuickAbx), notices_(new NoticeBar) {
    pages_->addWidget(makeHomePage());
    pages_->addWidget(makeBlindPage());
    showResults(nullptr);

    refreshOn(session().document(), &Document::pinsChanged, [this] { builder_->refreshPins(); });
    connect(builder_, &BuildPanel::buildRequested, this, &ListenView::buildTest);
    connect(builder_, &BuildPanel::failed, this, [this](const QString& message) { workbench().showError(message); });
    connect(progress_, &ProgressStrip::cancelled, &runner_, &JobRunner::cancel);
    connect(&runner_, &JobRunner::progressed, progress_, &ProgressStrip::showProgress);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) { workbench().showError(message); });
    connect(&runner_, &JobRunner::busyChanged, this, &ListenView::updateCommands);

    std::error_code errorCode;
    if (const fs::path lastDirectory = toPath(openListenSettings().value(lastTestKey).toString());
        !lastDirectory.empty() && fs::exists(lastDirectory / planFileName, errorCode)) {
        openPaths({lastDirectory});
    }
}

QWidget* ListenView::makeHomePage() {
    auto* scrollArea = new QScrollArea;
    scrollArea->setWidget(builder_);
    scrollArea->setWidgetResizable(true);
    scrollArea->setFrameShape(QFrame::NoFrame);
    scrollArea->setFocusPolicy(Qt::NoFocus);
    scrollArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scrollArea->setFixedWidth(
        std::max(builder_->minimumSizeHint().width() + 20, 40 * fontMetrics().averageCharWidth()));
    auto* divider = new QFrame;
    divider->setFrameStyle(QFrame::VLine | QFrame::Sunken);

    QFont font = title_->font();
    font.setBold(true);
    font.setPointSizeF(1.2 * font.pointSizeF());
    title_->setFont(font);
    headline_->setObjectName("listeningHeadline");
    auto* heading = new QHBoxLayout;
    heading->addWidget(title_, 1);
    heading->addWidget(progress_, 1);
    auto* right = new QVBoxLayout;
    right->setContentsMargins(6, 6, 9, 9);
    right->setSpacing(6);
    right->addLayout(heading);
    right->addWidget(headline_);
    right->addLayout(makeCommands());
    right->addWidget(notices_);
    right->addWidget(resultsPanel_, 1);

    auto* home = new QWidget;
    auto* layout = new QHBoxLayout(home);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(scrollArea);
    layout->addWidget(divider);
    layout->addLayout(right, 1);
    return home;
}

QLayout* ListenView::makeCommands() {
    auto* row = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const QString& objectName, const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(objectName);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    planButtons_.push_back(addButton(tr("T&ake the test"), "takeTest", [this] {
        enterBlindPage(sessionPage_);
        sessionPage_->openTest(*results_->analysis.plan);
    }));
    planButtons_.push_back(addButton(tr("Add results…"), "addResults", [this] { addResults(); }));
    reportButton_ = addButton(tr("Export report…"), "exportReport", [this] { exportReport(); });
    planButtons_.push_back(addButton(tr("Export for webMUSHRA…"), "exportWebMushra", [this] { exportForWeb(); }));
    row->addStretch();
    addButton(tr("Open test…"), "openTest", [this] {
        if (const auto directory = promptForDirectory(this, tr("Listening test directory"))) {
            openPaths({*directory});
        }
    });
    addButton(tr("Open ratings…"), "openRatings", [this] { openPaths(askForRatings(this)); });
    return row;
}

QWidget* ListenView::makeBlindPage() {
    auto* stop = new QPushButton(tr("Stop (Esc)"));
    stop->setObjectName("stopListening");
    stop->setShortcut(Qt::Key_Escape);
    stop->setFocusPolicy(Qt::TabFocus);
    connect(stop, &QPushButton::clicked, this, &ListenView::leaveBlindPage);
    auto* column = new QWidget;
    column->setMaximumSize(1000, 680);
    auto* columnLayout = new QVBoxLayout(column);
    columnLayout->addLayout(blindPages_, 1); // must precede addWidget(), or the first page appears as a window
    blindPages_->addWidget(sessionPage_);
    blindPages_->addWidget(quickAbx_);
    columnLayout->addWidget(stop, 0, Qt::AlignRight);
    auto* page = new QWidget;
    (new QHBoxLayout(page))->addWidget(column);
    return page;
}

bool ListenView::isIdle() const {
    return !runner_.isBusy() && !abxRunner_.isBusy() && sessionPage_->isSettled() && quickAbx_->isSettled() &&
           Plot::areAllDrawn(*this);
}

void ListenView::openPaths(std::vector<fs::path> paths) {
    if (!paths.empty()) {
        runner_.start([paths = std::move(paths)](
                          const TaskContext& taskContext) { return loadListeningResults(paths, taskContext); },
                      std::bind_front(&ListenView::showResults, this));
    }
}

void ListenView::showResults(const ListeningResultsPtr& results) {
    results_ = results;
    resultsPanel_->setResults(results);
    title_->setText(results ? toQString(results->analysis.title) : tr("No test is open"));
    QString headline = results ? toQString(results->headline) + '.' : tr("Compare systems blind, by ear.");
    if (results && results->analysis.plan) {
        const ListeningAnalysis& analysis = results->analysis;
        headline += tr(" Departures from the standard: %1.").arg(analysis.protocolDeviations.size());
        title_->setToolTip(escapeRichText(formatPath(analysis.plan->directory)));
        openListenSettings().setValue(lastTestKey, formatPath(analysis.plan->directory));
    }
    headline_->setText(headline);
    showWarnings(results ? results->analysis.responses.warnings : std::vector<std::string>());
    updateCommands();
}

void ListenView::showWarnings(const std::vector<std::string>& warnings) {
    constexpr int maxLineCount = 5;
    QStringList lines;
    std::ranges::transform(warnings | std::views::take(maxLineCount), std::back_inserter(lines), toQString);
    if (warnings.size() > maxLineCount) {
        lines << tr("Further warnings: %1.").arg(warnings.size() - maxLineCount);
    }
    notices_->post("listen.warnings", {Notice::Kind::Warning, lines.join('\n')});
}

void ListenView::updateCommands() {
    const bool idle = !runner_.isBusy();
    for (QPushButton* button : planButtons_) {
        button->setEnabled(idle && results_ && results_->analysis.plan);
    }
    reportButton_->setEnabled(idle && results_ && results_->analysis.listenerCount > 0);
    if (idle) {
        progress_->showIdle();
    }
}

void ListenView::buildTest() {
    if (const QStringList commands = builder_->listUnconfirmedCommands(); !commands.isEmpty()) {
        showCommandConfirmation(*this, commands, tr("the open project"), [this, commands] {
            session().confirmCommands(commands);
            // Queued, so that the confirmation has closed when the directory dialog opens.
            QMetaObject::invokeMethod(this, &ListenView::buildTest, Qt::QueuedConnection);
        });
        return;
    }
    StimulusSourcePage::SourceFactory sourceFactory;
    try {
        sourceFactory = builder_->makeSourceFactory();
    } catch (const Error& error) {
        workbench().showError(toQString(error.what()));
        return;
    }
    const auto parent = promptForDirectory(this, tr("Parent directory for the test"));
    if (!parent) {
        return;
    }
    runner_.start(
        [sourceFactory, options = builder_->options(), parent = *parent](const TaskContext& taskContext) {
            const TestPlan plan = buildListeningTest(sourceFactory(taskContext), options,
                                                     makeUnusedPath(parent, options.name), taskContext);
            return loadListeningResults({&plan.directory, 1}, taskContext.withoutProgress());
        },
        [this](const ListeningResultsPtr& results) {
            showResults(results);
            showOmittedUtterances(*results->analysis.plan);
            workbench().showMessage(tr("The test is in %1").arg(formatPath(results->analysis.plan->directory)));
            planButtons_.front()->setFocus();
        });
}

void ListenView::showOmittedUtterances(const TestPlan& plan) {
    std::vector<std::string> omissions = plan.notes;
    std::erase_if(omissions, [](const std::string& note) { return !isOmissionNote(note); });
    showWarnings(omissions);
}

void ListenView::addResults() {
    if (const std::vector<fs::path> files = askForRatings(this); !files.empty()) {
        runner_.start(
            [plan = *results_->analysis.plan, files](const TaskContext& taskContext) {
                std::vector<std::string> warnings = importResponses(plan, files, taskContext);
                return std::pair(loadListeningResults({&plan.directory, 1}, taskContext), std::move(warnings));
            },
            [this](const auto& imported) {
                showResults(imported.first);
                if (!imported.second.empty()) {
                    showWarnings(imported.second);
                }
            });
    }
}

void ListenView::exportReport() {
    if (const auto parent = promptForDirectory(this, tr("Parent directory for the report"))) {
        const fs::path directory = makeUnusedPath(*parent, results_->analysis.title + " report");
        runner_.start(
            [results = results_, directory](const TaskContext& taskContext) {
                exportListeningReport(results->analysis, directory, taskContext);
            },
            [this, directory] { workbench().showMessage(tr("Wrote %1").arg(formatPath(directory / "report.html"))); });
    }
}

void ListenView::exportForWeb() {
    if (const auto parent = promptForDirectory(this, tr("Parent directory for the export"))) {
        const TestPlan& plan = *results_->analysis.plan;
        const fs::path directory = makeUnusedPath(*parent, plan.options.name + " for webMUSHRA");
        runner_.start(
            [plan, directory](const TaskContext& taskContext) { exportForWebMushra(plan, directory, taskContext); },
            [this, directory, id = plan.id] {
                workbench().showMessage(tr("Copy %1 into webMUSHRA's directory, and open it with ?config=%2.yaml")
                                            .arg(formatPath(directory / "configs"), toQString(id)));
            });
    }
}

void ListenView::startQuickAbx(const PinnedResult& a, const PinnedResult& b) {
    if (!a.snapshot || !b.snapshot || !a.snapshot->separation || !b.snapshot->separation) {
        workbench().showError(tr("An ABX needs two finished results."));
        return;
    }
    const int rateHz = std::max(a.snapshot->spectra->mixture->rateHz, b.snapshot->spectra->mixture->rateHz);
    const auto makeAbxSound = [rateHz](const PinnedResult& pin, const TaskContext& taskContext) -> QuickAbx::Sound {
        const Signal& speech = pin.snapshot->separation->speech.samples;
        const int sourceRateHz = pin.snapshot->spectra->mixture->rateHz;
        return {pin.name, sourceRateHz == rateHz
                              ? makePlaybackTrack(pin.snapshot, speech)
                              : makePlaybackTrack(resampleSignal(speech, sourceRateHz, rateHz, taskContext))};
    };
    abxRunner_.start(
        [makeAbxSound, a, b](const TaskContext& taskContext) {
            return std::pair(makeAbxSound(a, taskContext), makeAbxSound(b, taskContext));
        },
        [this, rateHz](const auto& stimuli) {
            if (isVisible()) {
                enterBlindPage(quickAbx_);
                quickAbx_->start(stimuli.first, stimuli.second, rateHz);
                quickAbx_->setFocus();
            }
        });
}

void ListenView::enterBlindPage(QWidget* content) {
    player().pause();
    workbench().setImmersive(true);
    blindPages_->setCurrentWidget(content);
    pages_->setCurrentIndex(1);
}

void ListenView::leaveBlindPage() {
    const bool isQuickAbx = blindPages_->currentWidget() == quickAbx_;
    // Stopping a session shows the welcome page, so that a single key press never reveals the system names.
    if (!isQuickAbx && sessionPage_->stopSession()) {
        return;
    }
    pages_->setCurrentIndex(0);
    workbench().setImmersive(false);
    if (isQuickAbx) {
        workbench().showView("tune");
    } else {
        openPaths({results_->analysis.plan->directory});
    }
}

AbxHost* makeListenView(const ViewContext& context) {
    return new ListenView(context);
}

} // namespace sunder
