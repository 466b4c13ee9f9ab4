#include "core/features/listening/listening_figures.h"

#include "core/features/listening/analysis.h"
#include "core/features/listening/listener_names.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

BoxFigure makeRatingFigure(const ScaleAnalysis& analysis) {
    const RatingScale& scale = analysis.scale;
    BoxFigure figure{.title = scale.label + ": quartiles, and means with 95% intervals",
                     .y = {"Rating", std::pair<double, double>(scale.low, scale.high)}};
    for (const ConditionSummary& condition : analysis.conditions) {
        const RatingBox& box = condition.box;
        figure.boxes.push_back({condition.name, box.lowWhisker, box.lowerQuartile, box.median, box.upperQuartile,
                                box.highWhisker, box.outliers, condition.mean});
    }
    return figure;
}

BarFigure makeProportionFigure(const ListeningAnalysis& analysis) {
    const bool isAbx = analysis.responses.kind == TestKind::Abx;
    BarFigure figure{.title = isAbx ? "Correct answers, where guessing gives half" : "Preference",
                     .y = {isAbx ? "Share of trials" : "Share of wins", std::pair(0.0, 1.0)},
                     .series = {{}}};
    const auto addBar = [&](const std::string& name, double proportion) {
        figure.groups.push_back(name);
        figure.series.front().bars.push_back({proportion, NAN, NAN});
    };
    const ListenerNames listenerNames(analysis.responses);
    const bool hasSeveralPairs = std::ranges::count(analysis.abxResults, "", &AbxResult::listener) > 1;
    for (const AbxResult& result : analysis.abxResults) {
        const double proportion = static_cast<double>(result.correctCount) / result.trialCount;
        if (result.listener.empty()) {
            addBar(hasSeveralPairs ? result.first + " and " + result.second : "All listeners", proportion);
        } else if (!hasSeveralPairs) {
            addBar(listenerNames.getName(result.listener), proportion);
        }
    }
    for (const PreferenceStrength& strength : analysis.strengths) {
        addBar(strength.condition, strength.winRate);
    }
    return figure;
}

ScatterFigure makeCorrelationFigure(const ScoreCorrelation& correlation, const TestPlan& plan) {
    ScatterFigure figure{.title = correlation.ratingLabel + " against " + correlation.scoreLabel,
                         .x = {correlation.scoreLabel},
                         .y = {correlation.ratingLabel}};
    for (const std::string& condition : plan.conditions | std::views::filter(std::not_fn(isReservedCondition))) {
        figure.series.push_back({.name = condition});
        for (const ScoreCorrelation::Point& point : correlation.points) {
            if (point.condition == condition) {
                figure.series.back().points.push_back({point.score, point.rating, point.item});
            }
        }
    }
    return figure;
}

} // namespace

ListeningFigures makeListeningFigures(const ListeningAnalysis& analysis) {
    ListeningFigures figures{.proportions = makeProportionFigure(analysis)};
    for (const ScaleAnalysis& scale : analysis.scales) {
        if (!scale.conditions.empty()) { // all scales have the same conditions
            figures.ratings.push_back(makeRatingFigure(scale));
        }
    }
    for (const ScoreCorrelation& correlation : analysis.correlations) {
        figures.correlations.push_back(makeCorrelationFigure(correlation, *analysis.plan));
    }
    return figures;
}

} // namespace sunder
