#pragma once

#include <string>
#include <string_view>

namespace sunder::cli {

/// Replaces each control character except line feed and tab with "?", so that a file name cannot inject terminal escape
/// sequences.
std::string replaceControlCharacters(std::string_view text);

/// Formats `seconds` as, for example, "0:07" or "1:02:03".
std::string formatClockTime(double seconds);

} // namespace sunder::cli
