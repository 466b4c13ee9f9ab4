#include "core/features/listening/report.h"
#include "core/features/listening/report_format.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace sunder {
namespace {

/// Lists the distinct finite `values`, or gives their range if there are more than `maxListedCount`.
std::string formatRecordedValues(const std::vector<double>& values, std::string_view unit, std::size_t maxListedCount) {
    std::set<double> distinct;
    for (const double value : values) {
        if (std::isfinite(value)) {
            distinct.insert(std::round(10 * value) / 10);
        }
    }
    if (distinct.empty()) {
        return unrecordedText;
    }
    std::vector<std::string> texts(distinct.size());
    std::ranges::transform(distinct, texts.begin(), [](double value) { return formatFixed(value, 1); });
    return texts.size() > maxListedCount ? std::format("{} to {} {}", texts.front(), texts.back(), unit)
                                         : std::format("{} {}", formatNameEnumeration(texts), unit);
}

} // namespace

ListeningSetup describeListeningSetup(const std::optional<TestPlan>& plan) {
    ListeningSetup setup{.noise = unrecordedText, .snr = unrecordedText, .loudness = unrecordedText};
    if (!plan) {
        return setup;
    }
    std::set<std::string> noises;
    std::vector<double> snrsDb, loudnessesLufs;
    for (const ListeningItem& item : plan->items) {
        noises.insert(item.noise);
        snrsDb.push_back(item.snrDb);
        loudnessesLufs.append_range(item.stimuli | std::views::transform(&Stimulus::lufs));
    }
    noises.erase("");
    if (!noises.empty()) {
        setup.noise = formatNameEnumeration(std::vector(noises.begin(), noises.end()), 12);
    }
    setup.snr = formatRecordedValues(snrsDb, "dB", 5);
    setup.loudness = std::format("{}; {} between conditions", formatRecordedValues(loudnessesLufs, "LUFS", 1),
                                 plan->options.equalLoudness ? "matched" : "not matched");
    for (const auto& [condition, data] : std::views::zip(plan->conditions, plan->trainingData)) {
        setup.trainingData.emplace_back(condition, data.empty() ? unrecordedText : data);
    }
    return setup;
}

Table makeListeningSetupTable(const std::optional<TestPlan>& plan) {
    const ListeningSetup setup = describeListeningSetup(plan);
    Table table{
        .caption = "Noise, SNR, loudness and training data", .header = {"Property", "Value"}, .labelColumnCount = 2};
    const auto addRow = [&](const std::string& property, const std::string& value) {
        table.rows.push_back({property, value});
    };
    addRow("Noise", setup.noise);
    addRow("SNR", setup.snr);
    addRow("Loudness", setup.loudness);
    for (const auto& [condition, data] : setup.trainingData) {
        addRow("Training data of " + condition, data);
    }
    if (setup.trainingData.empty()) {
        addRow("Training data", unrecordedText);
    }
    return table;
}

} // namespace sunder
