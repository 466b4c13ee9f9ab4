#include "core/base/text.h"
#include "core/base/version.h"
#include "core/features/listening/listening_figures.h"
#include "core/features/listening/report.h"
#include "core/features/report/html_page.h"
#include "core/features/report/relative_paths.h"
#include "core/io/atomic_directory.h"
#include "core/io/escaping.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

struct NamedFigure {
    std::string name;
    std::string svg;
};

/// Renders the figures of `analysis` as SVG, each with its file name stem.
std::vector<NamedFigure> renderFigures(const ListeningAnalysis& analysis) {
    const ListeningFigures figures = makeListeningFigures(analysis);
    std::vector<NamedFigure> rendered;
    for (const auto& [scale, figure] : std::views::zip(analysis.scales, figures.ratings)) {
        rendered.push_back({scale.scale.key, toSvg(figure)});
    }
    if (!figures.proportions.groups.empty()) {
        rendered.push_back({std::string(getTestKindInfo(analysis.responses.kind).key), toSvg(figures.proportions)});
    }
    const auto getFirstWord = [](const std::string& label) { return toLowerCase(label.substr(0, label.find(' '))); };
    for (const ScatterFigure& figure : figures.correlations) {
        rendered.push_back({getFirstWord(figure.y.label) + "-against-" + getFirstWord(figure.x.label), toSvg(figure)});
    }
    return rendered;
}

std::string formatTableCsv(const Table& table) {
    std::string csv = formatCsvRow(std::vector(std::from_range, table.header | std::views::transform(escapeCsv)));
    const std::string missing = formatFixed(NAN, 0);
    for (std::vector<std::string> cells : table.rows) {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            std::string& cell = cells[column];
            cell = column < table.labelColumnCount ? escapeCsv(cell) : cell == missing ? "" : cell;
        }
        csv += formatCsvRow(cells);
    }
    return csv;
}

void addDesignSection(HtmlPage& page, const ListeningAnalysis& analysis) {
    page.addHeading("The test");
    if (!analysis.plan) {
        page.addParagraph("The answers came without their test, so its sounds and its departures from the standard are "
                          "not known.");
        return;
    }
    const TestPlan& plan = *analysis.plan;
    page.addParagraph(std::format("Test {}, at {} Hz, with each listener's order drawn from seed {}. {}", plan.id,
                                  plan.rateHz, plan.options.seed, getTestKindInfo(plan.options.kind).purpose));
    page.addHeading("Departures from the standard", 3);
    page.addList(analysis.protocolDeviations.empty() ? std::vector<std::string>{"None in the test's design."}
                                                     : analysis.protocolDeviations);
    if (!plan.notes.empty()) {
        page.addHeading("What was done to the audio", 3);
        page.addList(std::vector(std::from_range, plan.notes | std::views::transform(removeAbsolutePaths)));
    }
    const Briefing& briefing = plan.options.briefing;
    for (const auto& [heading, text] :
         {std::pair{"Instructions", &briefing.instructions}, {"Consent text", &briefing.consent}}) {
        if (!text->empty()) {
            page.addHeading(heading, 3);
            for (const auto line : *text | std::views::split('\n')) {
                page.addParagraph(std::string_view(line));
            }
        }
    }
}

} // namespace

void exportListeningReport(const ListeningAnalysis& analysis, const std::filesystem::path& directory,
                           const TaskContext& taskContext) {
    AtomicDirectory output(directory);
    HtmlPage page(analysis.title);
    page.addParagraph(std::format("{}. Analysed by Sunder {}.", formatHeadline(analysis), getVersion()));
    page.addHeading("Findings");
    page.addList(listListeningFindings(analysis));
    const Table setup = makeListeningSetupTable(analysis.plan);
    page.addTable(setup);
    output.writeEntry("setup.csv", formatTableCsv(setup));
    if (!analysis.notes.empty()) {
        page.addHeading("Notes on the answers", 3);
        page.addList(analysis.notes);
    }
    page.addHeading("Figures");
    for (const NamedFigure& figure : renderFigures(analysis)) {
        taskContext.reportProgress("Writing the report", 0.2);
        page.addFigure(figure.svg);
        output.writeEntry(figure.name + ".svg", figure.svg);
    }
    page.addHeading("Tables");
    for (const NamedTable& namedTable : makeListeningTables(analysis)) {
        taskContext.reportProgress("Writing the report", 0.6);
        namedTable.isDetail ? page.addCollapsibleTable(namedTable.table) : page.addTable(namedTable.table);
        output.writeEntry(namedTable.name + ".csv", formatTableCsv(namedTable.table));
    }
    addDesignSection(page, analysis);
    output.writeEntry("report.html", page.render());
    output.writeEntry("answers.csv", formatResponsesCsv(analysis.responses));
    output.writeEntry("analysis.json",
                      serializeAnalysis(analysis).dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    taskContext.throwIfCancelled();
    output.commit();
}

} // namespace sunder
