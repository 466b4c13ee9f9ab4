#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace sunder {

constexpr int maxJsonDepth = 32;

/// Parses `text`, with or without a byte-order mark. Throws an Error that gives the line of a syntax error, or says
/// that the nesting exceeds maxJsonDepth. The caller prefixes the message with the file name.
nlohmann::json parseJson(std::string_view text);

} // namespace sunder
