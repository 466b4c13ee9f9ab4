#pragma once

#include "core/audio/audio_file_ref.h"

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace sunder {

/// One utterance of a test set. The members mean the same as those of Inputs.
struct TestItem {
    std::optional<AudioFileRef> mixture;
    std::optional<AudioFileRef> testSpeech;
    double testNoiseOffsetSeconds = 0;

    bool operator==(const TestItem&) const = default;
};

/// The files that a result is computed from.
struct Inputs {
    std::vector<AudioFileRef> speech;
    std::vector<AudioFileRef> noise;
    /// Used in place of training, if set.
    std::optional<std::filesystem::path> model;

    /// For tuning. Where a list is empty, part of the training audio is held out.
    std::vector<AudioFileRef> validationSpeech;
    std::vector<AudioFileRef> validationNoise;

    /// The recording to separate. Without it, testSpeech and testNoise are mixed at Settings::snrDb.
    /// With it, testSpeech is its clean reference, if set.
    std::optional<AudioFileRef> mixture;
    std::optional<AudioFileRef> testSpeech;
    std::optional<AudioFileRef> testNoise;
    /// The offset in testNoise at which the generated mixture starts. The noise wraps around at its end.
    double testNoiseOffsetSeconds = 0;
    /// Empty, or at least two utterances over which scores are averaged. The members above select the one that is
    /// shown.
    std::vector<TestItem> testItems;

    [[nodiscard]] TestItem getShownTestItem() const { return {mixture, testSpeech, testNoiseOffsetSeconds}; }
    void showTestItem(const TestItem& item) {
        mixture = item.mixture;
        testSpeech = item.testSpeech;
        testNoiseOffsetSeconds = item.testNoiseOffsetSeconds;
    }

    [[nodiscard]] bool hasMixtureInputs() const { return mixture || (testSpeech && testNoise); }

    bool operator==(const Inputs&) const = default;
};

} // namespace sunder
