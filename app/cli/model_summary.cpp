#include "app/cli/model_summary.h"

#include "core/io/model_metadata.h"
#include "core/model/method.h"
#include "core/model/presets.h"
#include "core/model/protection.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace sunder::cli {
namespace {

std::string formatDictionarySummary(const TrainedDictionary& dictionary, std::size_t fileCount) {
    std::string text = std::format("{} bins x {} bases", dictionary.bases.rows(), dictionary.bases.cols());
    if (fileCount > 0) {
        text += std::format(" from {} recording{}", fileCount, fileCount == 1 ? "" : "s");
    }
    if (!dictionary.history.empty()) {
        text += std::format("; own error {:.4g}, cross error {:.4g}", dictionary.history.back().selfError,
                            dictionary.history.back().crossError);
    }
    return text;
}

/// The validation loss before the adaptation, and that of the weights that it kept.
std::string formatAdaptationLine(const Model& model) {
    if (model.noiseFiles.empty() || model.refinement.empty()) {
        return "adapted   no: this is the built-in model\n";
    }
    const RefinementLoss& best = *std::ranges::min_element(model.refinement, {}, &RefinementLoss::validation);
    return std::format("adapted   to {} noise recording{}; validation loss {:.4g} at first, {:.4g} at step {} of {}\n",
                       model.noiseFiles.size(), model.noiseFiles.size() == 1 ? "" : "s",
                       model.refinement.front().validation, best.validation, best.step, model.refinement.back().step);
}

std::string formatBandLine(const Model& model) {
    const auto band = getCoveredBand(model);
    return band ? std::format("band      {:.0f} to {:.0f} Hz; the mask elsewhere follows that band's\n", band->lowHz,
                              band->highHz)
                : "";
}

} // namespace

nlohmann::ordered_json serializeModelSummary(const Model& model, const std::string& file) {
    const nlohmann::json meta = serializeMetadata(model);
    nlohmann::ordered_json json{{"model", file}};
    for (const char* key : {"method", "settings", "trained_in"}) {
        json[key] = meta[key];
    }
    for (const char* source : {"speech", "noise"}) {
        const nlohmann::json& errors = meta["errors"][source];
        json[source]["own_error"] = errors.empty() ? nlohmann::json() : errors.back()["own"];
        json[source]["cross_error"] = errors.empty() ? nlohmann::json() : errors.back()["cross"];
        json[source]["files"] = meta["training_files"][source];
    }
    if (!model.refinement.empty()) {
        json["refinement"] = meta["refinement"];
    }
    if (const auto band = getCoveredBand(model)) {
        json["covered_band_hz"] = {band->lowHz, band->highHz};
    }
    return json;
}

std::string formatModelSummary(const Model& model, const std::string& file) {
    const MethodDescriptor& method = getMethod(model.settings.method);
    const std::string flags = formatDistinguishingFlags(resetUnstoredParameters(model.settings), Stage::Mixing);
    if (method.isPretrained()) {
        return std::format("model     {}\nmethod    {} at {} Hz\nsettings {}\nspeech    {}\nnoise     {}, of which {} "
                           "are adaptive\n{}",
                           file, method.label, model.settings.rateHz, flags.empty() ? " the defaults" : flags,
                           formatDictionarySummary(model.speech, 0), formatDictionarySummary(model.noise, 0),
                           method.adaptiveNoiseRank, formatAdaptationLine(model));
    }
    if (!method.hasDictionaries()) {
        return std::format("model     {}\nmethod    {} at {} Hz\nsettings {}\n", file, method.label,
                           model.settings.rateHz, flags);
    }
    return std::format(
        "model     {}\nmethod    {} at {} Hz, trained in {}\nsettings {}\nspeech    {}\nnoise     {}\n{}", file,
        method.label, model.settings.rateHz, model.trainedInBfloat16 ? "bfloat16" : "float32", flags,
        formatDictionarySummary(model.speech, model.speechFiles.size()),
        formatDictionarySummary(model.noise, model.noiseFiles.size()), formatBandLine(model));
}

} // namespace sunder::cli
