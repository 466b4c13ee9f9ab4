#pragma once

#include "core/features/project/links.h"
#include "core/io/files.h"

namespace sunder {

inline constexpr std::string_view projectExtension = ".sunder";

/// Serializes a project to JSON. Its paths must be absolute, and are written relative to `directory`. Throws Error.
std::string serializeProject(const LinkedProject& linked, const std::filesystem::path& directory);

/// Parses project JSON and resolves its paths against `directory`. Throws an Error that names the invalid key or line.
LinkedProject parseProject(std::string_view text, const std::filesystem::path& directory);

/// Writes atomically. Throws an Error that names the file.
void saveProject(const LinkedProject& linked, const std::filesystem::path& file, IfExists ifExists);

/// Reads no audio. Throws an Error that names the file and the cause.
LinkedProject loadProject(const std::filesystem::path& file);

} // namespace sunder
