#pragma once

#include "core/features/experiment/plan.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder {

/// Like toJson(), but a parameter that release 0.1.1 lacked is omitted while it has the value that parseSettings()
/// assumes. A new row of the parameter table therefore changes no file and no hash.
nlohmann::json serializeExperimentSettings(const Settings& settings);

nlohmann::json serializeExperimentOptions(const ExperimentOptions& options);

/// Throws Error or nlohmann::json::exception.
ExperimentOptions parseExperimentOptions(const nlohmann::json& object);

/// Whether `options` have systems or a kind of corpus that a reader of format version 1 would silently ignore.
bool hasVersion2Options(const ExperimentOptions& options);

} // namespace sunder
