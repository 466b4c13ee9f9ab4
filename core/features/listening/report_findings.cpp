#include "core/features/listening/report.h"
#include "core/features/listening/report_format.h"

#include <algorithm>
#include <format>
#include <utility>

namespace sunder {
namespace {

/// Returns the conditions other than the reference and the anchors, by descending mean.
std::vector<ConditionSummary> rankRatedSystems(std::vector<ConditionSummary> conditions) {
    std::erase_if(conditions, [](const ConditionSummary& c) { return isReservedCondition(c.name); });
    std::ranges::stable_sort(conditions, std::greater(), [](const ConditionSummary& c) { return c.mean.value; });
    return conditions;
}

/// The other conditions, by the result of a test against the leading one.
struct LeadOutcomes {
    std::vector<std::string> significant, insignificant, untested;

    void addOutcome(const std::string& name, double correctedP, bool isLeaderAhead) {
        (std::isnan(correctedP)                             ? untested
         : correctedP <= significanceLevel && isLeaderAhead ? significant
                                                            : insignificant)
            .push_back(name);
    }

    [[nodiscard]] std::string formatSentences(std::string_view testName, std::string_view untestedReason) const {
        std::string text;
        if (!significant.empty()) {
            text = "significant over " + formatNameEnumeration(significant);
        }
        if (!insignificant.empty()) {
            text += (text.empty() ? "not significant over " : ", but not over ") + formatNameEnumeration(insignificant);
        }
        text = text.empty() ? text : std::format(" Its lead is {} ({}, corrected).", text, testName);
        return untested.empty() ? text
                                : std::format("{} Its lead over {} cannot be tested, as {}.", text,
                                              formatNameEnumeration(untested), untestedReason);
    }
};

void addScaleFinding(const ScaleAnalysis& scale, std::vector<std::string>& findings) {
    const std::vector<ConditionSummary> systems = rankRatedSystems(scale.conditions);
    if (systems.empty()) {
        return;
    }
    const ConditionSummary& leader = systems.front();
    const int decimals = getDecimalCount(scale.scale);
    const bool isTied = systems.size() > 1 && systems[1].mean.value == leader.mean.value;
    std::string text = std::format("{}: {} {} {}", scale.scale.label, leader.name,
                                   systems.size() == 1 ? "has a mean of"
                                   : isTied            ? "shares the highest mean of the systems,"
                                                       : "has the highest mean of the systems,",
                                   formatFixed(leader.mean.value, decimals));
    if (!std::isnan(leader.listenerMean.low)) {
        text += std::format(" (95% interval over listeners {} to {})", formatFixed(leader.listenerMean.low, decimals),
                            formatFixed(leader.listenerMean.high, decimals));
    }
    if (systems.size() > 1) {
        text += std::format(", against {} for {}", formatFixed(systems[1].mean.value, decimals), systems[1].name);
    }
    LeadOutcomes outcomes;
    for (const RatingComparison& c : scale.comparisons) {
        const bool isFirst = c.first == leader.name;
        const std::string& other = isFirst ? c.second : c.first;
        if ((isFirst || c.second == leader.name) && !isReservedCondition(other)) {
            outcomes.addOutcome(other, c.pairedT.corrected, isFirst == (c.meanDifference > 0));
        }
    }
    findings.push_back(
        text + '.' +
        outcomes.formatSentences("paired t-test", "fewer than 2 listeners rated both, or their differences are equal"));
}

std::string formatAnovaFinding(const ScaleAnalysis& scale) {
    const RatingAnova& anova = scale.systemAnova ? *scale.systemAnova : scale.anova;
    if (anova.effects.empty()) {
        return "There is no ANOVA: " + anova.reason + '.';
    }
    std::vector<std::string> clauses;
    for (const AnovaEffect& effect : anova.effects) {
        const double p = effect.huynhFeldt.p;
        clauses.push_back(std::isnan(p)
                              ? std::format("{} has no error variance", getAnovaTermLabel(effect.term))
                              : std::format("{} is {}significant (p = {}, partial η² = {:.2f})",
                                            getAnovaTermLabel(effect.term), p <= significanceLevel ? "" : "not ",
                                            formatPValue(p), effect.partialEtaSquared));
    }
    return std::format("{}: in the ANOVA of {} ({}, Huynh-Feldt), {}.", scale.scale.label,
                       scale.systemAnova ? "the systems" : "all conditions",
                       formatNounCount(anova.listenerCount, "listener"), formatNameEnumeration(clauses));
}

std::string formatScreeningFinding(const ListeningAnalysis& analysis) {
    const std::size_t excludedCount = analysis.screening.excluded.size();
    if (excludedCount == 0) {
        return "Post-screening drops no listener.";
    }
    const std::vector<ConditionSummary> before = rankRatedSystems(analysis.conditionsBeforeScreening);
    const std::vector<ConditionSummary> after = rankRatedSystems(analysis.scales.front().conditions);
    const bool isOrderEqual = std::ranges::equal(before, after, {}, &ConditionSummary::name, &ConditionSummary::name);
    return std::format("Post-screening drops {} of {}{}.", excludedCount,
                       formatNounCount(analysis.listenerCount, "listener"),
                       std::cmp_equal(excludedCount, analysis.listenerCount) ? ", so only the ratings before it remain"
                       : before.size() < 2                                   ? ""
                       : isOrderEqual ? ", which does not change the order of the systems"
                                      : ", which changes the order of the systems");
}

void addAbxFindings(const ListeningAnalysis& analysis, std::vector<std::string>& findings) {
    for (const AbxResult& result : analysis.abxResults) {
        if (result.listener.empty()) {
            findings.push_back(std::format(
                "X was identified in {} of {} (p = {}), which {} that {} and {} can be told apart.",
                result.correctCount, formatNounCount(result.trialCount, "trial"), formatPValue(result.p.corrected),
                result.p.corrected <= significanceLevel ? "shows" : "does not show", result.first, result.second));
        }
    }
}

std::string formatPreferenceFinding(const ListeningAnalysis& analysis) {
    const PreferenceStrength leader = std::ranges::max(analysis.strengths, {}, &PreferenceStrength::winRate);
    LeadOutcomes outcomes;
    for (const PreferenceCount& c : analysis.preferences) {
        if (const bool isFirst = c.first == leader.condition; isFirst || c.second == leader.condition) {
            outcomes.addOutcome(isFirst ? c.second : c.first, c.p.corrected, isFirst == (c.firstWins > c.secondWins));
        }
    }
    const bool isTied = std::ranges::count(analysis.strengths, leader.winRate, &PreferenceStrength::winRate) > 1;
    return std::format("{} {} the highest share of wins, {:.0f}%.{}", leader.condition, isTied ? "ties for" : "has",
                       100 * leader.winRate, outcomes.formatSentences("binomial test", "no choice was made"));
}

} // namespace

std::vector<std::string> listListeningFindings(const ListeningAnalysis& analysis) {
    if (analysis.listenerCount == 0) {
        return {"Nobody has answered yet."};
    }
    std::vector<std::string> findings;
    // The last of three scales is the overall one.
    const bool isThreeScale = analysis.responses.kind == TestKind::ThreeScale;
    for (std::size_t index = 0; index < analysis.scales.size(); ++index) {
        const ScaleAnalysis& scale = analysis.scales[isThreeScale ? (index + 2) % 3 : index];
        addScaleFinding(scale, findings);
        if (index == 0 && !scale.conditions.empty()) {
            findings.push_back(formatAnovaFinding(scale));
        }
    }
    if (analysis.responses.kind == TestKind::Mushra) {
        findings.push_back(formatScreeningFinding(analysis));
    }
    addAbxFindings(analysis, findings);
    if (!analysis.strengths.empty()) {
        findings.push_back(formatPreferenceFinding(analysis));
    }
    return findings;
}

} // namespace sunder
