#include "core/features/project/command.h"

#include "core/audio/audio_file_ref.h"
#include "core/io/escaping.h"
#include "core/model/presets.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

std::string formatFileArgument(const AudioFileRef& source) {
    return ' ' + quoteShellArgument(formatAudioFileRef(source));
}

std::string formatFileArguments(const std::vector<AudioFileRef>& sources) {
    std::string text;
    for (const AudioFileRef& source : sources) {
        text += formatFileArgument(source);
    }
    return text;
}

std::string formatParameterFlag(std::string_view key, const Settings& settings) {
    const Parameter& definition = getParameter(key);
    return std::format(" {} {}", definition.flag(), definition.format(definition.get(settings)));
}

/// The arguments of `separate` that select the model or the method.
std::string formatModelArguments(const Request& request) {
    if (request.inputs.model) {
        return ' ' + quoteShellArgument(request.inputs.model->string());
    }
    return request.usesTrainingAudio() ? " model.npz" : formatParameterFlag("method", request.settings);
}

/// `settings` without the adaptation's step count, which is not a flag of `separate`.
Settings resetAdaptationStepCount(Settings settings) {
    if (const auto* trainer = std::get_if<AdaptingTrainer>(&getMethod(settings.method).trainer)) {
        const Parameter& stepCount = getParameter(trainer->stepCountKey);
        stepCount.set(settings, stepCount.defaultValue);
    }
    return settings;
}

/// A newly trained model needs flags only for the separation parameters that it does not store.
std::string formatSeparationFlags(const Request& request) {
    const MethodDescriptor& method = getMethod(request.settings.method);
    std::string text;
    if (request.inputs.model || request.usesTrainingAudio()) {
        for (const Parameter& definition : getParameters()) {
            const bool isChanged = definition.get(request.settings) != definition.defaultValue;
            const bool overridesModel = request.inputs.model && (isChanged || method.usesParameter(definition.key));
            if (definition.stage == Stage::Separation && (definition.isStoredInModel ? overridesModel : isChanged)) {
                text += formatParameterFlag(definition.key, request.settings);
            }
        }
    } else {
        text += formatDistinguishingFlags(resetAdaptationStepCount(request.settings), Stage::Separation);
    }
    if (method.isOracle() && request.inputs.testSpeech) {
        text += " --reference" + formatFileArgument(*request.inputs.testSpeech);
    }
    if (method.hasDictionaries()) {
        for (const char* separator = " --mute "; const int row : request.constraints.mutedBases) {
            text += std::exchange(separator, ",") + std::to_string(row);
        }
    }
    return text;
}

} // namespace

bool hasCliCommand(const Request& request) {
    return request.hasModelInputs() && (request.usesTrainingAudio() || request.canSeparate());
}

std::string formatCliCommand(const Request& request) {
    if (!hasCliCommand(request)) {
        return {};
    }
    const Inputs& inputs = request.inputs;
    std::vector<std::string> commands;
    if (request.usesTrainingAudio()) {
        commands.push_back(
            std::format("sunder-cli train{}{} --noise{} -o model.npz{}{}", inputs.speech.empty() ? "" : " --speech",
                        formatFileArguments(inputs.speech), formatFileArguments(inputs.noise),
                        formatParameterFlag("method", request.settings),
                        formatDistinguishingFlags(resetUnstoredParameters(request.settings), Stage::Separation)));
    }
    if (inputs.hasMixtureInputs() && !inputs.mixture) {
        commands.push_back(std::format("sunder-cli mix{}{} -o mixture.wav --offset {}{}{}",
                                       formatFileArgument(*inputs.testSpeech), formatFileArgument(*inputs.testNoise),
                                       inputs.testNoiseOffsetSeconds, formatParameterFlag("snr", request.settings),
                                       formatParameterFlag("rate", request.settings)));
    }
    if (inputs.hasMixtureInputs()) {
        commands.push_back(std::format("sunder-cli separate{}{} -o stems{}", formatModelArguments(request),
                                       formatFileArgument(inputs.mixture.value_or(AudioFileRef{"mixture.wav"})),
                                       formatSeparationFlags(request)));
    }
    return std::ranges::to<std::string>(commands | std::views::join_with(std::string_view(" && ")));
}

} // namespace sunder
