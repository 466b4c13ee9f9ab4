#include "core/features/report/latex_text.h"

#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <format>
#include <map>
#include <memory>
#include <mutex>

namespace sunder {
namespace {

/// Returns the code points of `text` in NFC. White space becomes U+0020, and invisible characters are removed.
std::u32string decodeLatexText(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::UnicodeString composed =
        icu::Normalizer2::getNFCInstance(status)->normalize(icu::UnicodeString::fromUTF8(text), status);
    std::u32string codePoints;
    for (int index = 0; index < composed.length(); index = composed.moveIndex32(index, 1)) {
        if (const UChar32 codePoint = composed.char32At(index); u_isUWhiteSpace(codePoint)) {
            codePoints += U' ';
        } else if (!u_hasBinaryProperty(codePoint, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) {
            codePoints += static_cast<char32_t>(codePoint);
        }
    }
    return codePoints;
}

std::string encodeLatexText(std::u32string_view text) {
    icu::UnicodeString encoded;
    for (const char32_t codePoint : text) {
        encoded.append(static_cast<UChar32>(codePoint));
    }
    std::string result;
    return encoded.toUTF8String(result);
}

/// Returns the ASCII letters of the transliteration of `text`.
std::string transliterateToAscii(std::u32string_view text) {
    static const std::unique_ptr<icu::Transliterator> transliterator = [] {
        UErrorCode status = U_ZERO_ERROR;
        return std::unique_ptr<icu::Transliterator>(icu::Transliterator::createInstance(
            "Greek-Latin; Cyrillic-Latin; Latin-ASCII; [^A-Za-z] Remove", UTRANS_FORWARD, status));
    }();
    static std::mutex mutex; // a Transliterator is not thread-safe
    const std::scoped_lock lock(mutex);
    std::string result;
    if (transliterator) {
        icu::UnicodeString converted = icu::UnicodeString::fromUTF8(encodeLatexText(text));
        transliterator->transliterate(converted);
        converted.toUTF8String(result);
    }
    return result;
}

/// Returns the font encoding that `codePoint` needs, or an empty string.
std::string_view findFontEncoding(char32_t codePoint) {
    const bool isLetter = u_isalpha(static_cast<UChar32>(codePoint));
    if (isLetter && ((codePoint >= U'Ά' && codePoint <= U'ώ') || (codePoint >= U'ἀ' && codePoint <= U'ῼ'))) {
        return "LGR";
    }
    if ((codePoint >= U'Ѐ' && codePoint <= U'џ') ||
        std::u32string_view(U"ҐґҒғҖҗҘҙҚқҢңҪҫҮүҰұҲҳҶҷҺһӘәӨө").contains(codePoint)) {
        return "T2A";
    }
    return std::u32string_view(U"ĄąĘęĮįŲųÐðĐđÞþŊŋ").contains(codePoint) ? "T1" : "";
}

/// Returns the command for a special character or a symbol, or an empty string.
std::string_view findLatexCommand(char32_t codePoint) {
    // clang-format off
    static const std::map<char32_t, std::string_view> commands{
        {U'\\', "\\textbackslash{}"}, {U'~', "\\textasciitilde{}"}, {U'^', "\\textasciicircum{}"},
        {U'<', "\\textless{}"}, {U'>', "\\textgreater{}"}, {U'|', "\\textbar{}"}, {U'`', "\\textasciigrave{}"},
        {U'&', "\\&"}, {U'%', "\\%"}, {U'$', "\\$"}, {U'#', "\\#"}, {U'_', "\\_"}, {U'{', "\\{"}, {U'}', "\\}"},
        {U'[', "{[}"}, {U'*', "{*}"}, {U'"', "{''}"}, {U'–', "{--}"}, {U'—', "{---}"}, {U'…', "\\dots{}"},
        {U'‘', "{`}"}, {U'’', "{'}"}, {U'“', "{``}"}, {U'”', "{''}"}, {U'„', "{,,}"}, {U'«', "{``}"}, {U'»', "{''}"},
        {U'¡', "{!`}"}, {U'¿', "{?`}"}, {U'§', "\\S{}"}, {U'†', "\\dag{}"}, {U'°', "$^\\circ$"}, {U'²', "$^2$"},
        {U'³', "$^3$"}, {U'−', "$-$"}, {U'±', "$\\pm$"}, {U'×', "$\\times$"}, {U'·', "$\\cdot$"}, {U'≤', "$\\leq$"},
        {U'≥', "$\\geq$"}, {U'≈', "$\\approx$"}, {U'≠', "$\\neq$"}, {U'∞', "$\\infty$"}, {U'→', "$\\rightarrow$"},
        {U'←', "$\\leftarrow$"}, {U'▼', "$\\downarrow$"}, {U'▲', "$\\uparrow$"}, {U'★', "$\\star$"},
        {U'€', "\\texteuro{}"}, {U'£', "\\pounds{}"}, {U'©', "\\copyright{}"}, {U'®', "\\textregistered{}"},
        {U'™', "\\texttrademark{}"}, {U'№', "No."},
        {U'ß', "\\ss{}"}, {U'æ', "\\ae{}"}, {U'Æ', "\\AE{}"}, {U'œ', "\\oe{}"}, {U'Œ', "\\OE{}"}, {U'ø', "\\o{}"},
        {U'Ø', "\\O{}"}, {U'ł', "\\l{}"}, {U'Ł', "\\L{}"}, {U'ı', "\\i{}"},
        // A Greek letter that is not part of a word is a mathematical symbol.
        {U'α', "$\\alpha$"}, {U'β', "$\\beta$"}, {U'γ', "$\\gamma$"}, {U'δ', "$\\delta$"}, {U'ε', "$\\varepsilon$"},
        {U'η', "$\\eta$"}, {U'λ', "$\\lambda$"}, {U'μ', "$\\mu$"}, {U'µ', "$\\mu$"}, {U'ξ', "$\\xi$"},
        {U'σ', "$\\sigma$"}, {U'χ', "$\\chi$"}, {U'Δ', "$\\Delta$"}};
    // clang-format on
    const auto found = commands.find(codePoint);
    return found == commands.end() ? std::string_view() : found->second;
}

/// Returns the accent command for an ASCII letter with one diacritic, or an empty string.
std::string formatAccentedLetter(char32_t codePoint) {
    static const std::map<char16_t, char> accents{{0x300, '`'}, {0x301, '\''}, {0x302, '^'}, {0x303, '~'}, {0x304, '='},
                                                  {0x306, 'u'}, {0x307, '.'},  {0x308, '"'}, {0x30a, 'r'}, {0x30b, 'H'},
                                                  {0x30c, 'v'}, {0x323, 'd'},  {0x326, 'c'}, {0x327, 'c'}};
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString parts;
    icu::Normalizer2::getNFDInstance(status)->getDecomposition(static_cast<UChar32>(codePoint), parts);
    if (parts.length() != 2 || parts[0] > u'z' || !accents.contains(parts[1])) {
        return {};
    }
    return std::format("\\{}{{{}}}", accents.at(parts[1]), static_cast<char>(parts[0]));
}

bool isPrintableAscii(char32_t codePoint) {
    return codePoint >= U' ' && codePoint <= U'~';
}

std::string formatFallbackCharacter(char32_t codePoint) {
    const std::string letters = transliterateToAscii({&codePoint, 1});
    return letters.empty() ? std::format("{{[}}U+{:04X}]", static_cast<unsigned>(codePoint)) : letters;
}

std::string escapeLatexCharacter(char32_t codePoint) {
    if (const std::string_view command = findLatexCommand(codePoint); !command.empty()) {
        return std::string(command);
    }
    if (isPrintableAscii(codePoint)) {
        return {static_cast<char>(codePoint)};
    }
    const std::string accented = formatAccentedLetter(codePoint);
    return accented.empty() ? formatFallbackCharacter(codePoint) : accented;
}

/// Returns the width of `codePoint` in units of the font size.
double estimateCharacterWidth(char32_t codePoint) {
    const auto isOneOf = [codePoint](std::u32string_view characters) { return characters.contains(codePoint); };
    if (isOneOf(U" .,:;!'[]|fijl")) {
        return 0.36;
    }
    if (isOneOf(U"()-rstI")) {
        return 0.43;
    }
    if (codePoint >= U'ἀ' && codePoint <= U'ῼ' && !u_islower(static_cast<UChar32>(codePoint))) {
        return 2; // a polytonic capital has its diacritics beside it
    }
    if (isOneOf(U"MW—…ÆŒЖЩЮШМЫФЉЊҖ→←∞©®™№") || (codePoint >= U'ἀ' && codePoint <= U'ῼ')) {
        return 1.25;
    }
    if (isPrintableAscii(codePoint)) {
        const bool isWide = isOneOf(U"mw+=<>%&#@_") || (codePoint >= U'A' && codePoint <= U'Z');
        return isWide ? 0.87 : (codePoint <= U'9' ? 0.54 : 0.58);
    }
    if (findFontEncoding(codePoint).empty() && findLatexCommand(codePoint).empty() &&
        formatAccentedLetter(codePoint).empty()) {
        return 0.7 * static_cast<double>(formatFallbackCharacter(codePoint).size());
    }
    return u_islower(static_cast<UChar32>(codePoint)) && !isOneOf(U"æœжшщюыфмљњωώψφ") ? 0.64 : 0.92;
}

double estimateCodePointsWidth(std::u32string_view text) {
    double width = 0;
    for (const char32_t codePoint : text) {
        width += latexFontSizePoints * estimateCharacterWidth(codePoint);
    }
    return width;
}

/// Returns the length of the first word of `text`. A bracketed group up to `maxWidth` counts as one word.
std::size_t findWordLength(std::u32string_view text, double maxWidth) {
    if (text.starts_with(U'[') || text.starts_with(U'(')) {
        const std::size_t closingIndex = text.find_first_of(U"])");
        const std::u32string_view group = text.substr(0, text.find(U' ', closingIndex));
        if (closingIndex != std::u32string_view::npos && estimateCodePointsWidth(group) <= maxWidth) {
            return group.size();
        }
    }
    return std::min(text.find(U' '), text.size());
}

/// Returns the length of the longest prefix of `word` that fits `maxWidth`, preferably one that ends in punctuation.
std::size_t findFittingLength(std::u32string_view word, double maxWidth) {
    std::size_t length = 0;
    for (double width = 0; length < word.size(); ++length) {
        width += estimateCodePointsWidth(word.substr(length, 1));
        if (width > maxWidth && length > 0) {
            const std::size_t punctuationIndex = word.find_last_of(U"-_/.", length - 1);
            return punctuationIndex < length && punctuationIndex > 2 ? punctuationIndex + 1 : length;
        }
    }
    return length;
}

} // namespace

std::string escapeLatex(std::string_view text) {
    const std::u32string codePoints = decodeLatexText(text);
    std::string result;
    char32_t previous = U' ';
    for (std::u32string_view rest = codePoints; !rest.empty();) {
        const std::string_view encoding = findFontEncoding(rest[0]);
        const char32_t next = rest.size() > 1 ? rest[1] : U' ';
        std::size_t length = 1;
        if (rest[0] == U'λ' && (next == U'S' || next == U'N')) {
            result += std::format("$\\lambda_{}$", static_cast<char>(next));
            length = 2;
        } else if (rest[0] == U'-' && next >= U'0' && next <= U'9' && std::u32string_view(U" [(▼").contains(previous)) {
            result += "$-$";
        } else if (rest[0] == next && std::u32string_view(U"-,'").contains(next)) {
            result += std::format("{}{{}}", static_cast<char>(next)); // prevents a ligature
        } else if (!encoding.empty() && (findLatexCommand(rest[0]).empty() || findFontEncoding(next) == encoding)) {
            while (length < rest.size() && findFontEncoding(rest[length]) == encoding) {
                ++length;
            }
            result +=
                std::format(R"({{\ifcsname T@{0}\endcsname\fontencoding{{{0}}}\selectfont {1}\else {2}\fi}})", encoding,
                            encodeLatexText(rest.substr(0, length)), transliterateToAscii(rest.substr(0, length)));
        } else {
            result += escapeLatexCharacter(rest[0]);
        }
        previous = rest[length - 1];
        rest.remove_prefix(length);
    }
    return result;
}

double estimateLatexWidth(std::string_view text) {
    return estimateCodePointsWidth(decodeLatexText(text));
}

std::vector<std::string> wrapLatexText(std::string_view text, double lineWidth, double maxWordWidth) {
    const std::u32string codePoints = decodeLatexText(text);
    const double wordWidth = std::max(lineWidth, maxWordWidth);
    std::vector<std::string> lines;
    std::u32string line;
    for (std::u32string_view rest = codePoints; !rest.empty();) {
        if (rest[0] == U' ') {
            rest.remove_prefix(1);
            continue;
        }
        const std::u32string_view word = rest.substr(0, findWordLength(rest, wordWidth));
        const std::u32string part(word.substr(0, findFittingLength(word, wordWidth)));
        line += line.empty() ? U"" : U" ";
        // The marker "!" stays on the line of the value that it qualifies.
        if (!line.empty() && estimateCodePointsWidth(line + part) > (part == U"!" ? wordWidth : lineWidth)) {
            line.pop_back();
            lines.push_back(encodeLatexText(line));
            line.clear();
        }
        line += part;
        if (part.size() < word.size()) {
            lines.push_back(encodeLatexText(line));
            line.clear();
        }
        rest.remove_prefix(part.size());
    }
    lines.push_back(encodeLatexText(line));
    return lines;
}

} // namespace sunder
