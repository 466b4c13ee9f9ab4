#pragma once

#include <string_view>

namespace sunder {

/// The version of this release, such as "0.1.0".
std::string_view getVersion();

} // namespace sunder
