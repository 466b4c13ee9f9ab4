#include "app/cli/terminal.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace sunder::cli {

std::string replaceControlCharacters(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
    return result;
}

std::string formatClockTime(double seconds) {
    const long long totalSeconds = std::llround(seconds);
    return totalSeconds < 3600
               ? std::format("{}:{:02}", totalSeconds / 60, totalSeconds % 60)
               : std::format("{}:{:02}:{:02}", totalSeconds / 3600, totalSeconds / 60 % 60, totalSeconds % 60);
}

} // namespace sunder::cli
