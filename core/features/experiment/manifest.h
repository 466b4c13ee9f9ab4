#pragma once

#include "core/features/experiment/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder {

inline constexpr std::string_view manifestName = "experiment.json";

/// Returns the contents of experiment.json.
std::string serializeManifest(const ExperimentPlan& plan);

/// Reads the plan from experiment.json in `directory`. Throws an Error that names the file and the cause.
ExperimentPlan readPlan(const std::filesystem::path& directory);

/// Lists the differences between two plans, such as "rank (8, now 16)". Empty if they describe the same experiment; the
/// location of the corpus is ignored.
std::string describePlanDifferences(const ExperimentPlan& earlier, const ExperimentPlan& later);

/// Hashes the contents and time ranges of `recordings`, in order. Paths are ignored.
std::string hashRecordings(std::span<const Recording> recordings);

/// Parses one of an experiment's JSON files and passes it to `read`. Throws an Error that names `file` if its format
/// version is newer, or if `read` finds a missing or invalid value.
void readExperimentFile(const std::filesystem::path& file, const std::function<void(const nlohmann::json&)>& read);

/// Serializes `contents` with `format_version` added, for readExperimentFile().
std::string serializeExperimentFile(nlohmann::json contents, int indent, int formatVersion = 1);

} // namespace sunder
