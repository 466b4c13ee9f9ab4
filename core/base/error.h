#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace sunder {

/// Invalid input or a failed operation. The message is shown to the user, and names the file or setting and the cause.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message) : std::runtime_error(message) {}
    Error(const std::filesystem::path& file, const std::string& cause) : Error(file.string() + ": " + cause) {}
};

/// Thrown by a task after a stop request on its TaskContext. It does not derive from Error, so that handlers for
/// invalid input do not catch it.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

} // namespace sunder
