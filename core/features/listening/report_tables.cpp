#include "core/features/listening/breakdown_tables.h"
#include "core/features/listening/listener_names.h"
#include "core/features/listening/report.h"
#include "core/features/listening/report_format.h"

#include <algorithm>
#include <format>
#include <set>

namespace sunder {
namespace {

Table makeConditionTable(const ScaleAnalysis& scale) {
    const RatingScale& range = scale.scale;
    Table table{.caption = std::format("{}, from {} to {}", range.label, range.low, range.high),
                .header = {"Condition", "Ratings", "Median", "Lower quartile", "Upper quartile", "Mean", "95% from",
                           "95% to", "Bootstrap from", "Bootstrap to"},
                .notes = {"The 95% interval is Student's, over all ratings. The bootstrap resamples whole listeners, "
                          "and so allows for listeners who rate everything high or low."}};
    for (const ConditionSummary& c : scale.conditions) {
        table.rows.push_back({c.name, std::to_string(c.count)});
        for (const double value : {c.box.median, c.box.lowerQuartile, c.box.upperQuartile, c.mean.value, c.mean.low,
                                   c.mean.high, c.listenerMean.low, c.listenerMean.high}) {
            table.rows.back().push_back(formatFixed(value, getDecimalCount(range)));
        }
    }
    return table;
}

Table makeComparisonTable(const ScaleAnalysis& scale) {
    Table table{.caption = std::format("{}: first minus second", scale.scale.label),
                .header = {"First", "Second", "Medians", "Permutation p", "Means", "Paired t-test p"},
                .labelColumnCount = 2,
                .notes = {"Each column of p is corrected by Hochberg's rule, and is bold at 0.05 or less. Medians are "
                          "tested over 10,000 permutations of the pooled ratings. The t-test has one difference for "
                          "each listener, and no p if these do not vary."}};
    const int decimals = getDecimalCount(scale.scale);
    for (const RatingComparison& c : scale.comparisons) {
        table.rows.push_back(
            {c.first, c.second, formatSigned(c.medianDifference, decimals), formatPValue(c.permutation.corrected)});
        boldIfSignificant(table, c.permutation.corrected);
        table.rows.back().append_range(
            std::array{formatSigned(c.meanDifference, decimals), formatPValue(c.pairedT.corrected)});
        boldIfSignificant(table, c.pairedT.corrected);
    }
    return table;
}

Table makeOutlierTable(const ScaleAnalysis& scale, const ListenerNames& listenerNames) {
    Table table{.caption = std::format("{}: outlying ratings", scale.scale.label),
                .header = {"Listener", "Item", "Condition", "Rating"},
                .labelColumnCount = 3,
                .notes = {"These lie over 1.5 interquartile ranges outside the quartiles of their condition and item. "
                          "They still count."}};
    for (const RatingOutlier& o : scale.outliers) {
        table.rows.push_back({listenerNames.getName(o.listener), o.item, o.condition,
                              formatFixed(o.value, getDecimalCount(scale.scale))});
    }
    return table;
}

Table makeExclusionTable(const ListeningAnalysis& analysis, const ListenerNames& listenerNames) {
    Table table{
        .caption = "Listeners dropped by post-screening", .header = {"Listener", "Reason"}, .labelColumnCount = 2};
    for (const Exclusion& exclusion : analysis.screening.excluded) {
        for (const std::string& reason : exclusion.reasons) {
            table.rows.push_back({listenerNames.getName(exclusion.listener), reason});
        }
    }
    return table;
}

Table makeAbxTable(const ListeningAnalysis& analysis, const ListenerNames& listenerNames) {
    Table table{.caption = "ABX trials answered correctly",
                .header = {"Listener", "First", "Second", "Correct", "Trials", "p", "Corrected p"},
                .labelColumnCount = 3,
                .notes = {"p is the exact chance of doing as well by guessing. It is corrected by Hochberg's rule for "
                          "the number of listeners and pairs. A large p does not show that two sounds are the same."}};
    for (const AbxResult& d : analysis.abxResults) {
        table.rows.push_back({d.listener.empty() ? "All listeners" : listenerNames.getName(d.listener), d.first,
                              d.second, std::to_string(d.correctCount), std::to_string(d.trialCount),
                              formatPValue(d.p.raw), formatPValue(d.p.corrected)});
        boldIfSignificant(table, d.p.corrected);
    }
    return table;
}

Table makeStrengthTable(const ListeningAnalysis& analysis) {
    Table table{.caption = "Preference",
                .header = {"Condition", "Share of wins", "Bradley-Terry strength"},
                .notes = {"A tie is half a win in the share, and is left out of the fit. The fitted chance that one "
                          "condition beats another is its strength over the sum of the two."}};
    for (const PreferenceStrength& s : analysis.strengths) {
        table.rows.push_back({s.condition, formatFixed(s.winRate, 3), formatFixed(s.value, 3)});
    }
    return table;
}

Table makePreferenceTable(const ListeningAnalysis& analysis) {
    Table table{.caption = "Preferences in each pair",
                .header = {"First", "Second", "For first", "For second", "Neither", "p", "Corrected p"},
                .labelColumnCount = 2,
                .notes = {"p is from the exact two-sided binomial test without the ties, which takes every choice as "
                          "independent. It is corrected by Hochberg's rule."}};
    for (const PreferenceCount& c : analysis.preferences) {
        table.rows.push_back({c.first, c.second, std::to_string(c.firstWins), std::to_string(c.secondWins),
                              std::to_string(c.ties), formatPValue(c.p.raw), formatPValue(c.p.corrected)});
        boldIfSignificant(table, c.p.corrected);
    }
    return table;
}

Table makeCorrelationTable(const ListeningAnalysis& analysis) {
    Table table{.caption = "Ratings against objective scores",
                .header = {"Rating", "Score", "Sounds", "Pearson", "Spearman"},
                .labelColumnCount = 2,
                .notes = {"Each sound is one system on one item. The reference and the anchors are left out."}};
    for (const ScoreCorrelation& a : analysis.correlations) {
        table.rows.push_back({a.ratingLabel, a.scoreLabel, std::to_string(a.points.size()), formatFixed(a.pearson, 2),
                              formatFixed(a.spearman, 2)});
    }
    return table;
}

Table makeCommentTable(const ListeningAnalysis& analysis, const ListenerNames& listenerNames) {
    Table table{.caption = "Listeners' comments", .header = {"Listener", "Trial", "Comment"}, .labelColumnCount = 3};
    for (const ResponseRecord& record : analysis.responses.records) {
        if (record.comment.empty()) {
            continue;
        }
        // A trial's comment is repeated in each of its records.
        std::vector row = {listenerNames.getName(record.listener), record.trial, record.comment};
        if (table.rows.empty() || table.rows.back() != row) {
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

} // namespace

std::string formatHeadline(const ListeningAnalysis& analysis) {
    const std::size_t excludedCount = analysis.screening.excluded.size();
    const std::size_t items =
        analysis.plan
            ? analysis.plan->items.size()
            : std::set(std::from_range, analysis.responses.records | std::views::transform(&ResponseRecord::itemId))
                  .size();
    return std::format("{}, {}, {}{}", getTestKindInfo(analysis.responses.kind).label, formatNounCount(items, "item"),
                       formatNounCount(analysis.listenerCount, "listener"),
                       excludedCount > 0 ? std::format(", of whom post-screening drops {}", excludedCount) : "");
}

std::vector<NamedTable> makeListeningTables(const ListeningAnalysis& analysis) {
    const ListenerNames listenerNames(analysis.responses);
    std::vector<NamedTable> tables;
    tables.reserve(analysis.scales.size());
    for (const ScaleAnalysis& scale : analysis.scales) {
        tables.push_back({scale.scale.key, makeConditionTable(scale)});
    }
    tables.push_back({"abx", makeAbxTable(analysis, listenerNames)});
    tables.push_back({"preference", makeStrengthTable(analysis)});
    tables.push_back({"before-screening", makeScreeningTable(analysis)});
    tables.push_back({"excluded", makeExclusionTable(analysis, listenerNames)});
    tables.push_back({"preference-pairs", makePreferenceTable(analysis)});
    for (const ScaleAnalysis& scale : analysis.scales) {
        tables.push_back({scale.scale.key + "-pairs", makeComparisonTable(scale)});
    }
    for (const ScaleAnalysis& scale : analysis.scales) {
        tables.push_back({scale.scale.key + "-anova", makeAnovaTable(scale)});
    }
    for (std::size_t index = 0; index < analysis.itemRatings.size(); ++index) {
        const std::string prefix = analysis.scales.empty() ? "" : analysis.scales[index].scale.key + '-';
        tables.push_back({prefix + "by-item", makeItemRatingTable(analysis, index)});
    }
    tables.push_back({"against-scores", makeCorrelationTable(analysis)});
    tables.push_back({"questionnaire", makeQuestionnaireTable(analysis)});
    tables.push_back({"questionnaire-by-listener", makeListenerAnswerTable(analysis), true});
    for (const ScaleAnalysis& scale : analysis.scales) {
        tables.push_back({scale.scale.key + "-outliers", makeOutlierTable(scale, listenerNames), true});
    }
    tables.push_back({"comments", makeCommentTable(analysis, listenerNames), true});
    std::erase_if(tables, [](const NamedTable& namedTable) { return namedTable.table.rows.empty(); });
    return tables;
}

std::string formatAnalysisText(const ListeningAnalysis& analysis) {
    std::string text = formatHeadline(analysis) + "\n\n";
    for (const std::string& finding : listListeningFindings(analysis)) {
        text += finding + "\n\n";
    }
    text += toMarkdown(makeListeningSetupTable(analysis.plan)) + '\n';
    for (const std::string& deviation : analysis.protocolDeviations) {
        text += "- Departure: " + deviation + '\n';
    }
    for (const std::string& note : analysis.notes) {
        text += "- " + note + '\n';
    }
    for (const NamedTable& namedTable : makeListeningTables(analysis)) {
        if (!namedTable.isDetail) {
            text += '\n' + toMarkdown(namedTable.table);
        }
    }
    return text;
}

} // namespace sunder
