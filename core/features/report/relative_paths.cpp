#include "core/features/report/relative_paths.h"

namespace sunder {
namespace {

constexpr std::string_view whiteSpace = " \t\r\n";

/// `path` starts with the path's first slash, and `previous` is the character before that.
std::size_t findPathLength(std::string_view path, char previous) {
    constexpr std::size_t maxPathBytes = 4096;
    std::string_view line = path.substr(0, maxPathBytes);
    line = line.substr(0, line.find('\n'));
    const bool isQuoted = previous == '\'' || previous == '"';
    const std::size_t end = isQuoted ? line.find(previous) : previous == '\n' ? line.find(": ") : line.npos;
    return end != line.npos ? end : std::min(line.find_first_of(whiteSpace), line.size());
}

} // namespace

std::string removeAbsolutePaths(std::string_view text) {
    std::string result;
    for (std::size_t index = 0; index < text.size();) {
        const char previous = index == 0 ? '\n' : text[index - 1];
        const std::string_view rest = text.substr(index);
        const bool startsWord = whiteSpace.contains(previous) || std::string_view("'\"=(<>;|&").contains(previous);
        if (!startsWord || !rest.starts_with('/') || rest.starts_with("/dev/") || rest.size() == 1 ||
            whiteSpace.contains(rest[1])) {
            result += text[index++];
            continue;
        }
        // A quoted string may be a whole command, so a slash after white space starts another path.
        std::string_view path = rest.substr(0, findPathLength(rest, previous));
        path = path.substr(0, path.find(" /"));
        index += path.size();
        path = path.substr(0, path.find_last_not_of('/') + 1);
        result += path.substr(path.rfind('/') + 1);
    }
    return result;
}

} // namespace sunder
