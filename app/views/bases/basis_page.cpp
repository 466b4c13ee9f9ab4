#include "app/views/bases/basis_page.h"

#include "app/audio/player.h"
#include "app/views/common/clip_button.h"
#include "core/audio/loudness.h"
#include "core/features/analysis/basis_component.h"
#include "core/features/analysis/plot_data.h"
#include "widgets/controls/elided_label.h"
#include "widgets/plots/curve_plot.h"

#include <QHBoxLayout>

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

constexpr Index maxActivationPoints = 2000;

struct BasisComponent {
    std::shared_ptr<const Track> track;
    float gain = 1;
    std::vector<QPointF> activation;
};

BasisComponent computeBasisComponent(const Snapshot& snapshot, int row, const TaskContext& taskContext) {
    const MixtureSpectra& spectra = *snapshot.spectra;
    const Mixture& mixture = *spectra.mixture;
    const Matrix& H = snapshot.separation->estimate.activations;
    BasisComponent component{.track = std::make_shared<const Track>(extractBasisComponent(snapshot, row, taskContext))};
    // One component out of hundreds is too quiet at its own level, so match it to the mixture's loudness.
    component.gain =
        computeMatchingGains(std::array{measureLevel(mixture.samples, mixture.rateHz, taskContext),
                                        measureLevel(component.track->samples, mixture.rateHz, taskContext)})[1];
    const double frameSeconds = makeTimeAxis(spectra.windowSamples, mixture.rateHz).step;
    for (const auto& [frame, value] : downsampleByMaximum(H.row(row).transpose(), maxActivationPoints)) {
        component.activation.emplace_back(static_cast<double>(frame) * frameSeconds, value);
    }
    return component;
}

QString formatBasisStatistics(const BasisStatistics& statistics, Source source) {
    if (statistics.isAdaptive) {
        return BasisPage::tr("a running estimate of this recording's noise, times these gains");
    }
    QStringList parts{BasisPage::tr("centroid %1 Hz").arg(qRound(statistics.centroidHz))};
    for (const auto& [fraction, measuredSource] :
         {std::pair(statistics.ownFraction, source), {statistics.otherFraction, getOtherSource(source)}}) {
        if (std::isfinite(fraction)) {
            parts << BasisPage::tr("%1% of the %2")
                         .arg(100 * fraction, 0, 'f', 2)
                         .arg(getSourceLabel(measuredSource).toLower());
        }
    }
    if (statistics.status != BasisStatus::Active) {
        parts.prepend(statistics.status == BasisStatus::Dead ? BasisPage::tr("dead") : BasisPage::tr("collapsed"));
    }
    return parts.join(", ");
}

} // namespace

BasisPage::BasisPage(const ViewContext& context)
    : AnalysisPage(context), statisticsLabel_(new ElidedLabel), playButton_(new ClipButton(player(), tr("Hear"))),
      soloButton_(new QPushButton(tr("Solo"))), muteButton_(new QPushButton(tr("Mute"))),
      unmuteAllButton_(new QPushButton(tr("Unmute all"))), spectrum_(new CurvePlot(tr("Spectrum"))),
      componentView_(new MatrixView(tr("Its part of the mixture"))), activation_(new CurvePlot(tr("Activation"))) {
    spectrum_->setObjectName("bases.spectrum");
    spectrum_->setHint(tr("Click a basis above."));
    activation_->setObjectName("bases.activation");
    activation_->setAxes({tr("Time"), "s"}, {tr("Activation")});
    activation_->setHint(tr("Add a mixture to see when the basis is active."));
    componentView_->setObjectName("bases.part");
    componentView_->setHint(tr("Add a mixture to see and hear what the basis takes from it."));

    auto* plots = new QHBoxLayout;
    plots->addWidget(spectrum_, 3);
    plots->addWidget(activation_, 3);
    plots->addWidget(componentView_, 4);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addLayout(makeButtonRow());
    layout->addLayout(plots, 1);

    connect(playButton_, &ClipButton::positionChanged, componentView_, &MatrixView::setPlayhead);
    connect(&player(), &Player::positionChanged, this,
            [this](double seconds) { componentView_->setPlayhead(seconds); });
    connect(&session().document(), &Document::requestChanged, this, &BasisPage::updateButtons);
    updateButtons();
}

QLayout* BasisPage::makeButtonRow() {
    auto* row = new QHBoxLayout;
    statisticsLabel_->setObjectName("bases.facts");
    row->addWidget(statisticsLabel_, 1);
    const auto add = [row](QPushButton* button, const QString& name, const QString& help) {
        button->setObjectName(name);
        button->setToolTip(help);
        button->setAccessibleDescription(help);
        row->addWidget(button);
    };
    add(playButton_, "bases.hear", tr("Plays this basis's part of the mixture, turned up to the mixture's loudness."));
    add(soloButton_, "bases.solo", tr("Mutes the other bases of this dictionary in the result."));
    add(muteButton_, "bases.mute", tr("Leaves this basis out of the result."));
    add(unmuteAllButton_, "bases.unmute", tr("Brings all bases back into the result."));
    soloButton_->setCheckable(true);
    muteButton_->setCheckable(true);
    connect(soloButton_, &QPushButton::clicked, this, &BasisPage::setSolo);
    connect(muteButton_, &QPushButton::clicked, this, &BasisPage::setMuted);
    connect(unmuteAllButton_, &QPushButton::clicked, this, [this] { session().document().setMutedBases({}); });
    return row;
}

void BasisPage::setBasis(BasisAnalysisPtr bases, BasisId basis) {
    bases_ = std::move(bases);
    basis_ = basis;
    updateButtons();
    reanalyze();
}

QString BasisPage::formatBasisName() const {
    const auto& statistics = bases_->statistics[basis_.source];
    if (statistics[basis_.column].isAdaptive) {
        const auto fixedCount = std::ranges::count(statistics, false, &BasisStatistics::isAdaptive);
        return tr("Adaptive noise basis %1").arg(basis_.column - fixedCount + 1);
    }
    return tr("%1 basis %2").arg(getSourceLabel(basis_.source)).arg(basis_.column + 1);
}

void BasisPage::showCurves() {
    const Model& model = *bases_->snapshot->model;
    // Only the shape matters, and the gains of an adaptive basis have any scale.
    const Vector basis = model.getDictionary(basis_.source).bases.col(basis_.column).normalized();
    const double binHz = makeFrequencyAxis(model.settings.windowSamples, model.settings.rateHz).step;
    constexpr double floorDb = -60;
    Curve curve{.color = getThemedColor(basis_.source)};
    curve.points.reserve(basis.size());
    for (Index bin = 0; bin < basis.size(); ++bin) {
        curve.points.emplace_back(static_cast<double>(bin) * binHz, std::max(floorDb, 20.0 * std::log10(basis[bin])));
    }
    spectrum_->setTitle(formatBasisName());
    spectrum_->setAxes({tr("Frequency"), "Hz"}, {.label = tr("Level"), .unit = "dB", .range = Extent{floorDb - 2, 2}});
    spectrum_->setCurves({std::move(curve)});
    statisticsLabel_->setText(formatBasisName() + ": " +
                              formatBasisStatistics(bases_->statistics[basis_.source][basis_.column], basis_.source));
}

// Uses bases_, which BasesView has already computed from the snapshot.
void BasisPage::analyze(const SnapshotPtr& /*snapshot*/) {
    if (bases_) {
        showCurves();
    } else {
        spectrum_->clear();
        statisticsLabel_->clear();
    }
    if (!bases_ || !bases_->snapshot->separation) {
        activation_->clear();
        componentView_->clear();
        playButton_->setClip({}, 0);
        return;
    }
    const SnapshotPtr snapshot = bases_->snapshot;
    runner().start(
        [snapshot, row = basis_.row(*snapshot->model)](const TaskContext& taskContext) {
            return computeBasisComponent(*snapshot, row, taskContext);
        },
        [this, snapshot, source = basis_.source](BasisComponent component) {
            const int rateHz = snapshot->model->settings.rateHz;
            activation_->setCurves({{.color = getThemedColor(source), .points = std::move(component.activation)}});
            componentView_->setHeatmap(makeSpectrogramHeatmap({component.track, &component.track->magnitudes}, rateHz,
                                                              {snapshot->spectra, &snapshot->spectra->magnitudes}));
            playButton_->setClip(makePlaybackTrack(component.track, component.track->samples, component.gain), rateHz);
            updateExportAvailability(*this, *snapshot);
        });
}

std::vector<int> BasisPage::listSiblingRows() const {
    const Model& model = *bases_->snapshot->model;
    std::vector<int> rows;
    for (int column = 0; column < model.getDictionary(basis_.source).bases.cols(); ++column) {
        if (column != basis_.column) {
            rows.push_back(BasisId{basis_.source, column}.row(model));
        }
    }
    return rows;
}

void BasisPage::updateButtons() {
    const std::vector<int>& muted = session().document().request().constraints.mutedBases;
    const auto isMuted = [&](int row) { return std::ranges::contains(muted, row); };
    const std::vector<int> siblings = bases_ ? listSiblingRows() : std::vector<int>();
    muteButton_->setEnabled(bases_ != nullptr);
    muteButton_->setChecked(bases_ && isMuted(basis_.row(*bases_->snapshot->model)));
    soloButton_->setEnabled(!siblings.empty());
    soloButton_->setChecked(!siblings.empty() && !muteButton_->isChecked() && std::ranges::all_of(siblings, isMuted));
    unmuteAllButton_->setEnabled(!muted.empty());
}

void BasisPage::setMuted(bool muted) {
    std::vector<int> rows = session().document().request().constraints.mutedBases;
    const int row = basis_.row(*bases_->snapshot->model);
    std::erase(rows, row);
    if (muted) {
        rows.push_back(row);
    }
    session().document().setMutedBases(std::move(rows));
}

void BasisPage::setSolo(bool solo) {
    std::vector<int> rows = session().document().request().constraints.mutedBases;
    const std::vector<int> siblings = listSiblingRows();
    std::erase_if(rows, [&, selectedRow = basis_.row(*bases_->snapshot->model)](int row) {
        return row == selectedRow || std::ranges::binary_search(siblings, row);
    });
    if (solo) {
        rows.append_range(siblings);
    }
    session().document().setMutedBases(std::move(rows));
}

} // namespace sunder
