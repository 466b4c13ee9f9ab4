#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/features/listening/source_audio.h"
#include "core/pipeline/pipeline.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace sunder {
namespace {

/// The parts of a request that determine its mixture. Those that a recorded mixture ignores have their defaults.
struct PinnedMixture {
    TestItem item;
    std::optional<AudioFileRef> noise;
    double snrDb = 0;

    bool operator==(const PinnedMixture&) const = default;
};

PinnedMixture makePinnedMixture(const Request& request, const TestItem& item) {
    return item.mixture ? PinnedMixture{.item = {item.mixture, item.testSpeech}}
                        : PinnedMixture{item, request.inputs.testNoise, request.settings.snrDb};
}

/// Returns `request` for `mixture`, at full quality.
Request applyPinnedMixture(Request request, const PinnedMixture& mixture) {
    request.inputs.showTestItem(mixture.item);
    request.inputs.testNoise = mixture.noise;
    request.inputs.testItems.clear();
    request.settings.snrDb = mixture.snrDb;
    request.quality = Quality::Full;
    return request;
}

std::vector<PinnedMixture> listDistinctMixtures(const PinnedSourceOptions& pinned) {
    std::vector<PinnedMixture> mixtures;
    std::set<std::string> keys;
    const auto addMixture = [&](const Request& request, const TestItem& item) {
        PinnedMixture mixture = makePinnedMixture(request, item);
        std::string key = std::format("{} {}", mixture.item.testNoiseOffsetSeconds, mixture.snrDb);
        for (const std::optional<AudioFileRef>& file : {item.mixture, item.testSpeech, mixture.noise}) {
            key += '\0' + (file ? formatAudioFileRef(*file) : "");
        }
        if ((item.mixture || (item.testSpeech && mixture.noise)) && keys.insert(std::move(key)).second) {
            mixtures.push_back(std::move(mixture));
        }
    };
    for (const PinnedSystem& pin : pinned.pins) {
        if (!pin.request.canSeparate()) {
            throw Error("The pinned result " + pin.name + " has no separated audio");
        }
        for (const TestItem& item : pin.request.inputs.testItems) {
            addMixture(pin.request, item);
        }
        addMixture(pin.request, pin.request.inputs.getShownTestItem());
    }
    const Request& first = pinned.pins.front().request;
    if (!pinned.additionalSpeech.empty() && (first.inputs.mixture || !first.inputs.testNoise)) {
        throw Error("Additional speech requires test noise for mixing, and " + pinned.pins.front().name + " has none");
    }
    for (const auto& [index, file] : listAudioFiles(pinned.additionalSpeech) | std::views::enumerate) {
        const TestItem item{.testSpeech = AudioFileRef{.path = file},
                            .testNoiseOffsetSeconds =
                                first.inputs.testNoiseOffsetSeconds + computeNoiseOffsetSeconds(index + 1)};
        if (item.testSpeech != first.inputs.testSpeech &&
            !std::ranges::contains(first.inputs.testItems, item.testSpeech, &TestItem::testSpeech)) {
            addMixture(first, item);
        }
    }
    return mixtures;
}

/// Returns why `pin` has no output for `mixture`, or an empty string. Finished outputs are matched by name or by length
/// alone, so they would be accepted for a mixture with another noise or SNR.
std::string findInapplicableReason(const Request& pin, const PinnedMixture& mixture) {
    if (!pin.system) {
        return applyPinnedMixture(pin, mixture).canSeparate() ? "" : "an oracle needs the clean speech";
    }
    const PinnedMixture own = makePinnedMixture(pin, pin.inputs.getShownTestItem());
    if (pin.system->isCommand() || own == mixture) {
        return {};
    }
    if (std::error_code ignoredError; std::filesystem::is_regular_file(pin.system->path, ignoredError)) {
        return "its file is the output for another mixture";
    }
    const bool isSameNoise = own.noise == mixture.noise && own.snrDb == mixture.snrDb;
    return mixture.item.mixture || isSameNoise ? "" : "its files are the outputs for another noise or SNR";
}

std::string describePinTraining(const Model& model) {
    const MethodDescriptor& method = getMethod(model.settings.method);
    if (!method.acceptsTrainingAudio()) {
        return method.isOracle() ? oracleTrainingText : noTrainingText;
    }
    const auto listNames = [](const std::vector<TrainingFile>& files) {
        return std::vector(std::from_range, files | std::views::transform(&TrainingFile::name));
    };
    const auto formatFiles = method.isPretrained() ? formatAdaptationFiles : formatTrainingFiles;
    return formatFiles(listNames(model.speechFiles), listNames(model.noiseFiles));
}

/// Computes the outputs of the pins, one mixture at a time.
struct PinnedOutputLoader {
    Pipeline* pipeline = nullptr;
    std::vector<PinnedSystem> pins;
    std::vector<PinnedMixture> mixtures;
    int rateHz = 0;
    bool hasReference = false;
    bool includeMixture = false;

    SystemOutputs operator()(int utterance, const TaskContext& taskContext) const {
        const PinnedMixture& source = mixtures[utterance];
        SystemOutputs outputs{
            .name = (source.item.mixture ? source.item.mixture : source.item.testSpeech)->path.stem().string()};
        for (const PinnedSystem& pin : pins) {
            if (const std::string reason = findInapplicableReason(pin.request, source); !reason.empty()) {
                recordSystemFailure(outputs, pin.name, reason);
                return outputs;
            }
        }
        MixturePtr mixture; // that of a pin with the highest sample rate
        for (const PinnedSystem& pin : pins) {
            try {
                const MixturePtr used = addOutput(pin, source, outputs, taskContext.withoutProgress());
                mixture = !mixture || used->rateHz > mixture->rateHz ? used : mixture;
            } catch (const SystemFailure& failure) {
                recordSystemFailure(outputs, pin.name, failure.what());
                return outputs;
            }
        }
        if (includeMixture) {
            outputs.systems.push_back(truncateAndResample(mixture->samples, mixture->rateHz, rateHz, taskContext));
        }
        if (hasReference) {
            outputs.reference = truncateAndResample(mixture->speech.value(), mixture->rateHz, rateHz, taskContext);
        }
        outputs.noise = source.noise ? source.noise->path.filename().string() : recordedNoiseText;
        outputs.snrDb = source.noise ? source.snrDb : measureMixtureSnrDb(*mixture);
        return outputs;
    }

    /// Returns the mixture at the pin's sample rate.
    MixturePtr addOutput(const PinnedSystem& pin, const PinnedMixture& source, SystemOutputs& outputs,
                         const TaskContext& taskContext) const {
        const Request request = applyPinnedMixture(pin.request, source);
        if (request.system) {
            MixturePtr mixture = pipeline->loadMixture(request.inputs, request.settings, taskContext);
            const auto output = pipeline->computeSystemOutput(request, *mixture, taskContext);
            addSystemOutputNotes(outputs, pin.name, *output, mixture->rateHz);
            outputs.systems.push_back(truncateAndResample(output->samples, mixture->rateHz, rateHz, taskContext));
            return mixture;
        }
        const SnapshotPtr result = pipeline->run(request, taskContext);
        if (!result->separation) { // a model file's method is not known in advance
            throw SystemFailure("an oracle needs the clean speech");
        }
        outputs.systems.push_back(truncateAndResample(result->separation->speech.samples,
                                                      result->spectra->mixture->rateHz, rateHz, taskContext));
        return result->spectra->mixture;
    }
};

} // namespace

PinnedSystem makeExternalSystemPin(Request mixtureRequest, ExternalSystem system) {
    std::string name = system.name;
    mixtureRequest.system = std::move(system);
    mixtureRequest.constraints = {};
    return {std::move(name), std::move(mixtureRequest)};
}

std::vector<std::string> listUnconfirmedPinCommands(std::span<const PinnedSystem> pins, const SystemRunner& runner) {
    std::set<std::string> commands;
    for (const PinnedSystem& pin : pins) {
        if (const std::optional<ExternalSystem>& system = pin.request.system;
            system && system->isCommand() && !runner.isConfirmed(system->command)) {
            commands.insert(system->command);
        }
    }
    return {commands.begin(), commands.end()};
}

StimulusSource makePinnedStimulusSource(Pipeline& pipeline, const PinnedSourceOptions& pinned,
                                        const TaskContext& taskContext) {
    if (pinned.pins.empty()) {
        throw Error("A listening test needs at least one pinned result");
    }
    StimulusSource source;
    std::vector<PinnedMixture> mixtures = listDistinctMixtures(pinned);
    if (std::ssize(mixtures) > pinned.maxUtteranceCount) {
        source.notes.push_back(
            std::format("{} of the {} mixtures were drawn at random.", pinned.maxUtteranceCount, mixtures.size()));
        Random(pinned.seed).shuffle(mixtures);
        mixtures.resize(pinned.maxUtteranceCount);
    }
    source.utteranceCount = static_cast<int>(mixtures.size());
    source.hasReference =
        std::ranges::all_of(mixtures, [](const PinnedMixture& m) { return m.item.testSpeech.has_value(); });
    for (const PinnedSystem& pin : pinned.pins) {
        ModelPtr model;
        if (!pin.request.system) {
            const PinnedMixture own = makePinnedMixture(pin.request, pin.request.inputs.getShownTestItem());
            model = pipeline.run(applyPinnedMixture(pin.request, own), taskContext.withoutProgress())->model;
        }
        source.rateHz = std::max(source.rateHz, (model ? model->settings : pin.request.settings).rateHz);
        source.systems.push_back(pin.name);
        source.trainingData.push_back(model ? describePinTraining(*model) : externalTrainingText);
    }
    if (pinned.includeMixture) {
        source.systems.emplace_back(mixtureSystemName);
        source.trainingData.emplace_back(noTrainingText);
    }
    source.loadOutputs = PinnedOutputLoader{.pipeline = &pipeline,
                                            .pins = pinned.pins,
                                            .mixtures = std::move(mixtures),
                                            .rateHz = source.rateHz,
                                            .hasReference = source.hasReference,
                                            .includeMixture = pinned.includeMixture};
    return source;
}

} // namespace sunder
