#include "core/features/experiment/schedule.h"

#include "core/base/error.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace sunder {

Shard parseShard(std::string_view text) {
    const auto parseNumber = [](std::string_view digits) {
        int value = 0;
        const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        return failure == std::errc() && end == digits.data() + digits.size() ? value : 0;
    };
    const std::size_t slash = text.find('/');
    const Shard shard{parseNumber(text.substr(0, slash)),
                      slash == std::string_view::npos ? 0 : parseNumber(text.substr(slash + 1))};
    if (shard.index < 1 || shard.index > shard.count) {
        throw Error("A shard must have the form I/N, with I from 1 to N, not '" + std::string(text) + "'");
    }
    return shard;
}

std::vector<CellIndex> listShardCells(const ExperimentPlan& plan, const Shard& shard) {
    std::vector<CellIndex> cells = plan.cells();
    std::vector<std::pair<double, CellIndex>> tasks;
    for (const CellIndex& cell : cells) {
        if (cell.snr == 0 && plan.getComputedCell(cell) == cell) {
            const ConditionCosts costs(plan, cell.condition);
            const auto snrs = static_cast<double>(plan.options.snrsDb.size());
            tasks.emplace_back(costs.training + snrs * (costs.tuning + costs.scoring), cell);
        }
    }

    // Longest-processing-time scheduling: in descending cost, assign each task to the least loaded shard.
    std::ranges::stable_sort(tasks, std::greater{}, &std::pair<double, CellIndex>::first);
    std::vector<double> loads(std::min<std::size_t>(shard.count, tasks.size()));
    std::set<CellIndex> assignedCells;
    for (const auto& [cost, cell] : tasks) {
        const auto leastLoaded = std::ranges::min_element(loads);
        *leastLoaded += cost;
        if (leastLoaded - loads.begin() + 1 == shard.index) {
            assignedCells.insert(cell);
        }
    }
    std::erase_if(cells, [&](const CellIndex& cell) {
        return !assignedCells.contains(plan.getComputedCell({0, cell.noise, cell.condition, cell.repeat}));
    });
    return cells;
}

ConditionCosts::ConditionCosts(const ExperimentPlan& plan, int condition) {
    constexpr double separation = 0.008;
    constexpr double allScores = 0.008;
    constexpr double pesq = 0.15;
    constexpr double command = 0.1;
    const Condition& conditionInfo = plan.conditions[condition];
    const bool isCommand = conditionInfo.system && conditionInfo.system->isCommand();
    const double perUtterance = (conditionInfo.settings ? separation : 0) + (isCommand ? command : 0) + allScores +
                                (plan.options.pesq.command.empty() ? 0 : pesq);
    scoring = perUtterance * static_cast<double>(plan.corpus.speech.test.size());
    if (!conditionInfo.settings) {
        return;
    }
    tuning = separation * static_cast<double>(conditionInfo.countGridPoints() * plan.corpus.speech.valid.size());
    const TrainingConfig config = makeTrainingConfig(*conditionInfo.settings);
    if (const auto* adapting = std::get_if<AdaptingTrainer>(&config.method->trainer)) {
        training = adapting->relativeCostPerStep * config.getAdaptationStepCount();
    }
    if (!conditionInfo.needsTrainingAudio()) {
        return;
    }
    // A value on one of the method's own axes retrains one dictionary, or both at half the cost, so these counts add.
    // Any other axis retrains all dictionaries, so its count multiplies.
    double methodAxisValueCount = 0;
    double otherAxisCombinationCount = 1;
    for (const TuningAxis& axis : conditionInfo.axes) {
        const auto values = static_cast<double>(axis.values.size());
        const bool isMethodAxis =
            std::ranges::contains(getMethod(conditionInfo.settings->method).tuningAxes, axis.key, &TuningAxis::key);
        methodAxisValueCount += isMethodAxis ? values : 0;
        otherAxisCombinationCount *= isMethodAxis ? 1 : values;
    }
    const auto* refining = std::get_if<RefiningTrainer>(&config.method->trainer);
    training = (refining != nullptr ? refining->estimateRelativeCost(config) : std::max(methodAxisValueCount, 1.0)) *
               otherAxisCombinationCount;
}

} // namespace sunder
