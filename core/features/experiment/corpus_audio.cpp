#include "core/features/experiment/corpus_audio.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dataset/duplicate_audio_detector.h"
#include "core/pipeline/pipeline.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

constexpr std::size_t maxReportedErrors = 20;

ClipPtr decodeRecording(const Recording& recording, int rateHz, const TaskContext& taskContext) {
    return Pipeline(0).loadClip(recording.source, rateHz, taskContext.withoutProgress());
}

struct CorpusDiagnostics {
    std::vector<std::string> errors;
    std::vector<std::string> warnings;
};

/// Validates the splits of one source, and compares each with the previous ones to find duplicate audio.
class SplitValidator {
public:
    SplitValidator(int rateHz, CorpusDiagnostics& diagnostics) : rateHz_(rateHz), diagnostics_(diagnostics) {}

    struct SplitPolicy {
        std::string name;
        bool addsToDuplicateIndex = true;
        bool mayBeSilent = false;
    };

    void validateSplit(std::span<Recording> recordings, const SplitPolicy& policy, const TaskContext& taskContext) {
        std::vector<RecordingResult> results(recordings.size());
        const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(recordings.size());
        parallelFor(std::ssize(recordings), [&](Index i) {
            results[i] = validateRecording(recordings[i], policy, taskContext);
            taskContexts[i].reportProgress("Checking the corpus", 1);
        });
        for (const auto& [recording, result] : std::views::zip(recordings, results)) {
            if (!result.errorMessage.empty()) {
                diagnostics_.errors.push_back(result.errorMessage);
            }
            if (!result.warning.empty()) {
                diagnostics_.warnings.push_back(result.warning);
            }
            if (result.clip) {
                duplicateDetector_.addClip(result.clip, taskContext);
                indexedDescriptions_.push_back(policy.name + " as " + recording.source.path.string());
            }
        }
    }

private:
    struct RecordingResult {
        ClipPtr clip;
        std::string errorMessage;
        std::string warning;
    };

    RecordingResult validateRecording(Recording& recording, const SplitPolicy& policy,
                                      const TaskContext& taskContext) const {
        try {
            const ClipPtr clip = decodeRecording(recording, rateHz_, taskContext);
            recording.sha256 = clip->origin.sha256;
            if (clip->samples.isZero(0) && !policy.mayBeSilent) {
                throw Error(recording.source.path, "is silent, so it cannot be used as " + policy.name);
            }
            if (const auto duplicateIndex = duplicateDetector_.findDuplicate(*clip, taskContext)) {
                throw Error(recording.source.path,
                            "is " + policy.name + ", but its audio is also " + indexedDescriptions_[*duplicateIndex]);
            }
            return {.clip = policy.addsToDuplicateIndex ? clip : nullptr, .warning = clip->warning};
        } catch (const Error& error) {
            return {.errorMessage = error.what()};
        }
    }

    int rateHz_;
    CorpusDiagnostics& diagnostics_;
    DuplicateAudioDetector duplicateDetector_;
    std::vector<std::string> indexedDescriptions_;
};

struct PairCheck {
    std::string errorMessage;
    std::string decoderWarning;
    bool hasEqualLengths = true;
    bool isAdditive = true;
};

/// Whether `noisy` can be `clean` plus independent noise: it contains `clean` with a gain near 1, and is not quieter.
bool isAdditiveMixture(const Signal& clean, const Signal& noisy) {
    const Index length = std::min(clean.size(), noisy.size());
    const Eigen::VectorXd x = clean.head(length).cast<double>();
    const Eigen::VectorXd y = noisy.head(length).cast<double>();
    const double energy = x.squaredNorm();
    return std::abs(x.dot(y) - energy) <= 0.3 * energy && y.squaredNorm() >= 0.95 * energy;
}

PairCheck checkRecordedPair(const Recording& clean, Recording& noisy, int rateHz, const TaskContext& taskContext) {
    constexpr double maxDifferenceSeconds = 0.1;
    try {
        const ClipPtr noisyClip = decodeRecording(noisy, rateHz, taskContext);
        noisy.sha256 = noisyClip->origin.sha256;
        if (clean.sha256.empty()) {
            return {}; // its error has been reported
        }
        const ClipPtr cleanClip = decodeRecording(clean, rateHz, taskContext);
        if (std::abs(noisyClip->seconds() - cleanClip->seconds()) > maxDifferenceSeconds) {
            throw Error(
                noisy.source.path,
                std::format("lasts {:.2f} s, but its clean reference {} lasts {:.2f} s. They may differ by {} s",
                            noisyClip->seconds(), clean.source.path.string(), cleanClip->seconds(),
                            maxDifferenceSeconds));
        }
        return {.decoderWarning = noisyClip->warning,
                .hasEqualLengths = noisyClip->samples.size() == cleanClip->samples.size(),
                .isAdditive = isAdditiveMixture(cleanClip->samples, noisyClip->samples)};
    } catch (const Error& error) {
        return {.errorMessage = error.what()};
    }
}

/// Validates the noisy recordings of one split, after its clean ones.
void validateRecordedPairs(std::span<const Recording> clean, std::span<Recording> noisy, int rateHz,
                           CorpusDiagnostics& diagnostics, const TaskContext& taskContext) {
    std::vector<PairCheck> checks(noisy.size());
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(noisy.size());
    parallelFor(std::ssize(noisy), [&](Index i) {
        checks[i] = checkRecordedPair(clean[i], noisy[i], rateHz, taskContext);
        taskContexts[i].reportProgress("Checking the corpus", 1);
    });
    for (const PairCheck& check : checks) {
        if (!check.errorMessage.empty()) {
            diagnostics.errors.push_back(check.errorMessage);
        }
        if (!check.decoderWarning.empty()) {
            diagnostics.warnings.push_back(check.decoderWarning);
        }
    }
    const auto addWarning = [&](bool PairCheck::* property, std::string_view defect) {
        if (const auto first = std::ranges::find(checks, false, property); first != checks.end()) {
            diagnostics.warnings.push_back(std::format("{}: {} (affected pairs: {} of {})",
                                                       noisy[first - checks.begin()].source.path.string(), defect,
                                                       std::ranges::count(checks, false, property), checks.size()));
        }
    };
    addWarning(&PairCheck::hasEqualLengths, "differs in length from its clean reference, so the longer one is cut");
    addWarning(&PairCheck::isAdditive, "is not its clean reference plus noise. The two may be swapped, misaligned or "
                                       "at different levels, which invalidates SIR, SAR and any training noise");
}

} // namespace

std::vector<std::string> validateCorpus(Corpus& corpus, int rateHz, const TaskContext& taskContext) {
    CorpusDiagnostics diagnostics;
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(corpus.noises.size() + 1);
    for (std::size_t i = 0; i < taskContexts.size(); ++i) {
        const bool speech = i == 0;
        Splits& splits = speech ? corpus.speech : corpus.noises[i - 1];
        const std::string source = speech ? "speech" : "noise";
        SplitValidator validator(rateHz, diagnostics);
        const std::array<SplitValidator::SplitPolicy, 3> policies{
            {{.name = "training " + source},
             {.name = "validation " + source},
             {.name = "test " + source, .addsToDuplicateIndex = false, .mayBeSilent = speech}}};
        const std::array isPaired{corpus.isTrainingPaired, corpus.isTrainingPaired, corpus.isTestPaired};
        constexpr std::array progressBounds{0.0, 0.5, 0.6, 1.0};
        for (std::size_t part = 0; part < policies.size(); ++part) {
            const TaskContext subrange = taskContexts[i].makeSubrange(progressBounds[part], progressBounds[part + 1]);
            if (!speech && isPaired[part]) {
                validateRecordedPairs(*corpus.speech.parts()[part], *splits.parts()[part], rateHz, diagnostics,
                                      subrange);
            } else {
                validator.validateSplit(*splits.parts()[part], policies[part], subrange);
            }
        }
    }
    if (diagnostics.errors.empty()) {
        return std::move(diagnostics.warnings);
    }
    std::string message = "The corpus is invalid:";
    for (const std::string& errorMessage : diagnostics.errors | std::views::take(maxReportedErrors)) {
        message += "\n  " + errorMessage;
    }
    if (diagnostics.errors.size() > maxReportedErrors) {
        message += "\n  and " + std::to_string(diagnostics.errors.size() - maxReportedErrors) + " more";
    }
    throw Error(message);
}

ClipPtr loadRecording(const Recording& recording, int rateHz, const TaskContext& taskContext) {
    ClipPtr clip = decodeRecording(recording, rateHz, taskContext);
    if (clip->origin.sha256 != recording.sha256) {
        throw Error(recording.source.path, "has changed since the experiment began");
    }
    return clip;
}

Clips loadRecordings(std::span<const Recording> recordings, int rateHz, const TaskContext& taskContext) {
    Clips clips(recordings.size());
    parallelFor(std::ssize(clips), [&](Index i) { clips[i] = loadRecording(recordings[i], rateHz, taskContext); });
    return clips;
}

MixturePtr loadRecordedPair(const Recording& clean, const Recording& noisy, int rateHz,
                            const TaskContext& taskContext) {
    ClipPtr cleanClip = loadRecording(clean, rateHz, taskContext);
    ClipPtr noisyClip = loadRecording(noisy, rateHz, taskContext);
    const Index length = std::min(cleanClip->samples.size(), noisyClip->samples.size());
    for (ClipPtr* clip : {&cleanClip, &noisyClip}) {
        *clip = (*clip)->samples.size() == length ? *clip : cutClip(**clip, 0, length);
    }
    return makeRecordedMixture(*noisyClip, cleanClip.get());
}

} // namespace sunder
