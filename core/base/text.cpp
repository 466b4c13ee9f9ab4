#include "core/base/text.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <locale>

namespace sunder {

std::string toLowerCase(std::string_view text) {
    return boost::to_lower_copy(std::string(text), std::locale::classic());
}

} // namespace sunder
