#include "core/features/experiment/store.h"

#include "core/base/error.h"
#include "core/dataset/directories.h"
#include "core/features/experiment/manifest.h"
#include "core/features/experiment/options_json.h"
#include "core/io/hash.h"
#include "core/io/model_file.h"
#include "core/io/settings_json.h"
#include "core/model/parameters.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <locale>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

constexpr std::size_t hashDigits = 16;
constexpr std::uintmax_t maxCopiedBytes = 1U << 30U;

std::string sanitizeFileNamePart(std::string_view text) {
    std::string part(text.substr(0, 60));
    const auto isUnsafe = [](char c) { return !std::isalnum(c, std::locale::classic()) && c != '.' && c != '-'; };
    std::ranges::replace_if(part, isUnsafe, '_');
    return part;
}

ScoreSeries parseScoreSeries(const json& object, std::size_t utteranceCount) {
    ScoreSeries series;
    for (const json& value : object.at("values")) {
        series.values.push_back(value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>());
    }
    object.at("undefined").get_to(series.undefinedByReason);
    if (series.values.size() != utteranceCount) {
        throw Error("is damaged: it does not contain a score for each utterance");
    }
    return series;
}

SystemLog parseSystemLog(const json& object, int utteranceCount) {
    SystemLog log;
    object.at("lag_samples").get_to(log.lagSamples);
    object.at("failures").get_to(log.failures);
    object.at("warnings").get_to(log.warnings);
    for (const auto* messages : {&log.failures, &log.warnings}) {
        if (!messages->empty() && (messages->begin()->first < 0 || messages->rbegin()->first >= utteranceCount)) {
            throw Error("is damaged: it names an utterance that the experiment does not have");
        }
    }
    return log;
}

/// The settings as release 0.1 hashed them, so that its file names stay valid: a tuned parameter has the options'
/// value, and `sparse` was Standard with a grid. The condition's key, which is hashed too, distinguishes those two.
json serializeHashedSettings(const ExperimentPlan& plan, const CellIndex& cell) {
    Settings settings = plan.getCellSettings(cell);
    for (const TuningAxis& axis : plan.conditions[cell.condition].axes) {
        const Parameter& parameter = getParameter(axis.key);
        parameter.set(settings, parameter.get(plan.options.settings));
    }
    settings.method = settings.method == Method::Sparse ? Method::Standard : settings.method;
    return serializeExperimentSettings(settings);
}

} // namespace

ExperimentStore::ExperimentStore(fs::path directory, const ExperimentPlan& plan)
    : directory_(std::move(directory)), plan_(plan) {
    const Splits& speech = plan.corpus.speech;
    const std::string tuningSpeech = hashRecordings(speech.train) + hashRecordings(speech.valid);
    const std::string testSpeech = hashRecordings(speech.test);
    for (const Splits& noise : plan.corpus.noises) {
        tuningAudioHashes_.push_back(tuningSpeech + hashRecordings(noise.train) + hashRecordings(noise.valid));
        testAudioHashes_.push_back(testSpeech + hashRecordings(noise.test));
    }
}

ExperimentStore::CellPaths ExperimentStore::getCellPaths(CellIndex cell) const {
    cell = plan_.getComputedCell(cell);
    const Condition& condition = plan_.conditions[cell.condition];
    const ExperimentOptions& options = plan_.options;
    const Settings settings = plan_.getCellSettings(cell);
    json hashInputs = json::array({plan_.version, plan_.bfloat16, serializeHashedSettings(plan_, cell),
                                   tuningAudioHashes_[cell.noise], condition.key});
    if (plan_.isPaired()) {
        hashInputs.push_back(plan_.corpus.isTrainingPaired ? "paired training and test" : "paired test");
    }
    if (condition.system) {
        hashInputs.push_back(condition.systemFingerprint);
    }
    if (condition.isPretrained()) {
        hashInputs.push_back(plan_.builtInModelSha256);
    }
    for (const TuningAxis& axis : condition.axes) {
        hashInputs.push_back(json::array({axis.key, axis.values, options.tuningMetric}));
    }
    const std::string modelHash = computeSha256(serializeExperimentFile({{"causes", hashInputs}}, -1));
    const std::string scoresHash = computeSha256(modelHash + testAudioHashes_[cell.noise] +
                                                 json(options.pesq.variants).dump() + options.pesq.command);
    const std::string mixturePart = sanitizeFileNamePart(plan_.corpus.noises[cell.noise].name) + '_' +
                                    getParameter("snr").format(settings.snrDb).substr(0, 12) + "dB_";
    const std::string stem = (plan_.isPaired() ? "" : mixturePart) + sanitizeFileNamePart(condition.key) + "_seed" +
                             std::to_string(settings.seed) + '_';
    return {.model = directory_ / "models" / (stem + modelHash.substr(0, hashDigits) + ".npz"),
            .tuned = directory_ / "work" / (stem + modelHash.substr(0, hashDigits) + ".tuned.json"),
            .scores = directory_ / "work" / (stem + scoresHash.substr(0, hashDigits) + ".scores.json")};
}

void ExperimentStore::createSubdirectories() const {
    createDirectory(directory_ / "models");
    createDirectory(directory_ / "work");
}

fs::path ExperimentStore::getModelPath(const CellIndex& cell) const {
    return getCellPaths(cell).model;
}

fs::path ExperimentStore::getAlignedOutputPath(const CellIndex& cell, int utterance) const {
    return getCellPaths(cell).scores.replace_extension().replace_extension(std::to_string(utterance) + ".wav");
}

fs::path ExperimentStore::getConcatenatedNoisePath(int noise) const {
    return directory_ / "work" /
           (sanitizeFileNamePart(plan_.corpus.noises[noise].name) + "_test_" +
            computeSha256(testAudioHashes_[noise] + std::to_string(plan_.options.settings.rateHz))
                .substr(0, hashDigits) +
            ".wav");
}

std::optional<TunedSettings> ExperimentStore::findTunedSettings(const CellIndex& cell) const {
    if (!plan_.conditions[cell.condition].settings) {
        return TunedSettings{.settings = plan_.getCellSettings(cell)};
    }
    const CellPaths files = getCellPaths(cell);
    if (!fs::exists(files.tuned) || !fs::exists(files.model)) {
        return std::nullopt;
    }
    TunedSettings tuned;
    readExperimentFile(files.tuned, [&](const json& root) {
        tuned.settings = parseSettings(root.at("settings"));
        root.at("notes").get_to(tuned.notes);
        if (root.contains("validation_score")) {
            tuned.validationScore = root.at("validation_score").get<double>();
        }
    });
    tuned.settings.seed = plan_.getCellSettings(cell).seed; // the file may be that of the first repeat
    return tuned;
}

TunedSettings ExperimentStore::requireTunedSettings(const CellIndex& cell) const {
    if (auto found = findTunedSettings(cell)) {
        return std::move(*found);
    }
    throw Error(directory_,
                "contains no model for " + plan_.formatCellName(cell) + ". Run the experiment to completion");
}

void ExperimentStore::saveTunedModel(const CellIndex& cell, const TunedSettings& tuned, const Model& model) const {
    const CellPaths files = getCellPaths(cell);
    json root{{"settings", serializeExperimentSettings(tuned.settings)}, {"notes", tuned.notes}};
    if (tuned.validationScore) {
        root["validation_score"] = *tuned.validationScore;
    }
    saveModel(model, files.model, IfExists::Replace);
    writeFile(files.tuned, serializeExperimentFile(std::move(root), 1), IfExists::Replace);
}

std::optional<CellResult> ExperimentStore::findResult(const CellIndex& cell) const {
    const fs::path file = getCellPaths(cell).scores;
    std::optional<TunedSettings> tunedSettings = fs::exists(file) ? findTunedSettings(cell) : std::nullopt;
    if (!tunedSettings) {
        return std::nullopt;
    }
    CellResult result{.tuned = std::move(*tunedSettings)};
    readExperimentFile(file, [&](const json& root) {
        for (const ScoreColumn& column : plan_.columns()) {
            result.columns.push_back(
                parseScoreSeries(root.at("scores").at(column.key), plan_.corpus.speech.test.size()));
        }
        if (plan_.conditions[cell.condition].system) {
            result.systemLog = parseSystemLog(root.at("system"), static_cast<int>(plan_.corpus.speech.test.size()));
        }
    });
    return result;
}

void ExperimentStore::saveScores(const CellIndex& cell, const CellResult& result) const {
    json root;
    for (const auto& [column, series] : std::views::zip(plan_.columns(), result.columns)) {
        root["scores"][column.key] = {{"values", series.values}, {"undefined", series.undefinedByReason}};
    }
    if (plan_.conditions[cell.condition].system) {
        const SystemLog& log = result.systemLog;
        root["system"] = {{"lag_samples", log.lagSamples}, {"failures", log.failures}, {"warnings", log.warnings}};
    }
    writeFile(getCellPaths(cell).scores, serializeExperimentFile(std::move(root), -1), IfExists::Replace);
}

void ExperimentStore::copyCellFrom(const ExperimentStore& other, const CellIndex& cell) const {
    const CellPaths sourcePaths = other.getCellPaths(cell);
    const CellPaths destinationPaths = getCellPaths(cell);
    const bool hasFailures =
        plan_.conditions[cell.condition].system && !findResult(cell).value_or(CellResult()).systemLog.failures.empty();
    for (const auto file : {&CellPaths::model, &CellPaths::tuned, &CellPaths::scores}) {
        if (fs::exists(sourcePaths.*file) && (hasFailures || !fs::exists(destinationPaths.*file))) {
            writeFile(destinationPaths.*file, readFile(sourcePaths.*file, maxCopiedBytes), IfExists::Replace);
        }
    }
}

void ExperimentStore::copySystemCacheFrom(const ExperimentStore& other, const TaskContext& taskContext) const {
    if (!fs::is_directory(other.getSystemCacheDirectory())) {
        return;
    }
    createDirectory(getSystemCacheDirectory());
    for (const fs::path& file : listAudioFilesInDirectory(other.getSystemCacheDirectory())) {
        taskContext.throwIfCancelled();
        if (const fs::path destination = getSystemCacheDirectory() / file.filename(); !fs::exists(destination)) {
            writeFile(destination, readFile(file, maxCopiedBytes), IfExists::Replace);
        }
    }
}

} // namespace sunder
