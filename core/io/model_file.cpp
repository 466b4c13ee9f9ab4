#include "core/io/model_file.h"

#include "core/base/error.h"
#include "core/io/json.h"
#include "core/io/model_metadata.h"
#include "core/io/npz.h"
#include "core/model/method.h"

#include <nlohmann/json.hpp>

namespace sunder {
namespace {

constexpr std::size_t maxMetaJsonBytes = 64'000'000;

/// Calls `decode` on the member `name`, and prefixes any error message with that name.
auto decodeMember(const npz::Members& members, const std::string& name, const auto& decode) {
    const auto found = members.find(name + ".npy");
    if (found == members.end()) {
        throw Error("it holds no " + name);
    }
    try {
        return decode(found->second);
    } catch (const Error& error) {
        throw Error(name + " " + error.what());
    }
}

nlohmann::json decodeMetadata(const npz::Members& members) {
    const std::string text = members.contains("meta.json") ? members.at("meta.json")
                                                           : decodeMember(members, "meta.json", npz::decodeJsonText);
    if (text.size() > maxMetaJsonBytes) {
        throw Error("meta.json is larger than the limit of " + std::to_string(maxMetaJsonBytes / 1'000'000) + " MB");
    }
    try {
        return parseJson(text);
    } catch (const Error& error) {
        throw Error(std::string("meta.json ") + error.what());
    }
}

/// Dictionaries from other programs have any scale, but sparsity and the views assume unit norms.
void normalizeBases(Matrix& dictionary) {
    for (auto basis : dictionary.colwise()) {
        if (const double norm = basis.cast<double>().norm(); norm > 0 && std::abs(norm - 1) > 1e-4) {
            basis = (basis.cast<double>() / norm).cast<float>();
        }
    }
}

bool isMethodWithoutDictionaries(const nlohmann::json& key) {
    return std::ranges::any_of(getMethods(), [&](const MethodDescriptor& method) {
        return !method.hasDictionaries() && key == std::string(method.key);
    });
}

Model decodeModel(const npz::Members& members) {
    const nlohmann::json metadata = decodeMetadata(members);
    validateFormatVersion(metadata);
    Model model;
    if (!isMethodWithoutDictionaries(metadata.value("method", nlohmann::json()))) {
        model.speech.bases = decodeMember(members, "speech_dictionary", npz::decodeMatrix);
        model.noise.bases = decodeMember(members, "noise_dictionary", npz::decodeMatrix);
    }
    for (const auto& [member, bytes] : members) {
        const std::string name = member.ends_with(".npy") ? member.substr(0, member.size() - 4) : "";
        if (!name.empty() && !listArrays(model).contains(name) && decodeMember(members, name, npz::isMatrix)) {
            model.methodArrays[name] = decodeMember(members, name, npz::decodeMatrix);
        }
    }
    applyMetadata(metadata, model);
    if (!metadata.contains("sunder_version")) {
        normalizeBases(model.speech.bases);
        normalizeBases(model.noise.bases);
    }
    validate(model);
    return model;
}

} // namespace

void saveModel(const Model& model, const std::filesystem::path& file, IfExists ifExists) {
    std::string archive;
    try {
        validate(model);
        // File names need not be UTF-8.
        npz::Members members{
            {"meta.json", serializeMetadata(model).dump(2, ' ', false, nlohmann::json::error_handler_t::replace)}};
        for (const auto& [name, array] : listArrays(model)) {
            members[name + ".npy"] = npz::encodeMatrix(*array);
        }
        archive = npz::packArchive(members);
    } catch (const Error& error) {
        throw Error(file, std::string("cannot be written: ") + error.what());
    }
    writeFile(file, archive, ifExists);
}

Model loadModel(const std::filesystem::path& file) {
    return parseModel(readFile(file, npz::maxBytes), file);
}

Model parseModel(std::string_view archive, const std::filesystem::path& name) {
    try {
        if (archive.empty()) {
            throw Error("it is empty");
        }
        return decodeModel(npz::unpackArchive(archive));
    } catch (const Error& error) {
        throw Error(name, std::string("is not a usable model: ") + error.what());
    }
}

} // namespace sunder
