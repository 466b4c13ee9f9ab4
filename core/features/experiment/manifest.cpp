#include "core/features/experiment/manifest.h"

#include "core/audio/audio_file_ref.h"
#include "core/base/error.h"
#include "core/features/experiment/options_json.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/json.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr int newestExperimentFormatVersion = 2;
constexpr std::uintmax_t maxFileBytes = 256U << 20U;

std::string dumpManifestJson(const json& value, int indent = -1) {
    return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

json serializeManifestEntry(const Splits& splits) {
    json object{{"name", splits.name}};
    for (const auto& [part, partName] : std::views::zip(splits.parts(), Splits::partNames)) {
        object[partName] = json::array();
        for (const auto& [name, source, hash] : *part) {
            json& file =
                object[partName].emplace_back(json{{"name", name}, {"path", source.path.string()}, {"sha256", hash}});
            if (source.range) {
                file["seconds"] = {source.range->startSeconds, source.range->endSeconds};
            }
        }
    }
    return object;
}

Splits parseSplits(const json& object) {
    Splits splits{.name = object.at("name")};
    for (const auto& [part, partName] : std::views::zip(splits.parts(), Splits::partNames)) {
        for (const json& file : object.at(partName)) {
            AudioFileRef source{file.at("path").get<std::string>()};
            if (file.contains("seconds")) {
                source.range = TimeRange{file.at("seconds").at(0), file.at("seconds").at(1)};
            }
            part->push_back({file.at("name"), std::move(source), file.at("sha256")});
        }
    }
    return splits;
}

json serializeGrids(const std::vector<Condition>& conditions) {
    json grids = json::object();
    for (const Condition& condition : conditions) {
        for (const TuningAxis& axis : condition.axes) {
            grids[condition.key][axis.key] = axis.values;
        }
    }
    return grids;
}

/// Restores the grids that the run searched, which may differ from the current defaults.
void restoreGrids(const json& root, std::vector<Condition>& conditions) {
    // A manifest without grids is from release 0.1.0, and these were its defaults.
    const json legacyGrids{{"lambda_s", {0, 0.15, 0.3, 0.5, 0.7, 0.85, 1}},
                           {"lambda_n", {0, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4}},
                           {"mu", {0.01, 0.1, 0.3, 1, 3, 10, 30}},
                           {"sparsity", {1, 2, 5, 10, 20}}};
    for (Condition& condition : conditions) {
        for (TuningAxis& axis : condition.axes) {
            if (!condition.assignsParameter(axis.key)) {
                (root.contains("grids") ? root.at("grids").at(condition.key) : legacyGrids)
                    .at(axis.key)
                    .get_to(axis.values);
            }
            if (axis.values.empty()) {
                throw Error("has an empty grid for " + condition.key);
            }
        }
    }
}

/// Throws Error unless `corpus` has the splits that `request` implies.
void validateStoredCorpus(const Corpus& corpus, const CorpusRequest& request) {
    if (corpus.noises.empty()) {
        throw Error("lists no noise");
    }
    const std::array isRequired{request.hasTrainingAudio(), request.hasValidationAudio(), true};
    const std::array isPaired{corpus.isTrainingPaired, corpus.isTrainingPaired, corpus.isTestPaired};
    for (std::size_t part = 0; part < isRequired.size(); ++part) {
        const std::size_t speechCount = corpus.speech.parts()[part]->size();
        for (const Splits& noise : corpus.noises) {
            const std::size_t noiseCount = noise.parts()[part]->size();
            if (isRequired[part] && (speechCount == 0 || noiseCount == 0)) {
                throw Error(std::format("lists no {} audio for {}", Splits::partNames[part],
                                        speechCount == 0 ? corpus.speech.name : noise.name));
            }
            if (isPaired[part] && speechCount != noiseCount) {
                throw Error(std::format("lists {} clean but {} noisy {} recordings", speechCount, noiseCount,
                                        Splits::partNames[part]));
            }
        }
    }
}

} // namespace

std::string serializeManifest(const ExperimentPlan& plan) {
    json noises;
    for (const Splits& noise : plan.corpus.noises) {
        noises.push_back(serializeManifestEntry(noise));
    }
    json root{{"sunder_version", plan.version},
              {"bfloat16", plan.bfloat16},
              {"options", serializeExperimentOptions(plan.options)},
              {"grids", serializeGrids(plan.conditions)},
              {"recordings", {{"speech", serializeManifestEntry(plan.corpus.speech)}, {"noises", noises}}},
              {"warnings", plan.warnings}};
    for (const Condition& condition : plan.conditions) {
        if (condition.system) {
            root["system_fingerprints"][condition.key] = condition.systemFingerprint;
        }
    }
    if (!plan.builtInModelSha256.empty()) {
        root["built_in_model_sha256"] = plan.builtInModelSha256;
    }
    return serializeExperimentFile(std::move(root), 1, hasVersion2Options(plan.options) ? 2 : 1);
}

ExperimentPlan readPlan(const fs::path& directory) {
    if (!fs::exists(directory / manifestName)) {
        throw Error(directory, "is not an experiment's output directory: it has no " + std::string(manifestName));
    }
    ExperimentPlan plan;
    readExperimentFile(directory / manifestName, [&](const json& root) {
        const ExperimentOptions options = parseExperimentOptions(root.at("options"));
        Corpus corpus{.speech = parseSplits(root.at("recordings").at("speech")),
                      .isTestPaired = options.corpus.isPaired(),
                      .isTrainingPaired = !options.corpus.trainingPairs.empty()};
        for (const json& noise : root.at("recordings").at("noises")) {
            corpus.noises.push_back(parseSplits(noise));
        }
        validateStoredCorpus(corpus, options.corpus);
        plan = makePlan(options, std::move(corpus));
        for (Condition& condition : plan.conditions) {
            if (condition.system) {
                root.at("system_fingerprints").at(condition.key).get_to(condition.systemFingerprint);
            }
        }
        restoreGrids(root, plan.conditions);
        root.at("sunder_version").get_to(plan.version);
        root.at("bfloat16").get_to(plan.bfloat16);
        plan.builtInModelSha256 = root.value("built_in_model_sha256", "");
        root.at("warnings").get_to(plan.warnings);
    });
    return plan;
}

std::string hashRecordings(std::span<const Recording> recordings) {
    std::string text;
    for (const Recording& recording : recordings) {
        text += formatAudioFileRef({recording.sha256, recording.source.range}) + '\n';
    }
    return computeSha256(text);
}

void readExperimentFile(const fs::path& file, const std::function<void(const json&)>& read) {
    const std::string text = readFile(file, maxFileBytes);
    try {
        const json root = parseJson(text);
        if (root.at("format_version").get<double>() > newestExperimentFormatVersion) {
            throw Error("was written by a newer Sunder. Upgrade to read it");
        }
        read(root);
    } catch (const json::exception& failure) {
        throw Error(file, "is damaged (" + std::string(failure.what()).substr(0, 200) + ")");
    } catch (const Error& failure) {
        throw Error(file, failure.what());
    }
}

std::string serializeExperimentFile(json contents, int indent, int formatVersion) {
    contents["format_version"] = formatVersion;
    return dumpManifestJson(contents, indent) + '\n';
}

} // namespace sunder
