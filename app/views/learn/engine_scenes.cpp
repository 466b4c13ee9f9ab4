#include "app/views/common/basis_heatmaps.h"
#include "app/views/learn/scene.h"
#include "core/audio/loudness.h"
#include "core/features/analysis/error_curves.h"
#include "core/features/lessons/evaluation_examples.h"
#include "core/model/config.h"
#include "core/nmf/factorization.h"
#include "widgets/text.h"

#include <ranges>

namespace sunder {
namespace {

double getScoreOrNan(const Score& score) {
    return score.value_or(qQNaN());
}

PlotAxis makeSdrAxis() {
    return {"SDR", "dB"};
}

int getModelRateHz(const SnapshotPtr& result) {
    return result->model->settings.rateHz;
}

/// Makes a spectrogram that shares the color scale of the mixture.
Scene::Heatmap makeSpectrogramItem(const QString& title, MatrixPtr magnitudes, const SnapshotPtr& result) {
    return {title, makeSpectrogramHeatmap(std::move(magnitudes), getModelRateHz(result),
                                          {result, &result->spectra->magnitudes})};
}

Scene::Heatmap makeMixtureItem(const SnapshotPtr& result) {
    return makeSpectrogramItem(Scene::tr("The mixture"), {result, &result->spectra->magnitudes}, result);
}

Scene::Heatmap makeEstimateItem(const SnapshotPtr& result) {
    return makeSpectrogramItem(Scene::tr("The speech estimate"), {result, &result->separation->speech.magnitudes},
                               result);
}

QString computeCollapseWarning(const Model& model, const TrainingSet& training, const TaskContext& taskContext) {
    if (!trainsLessonDictionaries(model.settings.method)) {
        return {};
    }
    return toQString(
        formatCollapseWarning(model.settings, computeBasisStatistics(model, training, taskContext.withoutProgress())));
}

/// Makes a scene of `items` with the scores and audio tracks of `result`.
Scene makeResultScene(const SnapshotPtr& result, const TaskContext& taskContext, std::vector<Scene::Item> items) {
    const Mixture& mixture = *result->spectra->mixture;
    return {.items = std::move(items),
            .readouts = {{"SDR", getScoreOrNan(result->scores.sdr), "dB"},
                         {"SIR", getScoreOrNan(result->scores.sir), "dB"},
                         {"SAR", getScoreOrNan(result->scores.sar), "dB"},
                         {Scene::tr("The mixture's SDR"), getScoreOrNan(result->mixtureScores.sdr), "dB"}},
            .sounds = {{Scene::tr("Mixture"), makePlaybackTrack(result, mixture.samples)},
                       {Scene::tr("Speech estimate"), makePlaybackTrack(result, result->separation->speech.samples)},
                       {Scene::tr("Noise estimate"), makePlaybackTrack(result, result->separation->noise.samples)},
                       {Scene::tr("Clean speech"), makePlaybackTrack(result, *mixture.speech)}},
            .rateHz = mixture.rateHz,
            .warning = computeCollapseWarning(*result->model, result->training, taskContext)};
}

/// Makes the three plots of `result` for `shownStage`, a choice of the option `show`.
std::vector<Scene::Item> makeSeparationItems(const SnapshotPtr& result, std::string_view shownStage) {
    const Model& model = *result->model;
    const MaskEstimate& estimate = result->separation->estimate;
    const auto getActivations = [&](Source source) {
        return std::make_shared<const Matrix>(estimate.activations(model.getBasisLayout().getRows(source), Eigen::all));
    };
    const auto makeReconstructionItem = [&](Source source, const QString& title) {
        return makeSpectrogramItem(title,
                                   std::make_shared<const Matrix>(reconstructSpectrogram(
                                       model.getDictionary(source).bases, *getActivations(source))),
                                   result);
    };
    const auto makeActivationsItem = [&](Source source, const QString& title) {
        return Scene::Heatmap{
            title,
            {.values = getActivations(source),
             .columns = makeTimeAxis(model.settings.windowSamples, getModelRateHz(result)),
             .rows = {Scene::tr("Basis")},
             .scale = {.label = Scene::tr("Activation"), .unit = "dB", .decibelReference = 1, .decibelSpan = 50},
             .scaleReference = {result, &estimate.activations}}};
    };
    const auto makeDictionaryItem = [&](Source source, const QString& title) {
        return Scene::Heatmap{
            title, makeDictionaryHeatmap(
                       std::make_shared<const Matrix>(model.getDictionary(source).bases.colwise().normalized()),
                       getModelRateHz(result), Scene::tr("Basis"))};
    };
    const Scene::Heatmap maskItem{Scene::tr("G: the mask"),
                                  makeMaskHeatmap({result, &estimate.mask}, getModelRateHz(result))};
    if (shownStage == "activations") {
        return {makeActivationsItem(Source::Speech, Scene::tr("The speech bases' activations")),
                makeActivationsItem(Source::Noise, Scene::tr("The noise bases' activations")), makeMixtureItem(result)};
    }
    if (shownStage == "parts") {
        return {makeReconstructionItem(Source::Speech, Scene::tr("S: what the speech bases explain")),
                makeReconstructionItem(Source::Noise, Scene::tr("N: what the noise bases explain")),
                makeMixtureItem(result)};
    }
    if (shownStage == "bases") {
        return {makeDictionaryItem(Source::Speech, Scene::tr("The speech dictionary")),
                makeDictionaryItem(Source::Noise, Scene::tr("The noise dictionary")), maskItem};
    }
    return {makeMixtureItem(result), makeEstimateItem(result), maskItem};
}

/// Returns the rows of the activations for `mutedGroup`, a choice of the option `mute`. Each group ends at the last
/// row.
std::vector<int> listMutedUniversalBases(const Settings& settings, std::string_view mutedGroup) {
    if (mutedGroup == "nothing") {
        return {};
    }
    const MethodDescriptor& method = getMethod(settings.method);
    const BasisLayout layout = method.makeBasisLayout(settings);
    const Index firstRow =
        layout.getBasisCount() - (mutedGroup == "noise" ? layout.noiseRank : method.adaptiveNoiseRank);
    return std::views::iota(static_cast<int>(firstRow), static_cast<int>(layout.getBasisCount())) |
           std::ranges::to<std::vector>();
}

struct ComparedMethod {
    QString name;
    ThemedColor color;
    Request request;
};

std::vector<ComparedMethod> listComparedMethods(const SceneInput& input) {
    std::vector<ComparedMethod> comparedMethods;
    for (const MethodDescriptor& info : getMethods()) {
        Request request = input.request;
        request.settings.method = info.method;
        bool isCompared =
            info.inPaper || (input.getChoiceName("among") == "all" && trainsLessonDictionaries(info.method));
        if (info.method == Method::Sparse) {
            isCompared = request.settings.sparsity > 0; // at 0 it equals Standard
        } else {
            request.settings.sparsity = 0;
        }
        if (isCompared) {
            comparedMethods.push_back(
                {toQString(info.label).replace(" (", "\n("), getThemedColor(info.method), request});
        }
    }
    return comparedMethods;
}

} // namespace

Scene makeSeparationScene(const SceneInput& input) {
    const SnapshotPtr result = input.pipeline.run(input.request, input.taskContext);
    return makeResultScene(result, input.taskContext, makeSeparationItems(result, input.getChoiceName("show")));
}

Scene makeUniversalScene(const SceneInput& input) {
    Request request = input.request;
    request.constraints.mutedBases = listMutedUniversalBases(request.settings, input.getChoiceName("mute"));
    if (input.getChoiceName("interference") == "speech") {
        request.inputs.testNoise = request.inputs.validationSpeech.front();
    }
    const SnapshotPtr result = input.pipeline.run(request, input.taskContext);
    Scene scene = makeResultScene(result, input.taskContext, makeSeparationItems(result, input.getChoiceName("show")));
    const double siSdr = getScoreOrNan(result->scores.siSdr);
    const double mixtureSiSdr = getScoreOrNan(result->mixtureScores.siSdr);
    scene.readouts = {{"SI-SDR", siSdr, "dB"},
                      {Scene::tr("The mixture's SI-SDR"), mixtureSiSdr, "dB"},
                      {Scene::tr("Improvement"), siSdr - mixtureSiSdr, "dB"}};
    return scene;
}

Scene makeCrossScene(const SceneInput& input) {
    const Settings& settings = input.request.settings;
    const Inputs& inputs = input.request.inputs;
    const TrainingSet training =
        input.pipeline.loadTrainingSet(inputs, settings.rateHz, input.taskContext.withoutProgress());
    const ModelPtr model = input.pipeline.train(training, settings, input.taskContext);
    const auto loadExcerpt = [&](const std::vector<AudioFileRef>& sources) {
        return extractLeadingExcerpt(
            input.pipeline.loadClips(sources, settings.rateHz, input.taskContext.withoutProgress()), 3);
    };
    const auto crossReconstruction = std::make_shared<const CrossReconstruction>(
        computeCrossReconstruction(*model, {loadExcerpt(inputs.validationSpeech), loadExcerpt(inputs.validationNoise)},
                                   makeSeparationConfig(settings).inference, input.taskContext));
    const PerSource names{Scene::tr("Speech"), Scene::tr("Noise")};
    Scene scene{.rateHz = settings.rateHz, .warning = computeCollapseWarning(*model, training, input.taskContext)};
    for (const Source sound : bothSources) {
        scene.sounds.push_back(
            {names[sound], makePlaybackTrack(crossReconstruction, crossReconstruction->originals[sound].samples)});
        for (const Source dictionary : bothSources) {
            const Reconstruction& cell = crossReconstruction->reconstructions[sound][dictionary];
            const QString name = Scene::tr("%1 by %2").arg(names[sound], names[dictionary].toLower());
            scene.items.emplace_back(Scene::Heatmap{
                Scene::tr("%1 bases").arg(name),
                makeSpectrogramHeatmap({crossReconstruction, &cell.track.magnitudes}, settings.rateHz,
                                       {crossReconstruction, &crossReconstruction->originals[sound].magnitudes})});
            scene.readouts.push_back({name, cell.error, {}, 3});
            if (sound != dictionary) {
                scene.sounds.push_back(
                    {Scene::tr("%1 bases").arg(name), makePlaybackTrack(crossReconstruction, cell.track.samples)});
            }
        }
    }
    return scene;
}

Scene makeWeightScene(const SceneInput& input) {
    Request request = input.request;
    request.settings.method = Method::Cre;
    const SnapshotPtr result = input.pipeline.run(request, input.taskContext.makeSubrange(0, 0.2));
    Curve curve{.color = getThemedColor(Method::Cre), .marker = Curve::Marker::Dot};
    const std::array weights{0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0};
    const std::vector<TaskContext> taskContexts = input.taskContext.makeSubrange(0.2, 1).makeSubtasks(weights.size());
    for (const auto& [weight, taskContext] : std::views::zip(weights, taskContexts)) {
        request.settings.lambdaS = weight;
        curve.points.emplace_back(weight, getScoreOrNan(input.pipeline.run(request, taskContext)->scores.sdr));
    }
    const Curve currentPoint{.color = getThemedColor(ColorRole::Current),
                             .points = {{input.request.settings.lambdaS, getScoreOrNan(result->scores.sdr)}},
                             .marker = Curve::Marker::Target};
    return makeResultScene(
        result, input.taskContext,
        {Scene::Heatmap{
             Scene::tr("The speech dictionary"),
             makeDictionaryHeatmap({result, &result->model->speech.bases}, getModelRateHz(result), Scene::tr("Basis"))},
         Scene::Curves{.title = Scene::tr("SDR against λS"),
                       .x = {"λS"},
                       .y = makeSdrAxis(),
                       .curves = {std::move(curve), currentPoint},
                       .guides = {{.value = getScoreOrNan(result->mixtureScores.sdr), .label = Scene::tr("Mixture")}},
                       .onClick = [](PanelValues& values, QPointF point) { values["lambda_s"] = point.x(); }},
         makeEstimateItem(result)});
}

Scene makeMethodsScene(const SceneInput& input) {
    const std::vector<ComparedMethod> comparedMethods = listComparedMethods(input);
    const std::vector<TaskContext> taskContexts = input.taskContext.makeSubtasks(comparedMethods.size());
    Scene scene{.rateHz = input.request.settings.rateHz};
    Scene::Bars bars{.title = Scene::tr("SDR on the test mixture"), .y = makeSdrAxis()};
    std::vector<Scene::Heatmap> heatmaps;
    std::vector<AudioLevel> levels;
    for (const auto& [comparedMethod, taskContext] : std::views::zip(comparedMethods, taskContexts)) {
        const SnapshotPtr result = input.pipeline.run(comparedMethod.request, taskContext);
        const Signal& speech = result->separation->speech.samples;
        const QString name = comparedMethod.name.section('\n', 0, 0);
        heatmaps.push_back(makeSpectrogramItem(comparedMethod.name.simplified(),
                                               {result, &result->separation->speech.magnitudes}, result));
        levels.push_back(measureLevel(speech, scene.rateHz, taskContext.withoutProgress()));
        bars.names << comparedMethod.name;
        bars.values.push_back({.value = getScoreOrNan(result->scores.sdr), .color = comparedMethod.color});
        scene.readouts.push_back({name, bars.values.back().value, "dB"});
        scene.sounds.push_back({name, makePlaybackTrack(result, speech)});
    }
    for (auto&& [sound, gain] : std::views::zip(scene.sounds, computeMatchingGains(levels))) {
        sound.track.gain = gain;
    }
    scene.items = {heatmaps.front(), heatmaps.back(), std::move(bars)};
    return scene;
}

Scene makeScoresScene(const SceneInput& input) {
    const MixturePtr mixture =
        input.pipeline.loadMixture(input.request.inputs, input.request.settings, input.taskContext);
    const auto estimate = std::make_shared<const Track>(makeDegradedEstimate(
        *mixture,
        {.residualNoiseDb = input.getNumber("interference"), .zeroedBinFraction = input.getNumber("holes") / 100},
        input.taskContext));
    const Scores scores = mixture->score(estimate->samples, ScoreSet::EnergyRatios, input.taskContext);
    Scene scene{.columns = 1,
                .readouts = {{"SDR", getScoreOrNan(scores.sdr), "dB"},
                             {"SIR", getScoreOrNan(scores.sir), "dB"},
                             {"SAR", getScoreOrNan(scores.sar), "dB"}},
                .sounds = {{Scene::tr("The estimate"), makePlaybackTrack(estimate, estimate->samples)},
                           {Scene::tr("Clean speech"), makePlaybackTrack(mixture, *mixture->speech)}},
                .rateHz = mixture->rateHz};
    Scene::Bars bars{
        .title = Scene::tr("Higher is better"),
        .y = {.label = Scene::tr("Ratio"), .unit = "dB", .range = Extent{-10, 50}},
        .names = {Scene::tr("SDR: all faults"), Scene::tr("SIR: noise left"), Scene::tr("SAR: artefacts")}};
    for (const Scene::Readout& readout : scene.readouts) {
        bars.values.push_back({.value = readout.value, .color = getThemedColor(ColorRole::Secondary)});
    }
    scene.items = {Scene::Heatmap{Scene::tr("The estimate"),
                                  makeSpectrogramHeatmap({estimate, &estimate->magnitudes}, scene.rateHz)},
                   std::move(bars)};
    return scene;
}

Scene makeAbxScene(const SceneInput& input) {
    Scene scene;
    const auto makeSound = [&](const Settings& settings, const TaskContext& taskContext) {
        const SnapshotPtr result = input.pipeline.run({input.request.inputs, settings}, taskContext);
        const QString name = toQString(getMethod(settings.method).label);
        scene.readouts.push_back({name, getScoreOrNan(result->scores.sdr), "dB SDR"});
        return Scene::Sound{name, makePlaybackTrack(result, result->separation->speech.samples)};
    };
    scene.items = {Scene::BlindTest{
        makeSound(makeStandardSettings(input.request.settings), input.taskContext.makeSubrange(0, 0.5)),
        makeSound(input.request.settings, input.taskContext.makeSubrange(0.5, 1)), input.request.settings.rateHz}};
    return scene;
}

Scene makeTuningScene(const SceneInput& input) {
    const SelectionBias bias = measureSelectionBias(input.pipeline, input.request, input.taskContext);
    return {.items = {Scene::Bars{
                .title = Scene::tr("The best of %1 settings, scored on %2 pieces of test audio")
                             .arg(bias.candidateCount)
                             .arg(bias.segmentCount),
                .y = {Scene::tr("Mean SDR"), "dB"},
                .names = {Scene::tr("Chosen on\nvalidation"), Scene::tr("Chosen on a piece,\nscored on it"),
                          Scene::tr("The same choice,\non the other pieces")},
                .values = {{.value = bias.validationSelectedSdr, .color = getThemedColor(ColorRole::Good)},
                           {.value = bias.sameSegmentSdr, .color = getThemedColor(ColorRole::Error)},
                           {.value = bias.otherSegmentsSdr, .color = getThemedColor(ColorRole::Secondary)}}}},
            .readouts = {{Scene::tr("By validation"), bias.validationSelectedSdr, "dB"},
                         {Scene::tr("Claimed"), bias.sameSegmentSdr, "dB"},
                         {Scene::tr("Delivered"), bias.otherSegmentsSdr, "dB"}}};
}

} // namespace sunder
