#pragma once

#include "core/io/files.h"
#include "core/model/model.h"

#include <filesystem>

namespace sunder {

/// Writes a version 5 MAT-file, atomically: the model's arrays under their names in the .npz file, `frequencies_hz`
/// for their rows, and `meta_json`. Throws Error.
void exportMatlab(const Model& model, const std::filesystem::path& file, IfExists ifExists);

} // namespace sunder
