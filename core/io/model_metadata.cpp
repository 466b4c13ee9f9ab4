#include "core/io/model_metadata.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/io/settings_json.h"
#include "core/model/parameters.h"

#include <nlohmann/json.hpp>

#include <limits>

namespace sunder {
namespace {

using Json = nlohmann::json;

/// These settings are repeated at the top level of meta.json, where readers look first.
constexpr std::array repeatedKeys{"method", "seed"};

Json serializeItem(const TrainingFile& file) {
    Json object{{"name", file.name}, {"sha256", file.sha256}};
    if (file.range) {
        object["start_seconds"] = file.range->startSeconds;
        object["end_seconds"] = file.range->endSeconds;
    }
    return object;
}

Json serializeItem(const ReconstructionErrors& errors) {
    return {{"own", errors.selfError}, {"cross", errors.crossError}};
}

Json serializeItem(const RefinementLoss& loss) {
    return {{"step", loss.step}, {"training", loss.training}, {"validation", loss.validation}};
}

template <class Item>
Json serializeList(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) {
        list.push_back(serializeItem(item));
    }
    return list;
}

/// JSON has no NaN, and writes null for it.
double parseNullableNumber(const Json& value) {
    return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

void parseItem(const Json& object, TrainingFile& file) {
    file = {.name = object.at("name"), .sha256 = object.value("sha256", "")};
    if (object.contains("start_seconds")) {
        file.range = {object.at("start_seconds"), object.at("end_seconds")};
    }
}

void parseItem(const Json& object, ReconstructionErrors& errors) {
    errors = {.selfError = parseNullableNumber(object.at("own")),
              .crossError = parseNullableNumber(object.at("cross"))};
}

void parseItem(const Json& object, RefinementLoss& loss) {
    loss = {.step = static_cast<int>(std::clamp(object.at("step").get<double>(), 0.0, 1e9)),
            .training = parseNullableNumber(object.at("training")),
            .validation = parseNullableNumber(object.at("validation"))};
}

template <class Item>
void parseList(const Json& metadata, const std::string& pointerText, std::vector<Item>& items) {
    try {
        if (const Json::json_pointer pointer(pointerText); metadata.contains(pointer)) {
            for (const Json& object : metadata.at(pointer).get_ref<const Json::array_t&>()) {
                parseItem(object, items.emplace_back());
            }
        }
    } catch (const Json::exception&) {
        throw Error(pointerText.substr(1) + " in meta.json is not a list of the right kind");
    }
}

Json serializeModelSettings(const Settings& settings) {
    Json object = toJson(settings);
    for (const Parameter& parameter : getParameters()) {
        if (!parameter.isStoredInModel) {
            object.erase(std::string(parameter.key));
        }
    }
    return object;
}

Settings parseModelSettings(const Json& metadata, const Matrix& dictionary) {
    Json settings = metadata.value("settings", Json::object());
    if (!settings.is_object()) {
        throw Error("the settings in meta.json are not a JSON object");
    }
    for (const std::string key : repeatedKeys) {
        if (metadata.contains(key) && *settings.emplace(key, metadata[key]).first != metadata[key]) {
            throw Error("meta.json gives one " + key + " at its top and another among its settings");
        }
    }
    const Index window = 2 * (dictionary.rows() - 1);
    if (dictionary.size() > 0 && !settings.contains("window") &&
        !std::ranges::contains(getParameter("window").choices, window, &Choice::value)) {
        throw Error("speech_dictionary has " + std::to_string(dictionary.rows()) +
                    " rows, which fits no window: it must be bins x rank, with window / 2 + 1 bins");
    }
    if (dictionary.size() > 0) {
        settings.emplace("window", window);
        settings.emplace("rank", dictionary.cols());
    }
    Settings result = resetUnstoredParameters(parseSettings(settings));
    if (result.windowSamples <= longWindow) {
        result.windowSamples = resolveWindowSamples(result);
    }
    return result;
}

} // namespace

std::map<std::string, const Matrix*> listArrays(const Model& model) {
    std::map<std::string, const Matrix*> arrays;
    if (model.getBasisLayout().getBasisCount() > 0) {
        arrays = {{"speech_dictionary", &model.speech.bases}, {"noise_dictionary", &model.noise.bases}};
    }
    for (const auto& [name, array] : model.methodArrays) {
        arrays.emplace(name, &array);
    }
    return arrays;
}

Json serializeMetadata(const Model& model) {
    Json metadata{
        {"format", "sunder-model"},
        {"format_version", modelFormatVersion},
        {"sunder_version", getVersion()},
        {"settings", serializeModelSettings(model.settings)},
        {"trained_in", model.trainedInBfloat16 ? "bfloat16" : "float32"},
        {"training_files", {{"speech", serializeList(model.speechFiles)}, {"noise", serializeList(model.noiseFiles)}}},
        {"errors", {{"speech", serializeList(model.speech.history)}, {"noise", serializeList(model.noise.history)}}},
        {"refinement", serializeList(model.refinement)}};
    for (const char* key : repeatedKeys) {
        metadata[key] = metadata["settings"][key];
    }
    return metadata;
}

void validateFormatVersion(const Json& metadata) {
    if (!metadata.contains("format_version") || !metadata["format_version"].is_number() ||
        metadata["format_version"] < 1) {
        throw Error("meta.json has no format_version, which is " + std::to_string(modelFormatVersion) + " at present");
    }
    if (metadata["format_version"] > modelFormatVersion) {
        throw Error("it has format version " + metadata["format_version"].dump() + ", and this Sunder reads up to " +
                    std::to_string(modelFormatVersion) + "; a newer Sunder is needed");
    }
}

void applyMetadata(const Json& metadata, Model& model) {
    model.settings = parseModelSettings(metadata, model.speech.bases);
    model.trainedInBfloat16 = metadata.value("trained_in", Json()) == "bfloat16";
    parseList(metadata, "/training_files/speech", model.speechFiles);
    parseList(metadata, "/training_files/noise", model.noiseFiles);
    parseList(metadata, "/errors/speech", model.speech.history);
    parseList(metadata, "/errors/noise", model.noise.history);
    parseList(metadata, "/refinement", model.refinement);
}

} // namespace sunder
