#pragma once

#include <string>

// Temporary files that give random access to the bytes of a pipe.
namespace sunder {

/// $TMPDIR, or by default /var/tmp.
std::string getSpoolDirectory();

/// Creates an unlinked file in getSpoolDirectory(). Returns its descriptor, which the caller owns, or -1 with errno
/// set.
int createSpoolFile();

} // namespace sunder
