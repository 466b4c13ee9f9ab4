#pragma once

#include "core/dsp/stft.h"
#include "core/methods/universal/dimensions.h"
#include "core/methods/universal/loss.h"
#include "core/methods/universal/segment_source.h"
#include "core/nmf/options.h"

#include <vector>

namespace sunder::universal {

inline constexpr Index exampleFrameCount = 4 * tileFrames;

/// A synthetic mixture, and what its loss needs.
struct Example {
    RowMatrix bands; ///< the magnitudes, bandCount x exampleFrameCount
    Targets targets;
};

/// The STFT of a segment. Its parts are separate and row-major, so that mixing is vectorized along time.
struct SegmentSpectrum {
    RowMatrix real;
    RowMatrix imaginary;
    Vector binPowers; ///< summed over time, and scaled with the parts to a total of 1
};

/// How far mixtures depart from their segments.
struct MixingOptions {
    double speechEqualizationDb = 4; ///< the standard deviation of a smooth random equalizer
    double noiseEqualizationDb = 8;
    double secondNoiseProbability = 0.4;
    double bandLimitProbability = 0.15;
    double gapProbability = 0.12; ///< of silence in a part of the mixture, mostly at one end
};

/// Mixes examples from the spectra of the most recent segments of a source. A segment costs as much as the network's
/// pass over it, so each is used several times. The examples of a step depend only on its index.
class ExamplePool {
public:
    /// `source` must outlive this object. It keeps `segmentCount` segments of each kind.
    ExamplePool(const SegmentSource& source, Index segmentCount, const MixingOptions& options, Random random);

    /// Replaces the segments that step `stepIndex` does not have in common with the previous call's.
    void advanceTo(Index stepIndex, const TaskContext& taskContext);

    [[nodiscard]] Example makeExample(Index exampleIndex) const;

    [[nodiscard]] std::span<const SegmentSpectrum> getSpectra(Source source) const {
        return spectra_[source == Source::Speech ? 0 : 1];
    }

private:
    const SegmentSource& source_;
    MixingOptions options_;
    Random random_;
    Stft stft_{windowSamples};
    Index stepIndex_ = 0;
    std::array<std::vector<SegmentSpectrum>, 2> spectra_; ///< of speech and of noise, by segment index modulo the size
    std::array<Index, 2> endSegmentIndices_{};
};

} // namespace sunder::universal
