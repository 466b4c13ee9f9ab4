#include "core/features/project/project_file.h"

#include "core/base/error.h"
#include "core/io/json.h"
#include "core/io/settings_json.h"
#include "core/model/parameters.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::json;

constexpr std::string_view projectFormatName = "sunder-project";
constexpr int projectFormatVersion = 2;
constexpr std::uintmax_t maxProjectFileBytes = 64'000'000;

/// The distinct values of Inputs::testItems in a project. Requests refer to them by index, so that each is stored once.
using TestSetTable = std::vector<std::vector<TestItem>>;

template <class T>
using Field = std::pair<const char*, T Inputs::*>;

constexpr auto listFields =
    std::to_array<Field<std::vector<AudioFileRef>>>({{"speech", &Inputs::speech},
                                                     {"noise", &Inputs::noise},
                                                     {"valid_speech", &Inputs::validationSpeech},
                                                     {"valid_noise", &Inputs::validationNoise}});
constexpr auto singleFields = std::to_array<Field<std::optional<AudioFileRef>>>(
    {{"mixture", &Inputs::mixture}, {"test_speech", &Inputs::testSpeech}, {"test_noise", &Inputs::testNoise}});

/// Converts between absolute paths and the relative paths stored in a project file in one directory.
class ProjectPathResolver {
public:
    explicit ProjectPathResolver(const fs::path& directory)
        : directory_(fs::absolute(directory / "").lexically_normal()) {
        std::error_code error;
        canonicalDirectory_ = fs::weakly_canonical(directory_, error);
        if (error) {
            canonicalDirectory_ = directory_;
        }
    }

    /// A path that starts with ".." is relative to the canonical directory, so it is valid through any symbolic link.
    [[nodiscard]] std::string toStoredPath(const fs::path& path) const {
        const fs::path relativePath = path.lexically_relative(directory_);
        return (leavesDirectory(relativePath) ? path.lexically_relative(canonicalDirectory_) : relativePath)
            .generic_string();
    }

    [[nodiscard]] fs::path toAbsolutePath(const fs::path& stored) const {
        return ((leavesDirectory(stored) ? canonicalDirectory_ : directory_) / stored).lexically_normal();
    }

private:
    static bool leavesDirectory(const fs::path& relative) { return relative.empty() || *relative.begin() == ".."; }

    fs::path directory_;
    fs::path canonicalDirectory_;
};

Json toJson(const AudioFileRef& source, const ProjectPathResolver& resolver) {
    if (!source.range) {
        return resolver.toStoredPath(source.path);
    }
    return {{"path", resolver.toStoredPath(source.path)},
            {"seconds", Json::array({source.range->startSeconds, source.range->endSeconds})}};
}

Json toJson(const Inputs& inputs, const ProjectPathResolver& resolver) {
    Json object = Json::object();
    for (const auto& [key, member] : listFields) {
        for (const AudioFileRef& source : inputs.*member) {
            object[key].push_back(toJson(source, resolver));
        }
    }
    for (const auto& [key, member] : singleFields) {
        if (inputs.*member) {
            object[key] = toJson(*(inputs.*member), resolver);
        }
    }
    if (inputs.model) {
        object["model"] = resolver.toStoredPath(*inputs.model);
    }
    if (inputs.testNoiseOffsetSeconds != 0) {
        object["test_noise_offset"] = inputs.testNoiseOffsetSeconds;
    }
    return object;
}

Json toJson(const std::vector<TestItem>& items, const ProjectPathResolver& resolver) {
    if (items.size() > Project::maxTestItems) {
        throw Error(std::format("cannot be written, because a test set has {} items. The limit is {}", items.size(),
                                Project::maxTestItems));
    }
    Json list = Json::array();
    for (const TestItem& item : items) {
        Inputs inputs;
        inputs.showTestItem(item);
        list.push_back(toJson(inputs, resolver));
    }
    return list;
}

Json toJson(const ExternalSystem& system, const ProjectPathResolver& resolver) {
    Json object{{"name", system.name}, {"timeout_seconds", system.timeoutSeconds}};
    if (system.isCommand()) {
        object["command"] = system.command;
    } else {
        object["path"] = resolver.toStoredPath(system.path);
    }
    return object;
}

/// Omits the inputs if they equal `*shared`. Appends a new test set to `testSets`.
Json toJson(const Request& request, const Inputs* shared, TestSetTable& testSets, const ProjectPathResolver& resolver) {
    Json object{{"settings", toJson(request.settings)}};
    if (shared == nullptr || request.inputs != *shared) {
        object["inputs"] = toJson(request.inputs, resolver);
        if (const std::vector<TestItem>& items = request.inputs.testItems; !items.empty()) {
            const auto index = std::ranges::find(testSets, items) - testSets.begin();
            if (index == std::ssize(testSets)) {
                testSets.push_back(items);
            }
            object["inputs"]["test_set"] = index;
        }
    }
    if (!request.constraints.mutedBases.empty()) {
        object["muted_bases"] = request.constraints.mutedBases;
    }
    return object;
}

void requireValue(bool condition, std::string_view key, std::string_view expectation) {
    if (!condition) {
        throw Error(std::format("\"{}\" must be {}", key, expectation));
    }
}

/// Returns the value of `key`, or a JSON null if it is absent.
const Json& getMember(const Json& object, const char* key) {
    static const Json absent;
    const auto found = object.find(key);
    return found == object.end() ? absent : *found;
}

/// Rejects unknown keys, so that a misspelled key is not silently ignored.
void rejectUnknownKeys(const Json& object, std::string_view name, const std::vector<std::string_view>& knownKeys) {
    requireValue(object.is_object(), name, "an object");
    for (const auto& item : object.items()) {
        if (!std::ranges::contains(knownKeys, item.key())) {
            throw Error(std::format("\"{}\" is not a key of \"{}\"", item.key().substr(0, 80), name));
        }
    }
}

const Json& getArrayMember(const Json& object, const char* key) {
    requireValue(getMember(object, key).is_null() || getMember(object, key).is_array(), key, "a list");
    return getMember(object, key);
}

fs::path readPath(const Json& value, std::string_view key, const ProjectPathResolver& resolver) {
    const auto* text = value.get_ptr<const std::string*>();
    requireValue(text != nullptr && !text->empty() && !text->contains('\0'), key, "a path");
    return resolver.toAbsolutePath(*text);
}

AudioFileRef readSource(const Json& value, std::string_view key, const ProjectPathResolver& resolver) {
    if (!value.is_object()) {
        return {readPath(value, key, resolver)};
    }
    rejectUnknownKeys(value, key, {"path", "seconds"});
    const Json& seconds = getMember(value, "seconds");
    requireValue(seconds.is_array() && seconds.size() == 2 && seconds[0].is_number() && seconds[1].is_number() &&
                     seconds[0] >= 0 && seconds[0] < seconds[1] && seconds[1] < 1e9,
                 "seconds", "a start and a later end, such as [1.5, 4]");
    return {readPath(getMember(value, "path"), "path", resolver),
            TimeRange{seconds[0].get<double>(), seconds[1].get<double>()}};
}

Inputs readInputs(const Json& object, const TestSetTable& testSets, const ProjectPathResolver& resolver) {
    std::vector<std::string_view> keys{"model", "test_noise_offset", "test_set"};
    keys.append_range(std::views::keys(listFields));
    keys.append_range(std::views::keys(singleFields));
    rejectUnknownKeys(object, "inputs", keys);

    Inputs inputs;
    for (const auto& [key, field] : listFields) {
        for (const Json& value : getArrayMember(object, key)) {
            (inputs.*field).push_back(readSource(value, key, resolver));
        }
    }
    for (const auto& [key, field] : singleFields) {
        if (const Json& value = getMember(object, key); !value.is_null()) {
            inputs.*field = readSource(value, key, resolver);
        }
    }
    if (const Json& model = getMember(object, "model"); !model.is_null()) {
        inputs.model = readPath(model, "model", resolver);
    }
    if (const Json& offset = getMember(object, "test_noise_offset"); !offset.is_null()) {
        requireValue(offset.is_number() && offset >= 0 && offset < 1e9, "test_noise_offset", "a time in seconds");
        inputs.testNoiseOffsetSeconds = offset.get<double>();
    }
    if (const Json& index = getMember(object, "test_set"); !index.is_null()) {
        requireValue(index.is_number_unsigned() && index.get<std::size_t>() < testSets.size(), "test_set",
                     "an index into \"test_sets\"");
        const std::vector<TestItem>& items = testSets[index.get<std::size_t>()];
        if (!inputs.mixture && !inputs.testSpeech) {
            inputs.showTestItem(items.front());
        }
        if (items.size() > 1) {
            inputs.testItems = items;
        }
    }
    return inputs;
}

TestSetTable readTestSets(const Json& list, const ProjectPathResolver& resolver) {
    TestSetTable testSets;
    for (const Json& items : list) {
        requireValue(items.is_array() && !items.empty() && items.size() <= Project::maxTestItems, "test_sets",
                     std::format("a list of lists, each of 1 to {} items", Project::maxTestItems));
        std::vector<TestItem>& testSet = testSets.emplace_back();
        for (const Json& item : items) {
            rejectUnknownKeys(item, "test_sets", {"mixture", "test_speech", "test_noise_offset"});
            testSet.push_back(readInputs(item, {}, resolver).getShownTestItem());
            requireValue(testSet.back().mixture || testSet.back().testSpeech, "test_sets",
                         R"(made of items that have a "mixture" or a "test_speech")");
        }
    }
    return testSets;
}

ExternalSystem readSystem(const Json& object, const std::string& pinName, const ProjectPathResolver& resolver) {
    rejectUnknownKeys(object, "system", {"name", "path", "command", "timeout_seconds"});
    ExternalSystem system{.name = pinName};
    for (const auto& [key, text] : {std::pair("name", &system.name), std::pair("command", &system.command)}) {
        if (const Json& value = getMember(object, key); !value.is_null()) {
            requireValue(value.is_string(), key, "text");
            *text = value.get<std::string>();
        }
    }
    if (const Json& path = getMember(object, "path"); !path.is_null()) {
        system.path = readPath(path, "path", resolver);
    }
    if (const Json& timeout = getMember(object, "timeout_seconds"); !timeout.is_null()) {
        requireValue(timeout.is_number_unsigned() && timeout.get<std::uint64_t>() < 1'000'000'000, "timeout_seconds",
                     "a whole number of seconds");
        system.timeoutSeconds = timeout.get<int>();
    }
    validate(system);
    return system;
}

Request readRequest(const Json& object, const Inputs& shared, const TestSetTable& testSets,
                    const ProjectPathResolver& resolver) {
    Request request;
    request.inputs = object.contains("inputs") ? readInputs(object.at("inputs"), testSets, resolver) : shared;
    const Json& settings = getMember(object, "settings");
    requireValue(settings.is_null() || settings.is_object(), "settings", "an object");
    request.settings = parseSettings(settings.is_null() ? Json::object() : settings);
    for (const Json& row : getArrayMember(object, "muted_bases")) {
        requireValue(row.is_number_unsigned() && row < 2 * getParameter("rank").maximum, "muted_bases",
                     "a list of basis indices");
        request.constraints.mutedBases.push_back(row.get<int>());
    }
    return request;
}

std::vector<Pin> readPins(const Json& list, const Inputs& shared, const TestSetTable& testSets,
                          const ProjectPathResolver& resolver) {
    requireValue(list.size() <= Project::maxPins, "pins", std::format("a list of at most {}", Project::maxPins));
    std::vector<Pin> pins;
    pins.reserve(list.size());
    for (const Json& pin : list) {
        rejectUnknownKeys(pin, "pins", {"name", "inputs", "settings", "muted_bases", "system"});
        requireValue(getMember(pin, "name").is_string(), "name", "text");
        pins.push_back({pin.at("name").get<std::string>(), readRequest(pin, shared, testSets, resolver)});
        if (const Json& system = getMember(pin, "system"); !system.is_null()) {
            pins.back().request.system = readSystem(system, pins.back().name, resolver);
        }
    }
    return pins;
}

WindowMode readWindowMode(const Json& value) {
    requireValue(value.is_null() || value == "workbench" || value == "denoise", "mode", R"("workbench" or "denoise")");
    return value == "denoise" ? WindowMode::Denoise : WindowMode::Workbench;
}

void checkProjectVersion(const Json& root) {
    if (!root.is_object() || getMember(root, "format") != projectFormatName) {
        throw Error("is not a Sunder project");
    }
    const Json& version = getMember(root, "format_version");
    requireValue(version.is_number_unsigned() && version >= 1, "format_version", "a whole number");
    if (version > projectFormatVersion) {
        throw Error(std::format("was saved by a newer Sunder, in format {}. This one reads up to format {}",
                                version.dump(), projectFormatVersion));
    }
}

} // namespace

std::string serializeProject(const LinkedProject& linked, const fs::path& directory) {
    const ProjectPathResolver resolver(directory);
    const Project& project = linked.project;
    TestSetTable testSets;
    Json root = toJson(project.request, nullptr, testSets, resolver);
    root["format"] = projectFormatName;
    root["format_version"] = projectFormatVersion;
    if (project.mode == WindowMode::Denoise) {
        root["mode"] = "denoise";
    }
    for (const Pin& pin : project.pins) {
        root["pins"].push_back(toJson(pin.request, &project.request.inputs, testSets, resolver));
        root["pins"].back()["name"] = pin.name;
        if (pin.request.system) {
            root["pins"].back()["system"] = toJson(*pin.request.system, resolver);
        }
    }
    for (const std::vector<TestItem>& items : testSets) {
        root["test_sets"].push_back(toJson(items, resolver));
    }
    for (const auto& [path, fingerprint] : linked.fingerprints) {
        root["sha256"][resolver.toStoredPath(path)] = fingerprint;
    }
    try {
        return root.dump(2) + '\n';
    } catch (const Json::type_error&) {
        throw Error("cannot be written, because the name of one of its recordings is not in UTF-8");
    }
}

LinkedProject parseProject(std::string_view text, const fs::path& directory) {
    const ProjectPathResolver resolver(directory);
    const Json root = parseJson(text);
    checkProjectVersion(root);
    rejectUnknownKeys(
        root, "the project",
        {"format", "format_version", "mode", "inputs", "settings", "muted_bases", "pins", "test_sets", "sha256"});

    LinkedProject linked;
    const TestSetTable testSets = readTestSets(getArrayMember(root, "test_sets"), resolver);
    linked.project.request = readRequest(root, {}, testSets, resolver);
    linked.project.pins = readPins(getArrayMember(root, "pins"), linked.project.request.inputs, testSets, resolver);
    linked.project.mode = readWindowMode(getMember(root, "mode"));
    const Json& hashes = getMember(root, "sha256");
    requireValue(hashes.is_null() || hashes.is_object(), "sha256", "an object");
    for (const auto& item : hashes.items()) {
        requireValue(item.value().is_string(), "sha256", "an object of hashes");
        linked.fingerprints[readPath(item.key(), "sha256", resolver)] = item.value().get<std::string>();
    }
    return linked;
}

void saveProject(const LinkedProject& linked, const fs::path& file, IfExists ifExists) {
    std::string text;
    try {
        text = serializeProject(linked, fs::absolute(file).parent_path());
    } catch (const Error& error) {
        throw Error(file, error.what());
    }
    if (text.size() > maxProjectFileBytes) {
        throw Error(file, "would be too large to open again. List directories instead of their files, or remove pins");
    }
    writeFile(file, text, ifExists);
}

LinkedProject loadProject(const fs::path& file) {
    const std::string text = readFile(file, maxProjectFileBytes);
    try {
        return parseProject(text, fs::absolute(file).parent_path());
    } catch (const Error& error) {
        throw Error(file, error.what());
    }
}

} // namespace sunder
