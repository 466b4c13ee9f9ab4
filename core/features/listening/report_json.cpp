#include "core/features/listening/report.h"
#include "core/features/listening/report_format.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace sunder {
namespace {

using OrderedJson = nlohmann::ordered_json;

template <typename Row, typename Convert>
OrderedJson serializeList(const std::vector<Row>& rows, Convert convert) {
    OrderedJson list = OrderedJson::array();
    for (const Row& row : rows) {
        list.push_back(convert(row));
    }
    return list;
}

OrderedJson serializeConditions(std::span<const ConditionSummary> summaries) {
    OrderedJson conditions = OrderedJson::object();
    for (const ConditionSummary& c : summaries) {
        conditions[c.name] = {{"n", c.count},
                              {"median", c.box.median},
                              {"mean", c.mean.value},
                              {"lower_quartile", c.box.lowerQuartile},
                              {"upper_quartile", c.box.upperQuartile},
                              {"mean_interval", {c.mean.low, c.mean.high}},
                              {"listener_bootstrap_interval", {c.listenerMean.low, c.listenerMean.high}}};
    }
    return conditions;
}

OrderedJson serializeComparison(const RatingComparison& c) {
    return {{"first", c.first},
            {"second", c.second},
            {"median_difference", c.medianDifference},
            {"permutation_p", c.permutation.raw},
            {"permutation_p_corrected", c.permutation.corrected},
            {"mean_difference", c.meanDifference},
            {"t_test_p", c.pairedT.raw},
            {"t_test_p_corrected", c.pairedT.corrected}};
}

OrderedJson serializeOutlier(const RatingOutlier& o) {
    return {{"listener", o.listener}, {"item", o.item}, {"condition", o.condition}, {"rating", o.value}};
}

OrderedJson serializeAnovaEffect(const AnovaEffect& e) {
    return {{"df", e.degreesOfFreedom},
            {"error_df", e.errorDegreesOfFreedom},
            {"sum_of_squares", e.sumOfSquares},
            {"error_sum_of_squares", e.errorSumOfSquares},
            {"f", e.f},
            {"p", e.p},
            {"partial_eta_squared", e.partialEtaSquared},
            {"greenhouse_geisser_epsilon", e.greenhouseGeisser.epsilon},
            {"greenhouse_geisser_p", e.greenhouseGeisser.p},
            {"huynh_feldt_epsilon", e.huynhFeldt.epsilon},
            {"huynh_feldt_p", e.huynhFeldt.p}};
}

OrderedJson serializeAnova(const RatingAnova& anova) {
    OrderedJson effects = OrderedJson::object();
    for (const AnovaEffect& effect : anova.effects) {
        const bool isInteraction = effect.term == AnovaTerm::Interaction;
        effects[std::string(isInteraction ? "interaction" : getAnovaTermLabel(effect.term))] =
            serializeAnovaEffect(effect);
    }
    return {{"listeners", anova.listenerCount},
            {"incomplete_listeners", anova.incompleteListenerCount},
            {"effects", std::move(effects)},
            {"reason", anova.reason.empty() ? OrderedJson() : OrderedJson(anova.reason)}};
}

OrderedJson serializeItemRatings(const ItemRatings& ratings) {
    OrderedJson items = OrderedJson::array();
    for (const auto& [item, byCondition] : ratings) {
        OrderedJson conditions = OrderedJson::object();
        for (const auto& [condition, values] : byCondition) {
            conditions[condition] = {{"n", values.size()}, {"mean", computeMean(values)}};
        }
        items.push_back({{"item", item}, {"conditions", std::move(conditions)}});
    }
    return items;
}

OrderedJson serializeScale(const ScaleAnalysis& scale, const ItemRatings& itemRatings) {
    return {{"conditions", serializeConditions(scale.conditions)},
            {"comparisons", serializeList(scale.comparisons, serializeComparison)},
            {"anova", serializeAnova(scale.anova)},
            {"anova_of_systems", scale.systemAnova ? serializeAnova(*scale.systemAnova) : OrderedJson()},
            {"by_item", serializeItemRatings(itemRatings)},
            {"outliers", serializeList(scale.outliers, serializeOutlier)}};
}

OrderedJson serializeListeningSetup(const std::optional<TestPlan>& plan) {
    const ListeningSetup setup = describeListeningSetup(plan);
    OrderedJson trainingData = setup.trainingData.empty() ? OrderedJson(unrecordedText) : OrderedJson::object();
    for (const auto& [condition, data] : setup.trainingData) {
        trainingData[condition] = data;
    }
    return {{"noise", setup.noise},
            {"snr", setup.snr},
            {"loudness", setup.loudness},
            {"training_data", std::move(trainingData)}};
}

OrderedJson serializeQuestionSummary(const QuestionSummary& q) {
    OrderedJson json = {{"column", q.column}, {"label", q.label}, {"n", q.answerCount}, {"invalid", q.invalidCount}};
    if (q.type == QuestionType::Number) {
        json["minimum"] = q.minimum;
        json["median"] = q.median;
        json["mean"] = q.mean;
        json["maximum"] = q.maximum;
    }
    for (const auto& [choice, count] : q.choiceCounts) {
        json["choices"][choice] = count;
    }
    return json;
}

OrderedJson serializeAbxResult(const AbxResult& d) {
    return {{"listener", d.listener.empty() ? OrderedJson() : OrderedJson(d.listener)},
            {"first", d.first},
            {"second", d.second},
            {"correct", d.correctCount},
            {"trials", d.trialCount},
            {"p", d.p.raw},
            {"p_corrected", d.p.corrected}};
}

OrderedJson serializePreference(const PreferenceCount& c) {
    return {{"first", c.first}, {"second", c.second}, {"for_first", c.firstWins},    {"for_second", c.secondWins},
            {"ties", c.ties},   {"p", c.p.raw},       {"p_corrected", c.p.corrected}};
}

OrderedJson serializeCorrelation(const ScoreCorrelation& a) {
    const auto serializePoint = [](const ScoreCorrelation::Point& p) {
        return OrderedJson{{"item", p.item}, {"condition", p.condition}, {"score", p.score}, {"rating", p.rating}};
    };
    return {{"rating", a.ratingLabel},
            {"score", a.scoreLabel},
            {"pearson", a.pearson},
            {"spearman", a.spearman},
            {"points", serializeList(a.points, serializePoint)}};
}

} // namespace

OrderedJson serializeAnalysis(const ListeningAnalysis& analysis) {
    OrderedJson json = {
        {"findings", listListeningFindings(analysis)},
        {"setup", serializeListeningSetup(analysis.plan)},
        {"kind", getTestKindInfo(analysis.responses.kind).key},
        {"listeners", analysis.listenerCount},
        {"excluded", serializeList(analysis.screening.excluded, [](const Exclusion& e) { return e.listener; })},
        {"exclusion_reasons", OrderedJson::object()},
        {"anchor_rule_exempt_items", analysis.screening.exemptItems},
        {"conditions", OrderedJson::object()}};
    for (const Exclusion& exclusion : analysis.screening.excluded) {
        json["exclusion_reasons"][exclusion.listener] = exclusion.reasons;
    }
    const bool isMultiScale = analysis.responses.kind == TestKind::MultiScale;
    if (!analysis.scales.empty() && !isMultiScale) {
        json.update(
            serializeScale(analysis.scales.back(), analysis.itemRatings.back())); // the only scale, or the overall one
    }
    if (analysis.scales.size() > 1 || isMultiScale) {
        for (const auto& [scale, itemRatings] : std::views::zip(analysis.scales, analysis.itemRatings)) {
            json["scales"][scale.scale.key] = serializeScale(scale, itemRatings);
        }
    }
    if (analysis.scales.empty() && !analysis.itemRatings.empty()) {
        json["by_item"] = serializeItemRatings(analysis.itemRatings.front());
    }
    if (analysis.responses.kind == TestKind::Mushra) {
        json["conditions_before_screening"] = serializeConditions(analysis.conditionsBeforeScreening);
    }
    if (!analysis.abxResults.empty()) {
        json["abx"] = serializeList(analysis.abxResults, serializeAbxResult);
    }
    for (const PreferenceStrength& strength : analysis.strengths) {
        json["conditions"][strength.condition] = {{"win_share", strength.winRate}, {"bradley_terry", strength.value}};
    }
    if (!analysis.preferences.empty()) {
        json["preferences"] = serializeList(analysis.preferences, serializePreference);
    }
    json["against_scores"] = serializeList(analysis.correlations, serializeCorrelation);
    json["questionnaire"] = serializeList(analysis.questionnaire.questions, serializeQuestionSummary);
    json["recorded_consents"] = analysis.questionnaire.consentCount;
    json["departures"] = analysis.protocolDeviations;
    json["notes"] = analysis.notes;
    return json;
}

} // namespace sunder
