#include "core/dataset/duplicate_audio_detector.h"

#include "core/base/random.h"

#include <algorithm>
#include <set>

namespace sunder {
namespace {

/// Calls `visit(pattern, sample)` at about one sample in 256. `pattern` holds the signs of the last 64 sample
/// differences, so it is independent of gain. Only the pattern selects the samples, so two copies have the same
/// landmarks.
void forEachLandmark(const Signal& signal, const TaskContext& taskContext, auto&& visit) {
    std::uint64_t pattern = 0;
    for (Index sample = 1; sample < signal.size(); ++sample) {
        pattern = pattern << 1U | (signal[sample] > signal[sample - 1] ? 1U : 0U);
        if (pattern != 0 && Random(pattern).nextInt(256) == 0) {
            visit(pattern, sample);
        }
        if (sample % 65536 == 0) {
            taskContext.throwIfCancelled();
        }
    }
}

/// Returns whether `a` and `b` are correlated over their whole overlap when a[indexA] is aligned with b[indexB]. The
/// comparison proceeds outward from there, so a coincidental match is rejected early.
bool isAlignedMatch(const Signal& a, Index indexA, const Signal& b, Index indexB, Index minOverlapSamples) {
    constexpr Index step = 1024;
    constexpr double minSquaredCorrelation = 0.998;
    const Index before = std::min(indexA, indexB);
    const Index after = std::min(a.size() - indexA, b.size() - indexB);
    if (before + after < std::min({minOverlapSamples, a.size(), b.size()})) {
        return false;
    }
    double aa = 0;
    double ab = 0;
    double bb = 0;
    for (Index distance = 0; distance < std::max(before, after); distance += step) {
        const Index backwardCount = std::clamp<Index>(before - distance, 0, step);
        const Index forwardCount = std::clamp<Index>(after - distance, 0, step);
        for (const auto& [from, count] :
             {std::pair{-distance - backwardCount, backwardCount}, {distance, forwardCount}}) {
            if (count > 0) {
                const Eigen::VectorXd x = a.segment(indexA + from, count).cast<double>();
                const Eigen::VectorXd y = b.segment(indexB + from, count).cast<double>();
                aa += x.squaredNorm();
                ab += x.dot(y);
                bb += y.squaredNorm();
            }
        }
        // Partial sums use a lower threshold, because in a pause the quantization error of a quieter copy is relatively
        // large.
        const bool isLastStep = distance + step >= std::max(before, after);
        if (ab * ab < (isLastStep ? minSquaredCorrelation : 0.8) * aa * bb) {
            return false;
        }
    }
    return ab > 0;
}

} // namespace

void DuplicateAudioDetector::addClip(ClipPtr clip, const TaskContext& taskContext) {
    forEachLandmark(clip->samples, taskContext, [&](std::uint64_t pattern, Index sample) {
        landmarks_.try_emplace(pattern, clips_.size(), sample);
    });
    clips_.push_back(std::move(clip));
}

std::optional<std::size_t> DuplicateAudioDetector::findDuplicate(const Clip& clip,
                                                                 const TaskContext& taskContext) const {
    for (std::size_t i = 0; i < clips_.size(); ++i) {
        const Signal& indexedSamples = clips_[i]->samples;
        if (indexedSamples.size() == clip.samples.size() &&
            isAlignedMatch(indexedSamples, 0, clip.samples, 0, indexedSamples.size())) {
            return i; // a complete copy, which may be too short or too uniform to have a landmark
        }
    }
    std::optional<std::size_t> found;
    std::set<std::pair<std::size_t, Index>> testedAlignments;
    forEachLandmark(clip.samples, taskContext, [&](std::uint64_t pattern, Index sample) {
        const auto landmark = landmarks_.find(pattern);
        if (found || landmark == landmarks_.end()) {
            return;
        }
        taskContext.throwIfCancelled();
        const LandmarkPosition& position = landmark->second;
        if (testedAlignments.emplace(position.clipIndex, position.sampleIndex - sample).second &&
            isAlignedMatch(clips_[position.clipIndex]->samples, position.sampleIndex, clip.samples, sample,
                           clip.rateHz / 2)) {
            found = position.clipIndex;
        }
    });
    return found;
}

} // namespace sunder
