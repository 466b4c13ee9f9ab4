#include "core/features/listening/text_decoding.h"

#include "core/base/error.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

namespace sunder {

DecodedText decodeText(std::string_view bytes) {
    DecodedText decoded{.text = boost::locale::conv::utf_to_utf<char>(bytes.data(), bytes.data() + bytes.size())};
    // Valid UTF-8 bypasses the detector, which ranks Latin-1 higher if English text has few non-ASCII characters.
    if (decoded.text.size() != bytes.size() || bytes.contains('\0')) {
        const icu::StringPiece input(bytes);
        UErrorCode status = U_ZERO_ERROR;
        const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
        ucsdet_setText(detector.getAlias(), input.data(), input.length(), &status);
        const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
        const std::string detected = match != nullptr ? ucsdet_getName(match, &status) : "";
        // As in the WHATWG Encoding Standard: spreadsheets write the superset, and ICU samples only the first 8 kB.
        const std::string encoding = detected == "ISO-8859-1" ? "windows-1252" : detected;
        decoded = {.guessedEncoding = encoding.starts_with("UTF-16") || encoding.starts_with("UTF-32") ? "" : encoding};
        if (!encoding.empty()) {
            icu::UnicodeString(input.data(), input.length(), encoding.c_str()).toUTF8String(decoded.text);
        }
        if (decoded.text.empty() || decoded.text.contains('\0')) {
            throw Error("is not a text file. In a spreadsheet, save it as \"CSV UTF-8\"");
        }
    }
    // Concatenated files have byte-order marks in the middle too.
    boost::erase_all(decoded.text, "\xEF\xBB\xBF");
    return decoded;
}

} // namespace sunder
