#include "core/audio/spool_file.h"

#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace sunder {

std::string getSpoolDirectory() {
    const char* configuredDirectory = std::getenv("TMPDIR");
    // /tmp is often a tmpfs, which uses memory.
    return configuredDirectory != nullptr && *configuredDirectory != '\0' ? configuredDirectory : "/var/tmp";
}

int createSpoolFile() {
    std::string path = getSpoolDirectory() + "/sunder-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) {
        unlink(path.c_str());
    }
    return descriptor;
}

} // namespace sunder
