#include "core/features/experiment/experiment_figures.h"

#include <algorithm>
#include <limits>

namespace sunder {

BarFigure makeSummaryBarFigure(const ExperimentPlan& plan, const Summary& summary, int snr, int column,
                               SummaryQuantity quantity) {
    constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
    const std::string label =
        (quantity == SummaryQuantity::Improvement ? "Gain in " : "") + plan.columns()[column].label;
    const std::vector<int> noiseRows = listNoiseRows(plan);
    BarFigure figure{.title = label + plan.formatSnrSuffix(snr), .y = {label}};
    for (const int noise : noiseRows) {
        figure.groups.push_back(getNoiseLabel(plan, noise));
    }
    for (const int condition : listShownConditions(plan, quantity)) {
        BarFigure::Series series{.name = plan.conditions[condition].label, .colorIndex = condition};
        for (const int noise : noiseRows) {
            const std::optional<Average> average =
                findAverage(plan, summary, {snr, noise, condition, column}, quantity);
            series.bars.push_back(average ? average->interval : Interval{notANumber, notANumber, notANumber});
        }
        if (std::ranges::any_of(noiseRows, [&](int noise) {
                return hasFewerUtterances(plan, summary, {snr, noise, condition, column});
            })) {
            series.name += " (fewer utterances)";
        }
        figure.series.push_back(std::move(series));
    }
    return figure;
}

UtteranceScatter makeUtteranceScatter(const ExperimentResults& results, const UtteranceScatterOptions& options) {
    const ExperimentPlan& plan = results.plan;
    const auto makeAxis = [&](int condition) {
        return FigureAxis{plan.conditions[condition].label + ": " + plan.columns()[options.slice.column].label};
    };
    UtteranceScatter scatter{.figure = {.x = makeAxis(options.referenceCondition),
                                        .y = makeAxis(options.slice.condition),
                                        .diagonal = true}};
    for (int noise = 0; noise < std::ssize(plan.corpus.noises); ++noise) {
        if (options.slice.noise != allNoises && options.slice.noise != noise) {
            continue;
        }
        Slice slice = options.slice;
        slice.noise = noise;
        const std::vector<double> x =
            computeUtteranceScores(results, slice.withCondition(options.referenceCondition), options.repeat);
        const std::vector<double> y = computeUtteranceScores(results, slice, options.repeat);
        if (x.empty() || y.empty()) {
            continue;
        }
        ScatterFigure::Series& series = scatter.figure.series.emplace_back(getNoiseLabel(plan, noise));
        for (std::size_t utterance = 0; utterance < x.size(); utterance += options.utteranceStride) {
            series.points.push_back({x[utterance], y[utterance], plan.corpus.speech.test[utterance].name});
        }
        scatter.noises.push_back(noise);
    }
    return scatter;
}

} // namespace sunder
