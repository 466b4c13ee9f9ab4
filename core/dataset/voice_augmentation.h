#pragma once

#include "core/base/random.h"
#include "core/base/task_context.h"
#include "core/dataset/clip.h"

namespace sunder {

/// Random pitch shifts and equalization of training frames, which simulate unseen voices and microphones. A
/// default-constructed value changes nothing.
struct VoiceAugmentation {
    double minPitchRatio = 1;
    double maxPitchRatio = 1;

    [[nodiscard]] bool isActive() const { return maxPitchRatio > minPitchRatio; }

    /// Writes to `result` the `windowSamples` / 2 + 1 magnitudes of the frame centered on `signal[center]`. Three
    /// frames in four are augmented.
    void analyzeFrame(const Signal& signal, Index center, int windowSamples, Random random, float* result) const;
};

/// Returns the augmentation that extends the pitch range of `speech` to that of all voices. It is inactive if `speech`
/// has almost no voiced syllables.
VoiceAugmentation chooseVoiceAugmentation(const Clips& speech, const TaskContext& taskContext = {});

} // namespace sunder
