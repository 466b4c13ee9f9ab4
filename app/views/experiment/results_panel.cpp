#include "app/views/experiment/results_panel.h"

#include "app/session/experiment_controller.h"
#include "app/views/experiment/summary_model.h"
#include "app/views/experiment/summary_table.h"
#include "app/views/experiment/system_table.h"
#include "core/features/experiment/experiment_figures.h"
#include "widgets/controls/table_copy.h"
#include "widgets/plots/figure_plots.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QTableView>
#include <QVBoxLayout>

#include <algorithm>
#include <array>
#include <ranges>

namespace sunder {
namespace {

/// An unmodified method has the same color as in the other views. A variant or a system gets one of the remaining
/// colors.
ThemedColor getExperimentConditionColor(const ExperimentPlan& plan, int index) {
    const auto isVariant = [](const Condition& candidate) {
        return candidate.system || (candidate.settings && candidate.key != getMethod(candidate.settings->method).key);
    };
    const Condition& condition = plan.conditions[index];
    if (isVariant(condition)) {
        return getSeriesColor(static_cast<int>(
            std::ssize(getMethods()) + std::ranges::count_if(plan.conditions | std::views::take(index), isVariant)));
    }
    return condition.settings ? getThemedColor(condition.settings->method) : getThemedColor(ColorRole::Mixture);
}

/// Removes all groups of `figure` but one.
void keepBarGroup(BarFigure& figure, int groupIndex) {
    figure.groups = std::vector(1, figure.groups[groupIndex]);
    for (BarFigure::Series& series : figure.series) {
        series.bars = std::vector(1, series.bars[groupIndex]);
    }
}

} // namespace

ResultsPanel::ResultsPanel(ExperimentController& controller, QWidget* parent)
    : QWidget(parent), controller_(controller), scoreSelector_(new QComboBox), quantitySelector_(new QComboBox),
      model_(new SummaryModel(controller, this)), table_(new SummaryTable(*model_)), systemTable_(new SystemTable),
      bars_(new CategoryPlot(QString())), scatter_(new CurvePlot(QString())) {
    scoreSelector_->setObjectName("experiment.score");
    scoreSelector_->setAccessibleName(tr("Score"));
    quantitySelector_->setObjectName("experiment.figure");
    quantitySelector_->setAccessibleName(tr("Means or gains"));
    quantitySelector_->addItems({tr("Means"), tr("Gains")});
    for (QComboBox* selector : {scoreSelector_, quantitySelector_}) {
        selector->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    }
    table_->setObjectName("experiment.table");
    table_->setAccessibleName(tr("Results"));
    addTableCopyActions(*table_, [this] { return model_->makeTable(); });
    bars_->setObjectName("experiment.bars");
    bars_->setHint(tr("Bars appear as results come in."));
    scatter_->setObjectName("experiment.scatter");
    layOutWidgets();

    // Connected after the model's own receiver, so the model has been reset when this one runs.
    connect(&controller_, &ExperimentController::resultsReplaced, this, &ResultsPanel::onResultsReplaced);
    connect(&controller_, &ExperimentController::summaryChanged, this,
            [this] { systemTable_->showSystems(controller_.results()); });
    connect(scoreSelector_, &QComboBox::currentIndexChanged, &controller_, &ExperimentController::selectScoreColumn);
    connect(quantitySelector_, &QComboBox::currentIndexChanged, this, [this](int index) {
        model_->setQuantity(index == 1 ? SummaryQuantity::Improvement : SummaryQuantity::Mean);
    });
    connect(model_, &QAbstractItemModel::dataChanged, this, &ResultsPanel::updatePlots);
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, &ResultsPanel::updatePlots);
    connect(bars_, &CategoryPlot::picked, this, [this](int category, int series) {
        const ExperimentPlan& plan = controller_.results().plan;
        table_->setCurrentIndex(
            model_->index(firstBarRow_ + category, listShownConditions(plan, model_->quantity())[series]));
    });
    connect(scatter_, &CurvePlot::picked, this, [this](int curve, int point) {
        if (curve < std::ssize(scatterCells_)) {
            controller_.openUtterance(scatterCells_[curve], point);
        }
    });
}

void ResultsPanel::layOutWidgets() {
    auto* selectorLayout = new QHBoxLayout;
    selectorLayout->addWidget(scoreSelector_);
    selectorLayout->addWidget(quantitySelector_);
    auto* hint = new QLabel(tr("Select a cell to see its utterances. Click one to open it."));
    hint->setForegroundRole(QPalette::PlaceholderText);
    selectorLayout->addWidget(hint, 1, Qt::AlignRight);
    auto* plotSplitter = new QSplitter;
    plotSplitter->addWidget(bars_);
    plotSplitter->addWidget(scatter_);
    auto* tables = new QWidget;
    auto* tableLayout = new QVBoxLayout(tables);
    tableLayout->setContentsMargins({});
    tableLayout->addWidget(table_, 1);
    tableLayout->addWidget(systemTable_);
    auto* tableSplitter = new QSplitter(Qt::Vertical);
    tableSplitter->addWidget(tables);
    tableSplitter->addWidget(plotSplitter);
    tableSplitter->setSizes({450, 550});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(selectorLayout);
    layout->addWidget(tableSplitter, 1);
}

void ResultsPanel::onResultsReplaced() {
    const ExperimentPlan& plan = controller_.results().plan;
    {
        const QSignalBlocker blocker(scoreSelector_);
        const QString previousText = scoreSelector_->currentText();
        scoreSelector_->clear();
        for (const ScoreColumn& column : plan.columns()) {
            scoreSelector_->addItem(toQString(column.label));
        }
        scoreSelector_->setCurrentText(previousText);
    }
    systemTable_->showSystems(controller_.results());
    quantitySelector_->setItemText(1, tr("Gains over %1").arg(toQString(plan.conditions[plan.baseline].label)));
    table_->setCurrentIndex(model_->index(static_cast<int>(listNoiseRows(plan).size()) - 1, model_->columnCount() - 1));
    controller_.selectScoreColumn(scoreSelector_->currentIndex());
}

void ResultsPanel::updatePlots() {
    if (table_->currentIndex().isValid()) {
        const Slice current = model_->getSlice(table_->currentIndex());
        showBars(current);
        showScatter(current);
    }
}

void ResultsPanel::showBars(const Slice& current) {
    const ExperimentPlan& plan = controller_.results().plan;
    FigureStyle style{.title = tr("%1%2, with 95% intervals")
                                   .arg(quantitySelector_->currentText(), toQString(plan.formatSnrSuffix(current.snr))),
                      .categoryLabel = plan.isPaired() ? QString() : tr("Noise")};
    for (const int condition : listShownConditions(plan, model_->quantity())) {
        style.seriesColors.push_back(getExperimentConditionColor(plan, condition));
    }
    BarFigure figure =
        makeSummaryBarFigure(plan, controller_.summary(), current.snr, current.column, model_->quantity());
    firstBarRow_ = current.snr * static_cast<int>(figure.groups.size());
    // With more series, the bars of all noises together are too narrow to read or click.
    constexpr std::size_t maxSeriesForAllNoises = 8;
    if (figure.series.size() > maxSeriesForAllNoises) {
        const int row = table_->currentIndex().row();
        keepBarGroup(figure, row - firstBarRow_);
        firstBarRow_ = row;
    }
    showBarFigure(*bars_, figure, style);
}

/// Each point is one row of results.csv, so only the first seed is shown.
void ResultsPanel::showScatter(const Slice& current) {
    const ExperimentPlan& plan = controller_.results().plan;
    const int referenceCondition = current.condition == plan.baseline ? 0 : plan.baseline;
    const UtteranceScatter scatter = makeUtteranceScatter(
        controller_.results(), {.slice = current, .referenceCondition = referenceCondition, .repeat = 0});

    // Colors identify methods, so markers identify noises.
    constexpr std::array markers{Curve::Marker::Dot, Curve::Marker::Ring, Curve::Marker::Cross, Curve::Marker::Square};
    FigureStyle style{.title = (plan.options.repeats > 1 ? tr("Utterances%1, first seed") : tr("Utterances%1"))
                                   .arg(toQString(plan.formatSnrSuffix(current.snr)))};
    scatterCells_.clear();
    for (const int noise : scatter.noises) {
        style.seriesColors.push_back(getExperimentConditionColor(plan, current.condition));
        style.seriesMarkers.push_back(markers[noise % markers.size()]);
        scatterCells_.push_back({current.snr, noise, current.condition});
    }
    const bool isFinished = !scatter.noises.empty();
    const bool lacksPesq = plan.columns()[current.column].isPesq && plan.options.pesq.command.empty();
    scatter_->setHint(lacksPesq    ? tr("Name a PESQ program in the panel to get this score.")
                      : isFinished ? tr("No utterance has this score. The cell's tooltip says why.")
                                   : tr("Utterances appear when the selected cell is finished."));
    showScatterFigure(*scatter_, scatter.figure, style);
}

} // namespace sunder
