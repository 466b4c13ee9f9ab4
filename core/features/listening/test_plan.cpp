#include "core/features/listening/test_plan.h"

#include "core/base/error.h"

#include <algorithm>
#include <format>

namespace sunder {
namespace {

/// Collects the descriptions of protocol deviations.
struct DeviationList {
    std::vector<std::string> descriptions;

    void addIf(bool deviates, std::string description) {
        if (deviates) {
            descriptions.push_back(std::move(description));
        }
    }
};

void addMushraDeviations(const TestPlan& plan, DeviationList& deviations) {
    const auto systems = std::ranges::count_if(plan.conditions, std::not_fn(isReservedCondition));
    const auto recommendedItemCount = std::max<std::ptrdiff_t>(5, (3 * systems + 1) / 2);
    const auto signalCount = std::ssize(plan.listRatedIndices());
    deviations.addIf(!plan.options.hiddenReference, "There is no hidden reference, so this is not MUSHRA.");
    deviations.addIf(!plan.findCondition(lowAnchorName), "There is no 3.5 kHz anchor, so this is not MUSHRA.");
    deviations.addIf(!plan.findCondition(midAnchorName), "There is no 7 kHz anchor, so this is not MUSHRA.");
    deviations.addIf(plan.findCondition(midAnchorName) && plan.rateHz <= 16000,
                     "At this sample rate the 7 kHz anchor removes at most 1 kHz, and may sound like the reference.");
    deviations.addIf(signalCount > 12, std::format("A trial has {} hidden signals; BS.1534-3 allows 12.", signalCount));
    deviations.addIf(
        std::ssize(plan.items) < recommendedItemCount,
        std::format("Items: {}; BS.1534-3 advises {} for this many systems.", plan.items.size(), recommendedItemCount));
    deviations.addIf(std::ranges::any_of(plan.items, [](const ListeningItem& item) { return item.seconds > 12; }),
                     "Some items last over the 12 s that BS.1534-3 advises.");
}

} // namespace

std::span<const TestKindInfo> listTestKinds() {
    static const std::vector<TestKindInfo> kinds = {
        {TestKind::Mushra,
         "mushra",
         "MUSHRA",
         "Rates all systems side by side against a clean reference (ITU-R BS.1534-3).",
         "Compare each sound with the reference and rate its overall quality. Give 100 to at least one.",
         {{"quality", "Quality", 0, 100, {"Bad", "Poor", "Fair", "Good", "Excellent"}}}},
        {TestKind::Abx,
         "abx",
         "ABX",
         "Shows whether two systems, or one and the reference, can be told apart.",
         "X is the same as either A or B. Which one?",
         {}},
        {TestKind::Preference,
         "preference",
         "Paired preference",
         "Asks which of two sounds is better, for every pair of systems.",
         "Which of the two sounds do you prefer?",
         {}},
        {TestKind::ThreeScale,
         "three-scale",
         "Three-scale rating",
         "Rates the speech, the background and the whole separately, in the style of ITU-T P.835.",
         "Rate the speech alone, then the background alone, then the sound as a whole.",
         {{"speech",
           "Speech",
           1,
           5,
           {"Very distorted", "Fairly distorted", "Somewhat distorted", "Slightly distorted", "Not distorted"}},
          {"background",
           "Background",
           1,
           5,
           {"Very intrusive", "Somewhat intrusive", "Noticeable, not intrusive", "Slightly noticeable",
            "Not noticeable"}},
          {"overall", "Overall", 1, 5, {"Bad", "Poor", "Fair", "Good", "Excellent"}}}}};
    return kinds;
}

const TestKindInfo& getTestKindInfo(TestKind kind) {
    static const TestKindInfo multiScale{
        .kind = TestKind::MultiScale, .key = "multi-scale", .label = "Multi-scale rating"};
    return kind == multiScale.kind ? multiScale : *std::ranges::find(listTestKinds(), kind, &TestKindInfo::kind);
}

bool isReservedCondition(std::string_view name) {
    return name == referenceName || name == lowAnchorName || name == midAnchorName;
}

void validateTestOptions(const TestOptions& options) {
    validateBriefing(options.briefing);
    if (options.abxTrials < 1 || options.abxTrials > listeningLimits::abxTrials) {
        throw Error(std::format("The number of ABX trials must be from 1 to {}", listeningLimits::abxTrials));
    }
    if (std::isnan(options.excerptSeconds) || options.excerptSeconds < 1 ||
        options.excerptSeconds > listeningLimits::excerptSeconds) {
        throw Error(std::format("The maximum item duration must be from 1 to {} s", listeningLimits::excerptSeconds));
    }
}

std::optional<int> TestPlan::findCondition(std::string_view name) const {
    const auto found = std::ranges::find(conditions, name);
    return found == conditions.end() ? std::nullopt : std::optional(static_cast<int>(found - conditions.begin()));
}

std::vector<int> TestPlan::listRatedIndices() const {
    const bool excludesReference = options.kind == TestKind::Mushra && !options.hiddenReference;
    std::vector<int> ratedIndices;
    for (int condition = 0; condition < std::ssize(conditions); ++condition) {
        if (!excludesReference || conditions[condition] != referenceName) {
            ratedIndices.push_back(condition);
        }
    }
    return ratedIndices;
}

std::filesystem::path TestPlan::makeStimulusPath(int item, int condition) {
    return std::format("stimuli/{:03}-{:02}.wav", item + 1, condition + 1);
}

std::vector<std::string> TestPlan::listProtocolDeviations() const {
    DeviationList deviations;
    if (options.kind == TestKind::Mushra) {
        addMushraDeviations(*this, deviations);
    }
    deviations.addIf(options.kind == TestKind::ThreeScale,
                     "Listeners replay one excerpt freely and rate it on all three scales, always in the same order. "
                     "The test has no calibrated reference conditions, so its scores are not P.835 opinion scores.");
    deviations.addIf(options.kind == TestKind::Abx && options.abxTrials * std::ssize(items) < 10,
                     "A listener has fewer than 10 ABX trials, which can show little.");
    deviations.addIf(!options.training, "There is no training phase.");
    deviations.addIf(!options.equalLoudness, "Loudness is not matched, so level alone may tell the systems apart.");
    return std::move(deviations.descriptions);
}

} // namespace sunder
