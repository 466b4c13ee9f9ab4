#include "app/views/errors/reconstruction_page.h"

#include "app/views/common/clip_button.h"
#include "core/features/analysis/bases.h"
#include "core/model/config.h"
#include "widgets/controls/elided_label.h"
#include "widgets/plots/matrix_view.h"

#include <QComboBox>
#include <QGridLayout>

#include <cmath>

namespace sunder {
namespace {

constexpr double excerptSeconds = 4;

QString getSourceObjectName(Source source) {
    return source == Source::Speech ? "speech" : "noise";
}

QString getErrorTitle(bool isOwnSource) {
    return isOwnSource ? ReconstructionPage::tr("Own error") : ReconstructionPage::tr("Cross error");
}

} // namespace

QString getHeldOutAudioLabel(HeldOutAudio::Kind kind) {
    return kind == HeldOutAudio::Kind::Validation ? ReconstructionPage::tr("validation audio")
                                                  : ReconstructionPage::tr("test audio");
}

ReconstructionPage::ReconstructionPage(const ViewContext& context)
    : AnalysisPage(context), audioSelector_(new QComboBox), audioDescriptionLabel_(new ElidedLabel) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(6, 6, 6, 6);
    grid->setSpacing(8);
    grid->addLayout(makeToolbar(), 0, 0, 1, 2);
    std::vector<MatrixView*> views;
    for (const Source sound : bothSources) {
        for (const Source dictionary : bothSources) {
            grid->addLayout(makeCell(sound, dictionary), 1 + static_cast<int>(sound), static_cast<int>(dictionary));
            views.append_range(std::array{cells_[sound][dictionary].reconstruction, cells_[sound][dictionary].errors});
        }
        grid->setRowStretch(1 + static_cast<int>(sound), 1);
    }
    MatrixView::link(views);
}

QLayout* ReconstructionPage::makeToolbar() {
    audioSelector_->addItems({tr("Held-out audio"), tr("Training audio")});
    audioSelector_->setObjectName("errors.audio");
    audioSelector_->setAccessibleName(tr("The audio to reconstruct"));
    connect(audioSelector_, &QComboBox::currentIndexChanged, this, &ReconstructionPage::reanalyze);
    audioDescriptionLabel_->setObjectName("errors.origin");
    auto* row = new QHBoxLayout;
    row->addWidget(audioSelector_);
    row->addWidget(audioDescriptionLabel_, 1);
    for (const Source sound : bothSources) {
        originals_[sound] = new ClipButton(player(), tr("Original %1").arg(getSourceLabel(sound).toLower()));
        originals_[sound]->setObjectName("errors.original." + getSourceObjectName(sound));
        connectPlayheads(*originals_[sound], sound);
        row->addWidget(originals_[sound]);
    }
    return row;
}

QLayout* ReconstructionPage::makeCell(Source sound, Source dictionary) {
    const QString title =
        tr("%1 reconstructed by the %2 bases").arg(getSourceLabel(sound), getSourceLabel(dictionary).toLower());
    const QString name = QString("errors.%1.%2.").arg(getSourceObjectName(sound), getSourceObjectName(dictionary));
    const Cell& cell = cells_[sound][dictionary] = {
        new MatrixView(title), new MatrixView(getErrorTitle(sound == dictionary)), new ClipButton(player(), {})};
    cell.reconstruction->setObjectName(name + "rebuilt");
    cell.reconstruction->setHint(tr("Add training speech and noise."));
    cell.reconstruction->hideHorizontalLabels();
    cell.errors->setObjectName(name + "errors");
    cell.errors->setHint(tr("Where the reconstruction differs from the original."));
    cell.play->setObjectName(name + "play");
    cell.play->setAccessibleName(tr("Play: %1").arg(title));
    cell.play->setToolTip(cell.play->accessibleName());
    connectPlayheads(*cell.play, sound);

    auto* layout = new QGridLayout;
    layout->setHorizontalSpacing(2);
    layout->setVerticalSpacing(0);
    layout->addWidget(cell.play, 0, 0, Qt::AlignTop);
    layout->addWidget(cell.reconstruction, 0, 1);
    layout->addWidget(cell.errors, 1, 1);
    layout->setRowStretch(0, 44);
    layout->setRowStretch(1, 56);
    return layout;
}

void ReconstructionPage::connectPlayheads(const ClipButton& button, Source sound) {
    connect(&button, &ClipButton::positionChanged, this, [this, sound](std::optional<double> seconds) {
        for (const Source dictionary : bothSources) {
            cells_[sound][dictionary].reconstruction->setPlayhead(seconds);
            cells_[sound][dictionary].errors->setPlayhead(seconds);
        }
    });
}

ReconstructionPage::Result ReconstructionPage::computeResult(Pipeline& pipeline, const Snapshot& snapshot,
                                                             bool preferHeldOut, const TaskContext& taskContext) {
    const bool hasTraining = !snapshot.training.speech.empty();
    const HeldOutAudio heldOut =
        preferHeldOut || !hasTraining ? loadHeldOutAudio(pipeline, snapshot, taskContext) : HeldOutAudio();
    const bool isHeldOut = heldOut.kind != HeldOutAudio::Kind::None;
    if (!isHeldOut && !hasTraining) {
        return {.audioDescription =
                    tr("This needs separate speech and noise: add training, validation or test audio.")};
    }
    const TrainingSet& audio = isHeldOut ? heldOut.audio : snapshot.training;
    // Both excerpts are trimmed to the same length, because the plots share a time axis.
    const Signal speech = extractLeadingExcerpt(audio.speech, excerptSeconds);
    const Signal noise = extractLeadingExcerpt(audio.noise, excerptSeconds);
    const Index length = std::min(speech.size(), noise.size());
    Result result{
        .cells = std::make_shared<const CrossReconstruction>(computeCrossReconstruction(
            *snapshot.model, {speech.head(length), noise.head(length)},
            makeSeparationConfig(mergeSeparationSettings(*snapshot.model, snapshot.request.settings)).inference,
            taskContext))};
    result.largestErrorMap = &result.cells->findLargestErrorMap();
    result.audioDescription =
        tr("The start of the %1").arg(isHeldOut ? getHeldOutAudioLabel(heldOut.kind) : tr("training audio"));
    if (preferHeldOut != isHeldOut) {
        result.audioDescription += tr(", as there is no other");
    }
    if (snapshot.request.quality == Quality::Preview) {
        result.audioDescription.prepend(tr("Preview. "));
    }
    return result;
}

void ReconstructionPage::analyze(const SnapshotPtr& snapshot) {
    if (!hasDictionaryModel(*snapshot)) {
        showResult({});
        return;
    }
    runner().start(
        [&pipeline = session().pipeline(), snapshot, heldOut = audioSelector_->currentIndex() == 0](
            const TaskContext& taskContext) { return computeResult(pipeline, *snapshot, heldOut, taskContext); },
        [this, snapshot](const Result& result) {
            showResult(result);
            updateExportAvailability(*this, *snapshot);
        });
}

void ReconstructionPage::showResult(const Result& result) {
    audioDescriptionLabel_->setText(result.audioDescription);
    const auto crossReconstruction = result.cells ? result.cells : std::make_shared<const CrossReconstruction>();
    for (const Source sound : bothSources) {
        const Track& original = crossReconstruction->originals[sound];
        originals_[sound]->setClip(makePlaybackTrack(crossReconstruction, original.samples),
                                   crossReconstruction->rateHz);
        for (const Source dictionary : bothSources) {
            const Reconstruction& cellResult = crossReconstruction->reconstructions[sound][dictionary];
            const Cell& cell = cells_[sound][dictionary];
            cell.play->setClip(makePlaybackTrack(crossReconstruction, cellResult.track.samples),
                               crossReconstruction->rateHz);
            cell.reconstruction->setHeatmap(makeSpectrogramHeatmap({crossReconstruction, &cellResult.track.magnitudes},
                                                                   crossReconstruction->rateHz,
                                                                   {crossReconstruction, &original.magnitudes}));
            HeatmapData errors =
                makeSpectrogramHeatmap({crossReconstruction, &cellResult.errors}, crossReconstruction->rateHz,
                                       {crossReconstruction, result.largestErrorMap});
            errors.scale = {.label = tr("KL"), .unit = "dB", .decibelReference = 1, .decibelSpan = 90};
            cell.errors->setHeatmap(std::move(errors));
            const QString total = std::isnan(cellResult.error) ? tr("none, as the sound is silent")
                                                               : QString::number(cellResult.error, 'g', 3);
            cell.errors->setTitle(getErrorTitle(sound == dictionary) + (result.cells ? ": " + total : QString()));
        }
    }
}

} // namespace sunder
