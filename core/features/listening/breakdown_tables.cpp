#include "core/features/listening/breakdown_tables.h"

#include "core/features/listening/listener_names.h"
#include "core/features/listening/report_format.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace sunder {
namespace {

/// Returns the conditions that have ratings, in the order of the other tables.
std::vector<std::string> listItemTableColumns(const ListeningAnalysis& analysis, std::size_t index) {
    if (!analysis.scales.empty()) {
        return {std::from_range, analysis.scales[index].conditions | std::views::transform(&ConditionSummary::name)};
    }
    if (!analysis.strengths.empty()) {
        return {std::from_range, analysis.strengths | std::views::transform(&PreferenceStrength::condition)};
    }
    std::set<std::string> pairs;
    for (const auto& byPair : analysis.itemRatings[index] | std::views::values) {
        pairs.insert_range(byPair | std::views::keys);
    }
    return {std::from_range, pairs | std::views::take(listeningLimits::ratedConditions)};
}

void addAnovaRows(const RatingAnova& anova, const std::string& scope, Table& table) {
    if (anova.effects.empty()) {
        table.rows.push_back({scope, "none: " + anova.reason});
        table.rows.back().resize(table.header.size(), formatFixed(NAN, 0));
    }
    for (const AnovaEffect& effect : anova.effects) {
        table.rows.push_back({scope, std::string(getAnovaTermLabel(effect.term)),
                              std::to_string(effect.degreesOfFreedom), std::to_string(effect.errorDegreesOfFreedom),
                              formatFixed(effect.f, 2), formatFixed(effect.partialEtaSquared, 3),
                              formatPValue(effect.p), formatFixed(effect.greenhouseGeisser.epsilon, 3),
                              formatPValue(effect.greenhouseGeisser.p), formatFixed(effect.huynhFeldt.epsilon, 3),
                              formatPValue(effect.huynhFeldt.p)});
        boldIfSignificant(table, effect.huynhFeldt.p);
    }
}

std::string formatAnswerSummary(const QuestionSummary& question) {
    std::vector<std::string> parts;
    if (!std::isnan(question.mean)) {
        parts.push_back(std::format("median {:g}, mean {}, from {:g} to {:g}", question.median,
                                    formatFixed(question.mean, 1), question.minimum, question.maximum));
    }
    for (const auto& [choice, count] : question.choiceCounts) {
        parts.push_back(std::format("{}: {}", choice, count));
    }
    if (question.type == QuestionType::Text) {
        parts.emplace_back("text, listed by listener");
    }
    if (question.invalidCount > 0) {
        parts.push_back(std::format("invalid and not counted: {}", question.invalidCount));
    }
    return {std::from_range, parts | std::views::join_with(std::string_view("; "))};
}

} // namespace

Table makeScreeningTable(const ListeningAnalysis& analysis) {
    Table table{.caption = "Ratings before and after post-screening",
                .header = {"Condition", "Ratings before", "Ratings after", "Median before", "Median after",
                           "Mean before", "Mean after"},
                .notes = {std::format("Before: {}. After: {}.", formatNounCount(analysis.listenerCount, "listener"),
                                      analysis.listenerCount - std::ssize(analysis.screening.excluded))}};
    for (const ConditionSummary& before : analysis.conditionsBeforeScreening) {
        const std::vector<ConditionSummary>& retained = analysis.scales.front().conditions;
        const auto found = std::ranges::find(retained, before.name, &ConditionSummary::name);
        const ConditionSummary after = found == retained.end() ? ConditionSummary{.mean = {NAN}} : *found;
        table.rows.push_back({before.name, std::to_string(before.count), std::to_string(after.count),
                              formatFixed(before.box.median, 1), formatFixed(after.box.median, 1),
                              formatFixed(before.mean.value, 1), formatFixed(after.mean.value, 1)});
    }
    return table;
}

Table makeItemRatingTable(const ListeningAnalysis& analysis, std::size_t index) {
    constexpr std::size_t maxRowCount = 1000;
    const ItemRatings& ratings = analysis.itemRatings[index];
    const RatingScale* scale = analysis.scales.empty() ? nullptr : &analysis.scales[index].scale;
    Table table{.caption = scale != nullptr                           ? scale->label + ": mean by item"
                           : analysis.responses.kind == TestKind::Abx ? "Share of correct answers by item"
                                                                      : "Share of wins by item",
                .header = {"Item"}};
    const auto items = analysis.plan ? std::span(analysis.plan->items) : std::span<const ListeningItem>();
    const bool hasNoise = std::ranges::any_of(items, [](const ListeningItem& item) { return !item.noise.empty(); });
    if (hasNoise) {
        table.header.insert(table.header.end(), {"Noise", "SNR (dB)"});
        table.labelColumnCount = 2;
    }
    const std::vector<std::string> columns = listItemTableColumns(analysis, index);
    table.header.append_range(columns);
    for (const auto& [itemId, byCondition] : ratings | std::views::take(maxRowCount)) {
        std::vector<std::string> row = {itemId};
        if (hasNoise) {
            const auto item = std::ranges::find(items, itemId, &ListeningItem::id);
            row.push_back(item == items.end() ? "" : item->noise);
            row.push_back(formatFixed(item == items.end() ? NAN : item->snrDb, 1));
        }
        for (const std::string& condition : columns) {
            const auto found = byCondition.find(condition);
            row.push_back(formatFixed(found == byCondition.end() ? NAN : computeMean(found->second),
                                      scale != nullptr ? getDecimalCount(*scale) : 2));
        }
        table.rows.push_back(std::move(row));
    }
    if (ratings.size() > maxRowCount) {
        table.notes.push_back(std::format("These are the first {} of {} items.", maxRowCount, ratings.size()));
    }
    return table;
}

Table makeAnovaTable(const ScaleAnalysis& scale) {
    Table table{
        .caption = scale.scale.label + ": repeated-measures ANOVA",
        .header = {"Conditions", "Effect", "df", "Error df", "F", "Partial η²", "p", "GG ε", "GG p", "HF ε", "HF p"},
        .labelColumnCount = 2};
    if (scale.conditions.empty()) {
        return table;
    }
    addAnovaRows(scale.anova, "all", table);
    std::string counts =
        std::format("{} included, {} left out", scale.anova.listenerCount, scale.anova.incompleteListenerCount);
    if (const std::optional<RatingAnova>& systems = scale.systemAnova) {
        addAnovaRows(*systems, "systems only", table);
        if (systems->listenerCount != scale.anova.listenerCount) {
            counts += std::format("; for the systems only, {} included", systems->listenerCount);
        }
    }
    table.notes.push_back(
        std::format("A listener counts only after rating every condition on every item: {}. GG is the "
                    "Greenhouse-Geisser correction, and HF the Huynh-Feldt one. An effect has no F if "
                    "it is the same for all listeners.",
                    counts));
    return table;
}

Table makeQuestionnaireTable(const ListeningAnalysis& analysis) {
    Table table{
        .caption = "Questionnaire",
        .header = {"Question", "Summary", "Answers"},
        .labelColumnCount = 2,
        .notes = {std::format("Of {}, before post-screening.", formatNounCount(analysis.listenerCount, "listener"))}};
    if (analysis.listenerCount == 0) {
        return table;
    }
    const QuestionnaireSummary& summary = analysis.questionnaire;
    if (summary.consentCount > 0 || (analysis.plan && !analysis.plan->options.briefing.consent.empty())) {
        table.rows.push_back({"Consent", "recorded with its time; webMUSHRA requires it, but does not record it",
                              std::to_string(summary.consentCount)});
    }
    for (const QuestionSummary& question : summary.questions) {
        table.rows.push_back({question.label, formatAnswerSummary(question), std::to_string(question.answerCount)});
    }
    return table;
}

Table makeListenerAnswerTable(const ListeningAnalysis& analysis) {
    const QuestionnaireSummary& summary = analysis.questionnaire;
    Table table{.caption = "Questionnaire by listener",
                .header = {"Listener"},
                .labelColumnCount = summary.questions.size() + 1};
    if (summary.questions.empty()) {
        return table;
    }
    table.header.append_range(summary.questions | std::views::transform(&QuestionSummary::label));
    const ListenerNames listenerNames(analysis.responses);
    for (const auto& [listener, answers] : summary.answersByListener) {
        std::vector<std::string> row = {listenerNames.getName(listener)};
        for (const QuestionSummary& question : summary.questions) {
            row.push_back(answers->contains(question.column) ? answers->at(question.column) : "");
        }
        table.rows.push_back(std::move(row));
    }
    return table;
}

} // namespace sunder
