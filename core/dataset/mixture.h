#pragma once

#include "core/dataset/clip.h"
#include "core/metrics/scores.h"

namespace sunder {

/// Audio to separate, with its speech and noise references if they are known.
struct Mixture {
    std::string id; ///< equal ids mean equal samples and references
    std::string name;
    int rateHz = 0;
    Signal samples;
    std::optional<Signal> speech; ///< the references: both or neither, summing to `samples`
    std::optional<Signal> noise;
    std::shared_ptr<const Scorer> scorer; ///< null without references

    /// Without references, every score is undefined and carries the reason.
    [[nodiscard]] Scores score(const Signal& estimate, ScoreSet scoreSet = ScoreSet::All,
                               const TaskContext& taskContext = {}) const;
};

using MixturePtr = std::shared_ptr<const Mixture>;

/// Adds `noise` to `speech`. The noise starts at `offsetSeconds`, is looped, and is scaled to `snrDb` over the whole
/// utterance. If the speech or the noise segment is silent, the SNR is undefined and the noise is added unscaled.
MixturePtr mixAtSnr(const Clip& speech, const Clip& noise, double snrDb, double offsetSeconds = 0);

/// Returns the noise offset for utterance `index` (from 0) when a list of utterances is mixed.
constexpr double computeNoiseOffsetSeconds(std::size_t index) {
    return 1.5 * static_cast<double>(index);
}

/// Makes a mixture from `recording`. Throws Error if `reference` (its clean speech) is given and has a different
/// length.
MixturePtr makeRecordedMixture(const Clip& recording, const Clip* reference = nullptr);

/// Concatenates `clips`.
ClipPtr joinClips(std::span<const ClipPtr> clips);

} // namespace sunder
