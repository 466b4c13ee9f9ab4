#include "core/base/version.h"

namespace sunder {

std::string_view getVersion() {
    return SUNDER_VERSION;
}

} // namespace sunder
