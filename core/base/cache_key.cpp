#include "core/base/cache_key.h"

#include <bit>
#include <cstdint>

namespace sunder {

void appendToCacheKey(std::string& key, double value) {
    key.append("/").append(std::to_string(std::bit_cast<std::uint64_t>(value)));
}

void appendToCacheKey(std::string& key, std::string_view text) {
    key.append("/").append(std::to_string(text.size())).append(":").append(text);
}

} // namespace sunder
