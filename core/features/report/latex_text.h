#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sunder {

/// The font size of LaTeX tables. The widths below are TeX points at this size.
inline constexpr int latexFontSizePoints = 8;

/// Converts UTF-8 `text` to LaTeX that pdflatex compiles without any package. Greek, Cyrillic and a few Latin letters
/// are transliterated unless the document loads their font encoding (LGR, T2A or T1). Other letters of these scripts
/// are always transliterated, and any other unsupported character is printed as its code point, such as [U+4E2D].
std::string escapeLatex(std::string_view text);

/// Returns a high estimate of the width of `text` in Computer Modern.
double estimateLatexWidth(std::string_view text);

/// Wraps plain `text` into at least one line of at most `lineWidth`. A word or a bracketed group may exceed
/// `lineWidth`, and is split only if it also exceeds `maxWordWidth`.
std::vector<std::string> wrapLatexText(std::string_view text, double lineWidth, double maxWordWidth);

} // namespace sunder
