#pragma once

#include "core/model/model.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sunder {

/// One channel of audio at the model's rate.
struct Clip {
    std::string id; ///< equal ids mean equal samples
    TrainingFile origin;
    int rateHz = 0;
    Signal samples;
    std::string warning; ///< the decoder's warning, or empty

    [[nodiscard]] double seconds() const { return static_cast<double>(samples.size()) / rateHz; }
};

using ClipPtr = std::shared_ptr<const Clip>;
using Clips = std::vector<ClipPtr>;

/// Makes a clip from in-memory samples. Its id is their hash.
ClipPtr makeClip(const std::string& name, Signal samples, int rateHz);

/// Returns `count` samples of `clip`, starting at index `first`.
ClipPtr cutClip(const Clip& clip, Index first, Index count);

struct TrainingSet {
    Clips speech;
    Clips noise;

    [[nodiscard]] const Clips& getClips(Source source) const { return source == Source::Speech ? speech : noise; }

    /// Returns the decoder warnings of all clips.
    [[nodiscard]] std::vector<std::string> collectWarnings() const;
};

/// Hashes the clips' ids in order, so equal hashes imply equal samples.
std::string hashClipIds(std::span<const ClipPtr> clips);

} // namespace sunder
