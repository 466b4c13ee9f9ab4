#pragma once

#include "core/features/listening/analysis.h"
#include "core/features/report/table.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder {

struct NamedTable {
    std::string name; ///< the file name stem
    Table table;
    bool isDetail = false; ///< collapsed in the HTML report, and omitted from the text summary
};

/// Returns a one-line summary, such as "MUSHRA, 8 items, 20 listeners".
std::string formatHeadline(const ListeningAnalysis& analysis);

/// Returns the results in sentences, the most important first.
std::vector<std::string> listListeningFindings(const ListeningAnalysis& analysis);

/// Descriptions of a test's audio. Each says "not recorded" if the test does not contain the information.
struct ListeningSetup {
    std::string noise;
    std::string snr;
    std::string loudness;
    std::vector<std::pair<std::string, std::string>> trainingData; ///< by system; empty if it is not recorded
};

ListeningSetup describeListeningSetup(const std::optional<TestPlan>& plan);
Table makeListeningSetupTable(const std::optional<TestPlan>& plan);

/// Returns the non-empty result tables, with the main result first.
std::vector<NamedTable> makeListeningTables(const ListeningAnalysis& analysis);

/// Formats the headline, findings, setup, protocol deviations, notes and main tables as Markdown.
std::string formatAnalysisText(const ListeningAnalysis& analysis);

/// Serializes every statistic at full precision. An undefined value is null.
nlohmann::ordered_json serializeAnalysis(const ListeningAnalysis& analysis);

/// Writes report.html, the merged answers.csv, analysis.json, one CSV file per table and one SVG file per figure into
/// the new `directory`. Throws Error.
void exportListeningReport(const ListeningAnalysis& analysis, const std::filesystem::path& directory,
                           const TaskContext& taskContext = {});

} // namespace sunder
