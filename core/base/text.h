#pragma once

#include <string>
#include <string_view>

namespace sunder {

/// Converts A to Z to lower case, independently of the locale.
std::string toLowerCase(std::string_view text);

} // namespace sunder
