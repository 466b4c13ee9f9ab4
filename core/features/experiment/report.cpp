#include "core/features/experiment/report.h"

#include "core/base/error.h"
#include "core/features/experiment/experiment_figures.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/report_protocol.h"
#include "core/features/report/html_page.h"
#include "core/model/parameters.h"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

constexpr int sdrColumn = 0;
constexpr int exampleSeconds = 10;
constexpr Index pairedExampleCount = 3;
constexpr int maxScatterPoints = 2000;

class ExperimentReportBuilder {
public:
    explicit ExperimentReportBuilder(const ReportContents& contents)
        : contents_(contents), plan_(contents.results.plan) {}

    std::string render(const TaskContext& taskContext) {
        addProtocol();
        page_.addHeading("Scores");
        addTables(contents_.tables.overview);
        addTables(contents_.tables.systems);
        addTables(contents_.tables.scores);
        addBars(SummaryQuantity::Mean);
        if (!contents_.tables.improvements.empty()) {
            page_.addHeading("Gains");
            addTables(contents_.tables.improvements);
            addBars(SummaryQuantity::Improvement);
            page_.addHeading("Each utterance");
            addScatters();
        }
        if (!contents_.tables.tuning.empty()) {
            page_.addHeading("Chosen settings");
            addTables(contents_.tables.tuning);
        }
        page_.addHeading("Audio examples");
        addExamples(taskContext);
        page_.addHeading("Other scores");
        for (const Table& table : contents_.tables.others) {
            page_.addCollapsibleTable(table);
        }
        addTables(contents_.tables.undefined);
        page_.addHeading("Repeating the run");
        addReproductionSection();
        return page_.render();
    }

private:
    void addTables(std::span<const Table> tables) {
        for (const Table& table : tables) {
            page_.addTable(table);
        }
    }

    void addProtocol() {
        page_.addParagraph(describeProtocol(plan_));
        page_.addParagraph(
            "The paper is K. Kwon, J. W. Shin and N. S. Kim, “Target Source Separation Based on "
            "Discriminative Nonnegative Matrix Factorization Incorporating Cross-Reconstruction Error”.");
        if (!plan_.warnings.empty()) {
            page_.addParagraph("These files have warnings:");
            const auto redact = [&](const std::string& warning) { return redactCorpusPaths(plan_, warning); };
            page_.addList(std::vector(std::from_range, plan_.warnings | std::views::transform(redact)));
        }
    }

    /// Adds a figure for each SNR, for SDR and for each PESQ variant.
    void addBars(SummaryQuantity quantity) {
        const std::string caption =
            quantity == SummaryQuantity::Improvement
                ? "Over " + plan_.conditions[plan_.baseline].label + ", with 95% paired bootstrap intervals."
                : "Means with 95% bootstrap intervals.";
        for (const auto& [index, column] : plan_.columns() | std::views::enumerate) {
            if (index != sdrColumn && (!column.isPesq || plan_.options.pesq.command.empty())) {
                continue;
            }
            for (int snr = 0; snr < std::ssize(plan_.options.snrsDb); ++snr) {
                const BarFigure figure =
                    makeSummaryBarFigure(plan_, contents_.summary, snr, static_cast<int>(index), quantity);
                page_.addFigure(toSvg(figure), caption);
            }
        }
    }

    [[nodiscard]] ScatterFigure makeSdrScatterFigure(int snr, int condition) const {
        const UtteranceScatterOptions options{.slice = {snr, allNoises, condition, sdrColumn},
                                              .referenceCondition = plan_.baseline,
                                              .utteranceStride = computeScatterStride()};
        ScatterFigure figure = makeUtteranceScatter(contents_.results, options).figure;
        figure.title = "SDR" + plan_.formatSnrSuffix(snr);
        figure.x.label = plan_.conditions[plan_.baseline].label + " (dB)";
        figure.y.label = plan_.conditions[condition].label + " (dB)";
        return figure;
    }

    [[nodiscard]] std::size_t computeScatterStride() const {
        return (plan_.corpus.speech.test.size() * plan_.corpus.noises.size() + maxScatterPoints - 1) / maxScatterPoints;
    }

    void addScatters() {
        page_.addParagraph(
            "A point above the line is an utterance on which the method beats " +
            plan_.conditions[plan_.baseline].label + '.' +
            (plan_.corpus.noises.size() > 1 ? " Colours are noises here." : "") +
            (computeScatterStride() > 1 ? std::format(" One utterance in {} is drawn.", computeScatterStride()) : ""));
        for (int snr = 0; snr < std::ssize(plan_.options.snrsDb); ++snr) {
            for (const int condition : listShownConditions(plan_, SummaryQuantity::Improvement)) {
                page_.addFigure(toSvg(makeSdrScatterFigure(snr, condition)));
            }
        }
    }

    void addExample(const CellIndex& cell, int utterance, const TaskContext& taskContext) {
        const RenderedUtterance rendered = renderUtterance(contents_.directory, plan_, cell, utterance, taskContext);
        const Mixture& mixture = *rendered.mixture;
        const Index length = std::min<Index>(mixture.samples.size(), exampleSeconds * mixture.rateHz);
        std::vector<std::string> missingLabels;
        std::vector<HtmlPage::AudioExample> examples{{"Clean speech", mixture.speech->head(length)}};
        for (int condition = 0; condition < std::ssize(plan_.conditions); ++condition) {
            if (!rendered.failures[condition].empty()) {
                missingLabels.push_back(plan_.conditions[condition].label);
                continue;
            }
            const double sdr =
                contents_.results.cells.at({cell.snr, cell.noise, condition}).columns[sdrColumn].values[utterance];
            examples.push_back({plan_.conditions[condition].label + ": SDR " + formatFixed(sdr, 1) + " dB",
                                rendered.estimates[condition].head(length)});
        }
        page_.addHeading(plan_.formatMixtureName(cell, utterance), 3);
        page_.addAudioPlayers(examples, mixture.rateHz);
        if (!missingLabels.empty()) {
            page_.addParagraph("There is no output of " + boost::join(missingLabels, ", ") + '.');
        }
    }

    void addExamples(const TaskContext& taskContext) {
        page_.addParagraph(
            std::string(plan_.isPaired() ? "The examples are"
                                         : "One utterance for each noise, at the lowest SNR. They are") +
            " spaced evenly through the test set, and not chosen by score. They are the corpus's audio, so its terms "
            "apply to this page.");
        const auto snr =
            static_cast<int>(std::ranges::min_element(plan_.options.snrsDb) - plan_.options.snrsDb.begin());
        const Index utteranceCount = std::ssize(plan_.corpus.speech.test);
        const Index exampleCount =
            plan_.isPaired() ? std::min(pairedExampleCount, utteranceCount) : std::ssize(plan_.corpus.noises);
        try {
            for (int i = 0; i < exampleCount; ++i) {
                addExample({snr, plan_.isPaired() ? 0 : i}, static_cast<int>(i * utteranceCount / exampleCount),
                           taskContext);
            }
        } catch (const Error& error) {
            page_.addParagraph("The examples could not be made. " + redactCorpusPaths(plan_, error.what()));
        }
    }

    [[nodiscard]] Table makeSettingsTable() const {
        Table table{.caption = "Every setting, with the grids that were searched", .header = {"Setting"}};
        std::vector<Condition> methods = plan_.conditions;
        std::erase_if(methods, [](const Condition& condition) { return !condition.settings; });
        table.header.append_range(methods | std::views::transform(&Condition::label));
        table.labelColumnCount = table.header.size();
        for (const Parameter& parameterInfo : getParameters()) {
            const auto usesParameter = [&](const Condition& condition) {
                return getMethod(condition.settings->method).usesParameter(parameterInfo.key);
            };
            if (parameterInfo.stage == Stage::Mixing || std::ranges::none_of(methods, usesParameter)) {
                continue;
            }
            std::vector row{std::string(parameterInfo.key)};
            for (const Condition& condition : methods) {
                Settings settings = *condition.settings;
                settings.windowSamples = resolveWindowSamples(settings);
                const auto axis = std::ranges::find(condition.axes, parameterInfo.key, &TuningAxis::key);
                std::string text;
                for (const double value :
                     axis != condition.axes.end() ? axis->values : std::vector{parameterInfo.get(settings)}) {
                    text += (text.empty() ? "" : ", ") + parameterInfo.format(value);
                }
                row.push_back(usesParameter(condition) ? text : "–");
            }
            table.rows.push_back(std::move(row));
        }
        return table;
    }

    [[nodiscard]] Table makeFilesTable() const {
        Table table{.caption = "Every recording",
                    .header = {"Source", "Split", "Name", "Seconds", "SHA-256"},
                    .labelColumnCount = 5};
        const auto add = [&](const Splits& splits) {
            for (const auto& [part, partName] : std::views::zip(splits.parts(), Splits::partNames)) {
                for (const auto& [name, source, hash] : *part) {
                    const std::string seconds =
                        source.range ? std::format("{} to {}", source.range->startSeconds, source.range->endSeconds)
                                     : "all";
                    table.rows.push_back({splits.name, partName, name, seconds, hash});
                }
            }
        };
        add(plan_.corpus.speech);
        std::ranges::for_each(plan_.corpus.noises, add);
        return table;
    }

    void addReproductionSection() {
        page_.addParagraph("Run this in the directory that holds the corpus. Absolute paths were reduced to names.");
        page_.addCode(formatExperimentCommand(makeRelativeOptions(plan_.options), "repeat"));
        page_.addParagraph(describeComputation(plan_));
        if (const Table settings = makeSettingsTable(); !settings.rows.empty()) {
            page_.addTable(settings);
        }
        page_.addCollapsibleTable(makeFilesTable());
    }

    const ReportContents& contents_;
    const ExperimentPlan& plan_;
    HtmlPage page_{"Speech separation experiment"};
};

} // namespace

std::string renderExperimentReport(const ReportContents& contents, const TaskContext& taskContext) {
    return ExperimentReportBuilder(contents).render(taskContext);
}

} // namespace sunder
