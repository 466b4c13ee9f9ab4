#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sunder {

// Overloads of appendToCacheKey for other types are found by argument-dependent lookup.

/// Appends the exact bits of `value`.
void appendToCacheKey(std::string& key, double value);

/// Appends `text` with its length, so that no two lists of parts give the same key.
void appendToCacheKey(std::string& key, std::string_view text);

template <class Enum>
    requires std::is_enum_v<Enum>
void appendToCacheKey(std::string& key, Enum value) {
    appendToCacheKey(key, static_cast<double>(std::to_underlying(value)));
}

/// A string that is equal for equal lists of `parts`. It is valid within this process only.
std::string makeCacheKey(const auto&... parts) {
    std::string key;
    (appendToCacheKey(key, parts), ...);
    return key;
}

} // namespace sunder
