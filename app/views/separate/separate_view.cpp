#include "app/views/separate/separate_view.h"

#include "app/session/application_context.h"
#include "app/views/common/pin_result.h"
#include "app/views/common/recording_strip.h"
#include "app/views/common/result_plots.h"
#include "app/views/common/score_rows.h"
#include "app/views/separate/cost_plot.h"
#include "app/views/separate/start_page.h"
#include "app/views/separate/test_item_chooser.h"
#include "core/features/analysis/bases.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/score_table.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QStackedLayout>
#include <QToolButton>

namespace sunder {
namespace {

/// Whether `pin` is a result for the mixture of `current`. While either is being computed, `document` stands in for
/// the results, so that the comparison stays visible when the shown test item changes.
bool isPinOfShownMixture(const PinnedResult& pin, const Snapshot& current, const Request& document) {
    if (pin.snapshot && areComparable(*pin.snapshot, current)) {
        return true;
    }
    const Inputs& inputs = pin.request.inputs;
    const Settings& settings = pin.request.settings;
    return inputs.hasMixtureInputs() && inputs.getShownTestItem() == document.inputs.getShownTestItem() &&
           settings.rateHz == document.settings.rateHz &&
           (inputs.mixture ||
            (inputs.testNoise == document.inputs.testNoise && settings.snrDb == document.settings.snrDb));
}

} // namespace

SeparateView::SeparateView(const ViewContext& context, ApplicationContext& appContext)
    : View(context), appContext_(appContext), pages_(new QStackedLayout(this)), scores_(new ScoreTable(tr("Scores"))),
      cost_(new CostPlot), testItemChooser_(new TestItemChooser(appContext)), strip_(new RecordingStrip(appContext)),
      plots_(new ResultPlots(appContext.playback)), collapseNotice_(new NoticeBar), comparison_(new QComboBox),
      markNoiseButton_(
          makeButton(tr("Mark noise"), tr("Drag across time ranges in which nobody speaks, to train on them. "
                                          "Delete removes the one under the pointer."))),
      selectRangeButton_(
          makeButton(tr("Select range"), tr("Drag across the whole recording to choose what to tune on."))),
      pinButton_(makeButton(tr("Pin"), tr("Keep this result to compare others with (P)"))),
      addSystemButton_(makeButton(tr("Add system…"), tr("Compare with another program or its output (Ctrl+Shift+A)"))),
      exportButton_(makeButton(tr("Export…"), tr("Write the speech and the noise of the whole recording (Ctrl+E)"))) {
    pages_->addWidget(new StartPage(appContext, workbench()));
    pages_->addWidget(makeResultPage());
    connectMarking();

    refreshOn(session().document(), &Document::requestChanged, [this] { showInputs(); });
    refreshOn(session(), &Session::snapshotChanged, [this] { showResult(); });
    refreshOn(session(), &Session::pinnedChanged, [this] { showPins(); });
    refreshOn(appContext.testSets, &TestSetController::changed, [this] { showScores(); });
    refreshOn(appContext.testSets, &TestSetController::progressChanged, [this] { testItemChooser_->showProgress(); });
    refreshOn(session(), &Session::trainingProgressChanged, [this] { cost_->showTraining(session()); });
    refreshOn(player(), &Player::positionChanged, [this] { showPlayhead(); });
}

bool SeparateView::isIdle() const {
    return !strip_->isBusy() && !plots_->isBusy() && !statisticsRunner_.isBusy();
}

QWidget* SeparateView::makeResultPage() {
    scores_->setObjectName("scores");
    scores_->setSelectionMode(QAbstractItemView::NoSelection);
    scores_->verticalHeader()->setDefaultSectionSize(2 * fontMetrics().lineSpacing() + 4); // fits an interval
    scores_->setFixedHeight(scores_->computeHeight(3));
    cost_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    auto* rightColumn = new QVBoxLayout;
    rightColumn->addWidget(cost_, 1);
    rightColumn->addWidget(testItemChooser_);

    auto* top = new QGridLayout;
    top->addWidget(scores_, 0, 0);
    top->addLayout(makeTools(), 1, 0);
    top->addLayout(rightColumn, 0, 1, 2, 1);
    top->setColumnStretch(0, 2);
    top->setColumnStretch(1, 1);

    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(0, 8, 8, 0);
    layout->setSpacing(4);
    layout->addWidget(collapseNotice_);
    layout->addLayout(top);
    layout->addWidget(strip_, 2);
    layout->addWidget(plots_, 5);
    return page;
}

QLayout* SeparateView::makeTools() {
    comparison_->setObjectName("comparison");
    comparison_->setAccessibleName(tr("Pin to compare with"));
    comparison_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    comparison_->setMinimumContentsLength(18);
    comparison_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 10);
    connect(comparison_, &QComboBox::activated, this, [this](int index) {
        isComparing_ = index > 0;
        if (isComparing_) {
            selectedPin_ = session().pinned().at(comparison_->currentData().toInt()).request;
        }
        showComparison();
    });
    connect(pinButton_, &QToolButton::clicked, this, [this] { pinResult(session().document(), workbench()); });
    connect(addSystemButton_, &QToolButton::clicked, this, [this] { workbench().showAddSystemDialog(); });
    connect(exportButton_, &QToolButton::clicked, this, [this] { workbench().showStemExportDialog(); });

    auto* tools = new QHBoxLayout;
    tools->addWidget(pinButton_);
    tools->addWidget(addSystemButton_);
    tools->addWidget(comparison_);
    tools->addStretch();
    tools->addWidget(markNoiseButton_);
    tools->addWidget(selectRangeButton_);
    tools->addWidget(exportButton_);
    return tools;
}

void SeparateView::connectMarking() {
    for (const auto& [tool, other] :
         {std::pair(markNoiseButton_, selectRangeButton_), std::pair(selectRangeButton_, markNoiseButton_)}) {
        tool->setCheckable(true);
        connect(tool, &QToolButton::toggled, this, [this, other](bool checked) {
            other->setChecked(other->isChecked() && !checked);
            plots_->mixture().setRangeMarking(markNoiseButton_->isChecked());
            strip_->plot().setRangeMarking(markNoiseButton_->isChecked() || selectRangeButton_->isChecked());
            showMarks();
        });
    }
    selectRangeButton_->setChecked(true);
    for (const MatrixView* plot : {&plots_->mixture(), &strip_->plot()}) {
        connect(plot, &MatrixView::rangeMarked, this, [this](TimeRange range) {
            markNoiseButton_->isChecked() ? appContext_.inputs.markNoise(range)
                                          : appContext_.inputs.selectTimeRange(range);
        });
        connect(plot, &MatrixView::rangeRemovalRequested, this, [this](int index) {
            if (markNoiseButton_->isChecked()) {
                appContext_.inputs.unmarkNoise(index);
            }
        });
    }
}

void SeparateView::showInputs() {
    const Request& request = session().document().request();
    const Inputs& inputs = request.inputs;
    pages_->setCurrentIndex(inputs == Inputs() ? 0 : 1);
    pinButton_->setEnabled(request.canSeparate());
    exportButton_->setEnabled(pinButton_->isEnabled());
    addSystemButton_->setEnabled(inputs.hasMixtureInputs());
    testItemChooser_->showInputs();
    const bool canMarkNoise = inputs.mixture && getMethod(request.settings.method).acceptsTrainingAudio();
    markNoiseButton_->setVisible(canMarkNoise);
    const bool needsNoise = canMarkNoise && request.findMissingInputs().noise;
    if (!canMarkNoise) {
        selectRangeButton_->setChecked(true);
    } else if (needsNoise && !needsNoise_) {
        markNoiseButton_->setChecked(true);
    }
    needsNoise_ = needsNoise;
    showMarks();
}

void SeparateView::showResult() {
    const SnapshotPtr& result = session().snapshot();
    plots_->showResult(result);
    cost_->showTraining(session());
    strip_->showResult(*result);
    selectRangeButton_->setVisible(!strip_->isHidden());
    showComparison();
    showMarks();
    updateCollapseWarning(result);
}

void SeparateView::updateCollapseWarning(const SnapshotPtr& result) {
    // A preview keeps the previous warning. Otherwise the layout would shift during a drag.
    if (result->model && result->request.quality == Quality::Preview) {
        statisticsRunner_.cancel();
        return;
    }
    statisticsRunner_.start(
        [result](const TaskContext& taskContext) {
            const ModelPtr& model = result->model;
            return model && getMethod(model->settings.method).hasDictionaries()
                       ? formatCollapseWarning(model->settings,
                                               computeBasisStatistics(*model, result->training, taskContext))
                       : std::string();
        },
        [this](const std::string& warning) {
            collapseNotice_->post("collapse", {Notice::Kind::Warning, toQString(warning)});
        });
}

void SeparateView::showPins() {
    const std::vector<PinnedResult>& pins = session().pinned();
    // A system that was just added has no other plot in this view.
    if (std::exchange(pinCount_, pins.size()) < pins.size() && pins.back().request.system) {
        selectedPin_ = pins.back().request;
        isComparing_ = true;
    }
    showComparison();
}

void SeparateView::showComparison() {
    const std::vector<PinnedResult>& pins = session().pinned();
    const auto isSelected = [this](const Request& request) {
        return selectedPin_ && (request == *selectedPin_ || haveSameTestSetScores(request, *selectedPin_));
    };
    comparison_->clear();
    comparison_->addItem(tr("Compare with no pin"), -1);
    for (int pin = 0; pin < std::ssize(pins); ++pin) {
        if (isPinOfShownMixture(pins[pin], *session().snapshot(), session().document().request())) {
            comparison_->addItem(tr("Compare with %1").arg(pins[pin].name), pin);
            if (isComparing_ && (comparison_->count() == 2 || isSelected(pins[pin].request))) {
                comparison_->setCurrentIndex(comparison_->count() - 1);
            }
        }
    }
    comparison_->setVisible(comparison_->count() > 1);
    const int pin = comparison_->currentData().toInt();
    plots_->showComparison(pin >= 0 ? &pins[pin] : nullptr, pin);
    showScores();
}

void SeparateView::showScores() {
    const SnapshotPtr& result = session().snapshot();
    const Request& request = getDisplayedRequest(session());
    const TestSetController& testSets = appContext_.testSets;
    const bool hasTestSet = testSets.findResult(request) != nullptr; // even if the shown item failed
    std::vector<ScoreRow> rows;
    if (result->spectra || hasTestSet) {
        rows.push_back(makeUnprocessedScoreRow(session(), testSets));
    }
    const std::vector<PinnedResult>& pins = session().pinned();
    if (const int pin = comparison_->currentData().toInt(); pin >= 0 && pin < std::ssize(pins)) {
        rows.push_back(makeResultScoreRow(pins[pin], session(), testSets));
    }
    if (result->separation || hasTestSet) {
        rows.push_back(makeCurrentScoreRow(formatRequestSummary(request), session(), testSets));
    }
    scores_->setRows(std::move(rows));
}

void SeparateView::showMarks() {
    plots_->mixture().setRanges(appContext_.inputs.noiseMarks(), getNoiseMarkColor());
    if (markNoiseButton_->isChecked()) {
        strip_->plot().setRanges(appContext_.inputs.noiseMarks(), getNoiseMarkColor());
    } else {
        strip_->showSelectedRange();
    }
}

void SeparateView::showPlayhead() {
    plots_->showPlayhead(appContext_.playback.playhead());
    strip_->plot().setPlayhead(appContext_.playback.playhead());
}

} // namespace sunder
