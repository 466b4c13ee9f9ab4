#include "core/features/analysis/bases.h"

#include "core/features/analysis/error_curves.h"
#include "core/model/config.h"
#include "core/model/parameters.h"
#include "core/model/presets.h"
#include "core/nmf/factorization.h"
#include "core/pipeline/snapshot.h"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

namespace sunder {
namespace {

constexpr Index statisticsFrameCount = 512;
constexpr double deadUsageThreshold = 0.01;

/// With a Hann window, even a pure tone has at most 80% of its energy in one bin.
constexpr float collapsedEnergyFraction = 0.95F;

constexpr float duplicateCosine = 0.995F;

bool isCollapsed(const Matrix& W, Index column) {
    const Vector basis = W.col(column).normalized();
    const auto isDuplicateOf = [&](Index earlier) {
        return basis.dot(W.col(earlier)) > duplicateCosine * W.col(earlier).norm();
    };
    return basis.cwiseAbs2().maxCoeff() >= collapsedEnergyFraction ||
           std::ranges::any_of(std::views::iota(Index{0}, column), isDuplicateOf);
}

/// Returns each basis's fraction of sum(W H), where H is inferred from V. NaN if V is silent.
Vector computeBasisFractions(const Matrix& V, const Matrix& W, const InferenceOptions& options,
                             const TaskContext& taskContext) {
    if (V.isZero(0)) {
        return Vector::Constant(W.cols(), std::numeric_limits<float>::quiet_NaN());
    }
    const Vector sums =
        W.colwise().sum().transpose().cwiseProduct(inferActivations(V, W, options, 0, taskContext).rowwise().sum());
    return sums / sums.sum();
}

} // namespace

PerSource<std::vector<BasisStatistics>> computeBasisStatistics(const Model& model, const TrainingSet& audio,
                                                               const TaskContext& taskContext) {
    const PerSource<Matrix> frames =
        sampleMagnitudes(audio, model.settings.windowSamples, statisticsFrameCount, taskContext);
    const InferenceOptions options = makeSeparationConfig(model.settings).inference;
    const PerSource<Matrix> fixedBases{getFixedBases(model, Source::Speech), getFixedBases(model, Source::Noise)};
    Matrix jointDictionary(fixedBases.speech.rows(), fixedBases.speech.cols() + fixedBases.noise.cols());
    jointDictionary << fixedBases.speech, fixedBases.noise;
    const bool isPretrained = getMethod(model.settings.method).isPretrained();
    const Vector frequenciesHz =
        Vector::LinSpaced(jointDictionary.rows(), 0, static_cast<float>(model.settings.rateHz) / 2);
    PerSource<std::vector<BasisStatistics>> statistics;
    for (const Source source : bothSources) {
        const Matrix& W = fixedBases[source];
        const Vector ownFractions = computeBasisFractions(frames[source], W, options, taskContext);
        const Vector otherFractions =
            computeBasisFractions(frames[getOtherSource(source)], jointDictionary, options, taskContext);
        for (Index basis = 0; basis < W.cols(); ++basis) {
            taskContext.throwIfCancelled();
            const float sum = W.col(basis).sum();
            const bool dead = !(sum > 0) || ownFractions[basis] * static_cast<double>(W.cols()) < deadUsageThreshold;
            const BasisStatus shapeStatus = isCollapsed(W, basis) ? BasisStatus::Collapsed : BasisStatus::Active;
            const BasisStatus status = dead ? BasisStatus::Dead : shapeStatus;
            statistics[source].push_back({.centroidHz = sum > 0 ? frequenciesHz.dot(W.col(basis)) / sum : 0,
                                          .ownFraction = ownFractions[basis],
                                          .otherFraction = otherFractions[model.getBasisLayout().getRow(source, basis)],
                                          .status = isPretrained ? BasisStatus::Active : status});
        }
        constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
        statistics[source].resize(model.getBasisLayout().getRank(source),
                                  {.ownFraction = undefined, .otherFraction = undefined, .isAdaptive = true});
    }
    return statistics;
}

std::vector<int> sortBases(std::span<const BasisStatistics> statistics, BasisOrder order) {
    std::vector<int> columns(statistics.size());
    std::ranges::iota(columns, 0);
    std::ranges::stable_sort(columns, {}, [&](int column) {
        const BasisStatistics& basis = statistics[column];
        const std::array keys{basis.centroidHz, -basis.ownFraction, -basis.otherFraction, 0.0};
        const double key = keys[static_cast<std::size_t>(order)];
        return std::pair(basis.isAdaptive, std::isnan(key) ? 0 : key);
    });
    return columns;
}

ArrangedBases arrangeBases(const Model& model, const PerSource<std::vector<int>>& order) {
    ArrangedBases arranged;
    PerSource<Matrix> normalized;
    for (const Source source : bothSources) {
        normalized[source] = arranged.bases[source] = model.getDictionary(source).bases(Eigen::all, order[source]);
        for (auto column : normalized[source].colwise()) {
            column.normalize();
        }
    }
    arranged.coherence = normalized.noise.transpose() * normalized.speech;
    arranged.meanCoherence = arranged.coherence.mean();
    return arranged;
}

std::string formatCollapseWarning(const Settings& settings, const PerSource<std::vector<BasisStatistics>>& statistics) {
    const PerSource<TuningAxis> axes = getWeightAxes(settings);
    std::string warning;
    for (const Source source : bothSources) {
        const Parameter& weight = getParameter(axes[source].key);
        const auto basisCount = std::ssize(statistics[source]);
        const auto degenerateCount =
            basisCount - std::ranges::count(statistics[source], BasisStatus::Active, &BasisStatistics::status);
        if (5 * degenerateCount < basisCount) {
            continue;
        }
        const bool hasWeight = getMethod(settings.method).usesParameter(weight.key) && weight.get(settings) > 0;
        warning += std::format(
            "{}The {} dictionary has collapsed: {} of its {} bases are dead, copies or single bins. Lower "
            "{}{}the rank.",
            warning.empty() ? "" : " ", source == Source::Speech ? "speech" : "noise", degenerateCount, basisCount,
            hasWeight ? std::format("{}{}", weight.symbol, settings.sparsity > 0 ? ", " : " or ") : "",
            settings.sparsity > 0 ? "the sparsity or " : "");
    }
    return warning;
}

bool hasDictionaryModel(const Snapshot& snapshot) {
    return snapshot.model && getMethod(snapshot.model->settings.method).hasDictionaries();
}

Settings makeStandardSettings(Settings settings) {
    for (const auto& [key, value] : getMethod(settings.method).nonzeroDefaults) {
        getParameter(key).set(settings, 0);
    }
    return selectMethod(settings, Method::Standard);
}

} // namespace sunder
