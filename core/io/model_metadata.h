#pragma once

#include "core/model/model.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder {

constexpr int modelFormatVersion = 1;

/// Every array of a model under its name in files. The pointers are valid for the lifetime of `model`.
std::map<std::string, const Matrix*> listArrays(const Model& model);

/// Everything in `model` except its arrays: the content of meta.json.
nlohmann::json serializeMetadata(const Model& model);

/// Throws Error unless `metadata` has a format version that this release reads.
void validateFormatVersion(const nlohmann::json& metadata);

/// Fills in a model that already has its arrays. A missing rank or window is taken from their shape. Throws Error.
void applyMetadata(const nlohmann::json& metadata, Model& model);

} // namespace sunder
