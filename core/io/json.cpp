#include "core/io/json.h"

#include "core/base/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace sunder {
namespace {

bool isDeeperThan(const nlohmann::json& value, int depth) {
    return value.is_structured() && (depth == 0 || std::ranges::any_of(value, [depth](const nlohmann::json& item) {
                                         return isDeeperThan(item, depth - 1);
                                     }));
}

} // namespace

nlohmann::json parseJson(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw Error("is in UTF-16. Save it as UTF-8");
    }
    nlohmann::json root;
    try {
        root = nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        throw Error("is not valid JSON (" + std::string(message.substr(message.find("] ") + 2, 200)) + ")");
    }
    // Parsing and destruction are iterative, but copying and serialization recurse and could overflow the stack.
    if (isDeeperThan(root, maxJsonDepth)) {
        throw Error("is nested more than " + std::to_string(maxJsonDepth) + " levels deep");
    }
    return root;
}

} // namespace sunder
