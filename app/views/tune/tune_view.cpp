#include "app/views/tune/tune_view.h"

#include "app/views/tune/pins_panel.h"
#include "app/views/tune/sweep_plots.h"
#include "app/views/tune/trade_off_plot.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>

namespace sunder {
namespace {

/// It keeps the height of one line while it is empty, so that the plots do not move when a search finishes.
QLabel* makeTuningConclusionLabel(const QString& objectName) {
    auto* label = new QLabel;
    label->setObjectName(objectName);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    label->setMinimumHeight(label->fontMetrics().height());
    return label;
}

} // namespace

TuneView::TuneView(const ViewContext& context, PlaybackController& playback)
    : View(context), playback_(playback), tuner_(context.session), comparison_(context.session),
      autoTune_(new QPushButton(tr("&Auto-tune"))), seedCount_(new QSpinBox),
      compareMethods_(new QPushButton(tr("&Compare all methods"))), progress_(new ProgressStrip),
      notices_(new NoticeBar), uncertaintyLabel_(makeTuningConclusionLabel("tuneUncertainty")),
      tradeOffLabel_(makeTuningConclusionLabel("tuneTradeOff")), heatmap_(new SweepHeatmap(tuner_)),
      sweepCurve_(new SweepCurvePlot(tuner_)), tradeOff_(new TradeOffPlot(tuner_)),
      pins_(new PinsPanel(context, playback)) {
    notices_->setObjectName("tuneNotices");
    auto* conclusions = new QVBoxLayout;
    conclusions->setSpacing(0);
    conclusions->addWidget(uncertaintyLabel_);
    conclusions->addWidget(tradeOffLabel_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 8, 0);
    layout->setSpacing(4);
    layout->addLayout(makeTools());
    layout->addLayout(conclusions);
    layout->addWidget(notices_);
    layout->addLayout(makePlotGrid(), 1);

    connectComparison();
    connect(heatmap_, &GridHeatmap::picked, this, [this](int column, int row) { selectGridPoint({column, row}); });
    connect(sweepCurve_, &SweepCurvePlot::valuePicked, this, [this](int index) { selectGridPoint({index}); });
    connect(&tuner_, &Tuner::changed, this, &TuneView::showSweep);
    connect(&tuner_, &Tuner::tuned, this, [this](const QString& message) { workbench().showMessage(message); });
    refreshOn(session(), &Session::snapshotChanged, [this] { pins_->refresh(); });
    refreshOn(session(), &Session::pinnedChanged, [this] { pins_->refresh(); });
    refreshOn(playback, &PlaybackController::changed, [this] { pins_->onPlaybackChanged(); });
    refreshOn(player(), &Player::positionChanged, [this] { pins_->difference().setPlayhead(playback_.playhead()); });
}

QLayout* TuneView::makePlotGrid() {
    auto* grid = new QGridLayout;
    grid->setSpacing(6);
    const auto addToGrid = [&](QWidget* widget, int row, int column) {
        widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        grid->addWidget(widget, row, column);
    };
    addToGrid(heatmap_, 0, 0);
    addToGrid(sweepCurve_, 0, 0); // only one of the two is visible
    addToGrid(tradeOff_, 0, 1);
    addToGrid(pins_, 1, 0);
    addToGrid(&pins_->difference(), 1, 1);
    sweepCurve_->hide();
    grid->setRowStretch(0, 3);
    grid->setRowStretch(1, 2);
    grid->setColumnStretch(0, 4);
    grid->setColumnStretch(1, 3);
    return grid;
}

QLayout* TuneView::makeTools() {
    autoTune_->setObjectName("autoTune");
    autoTune_->setToolTip(tr("Go to the map's best point. It is scored on validation audio, never on the test audio."));
    connect(autoTune_, &QPushButton::clicked, &tuner_, &Tuner::applyBestPoint);

    auto* metric = new QComboBox;
    metric->setObjectName("metric");
    metric->setAccessibleName(tr("Score to tune for"));
    for (const Metric& option : listMetrics()) {
        metric->addItem(toQString(option.label));
        metric->setItemData(metric->count() - 1, escapeRichText(toQString(option.help)), Qt::ToolTipRole);
    }
    metric->setCurrentText(toQString(tuner_.metric().label));
    connect(metric, &QComboBox::currentIndexChanged, this,
            [this](int index) { tuner_.setMetric(listMetrics()[index]); });

    seedCount_->setObjectName("tuningSeedCount");
    seedCount_->setAccessibleName(tr("Number of seeds"));
    seedCount_->setToolTip(escapeRichText(
        tr("Repeats the map with this many seeds, so that its intervals include seed variation. Fewer than five give "
           "wide intervals. It is disabled for a method that does not use the seed.")));
    seedCount_->setRange(1, maxTuningSeedCount);
    seedCount_->setKeyboardTracking(false);
    connect(seedCount_, &QSpinBox::valueChanged, &tuner_, &Tuner::setSeedCount);
    auto* seedLabel = new QLabel(tr("&Seeds"));
    seedLabel->setBuddy(seedCount_);

    compareMethods_->setObjectName("compareMethods");
    compareMethods_->setToolTip(tr("Tune each method for this score on validation audio, and pin the results."));

    progress_->setObjectName("tuneStatus");
    connect(progress_, &ProgressStrip::cancelled, this,
            [this] { comparison_.isRunning() ? comparison_.cancel() : tuner_.stop(); });
    connect(progress_, &ProgressStrip::resumed, &tuner_, &Tuner::resume);

    auto* tools = new QHBoxLayout;
    tools->addWidget(autoTune_);
    tools->addWidget(new QLabel(tr("for")));
    tools->addWidget(metric);
    tools->addWidget(seedLabel);
    tools->addWidget(seedCount_);
    tools->addWidget(compareMethods_);
    tools->addWidget(progress_, 1);
    return tools;
}

void TuneView::connectComparison() {
    connect(compareMethods_, &QPushButton::clicked, this, [this] {
        notices_->remove("comparison");
        comparison_.start({.metric = tuner_.metric().member, .seedCount = tuner_.getSeedCount()});
        showProgress();
    });
    connect(&comparison_, &ComparisonController::progressed, progress_, &ProgressStrip::showProgress);
    connect(&comparison_, &ComparisonController::finished, this, [this](const QString& summary, const QString& notes) {
        workbench().showMessage(summary);
        if (!notes.isEmpty()) {
            notices_->post("comparison", {Notice::Kind::Warning, summary + ' ' + notes});
        }
        showProgress();
    });
}

bool TuneView::isIdle() const {
    return !tuner_.isBusy() && !comparison_.isRunning() && !pins_->isBusy();
}

void TuneView::showEvent(QShowEvent* event) {
    View::showEvent(event);
    tuner_.setActive(true);
}

void TuneView::hideEvent(QHideEvent* /*event*/) {
    tuner_.setActive(false);
}

void TuneView::selectGridPoint(const std::vector<int>& position) {
    tuner_.applyGridPoint(position);
    playback_.selectTrack(PlaybackController::Speech);
    player().play();
}

void TuneView::showSweep() {
    const Settings& settings = session().document().settings();
    autoTune_->setEnabled(tuner_.state() != Tuner::State::Unavailable && !tuner_.isAutoTunePending());
    seedCount_->setEnabled(getMethod(settings.method).usesParameter("seed"));
    showScorePlots();
    tradeOff_->updateCurves(settings);
    showProgress();
    showConclusions();
}

void TuneView::showScorePlots() {
    const Inputs& inputs = session().document().inputs();
    const Settings& settings = session().document().settings();
    const QString audio = inputs.validationSpeech.empty() || inputs.validationNoise.empty()
                              ? tr("held-out training audio")
                              : tr("the validation audio");
    const QString title =
        tr("%1 on %2, at %3 dB SNR").arg(toQString(tuner_.metric().label), audio, QString::number(settings.snrDb));
    heatmap_->setTitle(title);
    heatmap_->updateCells(settings);
    sweepCurve_->setTitle(title);
    sweepCurve_->updateCurves(settings);

    const bool showsCurve = tuner_.state() != Tuner::State::Unavailable && tuner_.sweep().axes.size() == 1;
    heatmap_->setVisible(!showsCurve);
    sweepCurve_->setVisible(showsCurve);
}

void TuneView::showProgress() {
    compareMethods_->setEnabled(!comparison_.isRunning());
    if (comparison_.isRunning()) {
        return; // the strip shows the comparison's progress
    }
    const auto [pointCount, seedCount, evaluationCount] = tuner_.getProgress();
    const int seedIndex = std::min(evaluationCount / pointCount, seedCount - 1);
    QString count = tr("%1 of %2 settings tried").arg(evaluationCount - seedIndex * pointCount).arg(pointCount);
    if (seedCount > 1) {
        count += tr(" with seed %1 of %2").arg(seedIndex + 1).arg(seedCount);
    }
    if (tuner_.state() == Tuner::State::Running) {
        progress_->showProgress(tuner_.isAutoTunePending() ? tr("Auto-tuning: %1").arg(count) : count,
                                static_cast<double>(evaluationCount) / (pointCount * seedCount));
    } else if (tuner_.state() == Tuner::State::Stopped) {
        progress_->showIdle(count, tr("Resume"));
    } else if (const auto& summary = tuner_.getSummary()) {
        progress_->showIdle(tr("★ Best: %2, at %1 (unprocessed: %3)")
                                .arg(toQString(formatAxisValues(tuner_.bestPoint()->settings, tuner_.sweep().axes)),
                                     toQString(formatTuningEstimate(summary->bestScore, tuner_.metric())),
                                     toQString(tuner_.metric().format(tuner_.sweep().unprocessed))));
    } else {
        progress_->showIdle();
    }
}

void TuneView::showConclusions() {
    const Sweep& sweep = tuner_.sweep();
    const Metric& metric = tuner_.metric();
    const std::optional<SweepSummary>& summary = tuner_.getSummary();
    uncertaintyLabel_->setText(summary ? toQString(summary->uncertaintyText) : QString());
    tradeOffLabel_->setText(summary ? toQString(summary->tradeOffText) : QString());

    QStringList notes;
    if (const SweepPoint* best = tuner_.bestPoint()) {
        if (const auto warning = sweep.findDegradationWarning(*best, metric)) {
            notes << toQString(*warning);
        }
        for (const std::string& note : sweep.getBoundaryWarnings(*best)) {
            notes << toQString(note);
        }
    } else if (tuner_.state() == Tuner::State::Finished) {
        notes << tr("The validation audio has no %1: %2")
                     .arg(toQString(metric.label), toQString((sweep.points.front().scores.*metric.member).error()));
    }
    notices_->post("edge", {Notice::Kind::Warning, notes.join(' ')});
}

} // namespace sunder
