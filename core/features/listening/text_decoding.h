#pragma once

#include <string>
#include <string_view>

namespace sunder {

struct DecodedText {
    std::string text;            ///< UTF-8 without byte-order marks
    std::string guessedEncoding; ///< empty for the Unicode encodings, which are unambiguous
};

/// Decodes the bytes of a text file with ICU. Throws Error for binary data; the caller prepends the file name.
DecodedText decodeText(std::string_view bytes);

} // namespace sunder
