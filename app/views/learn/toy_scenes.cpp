#include "app/views/common/basis_heatmaps.h"
#include "app/views/learn/scene.h"
#include "app/views/learn/update_board.h"
#include "core/base/cache_key.h"
#include "core/dsp/stft.h"
#include "core/features/analysis/plot_data.h"
#include "core/features/lessons/sounds.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

ClipPtr loadSelectedSound(const SceneInput& input) {
    return loadLessonSound(static_cast<LessonSound>(input.getInteger("sound")), input.pipeline, input.request.inputs,
                           input.taskContext);
}

/// Plots one row or column of a spectrogram against `axis`.
Scene::Curves makeSliceCurve(const QString& title, const Vector& values, const MatrixAxis& axis, double fullScale) {
    Curve curve{.color = getThemedColor(ColorRole::Current)};
    for (const auto& [index, value] : downsampleByMaximum(values, 2100)) {
        curve.points.emplace_back(static_cast<double>(index) * axis.step, value / fullScale);
    }
    return {.title = title, .x = {axis.label, axis.unit}, .y = {Scene::tr("Magnitude")}, .curves = {std::move(curve)}};
}

double countInsidePoints(const ConeFit& fit) {
    return static_cast<double>(std::ranges::count(fit.isInside, true));
}

/// Dragged bases are stored in the PanelValues, with one key for each matrix shape and element.
std::string makeBasisElementKey(const Matrix& bases, Index element) {
    return QString("bases %1x%2 %3").arg(bases.rows()).arg(bases.cols()).arg(element).toStdString();
}

void storeBases(PanelValues& values, const Matrix& bases) {
    for (Index element = 0; element < bases.size(); ++element) {
        values[makeBasisElementKey(bases, element)] = bases(element);
    }
}

Scene::Action makeTermStepAction(const QString& label, int offset, const Parameter& updates) {
    return {label,
            [offset, last = static_cast<int>(updates.maximum) * UpdateBoard::termCount - 1](PanelValues& values) {
                const auto termIndex =
                    static_cast<int>((values["update"] - 1) * UpdateBoard::termCount + values["term"] - 1);
                const auto [update, term] = std::div(std::clamp(termIndex + offset, 0, last), UpdateBoard::termCount);
                values["update"] = update + 1;
                values["term"] = term + 1;
            }};
}

} // namespace

Scene makeSpectrogramScene(const SceneInput& input) {
    const ClipPtr sound = loadSelectedSound(input);
    const auto V = std::make_shared<const Matrix>(
        computeMagnitudes(Stft(input.getInteger("window")).forward(sound->samples, input.taskContext)));
    const HeatmapData heatmap = makeSpectrogramHeatmap(V, sound->rateHz);
    const auto findNearestIndex = [&](const char* key, const MatrixAxis& axis, Index count) {
        return std::min<Index>(std::lround(input.getNumber(key) / axis.step), count - 1);
    };
    const Index column = findNearestIndex("time", heatmap.columns, V->cols());
    const Index row = findNearestIndex("frequency", heatmap.rows, V->rows());
    const double fullScale = *heatmap.scale.decibelReference;
    Scene::Curves spectrum = makeSliceCurve(Scene::tr("The column at %1 s").arg(input.getNumber("time"), 0, 'f', 2),
                                            V->col(column), heatmap.rows, fullScale);
    spectrum.x.range = Extent{0, 3000};
    const auto selectPoint = [](PanelValues& values, QPointF position) {
        values["time"] = position.x();
        values["frequency"] = position.y();
    };
    const auto toDouble = [](Index count) { return static_cast<double>(count); };
    return {.items = {std::move(spectrum),
                      makeSliceCurve(Scene::tr("The row at %1 Hz").arg(qRound(input.getNumber("frequency"))),
                                     V->row(row).transpose(), heatmap.columns, fullScale),
                      Scene::Heatmap{Scene::tr("V: the magnitudes"), heatmap, selectPoint}},
            .readouts = {{Scene::tr("Rows"), toDouble(V->rows()), {}, 0},
                         {Scene::tr("Columns"), toDouble(V->cols()), {}, 0},
                         {Scene::tr("Row spacing"), heatmap.rows.step, "Hz"},
                         {Scene::tr("Window"), 1000 * input.getNumber("window") / sound->rateHz, "ms", 0}},
            .sounds = {{Scene::tr("The sound"), makePlaybackTrack(sound, sound->samples)}},
            .rateHz = sound->rateHz};
}

Scene makeFactorizationScene(const SceneInput& input) {
    const int rank = input.getInteger("rank");
    const int part = std::min(input.getInteger("part"), rank);
    const ClipPtr sound = loadSelectedSound(input);
    const auto factorization = input.pipeline.cache().get<SoundFactorization>(
        makeCacheKey(sound->id, rank, input.getInteger("seed")),
        [&] { return factorizeSound(sound, rank, input.getInteger("seed"), input.taskContext); },
        [](const SoundFactorization& found) { return 4 * sizeof(float) * found.V.size(); });

    const std::string_view show = input.getChoiceName("show");
    const int first = show == "part" ? part - 1 : 0;
    const int last = show == "all" ? rank : part;
    const auto reconstruction =
        std::make_shared<const Track>(sumComponents(*factorization, first, last - first, input.taskContext));
    const QString name = last - first == 1 ? Scene::tr("Part %1").arg(last) : Scene::tr("Parts 1 to %1").arg(last);

    const MatrixPtr V(factorization, &factorization->V);
    const HeatmapData original = makeSpectrogramHeatmap(V, sound->rateHz);
    const auto selectPart = [singlePartChoice = input.config.kind->getOption("show").parameter.parse("part"),
                             showsAllParts = show == "all"](PanelValues& values, double position) {
        values["part"] = std::round(position);
        values["show"] = showsAllParts ? singlePartChoice : values["show"];
    };
    const QPoint picked = show == "all" ? QPoint(-1, -1) : QPoint(part - 1, part - 1);
    return {
        .items =
            {Scene::Heatmap{Scene::tr("V: the sound"), original},
             Scene::Heatmap{Scene::tr("W H: %1").arg(name.toLower()),
                            makeSpectrogramHeatmap({reconstruction, &reconstruction->magnitudes}, sound->rateHz, V)},
             Scene::Heatmap{Scene::tr("W: each part's spectrum"),
                            makeDictionaryHeatmap({factorization, &factorization->W}, sound->rateHz, Scene::tr("Part")),
                            [=](PanelValues& values, QPointF position) { selectPart(values, position.x()); },
                            MatrixView::PickMode::Columns, picked},
             Scene::Heatmap{
                 Scene::tr("H: when each part sounds"),
                 {{factorization, &factorization->H}, original.columns, {Scene::tr("Part")}, {Scene::tr("Activation")}},
                 [=](PanelValues& values, QPointF position) { selectPart(values, position.y()); },
                 MatrixView::PickMode::Rows,
                 picked}},
        .readouts =
            {{Scene::tr("Error"), computeRelativeError(factorization->V, reconstruction->magnitudes), {}, 3},
             {Scene::tr("Numbers in V"), static_cast<double>(V->size()), {}, 0},
             {Scene::tr("In W and H"), static_cast<double>(factorization->W.size() + factorization->H.size()), {}, 0}},
        .sounds = {{Scene::tr("The sound"), makePlaybackTrack(sound, sound->samples)},
                   {name, makePlaybackTrack(reconstruction, reconstruction->samples)}},
        .rateHz = sound->rateHz};
}

Scene makeUpdatesScene(const SceneInput& input) {
    const int term = input.getInteger("term");
    ToyUpdate toy = computeToyUpdate(input.getInteger("update"), input.getInteger("seed"));
    constexpr double roundingNoise = 1e-5;
    Curve costs{.color = getThemedColor(ColorRole::Current), .marker = Curve::Marker::Dot};
    for (const double cost : toy.costs | std::views::take(toy.costs.size() - (term < UpdateBoard::termCount ? 1 : 0))) {
        costs.points.emplace_back(static_cast<double>(costs.points.size()), std::max(cost, roundingNoise));
    }
    const double cost = costs.points.back().y();
    const Parameter& updates = input.config.kind->getOption("update").parameter;
    const Extent range{-0.3, std::max(10.0, input.getNumber("update")) + 0.3};
    return {.items = {Scene::Update{std::move(toy), term},
                      Scene::Curves{.title = Scene::tr("The cost"),
                                    .x = {.label = Scene::tr("Updates"), .range = range},
                                    .y = {.label = Scene::tr("Cost"), .logarithmic = true},
                                    .curves = {std::move(costs)}}},
            .columns = 1,
            .readouts = {{Scene::tr("Cost"), cost, {}, 4}},
            .actions = {makeTermStepAction(Scene::tr("Previous term"), -1, updates),
                        makeTermStepAction(Scene::tr("Next term"), 1, updates)}};
}

Scene makeConeScene(const SceneInput& input) {
    const Matrix points = makeConePoints(input.getInteger("dimensions"));
    Matrix bases = makeNarrowBases(input.getInteger("dimensions"), input.getInteger("bases"));
    for (Index element = 0; element < bases.size() && input.config.values.contains(makeBasisElementKey(bases, 0));
         ++element) {
        bases(element) = static_cast<float>(input.getNumber(makeBasisElementKey(bases, element)));
    }
    const ConeFit fit = fitCone(points, bases);
    const auto learnedBases = input.pipeline.cache().get<Matrix>(
        makeCacheKey("learned bases", bases.rows(), bases.cols()),
        [&] { return learnBases(points, input.getInteger("bases")); },
        [](const Matrix& found) { return sizeof(float) * found.size(); });
    return {.items = {Scene::Cones{Scene::tr("Drag the square handles"),
                                   {{Scene::tr("Within reach"), getThemedColor(Source::Speech), points, bases,
                                     fit.isInside, fit.reconstruction}},
                                   storeBases}},
            .readouts = {{Scene::tr("Reached"), countInsidePoints(fit), Scene::tr("of %1").arg(points.cols()), 0},
                         {Scene::tr("Error"), fit.error, {}, 4}},
            .actions = {{Scene::tr("Let NMF place them"),
                         [learnedBases](PanelValues& values) { storeBases(values, *learnedBases); }}}};
}

Scene makeTwoConesScene(const SceneInput& input) {
    const TwoCones toy = trainTwoCones(input.getNumber("lambda"));
    const auto makeCone = [&](Source source, const QString& name) {
        return Cone{name, getThemedColor(source), toy.points[source], toy.bases[source], toy.selfFit[source].isInside};
    };
    return {.items = {Scene::Cones{
                Scene::tr("Two sources, two bases each"),
                {makeCone(Source::Speech, Scene::tr("Speech")), makeCone(Source::Noise, Scene::tr("Noise"))}}},
            .readouts = {{Scene::tr("Overlap"), toy.overlapDegrees, Scene::tr("degrees"), 0},
                         {Scene::tr("Noise points in the speech cone"), countInsidePoints(toy.crossFit.speech), {}, 0},
                         {Scene::tr("Speech points in it"), countInsidePoints(toy.selfFit.speech), {}, 0}}};
}

} // namespace sunder
