#pragma once

#include "core/features/listening/item_analysis.h"
#include "core/features/listening/questionnaire_summary.h"
#include "core/features/listening/rating_statistics.h"
#include "core/features/listening/screening.h"

namespace sunder {

namespace listeningLimits {
inline constexpr std::size_t ratedConditions = 100;
inline constexpr std::size_t listeners = 10'000;
} // namespace listeningLimits

/// Statistics of one condition's ratings on one scale.
struct ConditionSummary {
    std::string name;
    int count = 0;
    RatingBox box;
    Interval mean;         ///< Student's t interval; assumes independent ratings
    Interval listenerMean; ///< bootstrap over per-listener means; does not assume that
};

struct PValue {
    double raw = NAN;
    double corrected = NAN; ///< adjusted by Hochberg's procedure over all rows of the table
};

/// Differences are `first` minus `second`.
struct RatingComparison {
    std::string first, second;
    double medianDifference = NAN;
    PValue permutation;
    double meanDifference = NAN; ///< mean of the per-listener differences on items rated in both conditions
    PValue pairedT;
};

/// An outlier among the ratings of one condition and item. It is reported, but not excluded.
struct RatingOutlier {
    std::string listener, item, condition;
    double value = 0;
};

struct ScaleAnalysis {
    RatingScale scale;
    std::vector<ConditionSummary> conditions;
    std::vector<RatingComparison> comparisons;
    std::vector<RatingOutlier> outliers;
    RatingAnova anova; ///< of all conditions
    /// The same without the reference and the anchors. Set if there are any, and at least two other conditions.
    std::optional<RatingAnova> systemAnova;
};

/// The ABX counts for one pair of conditions.
struct AbxResult {
    std::string first, second;
    std::string listener; ///< empty in the row that pools all listeners
    int correctCount = 0;
    int trialCount = 0;
    PValue p; ///< the pooled rows and the listeners' rows are corrected as two families
};

struct PreferenceCount {
    std::string first, second;
    int firstWins = 0;
    int secondWins = 0;
    int ties = 0;
    PValue p;
};

struct PreferenceStrength {
    std::string condition;
    double value = NAN; ///< NaN if Bradley-Terry has no finite fit
    double winRate = 0; ///< wins divided by comparisons; a tie counts as half a win
};

/// The correlation between an objective score and the mean rating, over all systems and items.
struct ScoreCorrelation {
    struct Point {
        std::string item, condition;
        double score = 0;
        double rating = 0;
    };
    std::string ratingLabel;
    std::string scoreLabel; ///< includes the unit
    std::vector<Point> points;
    double pearson = NAN;
    double spearman = NAN;
};

/// The result of analyzeResponses(). Members that do not apply to the test kind are empty.
struct ListeningAnalysis {
    std::string title;
    std::optional<TestPlan> plan;
    ResponseTable responses; ///< merged; includes excluded listeners
    int listenerCount = 0;   ///< before screening
    Screening screening;
    std::vector<std::string> protocolDeviations;
    std::vector<std::string> notes;

    QuestionnaireSummary questionnaire;                      ///< before screening
    std::vector<ConditionSummary> conditionsBeforeScreening; ///< MUSHRA only; all later members are after screening
    std::vector<ScaleAnalysis> scales;
    std::vector<ItemRatings> itemRatings; ///< one per scale, or one for an ABX or preference test
    std::vector<AbxResult> abxResults;
    std::vector<PreferenceCount> preferences;
    std::vector<PreferenceStrength> strengths;
    std::vector<ScoreCorrelation> correlations; ///< empty without a plan
};

/// Merges, screens and analyzes `tables`. The result is independent of the record order and of the division into
/// tables. Throws Error as mergeResponses() does, if a table does not match `plan`, or if a limit is exceeded.
ListeningAnalysis analyzeResponses(std::vector<ResponseTable> tables, std::optional<TestPlan> plan = {},
                                   const TaskContext& taskContext = {});

/// Each of `paths` is a ratings file, a directory of ratings files, or a test (its directory or its test.json), which
/// supplies the plan and the saved responses. Several copies of one test are allowed. Throws Error.
ListeningAnalysis analyzeListeningFiles(std::span<const std::filesystem::path> paths,
                                        const TaskContext& taskContext = {});

} // namespace sunder
