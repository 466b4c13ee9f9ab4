#pragma once

#include "core/model/model.h"

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace sunder::cli {

/// The summary that train and info print: the settings, the training files and each dictionary's final errors.
nlohmann::ordered_json serializeModelSummary(const Model& model, const std::string& file);
std::string formatModelSummary(const Model& model, const std::string& file);

} // namespace sunder::cli
