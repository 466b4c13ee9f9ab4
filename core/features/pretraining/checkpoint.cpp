#include "core/features/pretraining/checkpoint.h"

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/json.h"
#include "core/io/npz.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <format>
#include <map>
#include <ranges>

namespace sunder::pretraining {
namespace {

constexpr int checkpointVersion = 1;
constexpr const char* runStateMemberName = "run.json";
constexpr std::string_view arrayMemberSuffix = ".npy";

std::string encodeRunState(const RunState& state) {
    nlohmann::json losses = nlohmann::json::array();
    for (const LossRecord& record : state.losses) {
        losses.push_back({record.step, record.trainingLoss, record.validationLoss});
    }
    return nlohmann::json{{"version", checkpointVersion},
                          {"seed", state.options.seed},
                          {"steps", state.options.stepCount},
                          {"corpus", state.corpusFingerprint},
                          {"completed_steps", state.completedStepCount},
                          {"losses", losses},
                          {"pending_loss_sum", state.pendingLossSum}}
        .dump();
}

RunState decodeRunState(std::string_view text) {
    const nlohmann::json json = parseJson(text);
    if (json.at("version") != checkpointVersion) {
        throw Error(std::format("its format version is {}, not {}", json.at("version").dump(), checkpointVersion));
    }
    RunState state{.options = {.stepCount = json.at("steps").get<int>(), .seed = json.at("seed").get<std::uint32_t>()},
                   .corpusFingerprint = json.at("corpus").get<std::string>(),
                   .completedStepCount = json.at("completed_steps").get<int>(),
                   .pendingLossSum = json.at("pending_loss_sum").get<double>()};
    for (const nlohmann::json& record : json.at("losses")) {
        state.losses.push_back({record.at(0).get<int>(), record.at(1).get<double>(), record.at(2).get<double>()});
    }
    return state;
}

} // namespace

std::filesystem::path makeStepPath(const std::filesystem::path& directory, std::string_view prefix, int step) {
    return directory / std::format("{}-{:06}.npz", prefix, step);
}

void saveCheckpoint(const Checkpoint& checkpoint, const std::filesystem::path& file) {
    npz::Members members{{runStateMemberName, encodeRunState(checkpoint.state)}};
    for (const auto& [name, matrix] : checkpoint.arrays) {
        members[name + std::string(arrayMemberSuffix)] = npz::encodeMatrix(matrix);
    }
    writeFile(file, npz::packArchive(members), IfExists::Replace);
}

Checkpoint loadCheckpoint(const std::filesystem::path& file) {
    const std::string archive = readFile(file, npz::maxBytes);
    try {
        const npz::Members members = npz::unpackArchive(archive);
        if (!members.contains(runStateMemberName) || members.size() < 2) {
            throw Error(std::format("it lacks {} or the arrays", runStateMemberName));
        }
        Checkpoint checkpoint{.state = decodeRunState(members.at(runStateMemberName))};
        for (const auto& [name, bytes] : members) {
            if (name.ends_with(arrayMemberSuffix)) {
                checkpoint.arrays[name.substr(0, name.size() - arrayMemberSuffix.size())] = npz::decodeMatrix(bytes);
            }
        }
        return checkpoint;
    } catch (const Error& error) {
        throw Error(file, std::format("is not a readable checkpoint: {}", error.what()));
    } catch (const nlohmann::json::exception& error) {
        throw Error(file, std::format("has an invalid {}: {}", runStateMemberName, error.what()));
    }
}

std::vector<std::filesystem::path> listCheckpointFiles(const std::filesystem::path& directory) {
    std::map<int, std::filesystem::path, std::greater<>> filesByStep;
    std::error_code errorCode; // a directory that does not exist has no checkpoints
    for (const auto& entry : std::filesystem::directory_iterator(directory, errorCode)) {
        const std::string name = entry.path().filename();
        int step = 0;
        std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), step);
        if (makeStepPath({}, "checkpoint", step) == name) {
            filesByStep[step] = entry.path();
        }
    }
    return {std::from_range, filesByStep | std::views::values};
}

} // namespace sunder::pretraining
