#include "core/features/report/figures.h"
#include "core/features/report/latex_text.h"
#include "core/features/report/table.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QProcess>
#include <QRegularExpression>
#include <QSet>
#include <QStandardPaths>
#include <QTest>

#include <format>

using namespace sunder;
using namespace sunder::test;

namespace {

std::vector<std::string> listFourteenMethodNames() {
    return {"Noisy",
            "Standard",
            "Sparse",
            "CRE λS 0.5",
            "Spectral subtraction",
            "Wiener",
            "Log-MMSE",
            "Ideal ratio mask (oracle)",
            "Ideal binary mask (oracle)",
            "Μέθοδος Ωμέγας",
            "Шумоподавление Їжак",
            "Dvořák Łódź Nguyễn Wałęsa",
            "降噪 😀",
            "[a_b&50%#$^~{x}\\ \"q\""};
}

/// Each data cell has a unique number from 1000.0, followed by `cellSuffix`.
Table makeFourteenMethodTable(int rowCount, const std::string& cellSuffix) {
    Table table{.caption = "Ελλάδα, Москва",
                .header = {"Score", "Noise"},
                .labelColumnCount = 2,
                .boldCells = {{0, 3}},
                .notes = {"95% intervals."}};
    table.header.append_range(listFourteenMethodNames());
    for (int row = 0; row < rowCount; ++row) {
        table.rows.push_back({row == 0 ? "SDR (dB)" : "", std::format("noise {}", row)});
        for (int column = 0; column < 14; ++column) {
            table.rows.back().push_back(std::format("{}.0{}", 1000 + 14 * row + column, cellSuffix));
        }
    }
    return table;
}

/// Compiles `document` in `directory`. Returns the log if it reports an error or a layout problem, else nothing.
std::string findPdflatexProblems(const TemporaryDirectory& directory, const std::string& document) {
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("TEXMFVAR", QString::fromStdString(directory / "fonts"));
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(directory.path()));
    process.start("pdflatex", {"-interaction=nonstopmode", "-halt-on-error", QString::fromStdString(document)});
    if (!process.waitForFinished(300000)) {
        return "pdflatex did not finish within the timeout";
    }
    const std::string log = readFile(directory / (document + ".log"), 1U << 24U);
    const bool hasProblem = process.exitCode() != 0 || log.contains("Overfull") || log.contains("Missing character") ||
                            log.contains("Float too large") || !log.contains("Output written");
    return hasProblem ? log.substr(log.size() - std::min(log.size(), 3000UZ)) : "";
}

} // namespace

class TableFormatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void csvKeepsNumbersAndEscapesFormulas() {
        const Table table{.header = {"Score", "Noise", "=A1"},
                          .rows = {{"SDR", "a,b", "-1.50"}, {"", "-x", "+0.5"}, {"PESQ", "", "-1+2"}, {"STOI"}},
                          .labelColumnCount = 2};
        QCOMPARE(toCsv(table), "Score,Noise,'=A1\nSDR,\"a,b\",-1.50\nSDR,'-x,+0.5\nPESQ,,'-1+2\nSTOI,,\n");
    }

    void latexHasAFallbackForEachCharacter() {
        QCOMPARE(escapeLatex("é e\u0301 ễ"), "\\'{e} \\'{e} e");
        QCOMPARE(escapeLatex("中😀"), "{[}U+4E2D]{[}U+1F600]");
        QCOMPARE(escapeLatex("μ -1 a-1 --x"), "$\\mu$ $-$1 a-1 -{}-x");
        VERIFY_CONTAINS(escapeLatex("Москва"), "\\fontencoding{T2A}\\selectfont Москва\\else Moskva\\fi");
        VERIFY_CONTAINS(toLatex({.header = {"λόγος"}}), "% Without \\usepackage[LGR,T1]{fontenc}");
        QVERIFY(toLatex({.header = {"λS"}}).starts_with("% Needs \\usepackage{booktabs}.\n\\begin{table}"));
    }

    void splitLatexTablesContainEachCellOnce() {
        for (const int rowCount : {2, 70}) {
            const QString latex = QString::fromStdString(toLatex(makeFourteenMethodTable(rowCount, "")));
            for (int cell = 0; cell < 14 * rowCount; ++cell) {
                QCOMPARE(latex.count(QString("%1.0").arg(1000 + cell)), 1);
            }
            // Two rows fit one transposed tabular. Otherwise, each tabular repeats the label of its first row.
            QCOMPARE(latex.count("\\begin{tabular}") == 1, rowCount == 2);
            QCOMPARE(latex.count("SDR"), latex.count("\\begin{tabular}"));
            VERIFY_CONTAINS(latex.toStdString(), "\\textbf{1001.0}");
        }
    }

    void latexDocumentCompilesAloneAndAsInput() {
        if (QStandardPaths::findExecutable("pdflatex").isEmpty()) {
            QSKIP("pdflatex is not installed.");
        }
        const TemporaryDirectory directory;
        std::string longReason;
        for (int word = 0; word < 600; ++word) {
            longReason += "failure ";
        }
        const std::vector tables{makeFourteenMethodTable(2, ""), makeFourteenMethodTable(10, " !"),
                                 makeFourteenMethodTable(70, " [-0.98, +1.50]"),
                                 Table{.header = {"Score", "Reason", "Rows"},
                                       .rows = {{"SDR", longReason, "1"}, {"PESQ", std::string(200, 'W'), "2"}},
                                       .labelColumnCount = 2}};
        writeFile(directory / "tables.tex", makeLatexDocument(tables), IfExists::Fail);
        QCOMPARE(findPdflatexProblems(directory, "tables"), "");

        writeFile(directory / "copied.tex", toLatex(tables[1]), IfExists::Fail);
        writeFile(directory / "paper.tex",
                  "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
                  "\\input{tables}\\input{copied}\\typeout{AFTER-INPUT}\\end{document}\n",
                  IfExists::Fail);
        QCOMPARE(findPdflatexProblems(directory, "paper"), "");
        VERIFY_CONTAINS(readFile(directory / "paper.log", 1U << 24U), "AFTER-INPUT");
    }

    void svgGivesFourteenSeriesDistinctColors() {
        BarFigure figure{.groups = {"babble"}};
        for (const std::string& name : listFourteenMethodNames()) {
            figure.series.push_back({name, {{1, 0.5, 2}}});
        }
        QSet<QString> colors;
        const QRegularExpression legendSwatch("<rect [^>]*fill=\"(#\\w+)\"");
        for (auto matches = legendSwatch.globalMatch(QString::fromStdString(toSvg(figure))); matches.hasNext();) {
            colors.insert(matches.next().captured(1));
        }
        QCOMPARE(colors.size(), 14);
    }
};

SUNDER_REGISTER_TEST(TableFormatsTest)
#include "table_formats_test.moc"
