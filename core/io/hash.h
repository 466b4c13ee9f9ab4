#pragma once

#include "core/base/task_context.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace sunder {

/// The SHA-256 digest of `bytes`, in lower-case hexadecimal.
std::string computeSha256(std::string_view bytes);

/// The SHA-256 digest of a file of any size, as sha256sum prints it. Throws Error if `file` cannot be read.
std::string computeFileSha256(const std::filesystem::path& file, const TaskContext& taskContext = {});

} // namespace sunder
