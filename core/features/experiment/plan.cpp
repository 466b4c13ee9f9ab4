#include "core/features/experiment/plan.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/external/system_runner.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/io/built_in_model.h"
#include "core/model/parameters.h"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t maxCells = 100'000;

void validateOptions(const ExperimentOptions& options) {
    if (options.repeats < 1 || options.repeats > ExperimentOptions::maxRepeats) {
        throw Error("The number of repeats must be from 1 to " + std::to_string(ExperimentOptions::maxRepeats));
    }
    if (options.snrsDb.empty()) {
        throw Error("The experiment needs at least one SNR");
    }
    for (const double snrDb : options.snrsDb) {
        Settings last = options.settings;
        last.snrDb = snrDb;
        last.seed += options.repeats - 1;
        validate(last);
        if (std::ranges::count(options.snrsDb, snrDb) > 1) {
            throw Error("The SNR " + formatSnr(snrDb) + " is specified twice");
        }
    }
    std::ignore = options.getTuningMetric();
    options.pesq.validate();
    if (options.corpus.hasSpeech()) {
        options.corpus.validate();
    }
}

/// By default a pretrained method adapts only to a training split of the test noise, which recorded pairs do not have.
void resolveAdaptation(Condition& condition, const CorpusRequest& corpus) {
    const auto* trainer =
        condition.settings ? std::get_if<AdaptingTrainer>(&getMethod(condition.settings->method).trainer) : nullptr;
    if (trainer == nullptr) {
        return;
    }
    const bool hasMatchingNoise = !corpus.isPaired() && (!corpus.hasSpeech() || corpus.hasTrainingAudio());
    if (!hasMatchingNoise && !condition.assignsParameter(trainer->stepCountKey)) {
        getParameter(trainer->stepCountKey).set(*condition.settings, 0);
    }
    condition.label += condition.isAdapted() ? ", adapted" : ", built-in";
}

/// All conditions are scored on the same samples.
void requireExperimentRate(const Condition& condition) {
    if (const int rateHz = resolveRateHz(*condition.settings); rateHz != condition.settings->rateHz) {
        throw Error(
            std::format("The method {} works at {} Hz only, but the experiment's rate is {} Hz. Change the rate, "
                        "or choose other methods",
                        condition.key, rateHz, condition.settings->rateHz));
    }
}

/// Refuses a condition that needs audio which the corpus lacks, and removes the default grids if nothing can tune them.
void adaptToCorpus(Condition& condition, const CorpusRequest& corpus) {
    if (!corpus.hasSpeech()) {
        return;
    }
    const std::string flags = corpus.isPaired() ? "--train-clean and --train-noisy, or --train-speech and --train-noise"
                                                : "--train-speech and --train-noise";
    if ((condition.needsTrainingAudio() || condition.isAdapted()) && !corpus.hasTrainingAudio()) {
        throw Error("The method " + condition.key + " needs training audio. Give " + flags +
                    ", or choose methods that need none: " + boost::join(listUntrainedConditionNames(), ", "));
    }
    if (corpus.hasValidationAudio()) {
        return;
    }
    if (std::ranges::any_of(condition.axes,
                            [&](const TuningAxis& axis) { return condition.assignsParameter(axis.key); })) {
        throw Error("The grid of " + condition.key +
                    " needs validation audio, because the test set is never tuned "
                    "on. Give " +
                    flags + ", or fix one value");
    }
    condition.axes.clear();
}

/// Names are compared without letter case, because --methods and --baseline ignore it.
void appendSystemCondition(std::vector<Condition>& conditions, const ExternalSystem& system) {
    validate(system);
    const std::string name = toLowerCase(system.name);
    const auto hasSameLabel = [&](const Condition& other) { return toLowerCase(other.label) == name; };
    if (std::ranges::contains(listConditionNames(), name) || std::ranges::any_of(conditions, hasSameLabel)) {
        throw Error("The system name '" + system.name + "' is already the name of a method or of another system");
    }
    conditions.push_back({.key = system.name, .label = system.name, .system = system});
}

void fingerprintSystems(ExperimentPlan& plan) {
    const std::size_t mixtureCount =
        plan.corpus.speech.test.size() * plan.corpus.noises.size() * plan.options.snrsDb.size();
    for (Condition& condition : plan.conditions) {
        if (!condition.system) {
            continue;
        }
        const ExternalSystem& system = *condition.system;
        requireAvailableSystem(system);
        if (!system.isCommand() && !fs::is_directory(system.path) && mixtureCount > 1) {
            throw Error(system.path, "is one file, but the system '" + system.name + "' needs an output for each of " +
                                         std::to_string(mixtureCount) + " mixtures. Give a directory or a command");
        }
        condition.systemFingerprint = computeSystemFingerprint(system);
    }
}

std::vector<Condition> parseConditions(const ExperimentOptions& options) {
    std::vector conditions{parseCondition(noisyKey, options.settings)};
    for (const std::string& text : options.conditions) {
        Condition condition = parseCondition(text, options.settings);
        if (condition.key == noisyKey) {
            continue;
        }
        if (std::ranges::contains(conditions, condition.key, &Condition::key)) {
            throw Error("The method " + condition.key + " is specified twice");
        }
        requireExperimentRate(condition);
        resolveAdaptation(condition, options.corpus);
        adaptToCorpus(condition, options.corpus);
        conditions.push_back(std::move(condition));
    }
    for (const ExternalSystem& system : options.systems) {
        appendSystemCondition(conditions, system);
    }
    return conditions;
}

int findBaselineIndex(const ExperimentOptions& options, const std::vector<Condition>& conditions) {
    const auto system = std::ranges::find_if(conditions, [&](const Condition& condition) {
        return condition.system && toLowerCase(condition.key) == toLowerCase(options.baseline);
    });
    if (system != conditions.end()) {
        return static_cast<int>(system - conditions.begin());
    }
    const std::string key = options.baseline.empty() ? std::string(getMethod(Method::Standard).key)
                                                     : parseCondition(options.baseline, options.settings).key;
    const auto found = std::ranges::find(conditions, key, &Condition::key);
    if (found == conditions.end() && !options.baseline.empty()) {
        throw Error("The baseline " + key + " is not among the methods of this experiment");
    }
    if (options.baseline.empty() && (found == conditions.end() || conditions.size() == 2)) {
        return 0;
    }
    return static_cast<int>(found - conditions.begin());
}

ExperimentOptions makePathsAbsolute(ExperimentOptions options) {
    CorpusRequest& corpus = options.corpus;
    for (fs::path* path : corpus.listPaths()) {
        // Resolving a link to an audio file would change the recording's name.
        *path = fs::is_directory(*path) ? fs::canonical(*path) : fs::absolute(*path);
    }
    for (ExternalSystem& system : options.systems) {
        system.path = system.path.empty() ? system.path : fs::absolute(system.path);
    }
    return options;
}

} // namespace

const Metric& ExperimentOptions::getTuningMetric() const {
    const auto found = std::ranges::find(listMetrics(), tuningMetric, &Metric::key);
    if (found == listMetrics().end()) {
        const auto keys = listMetrics() | std::views::transform(&Metric::key) | std::views::join_with(' ');
        throw Error("Unknown tuning metric '" + tuningMetric +
                    "'. Valid metrics: " + std::string(std::from_range, keys));
    }
    return *found;
}

std::vector<std::string> listExperimentCommands(const ExperimentOptions& options) {
    std::vector<std::string> commands;
    const auto addCommand = [&](const std::string& command) {
        if (!command.empty() && !std::ranges::contains(commands, command)) {
            commands.push_back(command);
        }
    };
    std::ranges::for_each(options.systems, addCommand, &ExternalSystem::command);
    addCommand(options.pesq.command);
    return commands;
}

std::string formatSnr(double snrDb) {
    return getParameter("snr").format(snrDb) + " dB";
}

std::vector<CellIndex> ExperimentPlan::cells() const {
    const auto makeIndexRange = [](auto count) { return std::views::iota(0, static_cast<int>(count)); };
    std::vector<CellIndex> result;
    for (const auto [snr, noise, condition, repeat] :
         std::views::cartesian_product(makeIndexRange(options.snrsDb.size()), makeIndexRange(corpus.noises.size()),
                                       makeIndexRange(conditions.size()), makeIndexRange(options.repeats))) {
        result.push_back({snr, noise, condition, repeat});
    }
    return result;
}

std::vector<ScoreColumn> ExperimentPlan::columns() const {
    std::vector<ScoreColumn> result;
    for (const Metric& metric : listMetrics()) {
        const std::string unit = metric.unit.empty() ? "" : " (" + std::string(metric.unit) + ')';
        result.push_back({std::string(metric.key), std::string(metric.label) + unit, metric.getDecimalCount()});
    }
    for (const std::string& name : options.pesq.variants) {
        const PesqVariant& variant = findPesqVariant(name);
        result.push_back({.key = std::string(variant.key), .label = std::string(variant.label), .isPesq = true});
    }
    if (options.pesq.variants.empty()) {
        result.push_back({.key = "pesq", .label = "PESQ", .isPesq = true});
    }
    return result;
}

Settings ExperimentPlan::getCellSettings(const CellIndex& cell) const {
    Settings settings = conditions[cell.condition].settings.value_or(options.settings);
    settings.snrDb = options.snrsDb[cell.snr];
    settings.seed += cell.repeat;
    return settings;
}

CellIndex ExperimentPlan::getComputedCell(CellIndex cell) const {
    cell.repeat = conditions[cell.condition].usesSeed() ? cell.repeat : 0;
    return cell;
}

std::string ExperimentPlan::formatCellName(const CellIndex& cell) const {
    return conditions[cell.condition].label +
           (isPaired() ? "" : ", " + corpus.noises[cell.noise].name + ", " + formatSnr(options.snrsDb[cell.snr])) +
           (options.repeats > 1 ? ", seed " + std::to_string(getCellSettings(cell).seed) : "");
}

std::string ExperimentPlan::formatMixtureName(const CellIndex& cell, int utterance) const {
    return corpus.speech.test[utterance].name +
           (isPaired() ? "" : " in " + corpus.noises[cell.noise].name + " at " + formatSnr(options.snrsDb[cell.snr]));
}

std::string ExperimentPlan::formatSnrSuffix(int snr) const {
    return isPaired() ? "" : " at " + formatSnr(options.snrsDb[snr]) + " SNR";
}

ExperimentPlan makePlan(ExperimentOptions options, Corpus corpus) {
    // Reset the parameters that the experiment varies, so that the plan does not depend on a front end's values for
    // them.
    for (const Parameter& parameterInfo : getParameters()) {
        if (!isSharedSetting(parameterInfo.key)) {
            parameterInfo.set(options.settings, parameterInfo.get(findBasePreset(options.settings).settings));
        }
    }
    if (!options.corpus.isPaired() || !options.corpus.trainingPairs.empty() || !options.corpus.hasValidationAudio()) {
        options.validationSnrDb = 0;
    }
    if (options.corpus.isPaired()) {
        options.snrsDb = {options.validationSnrDb};
    }
    validateOptions(options);
    std::vector<Condition> conditions = parseConditions(options);
    if (options.snrsDb.size() * corpus.noises.size() * conditions.size() * options.repeats > maxCells) {
        throw Error("The experiment has more than " + std::to_string(maxCells) +
                    " combinations of SNR, noise, method and seed");
    }
    const int baseline = findBaselineIndex(options, conditions);
    const bool bfloat16 = std::ranges::any_of(conditions, [](const Condition& condition) {
        return (condition.needsTrainingAudio() || condition.isPretrained()) &&
               usesBfloat16(condition.settings->precision);
    });
    const bool usesBuiltInModel = std::ranges::any_of(conditions, &Condition::isPretrained);
    return {.options = std::move(options),
            .corpus = std::move(corpus),
            .conditions = std::move(conditions),
            .baseline = baseline,
            .version = std::string(getVersion()),
            .bfloat16 = bfloat16,
            .builtInModelSha256 = usesBuiltInModel ? getBuiltInModelSha256() : std::string()};
}

ExperimentPlan planExperiment(const ExperimentOptions& options, const TaskContext& taskContext) {
    const ExperimentOptions resolvedOptions = makePathsAbsolute(options);
    ExperimentPlan plan = makePlan(resolvedOptions, findCorpus(resolvedOptions.corpus));
    fingerprintSystems(plan);
    plan.warnings = plan.corpus.warnings;
    plan.warnings.append_range(validateCorpus(plan.corpus, options.settings.rateHz, taskContext));
    return plan;
}

bool isSharedSetting(std::string_view parameterKey) {
    const auto isTunedBy = [&](const MethodDescriptor& method) {
        return std::ranges::contains(method.tuningAxes, parameterKey, &TuningAxis::key);
    };
    // A tuned parameter stays shared if it is a fixed setting of one of the paper's methods, as sparsity is.
    const auto isFixedBy = [&](const MethodDescriptor& method) {
        return method.inPaper && method.usesParameter(parameterKey) && !isTunedBy(method);
    };
    return parameterKey != "method" && parameterKey != "snr" &&
           (std::ranges::none_of(getMethods(), isTunedBy) || std::ranges::any_of(getMethods(), isFixedBy));
}

} // namespace sunder
