#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace sunder::pretraining {

/// One file at universal::rateHz. It is stored in 16 bits, which halves the memory that a corpus needs.
class CompactClip {
public:
    /// Returns nullopt for digital silence. The active range excludes the 20 ms blocks at both ends whose level is more
    /// than `activeRangeDb` below that of the loudest block.
    static std::optional<CompactClip> encodeSignal(const Signal& signal, double activeRangeDb);

    [[nodiscard]] Index getActiveLength() const { return activeLength_; }

    /// Returns `count` samples from index `first`, which is relative to the start of the active range and may be
    /// negative. Samples outside the file are zero. The level is such that the active range has an RMS value of 1.
    [[nodiscard]] Signal readSamples(Index first, Index count) const;

private:
    Eigen::VectorX<std::int16_t> samples_;
    Index activeFirst_ = 0;
    Index activeLength_ = 0;
    float gain_ = 0;
};

/// Groups of clips, such as the files of one voice. Groups, and the clips within a group, are drawn with probabilities
/// proportional to the square roots of their active lengths, so that small ones contribute variety.
class ClipPool {
public:
    /// Ignores an empty `clips`.
    void addGroup(std::vector<CompactClip> clips);

    [[nodiscard]] bool isEmpty() const { return groups_.empty(); }
    [[nodiscard]] double getActiveSeconds() const;

    struct Group {
        std::vector<CompactClip> clips;
        std::vector<double> cumulativeWeights;

        [[nodiscard]] std::size_t drawClipIndex(Random& random) const;
        [[nodiscard]] const CompactClip& drawClip(Random& random) const { return clips[drawClipIndex(random)]; }
    };

    /// The pool must not be empty.
    [[nodiscard]] const Group& drawGroup(Random& random) const;

private:
    std::vector<Group> groups_;
    std::vector<double> cumulativeWeights_;
    Index activeSampleCount_ = 0;
};

} // namespace sunder::pretraining
