#pragma once

#include "core/features/listening/response_table.h"

namespace sunder {

struct Exclusion {
    std::string listener;
    std::string listenerCode;
    std::vector<std::string> reasons;
};

struct Screening {
    std::vector<Exclusion> excluded;
    /// Items exempt from the anchor rule, because over 25% of listeners rated their 7 kHz anchor above 90.
    std::vector<std::string> exemptItems;
};

/// Applies the MUSHRA post-screening of ITU-R BS.1534-3 section 4.1.2. Both 15% limits refer to all items that a
/// listener rated: an exempt item counts in that total, but never as a violation.
Screening screenListeners(std::span<const ResponseRecord> records);

} // namespace sunder
