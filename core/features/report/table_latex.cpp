#include "core/features/report/table.h"

#include "core/features/report/latex_layout.h"
#include "core/features/report/latex_text.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

/// The height of a float in lines of 10 pt. The text height of the article class is 55.
constexpr double maxFloatLines = 52;
/// A wider table spans both columns of a two-column paper.
constexpr double latexColumnWidthPoints = 225;
/// LaTeX fails if too many floats are pending, so they are flushed after this many.
constexpr std::size_t maxPendingFloatCount = 16;

/// Loads each font encoding that is installed. The 10 pt fonts are scaled, because minimal installations have no other
/// outline fonts.
constexpr std::string_view latexDocumentStart = R"(\expandafter\ifx\csname @nodocument\endcsname\relax
\def\SunderEndDocument{}
\else
\documentclass[a4paper]{article}
\usepackage{booktabs}
\IfFileExists{lgrenc.def}{\usepackage[LGR,T1]{fontenc}}{\usepackage[T1]{fontenc}}
\def\SunderScaleFonts#1#2{\DeclareFontFamily{#1}{cmr}{}%
  \DeclareFontShape{#1}{cmr}{m}{n}{<->#2rm1000}{}\DeclareFontShape{#1}{cmr}{bx}{n}{<->#2bx1000}{}}
\SunderScaleFonts{T1}{ec}\SunderScaleFonts{TS1}{tc}
\IfFileExists{t2aenc.def}{\makeatletter\input{t2aenc.def}\makeatother\SunderScaleFonts{T2A}{la}}{}
\def\SunderEndDocument{\end{document}}
\begin{document}
\fi
)";

/// Returns comment lines with the preamble that the LaTeX `body` needs.
std::string formatPreambleComment(std::string_view body) {
    std::string encodings;
    for (const std::string_view encoding : {"LGR", "T2A"}) {
        if (body.contains(std::format("\\fontencoding{{{}}}", encoding))) {
            encodings += std::format("{},", encoding);
        }
    }
    std::string comment = "% Needs \\usepackage{booktabs}.\n";
    if (body.contains("\\fontencoding")) {
        comment += "% Without \\usepackage[" + encodings + "T1]{fontenc}, some names are transliterated.\n";
    }
    return comment;
}

/// Escapes a caption or a note. TeX wraps it, but cannot break a word that is longer than a line.
std::string formatLatexParagraph(std::string_view text) {
    return escapeLatex(wrapLatexText(text, 150, 150) | std::views::join_with(' ') | std::ranges::to<std::string>());
}

/// Each line of a wrapped row is a row of the tabular, which needs no package.
std::string formatLatexRow(const LatexRow& row, bool isBottomAligned) {
    const std::size_t lineCount = countLatexLines(row);
    std::string text;
    for (std::size_t line = 0; line < lineCount; ++line) {
        for (const auto& [column, cell] : row | std::views::enumerate) {
            const std::size_t firstLine = isBottomAligned ? lineCount - cell.lines.size() : 0;
            text += column > 0 ? " & " : "";
            if (line >= firstLine && line - firstLine < cell.lines.size()) {
                const std::string escaped = escapeLatex(cell.lines[line - firstLine]);
                text += cell.isBold ? "\\textbf{" + escaped + '}' : escaped;
            }
        }
        text += " \\\\\n";
    }
    return text;
}

std::string formatLatexRows(const std::vector<LatexRow>& rows, bool isBottomAligned) {
    const bool isWrapped = std::ranges::any_of(rows, [](const LatexRow& row) { return countLatexLines(row) > 1; });
    std::string text;
    for (const LatexRow& row : rows) {
        text += isWrapped && !text.empty() ? "\\addlinespace[2pt]\n" : "";
        text += formatLatexRow(row, isBottomAligned);
    }
    return text;
}

std::string formatLatexFloat(const Table& table, std::span<const LatexTabular> tabulars, bool isContinuation) {
    const bool isWide =
        std::ranges::max(tabulars | std::views::transform(&LatexTabular::widthPoints)) > latexColumnWidthPoints;
    const std::string_view environment = isWide ? "table*" : "table";
    std::string text = std::format("\\begin{{{}}}[htbp]\n\\centering\n", environment);
    if (!table.caption.empty()) {
        text += std::format("{}\\caption{{{}{}}}\n", isContinuation ? "\\addtocounter{table}{-1}" : "",
                            formatLatexParagraph(table.caption), isContinuation ? " (continued)" : "");
    }
    text += std::format("\\fontsize{{{}}}{{10}}\\selectfont\\setlength{{\\tabcolsep}}{{{}pt}}\n", latexFontSizePoints,
                        latexColumnPaddingPoints);
    for (const LatexTabular& tabular : tabulars) {
        text += "\\smallskip\n\\begin{tabular}{@{}" + tabular.alignments + "@{}}\n\\toprule\n" +
                formatLatexRows(tabular.headerRows, true) + "\\midrule\n" + formatLatexRows(tabular.bodyRows, false) +
                "\\bottomrule\n\\end{tabular}\\par\\smallskip\n";
    }
    for (const std::string& note : table.notes) {
        text += formatLatexParagraph(note) + "\\par\n";
    }
    return text + std::format("\\end{{{}}}\n", environment);
}

/// Returns the height of the caption and the notes in lines.
double estimateAnnotationLines(const Table& table) {
    const auto countLines = [](const std::string& text, double width) {
        return static_cast<double>(wrapLatexText(text, width, width).size());
    };
    double lineCount = 2 + 1.5 * countLines(table.caption + " Table 10: (continued)", 250);
    for (const std::string& note : table.notes) {
        lineCount += countLines(note, latexTextWidthPoints);
    }
    return lineCount;
}

std::string formatLatexTables(std::span<const Table> tables) {
    std::string text;
    std::size_t floatCount = 0;
    for (const Table& table : tables) {
        const double maxLines = std::max(15.0, maxFloatLines - estimateAnnotationLines(table));
        const std::vector<LatexTabular> tabulars = layOutLatexTable(table, maxLines);
        for (std::size_t first = 0; first < tabulars.size(); ++floatCount) {
            std::size_t end = first + 1;
            double lineCount = tabulars[first].heightLines;
            for (; end < tabulars.size() && lineCount + tabulars[end].heightLines <= maxLines; ++end) {
                lineCount += tabulars[end].heightLines;
            }
            if (floatCount > 0) {
                text += floatCount % maxPendingFloatCount == 0 ? "\\clearpage\n" : "\n";
            }
            text += formatLatexFloat(table, std::span(tabulars).subspan(first, end - first), first > 0);
            first = end;
        }
    }
    return text;
}

} // namespace

std::string toLatex(const Table& table) {
    const std::string body = formatLatexTables({&table, 1});
    return formatPreambleComment(body) + body;
}

std::string makeLatexDocument(std::span<const Table> tables) {
    const std::string body = formatLatexTables(tables);
    return std::format("% Compile this file with pdflatex, or \\input it after a paper's \\begin{{document}}.\n"
                       "{}{}\n{}\n\\SunderEndDocument\n",
                       formatPreambleComment(body), latexDocumentStart, body);
}

} // namespace sunder
