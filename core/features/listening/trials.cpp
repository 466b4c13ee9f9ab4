#include "core/features/listening/trials.h"

#include "core/base/text.h"
#include "core/io/hash.h"

namespace sunder {
namespace {

/// Returns the condition indices of each trial of one item.
std::vector<std::vector<int>> listTrialConditions(const TestPlan& plan) {
    std::vector<int> ratedConditions = plan.listRatedIndices();
    std::vector<std::vector<int>> trials;
    switch (plan.options.kind) {
    case TestKind::Mushra:
        ratedConditions.insert(ratedConditions.begin(), *plan.findCondition(referenceName));
        trials.push_back(ratedConditions);
        break;
    case TestKind::Abx:
        trials.assign(plan.options.abxTrials, {0, 1, 0});
        break;
    case TestKind::Preference:
        for (const auto& [first, second] : std::views::cartesian_product(ratedConditions, ratedConditions)) {
            if (first < second) {
                trials.push_back({first, second});
            }
        }
        break;
    case TestKind::ThreeScale:
    case TestKind::MultiScale:
        for (const int condition : ratedConditions) {
            trials.push_back({condition});
        }
        break;
    }
    return trials;
}

void randomizeConditions(TestKind kind, std::vector<int>& conditionIndices, Random& random) {
    if (kind == TestKind::Abx) {
        conditionIndices = drawAbxConditions(random);
    } else {
        auto hidden = std::span(conditionIndices).subspan(kind == TestKind::Mushra ? 1 : 0);
        random.shuffle(hidden);
    }
}

} // namespace

std::vector<int> drawAbxConditions(Random& random) {
    const auto a = static_cast<int>(random.nextInt(2));
    return {a, 1 - a, static_cast<int>(random.nextInt(2))};
}

bool isAbxCorrect(std::span<const int> conditionIndices, const Response& response) {
    return conditionIndices[response.values.at(0)] == conditionIndices[2];
}

std::vector<Trial> makeGradedTrials(const TestPlan& plan) {
    const auto conditionSets = listTrialConditions(plan);
    const TestKind kind = plan.options.kind;
    const bool isNumbered = kind == TestKind::Abx || kind == TestKind::Preference;
    std::vector<Trial> trials;
    for (int item = 0; item < std::ssize(plan.items); ++item) {
        for (const auto& [index, conditionIndices] : conditionSets | std::views::enumerate) {
            const std::string number = isNumbered ? '#' + std::to_string(index + 1) : "";
            trials.push_back({.item = item, .id = plan.items[item].id + number, .conditionIndices = conditionIndices});
        }
    }
    return trials;
}

std::vector<Trial> makeTrainingTrials(const TestPlan& plan) {
    std::vector<Trial> trials;
    if (!plan.options.training) {
        return trials;
    }
    const auto addTrial = [&](TrialPhase phase, int item, const std::vector<int>& conditionIndices) {
        trials.push_back(
            {phase, item, std::string(trainingPrefix) + std::to_string(trials.size() + 1), conditionIndices});
    };
    const auto conditionSets = listTrialConditions(plan);
    for (int item = 0; plan.options.kind == TestKind::Mushra && item < std::ssize(plan.items); ++item) {
        addTrial(TrialPhase::Familiarization, item, conditionSets.front());
    }
    // A three-scale trial has one stimulus, so presenting the full range of degradations takes one trial per condition.
    const std::size_t practiceCount = plan.options.kind == TestKind::ThreeScale ? conditionSets.size() : 1;
    for (std::size_t practiceIndex = 0; practiceIndex < practiceCount; ++practiceIndex) {
        addTrial(TrialPhase::Practice, static_cast<int>(practiceIndex % plan.items.size()),
                 conditionSets[practiceIndex]);
    }
    return trials;
}

std::vector<Trial> makeListenerTrials(const TestPlan& plan, std::string_view listenerCode) {
    const std::uint64_t label = std::stoull(computeSha256(toLowerCase(listenerCode)).substr(0, 16), nullptr, 16);
    Random random = Random(plan.options.seed).fork(label);
    std::vector<Trial> trials = makeTrainingTrials(plan);
    trials.append_range(makeGradedTrials(plan));
    for (auto phase :
         trials | std::views::chunk_by([](const Trial& a, const Trial& b) { return a.phase == b.phase; })) {
        random.shuffle(phase);
    }
    for (Trial& trial : trials) {
        randomizeConditions(plan.options.kind, trial.conditionIndices, random);
    }
    return trials;
}

std::vector<ResponseRecord> makeResponseRecords(const TestPlan& plan, const Trial& trial, const Response& response) {
    const auto getConditionName = [&](std::size_t stimulusIndex) {
        return plan.conditions[trial.conditionIndices.at(stimulusIndex)];
    };
    ResponseRecord record{.test = plan.id,
                          .trial = trial.id,
                          .condition = getConditionName(0),
                          .milliseconds = response.milliseconds,
                          .comment = response.comment};
    switch (plan.options.kind) {
    case TestKind::Mushra: {
        std::vector<ResponseRecord> records;
        for (std::size_t stimulusIndex = 1; stimulusIndex < trial.conditionIndices.size(); ++stimulusIndex) {
            record.condition = getConditionName(stimulusIndex);
            record.values[0] = response.values.at(stimulusIndex - 1);
            records.push_back(record);
        }
        return records;
    }
    case TestKind::Abx:
        record.condition = plan.conditions[0];
        record.otherCondition = plan.conditions[1];
        record.values[0] = isAbxCorrect(trial.conditionIndices, response) ? 1 : 0;
        break;
    case TestKind::Preference:
        record.otherCondition = getConditionName(1);
        record.values[0] = std::array{1.0, 0.0, 0.5}.at(response.values.at(0));
        break;
    case TestKind::ThreeScale:
    case TestKind::MultiScale:
        for (std::size_t scale = 0; scale < record.values.size(); ++scale) {
            record.values[scale] = response.values.at(scale);
        }
        break;
    }
    return {record};
}

std::size_t countExpectedRecords(const TestPlan& plan) {
    const bool isMushra = plan.options.kind == TestKind::Mushra;
    return plan.items.size() * (isMushra ? plan.listRatedIndices().size() : listTrialConditions(plan).size());
}

} // namespace sunder
