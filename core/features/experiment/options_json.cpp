#include "core/features/experiment/options_json.h"

#include "core/io/settings_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace sunder {
using nlohmann::json;
namespace {

/// Calls `visit(key, member)` for each member of `corpus` that format version 2 added.
void visitVersion2CorpusMembers(auto& corpus, const auto& visit) {
    visit("extra_noises", corpus.extraNoises);
    visit("clean", corpus.testPairs.clean);
    visit("noisy", corpus.testPairs.noisy);
    visit("train_clean", corpus.trainingPairs.clean);
    visit("train_noisy", corpus.trainingPairs.noisy);
    visit("train_speech", corpus.speechFiles.train);
    visit("valid_speech", corpus.speechFiles.valid);
    visit("test_speech", corpus.speechFiles.test);
    visit("train_noise", corpus.noiseFiles.train);
    visit("valid_noise", corpus.noiseFiles.valid);
    visit("test_noise", corpus.noiseFiles.test);
    visit("test_mixtures", corpus.testMixtures);
}

json serializeCorpusMember(const std::filesystem::path& path) {
    return path.string();
}

json serializeCorpusMember(const std::vector<AudioFileRef>& files) {
    json entries = json::array();
    for (const AudioFileRef& file : files) {
        entries.push_back(formatAudioFileRef(file));
    }
    return entries;
}

void parseCorpusMember(const json& value, std::filesystem::path& path) {
    path = value.get<std::string>();
}

void parseCorpusMember(const json& value, std::vector<AudioFileRef>& files) {
    for (const json& entry : value) {
        files.push_back(parseAudioFileRef(entry.get<std::string>()));
    }
}

/// An object with only the options that format version 2 added and that are not at their defaults.
json serializeVersion2Options(const ExperimentOptions& options) {
    json object = json::object();
    visitVersion2CorpusMembers(options.corpus, [&](const char* key, const auto& member) {
        if (!member.empty()) {
            object[key] = serializeCorpusMember(member);
        }
    });
    if (options.corpus.trainingSeconds != CorpusRequest::defaultTrainingSeconds) {
        object["train_seconds"] = options.corpus.trainingSeconds;
    }
    if (options.validationSnrDb != 0) {
        object["valid_snr_db"] = options.validationSnrDb;
    }
    for (const ExternalSystem& system : options.systems) {
        object["systems"].push_back(json{{"name", system.name},
                                         {"path", system.path.string()},
                                         {"command", system.command},
                                         {"timeout_seconds", system.timeoutSeconds}});
    }
    return object;
}

void parseVersion2Options(const json& object, ExperimentOptions& options) {
    visitVersion2CorpusMembers(options.corpus, [&](const char* key, auto& member) {
        if (object.contains(key)) {
            parseCorpusMember(object.at(key), member);
        }
    });
    options.corpus.trainingSeconds = object.value("train_seconds", options.corpus.trainingSeconds);
    options.validationSnrDb = object.value("valid_snr_db", 0.0);
    for (const json& system : object.value("systems", json::array())) {
        options.systems.push_back({system.at("name").get<std::string>(), system.at("path").get<std::string>(),
                                   system.at("command").get<std::string>(), system.at("timeout_seconds").get<int>()});
    }
}

} // namespace

json serializeExperimentSettings(const Settings& settings) {
    constexpr auto releasedKeys = std::to_array<std::string_view>(
        {"frame_stride", "gain_exponent", "iterations", "lambda_n", "lambda_s", "method", "mu", "precision", "rank",
         "rate", "refinement_steps", "seed", "separation_iterations", "snr", "solver", "sparsity", "window"});
    json object = toJson(settings);
    for (const Parameter& parameter : getParameters()) {
        if (!std::ranges::contains(releasedKeys, parameter.key) &&
            parameter.get(settings) == parameter.get(getPaperSettings())) {
            object.erase(std::string(parameter.key));
        }
    }
    return object;
}

json serializeExperimentOptions(const ExperimentOptions& options) {
    json object{{"corpus", options.corpus.directory.string()},
                {"noise_folder", options.corpus.noiseDirectory.string()},
                {"noises", options.corpus.noises},
                {"paper_preset", options.corpus.paperPreset},
                {"methods", options.conditions},
                {"snr_db", options.corpus.isPaired() ? std::vector<double>() : options.snrsDb},
                {"settings", serializeExperimentSettings(options.settings)},
                {"repeats", options.repeats},
                {"tune_by", options.tuningMetric},
                {"baseline", options.baseline},
                {"pesq", options.pesq.command},
                {"pesq_variants", options.pesq.variants}};
    object.update(serializeVersion2Options(options));
    return object;
}

ExperimentOptions parseExperimentOptions(const json& object) {
    ExperimentOptions options{.settings = parseSettings(object.at("settings"))};
    options.corpus.directory = object.at("corpus").get<std::string>();
    options.corpus.noiseDirectory = object.at("noise_folder").get<std::string>();
    object.at("noises").get_to(options.corpus.noises);
    object.at("paper_preset").get_to(options.corpus.paperPreset);
    object.at("methods").get_to(options.conditions);
    object.at("snr_db").get_to(options.snrsDb);
    object.at("repeats").get_to(options.repeats);
    object.at("tune_by").get_to(options.tuningMetric);
    object.at("baseline").get_to(options.baseline);
    object.at("pesq").get_to(options.pesq.command);
    object.at("pesq_variants").get_to(options.pesq.variants);
    parseVersion2Options(object, options);
    return options;
}

bool hasVersion2Options(const ExperimentOptions& options) {
    return !serializeVersion2Options(options).empty();
}

} // namespace sunder
