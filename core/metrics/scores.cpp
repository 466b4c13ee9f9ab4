#include "core/metrics/scores.h"

#include "core/base/error.h"
#include "core/metrics/correlator.h"
#include "core/metrics/intelligibility.h"
#include "core/metrics/projector.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <utility>

namespace sunder {
namespace {

/// A thread-safe, lazily computed value. If the computation is canceled, the next call of get() retries it.
template <class T>
class Lazy {
public:
    const T& get(auto&& compute) {
        const std::scoped_lock lock(mutex_);
        if (!value_) {
            value_.emplace(compute());
        }
        return *value_;
    }

private:
    std::mutex mutex_;
    std::optional<T> value_;
};

/// Returns the reason why `signal` cannot be scored, or an empty string.
std::string findSignalError(const Signal& signal, const std::string& name) {
    const double energy = signal.cast<double>().squaredNorm();
    if (!std::isfinite(energy)) {
        return "the " + name + " holds NaN or infinity";
    }
    return energy == 0 ? "the " + name + " is silent" : "";
}

/// Both energies are fractions of the estimate's energy. Beyond +-100 dB, rounding error would determine the result.
Score computeRatioDb(double signalEnergy, double errorEnergy, const char* errorName) {
    constexpr double resolution = 1e-10;
    if (signalEnergy < resolution) {
        return std::unexpected("unbounded below: the estimate holds nothing of the reference (under -100 dB)");
    }
    if (errorEnergy < resolution) {
        return std::unexpected(std::string("unbounded: the estimate holds no ") + errorName + " (over 100 dB)");
    }
    return 10 * std::log10(signalEnergy / errorEnergy);
}

} // namespace

Scores Scores::makeUndefined(const std::string& reason) {
    const Score undefinedScore = std::unexpected(reason);
    return {undefinedScore, undefinedScore, undefinedScore, undefinedScore, undefinedScore, undefinedScore};
}

bool isWorseScore(double score, double unprocessedScore, int decimalCount) {
    return unprocessedScore - score >= std::pow(10.0, -decimalCount);
}

std::span<const Metric> listMetrics() {
    static constexpr Metric allMetrics[] = {
        {"sdr", "SDR", "dB", "Signal to distortion ratio: speech energy relative to the total error", &Scores::sdr},
        {"sir", "SIR", "dB", "Signal to interference ratio: speech energy relative to the residual noise",
         &Scores::sir},
        {"sar", "SAR", "dB", "Signal to artifact ratio: source energy relative to processing artifacts", &Scores::sar},
        {"si_sdr", "SI-SDR", "dB", "Scale-invariant SDR: allows a gain, but penalizes filtering and delay",
         &Scores::siSdr},
        {"stoi", "STOI", "", "Predicted intelligibility, up to 1", &Scores::stoi},
        {"estoi", "ESTOI", "", "Predicted intelligibility, up to 1, suited to fluctuating noise", &Scores::estoi}};
    return allMetrics;
}

std::string Metric::format(const Scores& scores) const {
    return scores.*member ? std::format("{:.{}f}", *(scores.*member), getDecimalCount()) : "–";
}

bool Metric::isWorse(const Scores& scores, const Scores& unprocessed) const {
    return member != &Scores::sar && scores.*member && unprocessed.*member &&
           isWorseScore(*(scores.*member), *(unprocessed.*member), getDecimalCount());
}

const Metric& findMetric(Score Scores::* member) {
    return *std::ranges::find(listMetrics(), member, &Metric::member);
}

ScoreSet findCheapestScoreSet(Score Scores::* member) {
    if (member == &Scores::sdr || member == &Scores::siSdr) {
        return ScoreSet::SdrOnly;
    }
    return member == &Scores::sir || member == &Scores::sar ? ScoreSet::EnergyRatios : ScoreSet::All;
}

struct Scorer::References {
    struct SpeechProjection {
        Correlator speech;
        Projector<1> projector;
    };
    struct JointProjection {
        Correlator noise;
        Projector<2> projector;
    };

    Signal speech;
    Signal noise;
    int rateHz = 0;
    std::string speechError;
    std::string noiseError;
    Lazy<SpeechProjection> lazySpeechProjection;
    Lazy<JointProjection> lazyJointProjection;
    Lazy<Intelligibility> lazyIntelligibility;

    const SpeechProjection& getSpeechProjection(const TaskContext& taskContext) {
        return lazySpeechProjection.get([&] {
            Correlator correlator(speech, taskContext);
            Projector<1> projector(
                {Correlator::correlate(speech, std::array{&std::as_const(correlator)}, taskContext)});
            return SpeechProjection{std::move(correlator), std::move(projector)};
        });
    }

    const JointProjection& getJointProjection(const TaskContext& taskContext) {
        return lazyJointProjection.get([&] {
            Correlator correlator(noise, taskContext);
            const std::array pair{&getSpeechProjection(taskContext).speech, &std::as_const(correlator)};
            Projector<2> projector(
                {Correlator::correlate(speech, pair, taskContext), Correlator::correlate(noise, pair, taskContext)});
            return JointProjection{std::move(correlator), std::move(projector)};
        });
    }
};

Scorer::Scorer(Signal speech, std::optional<Signal> noise, int rateHz) : references_(std::make_unique<References>()) {
    if (noise && noise->size() != speech.size()) {
        throw Error("the speech and noise references differ in length");
    }
    references_->speechError = findSignalError(speech, "speech reference");
    references_->noiseError = noise ? findSignalError(*noise, "noise reference") : "there is no noise reference";
    references_->speech = std::move(speech);
    references_->noise = std::move(noise).value_or(Signal());
    references_->rateHz = rateHz;
}

Scorer::~Scorer() = default;

Scores Scorer::score(const Signal& estimate, ScoreSet scoreSet, const TaskContext& taskContext) const {
    References& references = *references_;
    if (estimate.size() != references.speech.size()) {
        throw Error("the estimate and its reference differ in length");
    }
    for (const std::string& error : {references.speechError, findSignalError(estimate, "estimate")}) {
        if (!error.empty()) {
            return Scores::makeUndefined(error);
        }
    }

    Scores scores = Scores::makeUndefined("not computed");
    const auto& speechProjection = references.getSpeechProjection(taskContext);
    const bool usesNoiseReference = scoreSet != ScoreSet::SdrOnly && references.noiseError.empty();
    std::vector sources{&speechProjection.speech};
    if (usesNoiseReference) {
        sources.push_back(&references.getJointProjection(taskContext).noise);
    }
    const Eigen::MatrixXd correlations = Correlator::correlate(estimate, sources, taskContext);
    const double speechFraction = speechProjection.projector.computeExplainedFraction(correlations);
    scores.sdr = computeRatioDb(speechFraction, 1 - speechFraction, "distortion");
    const double scaledFraction = correlations(0, 0) * correlations(0, 0);
    scores.siSdr = computeRatioDb(scaledFraction, 1 - scaledFraction, "distortion");
    if (scoreSet == ScoreSet::SdrOnly) {
        return scores;
    }

    if (usesNoiseReference) {
        const double sourcesFraction =
            references.getJointProjection(taskContext).projector.computeExplainedFraction(correlations);
        scores.sir = computeRatioDb(speechFraction, sourcesFraction - speechFraction, "interference");
        scores.sar = computeRatioDb(sourcesFraction, 1 - sourcesFraction, "artefacts");
    } else {
        scores.sir = scores.sar = std::unexpected(references.noiseError);
    }

    if (scoreSet == ScoreSet::All) {
        const auto makeIntelligibility = [&] {
            return Intelligibility(references.speech, references.rateHz, taskContext);
        };
        auto [stoi, estoi] = references.lazyIntelligibility.get(makeIntelligibility).score(estimate, taskContext);
        scores.stoi = std::move(stoi);
        scores.estoi = std::move(estoi);
    }
    return scores;
}

} // namespace sunder
