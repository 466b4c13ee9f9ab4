#pragma once

#include <array>
#include <string_view>

namespace sunder {

/// The values of --view, in tab order.
inline constexpr auto viewNames =
    std::to_array<std::string_view>({"separate", "bases", "errors", "tune", "experiment", "listen", "learn"});

} // namespace sunder
