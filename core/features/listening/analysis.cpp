#include "core/features/listening/analysis.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/listening/opaque_ids.h"
#include "core/features/listening/scale_analysis.h"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Returns the conditions in `records`, in plan order or, without a plan, by name. The reference and the anchors come
/// last.
std::vector<std::string> listRatedConditions(std::span<const ResponseRecord> records,
                                             const std::optional<TestPlan>& plan) {
    std::set<std::string_view> names;
    for (const ResponseRecord& record : records) {
        names.insert({record.condition, record.otherCondition});
    }
    names.erase("");
    if (names.size() > listeningLimits::ratedConditions) {
        throw Error(std::format("The answers name {} conditions, and the limit is {}. Each system needs the same name "
                                "in every trial",
                                names.size(), listeningLimits::ratedConditions));
    }
    std::vector<std::string> conditions(names.begin(), names.end());
    std::ranges::stable_sort(conditions, {}, [&](const std::string& name) {
        return std::tuple(isReservedCondition(name), plan ? plan->findCondition(name) : std::nullopt,
                          name != referenceName);
    });
    return conditions;
}

/// Adds a note for names that differ only in case: a name retyped in a spreadsheet would otherwise split one condition
/// into two without warning.
void noteCaseVariants(std::span<const std::string> conditions, std::vector<std::string>& notes) {
    std::map<std::string, std::string_view> spellings;
    for (const std::string& name : conditions) {
        if (const auto [earlier, added] = spellings.emplace(toLowerCase(name), name); !added) {
            notes.push_back(std::format("{} and {} differ only in letter case, and count as two conditions.",
                                        earlier->second, name));
        }
    }
}

void analyzeAbx(std::span<const ResponseRecord> records, ListeningAnalysis& analysis) {
    std::map<std::array<std::string, 3>, AbxResult> rows;
    int unansweredCount = 0;
    for (const ResponseRecord& record : records) {
        if (std::isnan(record.values[0])) {
            ++unansweredCount;
            continue;
        }
        const auto& [first, second] = std::minmax(record.condition, record.otherCondition);
        for (const std::string& listener : {std::string(), record.listener}) {
            AbxResult& row = rows[{listener, first, second}];
            row = {first, second, listener, row.correctCount + (record.values[0] == 1 ? 1 : 0), row.trialCount + 1};
        }
    }
    std::vector<AbxResult> perListener;
    for (AbxResult& row : rows | std::views::values) {
        row.p.raw = computeBinomialTail(row.correctCount, row.trialCount);
        (row.listener.empty() ? analysis.abxResults : perListener).push_back(row);
    }
    adjustPValueFamily(analysis.abxResults, &AbxResult::p);
    adjustPValueFamily(perListener, &AbxResult::p);
    analysis.abxResults.append_range(perListener);
    if (unansweredCount > 0) {
        analysis.notes.push_back(std::format("Undecided or unanswered trials, left out: {}.", unansweredCount));
    }
}

void analyzePreferences(std::span<const ResponseRecord> records, std::span<const std::string> conditions,
                        ListeningAnalysis& analysis, const TaskContext& taskContext) {
    const auto findIndex = [&](const std::string& name) {
        return std::ranges::find(conditions, name) - conditions.begin();
    };
    const auto count = std::ssize(conditions);
    std::vector wins(count, std::vector(count, 0.0));
    auto ties = wins;
    for (const ResponseRecord& record : records) {
        const auto first = findIndex(record.condition);
        const auto second = findIndex(record.otherCondition);
        if (record.values[0] == 0.5) {
            ++ties[first][second];
            ++ties[second][first];
        } else {
            ++(record.values[0] == 1 ? wins[first][second] : wins[second][first]);
        }
    }
    const auto strengths = fitBradleyTerry(wins, taskContext);
    if (!strengths && count > 0) {
        analysis.notes.emplace_back("Bradley-Terry has no finite fit, as some conditions never lost to the rest.");
    }
    for (std::ptrdiff_t i = 0; i < count; ++i) {
        double points = 0;
        double comparisons = 0;
        for (std::ptrdiff_t j = 0; j < count; ++j) {
            PreferenceCount row{conditions[i], conditions[j], static_cast<int>(wins[i][j]),
                                static_cast<int>(wins[j][i]), static_cast<int>(ties[i][j])};
            points += row.firstWins + row.ties / 2.0;
            comparisons += row.firstWins + row.secondWins + row.ties;
            if (i < j && row.firstWins + row.secondWins + row.ties > 0) {
                row.p.raw = runSignTest(row.firstWins, row.secondWins);
                analysis.preferences.push_back(std::move(row));
            }
        }
        analysis.strengths.push_back({conditions[i], strengths ? (*strengths)[i] : NAN, points / comparisons});
    }
    adjustPValueFamily(analysis.preferences, &PreferenceCount::p);
}

/// Correlates each stimulus's mean rating with its SDR and STOI. In a preference test that mean is the win rate.
void addCorrelations(const ItemRatings& ratings, std::string_view label, ListeningAnalysis& analysis) {
    for (const auto& [scoreLabel, score] : {std::pair{"SDR (dB)", &Stimulus::sdr}, {"STOI", &Stimulus::stoi}}) {
        ScoreCorrelation correlation{.ratingLabel = std::string(label), .scoreLabel = scoreLabel};
        std::vector<double> scores, means;
        for (const ListeningItem& item : analysis.plan->items) {
            const auto itemRatings = ratings.find(item.id);
            if (itemRatings == ratings.end()) {
                continue;
            }
            for (const auto& [condition, stimulus] : std::views::zip(analysis.plan->conditions, item.stimuli)) {
                if (const auto found = itemRatings->second.find(condition);
                    found != itemRatings->second.end() && !std::isnan(stimulus.*score)) {
                    scores.push_back(stimulus.*score);
                    means.push_back(computeMean(found->second));
                    correlation.points.push_back({item.id, condition, scores.back(), means.back()});
                }
            }
        }
        if (!scores.empty()) {
            correlation.pearson = computePearson(scores, means);
            correlation.spearman = computeSpearman(scores, means);
            analysis.correlations.push_back(std::move(correlation));
        }
    }
}

void countListeners(ListeningAnalysis& analysis) {
    std::map<std::string_view, std::size_t> recordCounts;
    for (const ResponseRecord& record : analysis.responses.records) {
        ++recordCounts[record.listener];
    }
    if (recordCounts.size() > listeningLimits::listeners) {
        throw Error(std::format("The answers name {} listeners, and the limit is {}", recordCounts.size(),
                                listeningLimits::listeners));
    }
    analysis.listenerCount = static_cast<int>(recordCounts.size());
    if (!analysis.plan) {
        return;
    }
    const auto unfinishedCount = std::ranges::count_if(
        recordCounts | std::views::values,
        [expectedCount = countExpectedRecords(*analysis.plan)](auto count) { return count < expectedCount; });
    if (unfinishedCount > 0) {
        analysis.notes.push_back(std::format("Listeners who have not finished: {}. Their answers so far count, but a p "
                                             "holds only if nobody stops because of the result.",
                                             unfinishedCount));
    }
}

/// Applies MUSHRA post-screening, and returns the records of the listeners who are not excluded.
std::vector<ResponseRecord> applyScreening(ListeningAnalysis& analysis) {
    std::vector<ResponseRecord> retained = analysis.responses.records;
    if (analysis.responses.kind != TestKind::Mushra || retained.empty()) {
        return retained;
    }
    analysis.screening = screenListeners(retained);
    for (const std::string_view name : {referenceName, midAnchorName}) {
        if (!std::ranges::contains(retained, name, &ResponseRecord::condition)) {
            analysis.notes.push_back(
                std::format("No condition is named {}, so its screening rule was not applied.", name));
        }
    }
    if (const std::size_t exemptCount = analysis.screening.exemptItems.size(); exemptCount > 0) {
        analysis.notes.push_back(std::format("Items that do not count for the anchor rule, as over 25% of listeners "
                                             "rated their 7 kHz anchor above 90: {}.",
                                             exemptCount));
    }
    const std::set excluded(std::from_range, analysis.screening.excluded | std::views::transform(&Exclusion::listener));
    std::erase_if(retained, [&](const ResponseRecord& record) { return excluded.contains(record.listener); });
    if (const auto remainingCount = analysis.listenerCount - std::ssize(excluded); remainingCount < 20) {
        analysis.notes.push_back(
            std::format("Listeners left after screening: {}. About 20 are usual.", remainingCount));
    }
    return retained;
}

/// Returns the rating scales. Those of a multi-scale file are numbered, and take their range from the ratings.
std::vector<RatingScale> listScales(const ResponseTable& responses) {
    std::vector<RatingScale> scales = getTestKindInfo(responses.kind).scales;
    for (int index = 0; index < responses.scaleCount && !responses.records.empty(); ++index) {
        const auto [low, high] =
            std::ranges::minmax(responses.records | std::views::transform([index](const ResponseRecord& record) {
                                    return record.values[index];
                                }));
        scales.push_back({.key = std::format("scale{}", index + 1),
                          .label = std::format("Scale {}", index + 1),
                          .low = static_cast<int>(std::floor(low)),
                          .high = static_cast<int>(std::max(std::ceil(high), std::floor(low) + 1))});
    }
    return scales;
}

} // namespace

ListeningAnalysis analyzeResponses(std::vector<ResponseTable> tables, std::optional<TestPlan> plan,
                                   const TaskContext& taskContext) {
    ListeningAnalysis analysis{.title = plan ? plan->options.name : "Listening test", .plan = std::move(plan)};
    if (analysis.plan) {
        const OpaqueIds opaqueIds(*analysis.plan);
        for (ResponseTable& responses : tables) {
            validateResponses(*analysis.plan, responses);
            opaqueIds.restoreNames(responses);
        }
        analysis.protocolDeviations = analysis.plan->listProtocolDeviations();
    }
    analysis.responses = mergeResponses(std::move(tables), taskContext);
    if (analysis.plan) {
        analysis.responses.kind = analysis.plan->options.kind;
    } else if (!analysis.responses.records.empty() && !analysis.responses.records.front().test.empty()) {
        analysis.title = analysis.responses.records.front().test;
    }
    if (!analysis.plan &&
        std::ranges::any_of(analysis.responses.records, OpaqueIds::isConditionId, &ResponseRecord::condition)) {
        analysis.responses.warnings.emplace_back("The conditions have an export's opaque identifiers. Analyse these "
                                                 "ratings together with their test, to name the systems and anchors.");
    }
    analysis.notes = analysis.responses.warnings;
    analysis.notes.append_range(analysis.responses.notes);
    countListeners(analysis);
    analysis.questionnaire = summarizeQuestionnaire(analysis.responses, analysis.plan);

    const TestKind kind = analysis.responses.kind;
    const std::vector<ResponseRecord> retained = applyScreening(analysis);
    const std::vector<std::string> conditions = listRatedConditions(retained, analysis.plan);
    noteCaseVariants(conditions, analysis.notes);
    if (kind == TestKind::Abx || kind == TestKind::Preference) {
        analysis.itemRatings.push_back(groupRatingsByItem(retained, kind, 0));
    }
    if (kind == TestKind::Abx) {
        analyzeAbx(retained, analysis);
    } else if (kind == TestKind::Preference) {
        analyzePreferences(retained, conditions, analysis, taskContext);
        if (analysis.plan) {
            addCorrelations(analysis.itemRatings.back(), "Share of wins", analysis);
        }
    }
    for (const auto& [index, scale] : listScales(analysis.responses) | std::views::enumerate) {
        analysis.scales.push_back(analyzeScale(retained, conditions, static_cast<int>(index), taskContext));
        analysis.scales.back().scale = scale;
        analysis.itemRatings.push_back(groupRatingsByItem(retained, kind, static_cast<int>(index)));
        if (analysis.plan) {
            addCorrelations(analysis.itemRatings.back(), scale.label, analysis);
        }
    }
    if (kind == TestKind::Mushra) {
        const std::vector<ResponseRecord>& records = analysis.responses.records;
        analysis.conditionsBeforeScreening =
            analysis.screening.excluded.empty()
                ? analysis.scales.front().conditions
                : summarizeConditions(records, listRatedConditions(records, analysis.plan), 0, taskContext);
    }
    return analysis;
}

ListeningAnalysis analyzeListeningFiles(std::span<const fs::path> paths, const TaskContext& taskContext) {
    std::optional<TestPlan> plan;
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
        std::error_code errorCode; // readResponses() reports the error
        if (path.extension() == ".json" || fs::exists(path / planFileName, errorCode)) {
            TestPlan found = readTestPlan(path);
            if (plan && plan->id != found.id) {
                throw Error(path, "is not the same test as " + plan->directory.string());
            }
            files.append_range(listResponseFiles(found.answersDirectory()));
            plan = std::move(found);
        } else if (!fs::is_directory(path, errorCode)) {
            files.push_back(path);
        } else if (const std::vector<fs::path> csvFiles = listResponseFiles(path); !csvFiles.empty()) {
            files.append_range(csvFiles);
        } else {
            throw Error(path, "contains neither a listening test nor CSV files");
        }
    }
    std::vector<ResponseTable> tables;
    tables.reserve(files.size());
    for (const fs::path& file : files) {
        taskContext.reportProgress("Reading the answers",
                                   0.5 * static_cast<double>(tables.size()) / static_cast<double>(files.size()));
        tables.push_back(readResponses(file, taskContext));
    }
    taskContext.reportProgress("Analysing the answers", 0.5);
    return analyzeResponses(std::move(tables), std::move(plan), taskContext);
}

} // namespace sunder
