#include "core/features/report/figures.h"
#include "core/features/report/html_page.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>
#include <QXmlStreamReader>

#include <limits>

using namespace sunder;
using namespace sunder::test;

namespace {

bool isWellFormedSvg(const std::string& svg) {
    QXmlStreamReader reader(QByteArray::fromStdString(svg));
    while (!reader.atEnd()) {
        reader.readNext();
    }
    return !reader.hasError() && !svg.contains("nan");
}

} // namespace

class ReportEscapingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void escapesNamesInEveryFormat() {
        const std::string name = "<b>a_b|50% & \\x";
        const Table table{.caption = name, .header = {"λS", "N"}, .rows = {{name, "1.0"}}, .boldCells = {{0, 1}}};
        VERIFY_CONTAINS(toMarkdown(table), "| &lt;b&gt;a\\_b\\|50% &amp; \\\\x | **1.0** |");
        VERIFY_CONTAINS(toLatex(table), "a\\_b\\textbar{}50\\% \\& \\textbackslash{}x & \\textbf{1.0} \\\\");
        VERIFY_CONTAINS(toLatex(table), "$\\lambda_S$ & N");

        const double notANumber = std::numeric_limits<double>::quiet_NaN();
        HtmlPage page(name);
        for (const std::string& svg :
             {toSvg(
                  BarFigure{name, {name}, {name, "b"}, {{name, {{1, 0.5, 2}, {notANumber, notANumber, notANumber}}}}}),
              toSvg(ScatterFigure{name, {name}, {name}, {{name, {{1, 1, name}, {notANumber, 2}}}, {"empty"}}, true}),
              toSvg(BoxFigure{name, {name, {{0, 100}}}, {{name, 5, 20, 30, 40, 60, {99}, Interval{31, 25, 37}}}}),
              toSvg(BarFigure{})}) {
            QVERIFY2(isWellFormedSvg(svg), svg.c_str());
            page.addFigure(svg, name);
        }
        page.addTable({.caption = name, .header = {name}, .rows = {{name}}, .notes = {name}});
        page.addHeading(name);
        page.addAudioPlayers(std::vector<HtmlPage::AudioExample>{{name, makeSyntheticSpeech(1, 1)}}, 16000);
        QVERIFY(!page.render().contains("<b>"));
        VERIFY_CONTAINS(page.render(), "data:audio/flac;base64,ZkxhQ"); // "fLaC"
        QCOMPARE(formatFixed(-0.001, 2) + formatSigned(0.001, 2) + formatSigned(0.5, 1), "0.000.00+0.5");
    }
};

SUNDER_REGISTER_TEST(ReportEscapingTest)
#include "report_escaping_test.moc"
