#include "core/metrics/score_files.h"

#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/dsp/delay.h"

#include <algorithm>
#include <format>

namespace sunder {
namespace {

/// BSS Eval's causal 512-tap filter absorbs a lag up to this value. Aligning to the peak of the estimate's impulse
/// response would move the taps before the peak to negative delays, which that filter cannot represent.
constexpr Index maxAbsorbedLagSamples = 256;

/// Sample i of the reference corresponds to sample i + lagSamples of this signal.
struct AlignedSignal {
    Signal samples;
    Index lagSamples = 0;
};

Signal loadSignal(const AudioFileRef& source, FileScores& result, const TaskContext& taskContext) {
    DecodedAudio decoded = readMono(source.path, result.rateHz, source.range, taskContext.withoutProgress());
    if (!decoded.warning.empty()) {
        result.warnings.push_back(std::move(decoded.warning));
    }
    return decoded.audio.samples.col(0);
}

/// A delay either preserves the length or changes it by the lag, so any length between those two is accepted.
void validateLength(const AlignedSignal& signal, const AudioFileRef& source, const FilesToScore& files,
                    Index referenceLength, int rateHz) {
    const Index roundingSamples = rateHz / 8000 + 1;
    const Index excess = signal.samples.size() - referenceLength;
    if (!files.trim && (excess < std::min<Index>(0, signal.lagSamples) - roundingSamples ||
                        excess > std::max<Index>(0, signal.lagSamples) + roundingSamples)) {
        throw Error(source.path,
                    std::format("has {} samples at {} Hz, but the reference {} has {}. --trim scores the "
                                "overlapping range",
                                signal.samples.size(), rateHz, files.reference.path.string(), referenceLength));
    }
}

/// Computes the energy ratios without lag compensation.
Scores scoreUnaligned(const Signal& signal, const Signal& reference, const std::optional<AlignedSignal>& noise,
                      int rateHz, const TaskContext& taskContext) {
    const Index length = std::min({signal.size(), reference.size(), noise ? noise->samples.size() : signal.size()});
    const auto trimmedNoise =
        noise.transform([&](const AlignedSignal& noiseSignal) -> Signal { return noiseSignal.samples.head(length); });
    return Scorer(reference.head(length), trimmedNoise, rateHz)
        .score(signal.head(length), ScoreSet::EnergyRatios, taskContext);
}

std::vector<std::string> listWorseKeys(const SignalScores& estimate, const SignalScores& unprocessed,
                                       const PesqProgram& pesq) {
    std::vector<std::string> keys;
    for (const Metric& metric : listMetrics()) {
        if (metric.isWorse(estimate.scores, unprocessed.scores)) {
            keys.emplace_back(metric.key);
        }
    }
    for (std::size_t i = 0; i < estimate.pesq.size(); ++i) {
        constexpr int pesqDecimalCount = 3;
        if (estimate.pesq[i] && unprocessed.pesq[i] &&
            isWorseScore(*estimate.pesq[i], *unprocessed.pesq[i], pesqDecimalCount)) {
            keys.emplace_back(findPesqVariant(pesq.variants[i]).key);
        }
    }
    return keys;
}

} // namespace

std::vector<NamedScore> listNamedScores(const SignalScores& scores, const PesqProgram& pesq) {
    std::vector<NamedScore> list;
    for (const Metric& metric : listMetrics()) {
        list.emplace_back(std::string(metric.key), metric.label, metric.unit, scores.scores.*metric.member);
    }
    for (std::size_t i = 0; i < scores.pesq.size(); ++i) {
        const PesqVariant& variant = findPesqVariant(pesq.variants[i]);
        list.emplace_back(std::string(variant.key), variant.label, "", scores.pesq[i]);
    }
    return list;
}

FileScores scoreFiles(const FilesToScore& files, const TaskContext& taskContext) {
    files.pesq.validate();
    if (files.reference.path == standardStream || !std::filesystem::is_regular_file(files.reference.path)) {
        throw Error(files.reference.path,
                    std::filesystem::exists(files.reference.path) ? "is not a regular file" : "does not exist");
    }
    const int rateHz = AudioReader(files.reference.path, taskContext.stopToken).rateHz();
    FileScores result{.rateHz = rateHz};
    const Signal reference = loadSignal(files.reference, result, taskContext);
    // The reference's samples from `begin` to `end` are scored.
    Index begin = 0;
    Index end = reference.size();
    const auto loadAligned = [&](const AudioFileRef& source, bool align) {
        AlignedSignal signal{loadSignal(source, result, taskContext)};
        if (align) {
            signal.lagSamples =
                findSignificantDelay(signal.samples, reference, rateHz, taskContext.withoutProgress()).samples;
        }
        validateLength(signal, source, files, reference.size(), rateHz);
        begin = std::max(begin, -signal.lagSamples);
        end = std::min(end, signal.samples.size() - signal.lagSamples);
        if (end <= begin) {
            throw Error(source.path, "does not overlap the other files after alignment; --no-align disables it");
        }
        return signal;
    };
    const auto extractScoredRange = [&](const AlignedSignal& signal) -> Signal {
        return signal.samples.segment(begin + signal.lagSamples, end - begin);
    };
    const AlignedSignal estimate = loadAligned(files.estimate, files.align);
    std::optional<AlignedSignal> noise;
    std::optional<AlignedSignal> mixture;
    if (!files.noiseReference.path.empty()) {
        noise = loadAligned(files.noiseReference, false);
    }
    if (!files.mixture.path.empty()) {
        mixture = loadAligned(files.mixture, files.align);
    } else if (noise) {
        mixture = {reference.head(end) + noise->samples.head(end)};
    }

    const Signal speech = reference.segment(begin, end - begin);
    const Scorer scorer(speech, noise.transform(extractScoredRange), rateHz);
    const auto scoreSignal = [&](const AlignedSignal& signal, const TaskContext& subtask) {
        const Signal samples = extractScoredRange(signal);
        Scores scores = scorer.score(samples, ScoreSet::All, subtask);
        if (signal.lagSamples > 0 && signal.lagSamples <= maxAbsorbedLagSamples) {
            const Scores unaligned =
                scoreUnaligned(signal.samples, reference, noise, rateHz, subtask.withoutProgress());
            std::tie(scores.sdr, scores.sir, scores.sar) = std::tie(unaligned.sdr, unaligned.sir, unaligned.sar);
        }
        return SignalScores{scores,
                            files.pesq.command.empty()
                                ? std::vector<Score>()
                                : files.pesq.score(speech, samples, rateHz, subtask.withoutProgress()),
                            signal.lagSamples};
    };
    result.estimate = scoreSignal(estimate, taskContext.makeSubrange(0, mixture ? 0.5 : 1));
    if (!files.isPesqVerified && !result.estimate.pesq.empty() && result.estimate.pesq.front()) {
        files.pesq.verify(speech, rateHz, taskContext.withoutProgress());
    }
    if (mixture) {
        result.unprocessed = scoreSignal(*mixture, taskContext.makeSubrange(0.5, 1));
        result.worseKeys = listWorseKeys(result.estimate, *result.unprocessed, files.pesq);
    }
    return result;
}

} // namespace sunder
