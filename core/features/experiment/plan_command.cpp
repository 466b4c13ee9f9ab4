#include "core/features/experiment/plan.h"
#include "core/io/escaping.h"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

/// Empty if `value` is.
std::string formatExperimentFlag(const std::string& flag, const std::string& value) {
    return value.empty() ? "" : ' ' + flag + (value.starts_with('-') ? '=' : ' ') + quoteShellArgument(value);
}

std::string formatCorpusArguments(const CorpusRequest& corpus) {
    std::string line = corpus.directory.empty() ? "" : ' ' + quoteShellArgument(corpus.directory.string());
    const auto appendFiles = [&](const std::string& flag, const std::vector<AudioFileRef>& files) {
        for (const AudioFileRef& file : files) {
            line += formatExperimentFlag(flag, formatAudioFileRef(file));
        }
    };
    line += formatExperimentFlag("--noise-folder", corpus.noiseDirectory);
    appendFiles("--noise", corpus.extraNoises);
    line += formatExperimentFlag("--clean", corpus.testPairs.clean);
    line += formatExperimentFlag("--noisy", corpus.testPairs.noisy);
    line += formatExperimentFlag("--train-clean", corpus.trainingPairs.clean);
    line += formatExperimentFlag("--train-noisy", corpus.trainingPairs.noisy);
    if (corpus.trainingSeconds != CorpusRequest::defaultTrainingSeconds) {
        line += formatExperimentFlag("--train-seconds", formatDecimal(corpus.trainingSeconds));
    }
    for (const auto& [partName, speech, noise] :
         std::views::zip(Splits::partNames, corpus.speechFiles.parts(), corpus.noiseFiles.parts())) {
        appendFiles(std::string("--") + partName + "-speech", *speech);
        appendFiles(std::string("--") + partName + "-noise", *noise);
    }
    appendFiles("--test-mixture", corpus.testMixtures);
    return line + formatExperimentFlag("--noises", boost::join(corpus.noises, ","));
}

std::string formatSystemArguments(const std::vector<ExternalSystem>& systems) {
    std::string line;
    int timeoutSeconds = 0;
    for (const ExternalSystem& system : systems) {
        line += formatExperimentFlag("--system", formatExternalSystem(system));
        timeoutSeconds = std::max(timeoutSeconds, system.isCommand() ? system.timeoutSeconds : 0);
    }
    const bool isDefault = timeoutSeconds == 0 || timeoutSeconds == ExternalSystem::defaultTimeoutSeconds;
    return line + formatExperimentFlag("--system-timeout", isDefault ? "" : std::to_string(timeoutSeconds));
}

std::string formatSnrArguments(const ExperimentOptions& options) {
    const auto format = [](double snrDb) { return getParameter("snr").format(snrDb); };
    if (!options.corpus.isPaired()) {
        return formatExperimentFlag(
            "--snr", {std::from_range, options.snrsDb | std::views::transform(format) | std::views::join_with(',')});
    }
    const bool mixesValidationAudio = options.corpus.trainingPairs.empty() && options.corpus.hasValidationAudio();
    return formatExperimentFlag("--valid-snr", mixesValidationAudio ? format(options.validationSnrDb) : "");
}

} // namespace

std::string formatExperimentCommand(const ExperimentOptions& options, const std::filesystem::path& outputDirectory) {
    std::string line = "sunder-cli experiment" + formatCorpusArguments(options.corpus);
    const auto appendFlag = [&](const std::string& flag, const std::string& value) {
        line += formatExperimentFlag(flag, value);
    };
    // The paper's settings are the default, and --preset paper also selects its split of TIMIT.
    const Preset& paper = findPreset("paper");
    const Preset& preset = options.corpus.paperPreset ? paper : findBasePreset(options.settings);
    appendFlag("--preset", options.corpus.paperPreset || &preset != &paper ? std::string(preset.key) : "");
    appendFlag("--methods", options.conditions.empty() ? std::string(noisyKey) : boost::join(options.conditions, ","));
    line += formatSystemArguments(options.systems) + formatSnrArguments(options);
    appendFlag("--baseline", options.baseline);
    appendFlag("--repeats", options.repeats > 1 ? std::to_string(options.repeats) : "");
    appendFlag("--tune-by", options.tuningMetric != ExperimentOptions().tuningMetric ? options.tuningMetric : "");
    for (const Parameter& parameter : getParameters()) {
        if (isSharedSetting(parameter.key) && parameter.get(options.settings) != parameter.get(preset.settings)) {
            appendFlag(parameter.flag(), parameter.format(parameter.get(options.settings)));
        }
    }
    appendFlag("--pesq", options.pesq.command);
    appendFlag("--pesq-variants", boost::join(options.pesq.variants, ","));
    return outputDirectory.empty() ? line : line + " -o " + quoteShellArgument(outputDirectory.string());
}

} // namespace sunder
