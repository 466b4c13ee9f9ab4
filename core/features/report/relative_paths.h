#pragma once

#include <string>
#include <string_view>

namespace sunder {

/// Reduces each absolute path in a message or shell command to its file name, for output that is made for sharing.
/// A path ends at its closing quote, at the ": " of a line of the form "PATH: cause", or else at white space.
/// Paths under /dev are kept.
std::string removeAbsolutePaths(std::string_view text);

} // namespace sunder
