#pragma once

#include "core/features/listening/briefing.h"

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

enum class TestKind {
    Mushra,
    Abx,
    Preference,
    ThreeScale,
    MultiScale ///< imported ratings on any other number of scales; no test of this kind can be built
};

/// One attribute that listeners rate.
struct RatingScale {
    std::string key;
    std::string label;
    int low = 0;
    int high = 0;
    std::vector<std::string_view> categoryLabels; ///< from low to high
};

struct TestKindInfo {
    TestKind kind;
    std::string_view key; ///< the spelling in files and flags
    std::string_view label;
    std::string_view purpose;        ///< for the experimenter
    std::string_view instruction;    ///< for the listener
    std::vector<RatingScale> scales; ///< empty for ABX and preference tests
};

/// The kinds of test that can be built.
std::span<const TestKindInfo> listTestKinds();
const TestKindInfo& getTestKindInfo(TestKind kind);

// The names that webMUSHRA reserves.
inline constexpr std::string_view referenceName = "reference";
inline constexpr std::string_view lowAnchorName = "anchor35";
inline constexpr std::string_view midAnchorName = "anchor70";
bool isReservedCondition(std::string_view name);

/// These limits are several times the size of a practical test.
namespace listeningLimits {
inline constexpr int systems = 24;
inline constexpr int items = 200;
inline constexpr int abxTrials = 100;
inline constexpr double excerptSeconds = 60;
} // namespace listeningLimits

/// The design of a test. The defaults follow the standards.
struct TestOptions {
    std::string name = "Listening test";
    TestKind kind = TestKind::Mushra;
    std::uint64_t seed = 1;
    bool training = true;
    bool equalLoudness = true;
    bool hiddenReference = true; ///< MUSHRA and three-scale
    bool anchors = true;         ///< MUSHRA
    int abxTrials = 16;          ///< per item
    double excerptSeconds = 12;  ///< a longer recording is split into items of equal length
    Briefing briefing;
};

/// The metadata of one rendered stimulus file.
struct Stimulus {
    std::string sha256; ///< hash of the file
    double gainDb = 0;
    double sdr = NAN; ///< NaN if the test has no reference, and for the reference and the anchors
    double stoi = NAN;
    double lufs = NAN; ///< the loudness of the file; NaN if it is silent, or if that was not recorded
};

/// One excerpt in every condition.
struct ListeningItem {
    std::string id; ///< the trial_id in ratings files
    double seconds = 0;
    std::vector<Stimulus> stimuli; ///< one per condition
    std::string noise;             ///< empty if it was not recorded
    double snrDb = NAN;            ///< of the whole utterance; NaN if it was not recorded
};

/// A listening test: the contents of test.json.
struct TestPlan {
    std::filesystem::path directory; ///< the directory of test.json; not serialized
    std::string id;                  ///< includes a hash of all stimuli and options
    TestOptions options;
    int rateHz = 0;
    std::vector<std::string> conditions; ///< the systems, then the reference and the anchors, if any
    std::vector<ListeningItem> items;
    std::vector<std::string> notes; ///< adjustments made to the audio
    /// The training data of each system, in the order of `conditions`. Empty if it was not recorded.
    std::vector<std::string> trainingData;

    [[nodiscard]] std::optional<int> findCondition(std::string_view name) const;

    /// Returns the indices of the rated conditions: all, except a MUSHRA reference that is not also hidden.
    [[nodiscard]] std::vector<int> listRatedIndices() const;

    /// Returns a path relative to `directory`.
    [[nodiscard]] static std::filesystem::path makeStimulusPath(int item, int condition);
    [[nodiscard]] std::filesystem::path answersDirectory() const { return directory / "answers"; }

    /// Returns one sentence per deviation from the standard for this test kind.
    [[nodiscard]] std::vector<std::string> listProtocolDeviations() const;
};

inline constexpr std::string_view planFileName = "test.json";

/// Throws Error for an option outside its limits.
void validateTestOptions(const TestOptions& options);

std::string serializeTestPlan(const TestPlan& plan);

/// Throws Error for a corrupt plan or a newer format version; the caller prepends the file name.
TestPlan parseTestPlan(std::string_view text);

/// Reads a test, given its directory or its test.json. Throws Error.
TestPlan readTestPlan(const std::filesystem::path& directoryOrFile);

} // namespace sunder
