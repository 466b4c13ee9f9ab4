#pragma once

#include "core/io/files.h"
#include "core/model/model.h"

#include <filesystem>
#include <string_view>

namespace sunder {

/// Writes the .npz file, atomically. The same model gives the same bytes. Throws Error.
void saveModel(const Model& model, const std::filesystem::path& file, IfExists ifExists);

/// Reads and validates a model file. Throws an Error that names the file and the cause.
Model loadModel(const std::filesystem::path& file);

/// The same for the bytes of a model file. An Error starts with `name`.
Model parseModel(std::string_view archive, const std::filesystem::path& name);

} // namespace sunder
