#include "core/features/listening/ratings_header.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/listening/csv_rows.h"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

std::string makeScaleColumn(int scaleIndex) {
    return "stimuli_rating" + std::to_string(scaleIndex + 1);
}

std::string normalizeColumnName(const std::string& cell) {
    std::string name = toLowerCase(cell);
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
    return name;
}

/// Formats a cell for an error message.
std::string quoteCell(std::string_view cell) {
    return '"' + boost::locale::conv::utf_to_utf<char>(std::string(cell.substr(0, 60))) + '"';
}

double parseAbxValue(const std::string& text) {
    const std::string token = toLowerCase(text);
    if (token == "correct" || token == "incorrect") {
        return token == "correct" ? 1 : 0;
    }
    if (token == "undecided" || token == "unknown") {
        return NAN;
    }
    throw Error("has the choice_answer " + quoteCell(text) + ", which is not correct, incorrect, undecided or unknown");
}

void parsePreference(const std::string& text, ResponseRecord& record) {
    const auto* token = std::ranges::find(preferenceTokens, toLowerCase(text));
    if (token == preferenceTokens.end()) {
        throw Error("has the stimuli_rating " + quoteCell(text) + ", which is not first, second or neither");
    }
    record.values[0] = static_cast<double>(token - preferenceTokens.begin()) / 2;
    const std::string pair = record.condition;
    const std::size_t middle = pair.find(pairSeparator);
    if (middle != std::string::npos) {
        record.condition = pair.substr(0, middle);
        record.otherCondition = pair.substr(middle + pairSeparator.size());
    }
    if (record.otherCondition.empty() || record.otherCondition == record.condition) {
        throw Error("has the stimuli " + quoteCell(pair) + ", which are not two names with \" | \" between them");
    }
}

} // namespace

RatingsLayout makeRatingsLayout(TestKind kind, int scaleCount) {
    if (kind == TestKind::Mushra) {
        return {.kind = kind, .condition = "rating_stimulus", .values = {"rating_score"}};
    }
    if (kind == TestKind::Abx) {
        return {kind, "choice_reference", "choice_non_reference", {"choice_answer"}, "choice_time", "choice_comment"};
    }
    if (kind == TestKind::Preference) {
        return {.kind = kind, .condition = "stimuli", .values = {"stimuli_rating"}};
    }
    const auto indices = std::views::iota(0, kind == TestKind::ThreeScale ? 3 : scaleCount);
    return {.kind = kind,
            .condition = "stimuli",
            .values = {std::from_range, indices | std::views::transform(makeScaleColumn)}};
}

std::optional<RatingsHeader> RatingsHeader::parse(std::span<const std::string> cells) {
    const auto isTrialColumn = [](const std::string& cell) {
        return cell.size() == trialColumn.size() && normalizeColumnName(cell) == trialColumn;
    };
    if (std::ranges::none_of(cells, isTrialColumn)) {
        return {};
    }
    RatingsHeader header;
    header.columnCount_ = cells.size();
    for (std::size_t column = 0; column < cells.size(); ++column) {
        header.columns_.emplace(normalizeColumnName(cells[column]), column);
    }
    const int scaleCount = header.countNumberedScales();
    const TestKind likertKind = scaleCount == 0   ? TestKind::Preference
                                : scaleCount == 3 ? TestKind::ThreeScale
                                                  : TestKind::MultiScale;
    const auto hasColumn = [&](std::string_view name) { return name.empty() || header.columns_.contains(name); };
    for (const TestKind kind : {TestKind::Mushra, TestKind::Abx, likertKind}) {
        header.layout_ = makeRatingsLayout(kind, scaleCount);
        const RatingsLayout& layout = header.layout_;
        if (hasColumn(layout.condition) && hasColumn(layout.otherCondition) &&
            std::ranges::all_of(layout.values, hasColumn)) {
            header.locateColumns();
            return header;
        }
    }
    return {};
}

int RatingsHeader::countNumberedScales() const {
    const auto count = std::ranges::count_if(columns_ | std::views::keys, [](std::string_view name) {
        constexpr std::string_view prefix = "stimuli_rating";
        return name.starts_with(prefix) && name.size() > prefix.size() &&
               name.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
    });
    if (count > listeningLimits::scales) {
        throw Error(std::format("has {} rating scales, and the limit is {}", count, listeningLimits::scales));
    }
    return static_cast<int>(count);
}

void RatingsHeader::locateColumns() {
    const auto findColumn = [&](std::string_view name) { return columns_.find(name)->second; };
    std::vector<std::string_view> required{trialColumn, sessionColumn, layout_.condition, layout_.otherCondition};
    required.append_range(layout_.values);
    // webMUSHRA writes the questionnaire between these two columns.
    const std::size_t first = columns_.contains(testColumn) ? findColumn(testColumn) + 1 : 0;
    const std::size_t end = findColumn(trialColumn);
    for (const auto& [name, column] : columns_) {
        if (name.empty()) {
            continue;
        }
        if (std::ranges::contains(required, name)) {
            lastRequiredColumn_ = std::max(lastRequiredColumn_, column);
        } else if (column >= first && column < end && name != listenerCodeColumn && name != layout_.time &&
                   name != layout_.comment) {
            questionnaireColumns_.emplace_back(name, column);
        }
    }
}

ResponseRecord RatingsHeader::parseRow(std::span<const std::string> cells) const {
    // An unquoted "85,5" shifts the time into the last column, and the only extra cell is then empty.
    if (cells.size() > columnCount_ && !std::ranges::all_of(cells.subspan(columnCount_ - 1), &std::string::empty)) {
        throw Error("has more cells than the header. Put quotes around a cell that contains the separator");
    }
    ResponseRecord record{.test = getCell(cells, testColumn),
                          .listener = getCell(cells, sessionColumn),
                          .listenerCode = getCell(cells, listenerCodeColumn),
                          .trial = requireCell(cells, trialColumn),
                          .condition = requireCell(cells, layout_.condition),
                          .milliseconds = parseCsvNumber(getCell(cells, layout_.time)).value_or(NAN),
                          .comment = getCell(cells, layout_.comment)};
    if (kind() == TestKind::Abx) {
        record.otherCondition = requireCell(cells, layout_.otherCondition);
        record.values[0] = parseAbxValue(requireCell(cells, layout_.values[0]));
    } else if (kind() == TestKind::Preference) {
        parsePreference(requireCell(cells, layout_.values[0]), record);
    } else {
        record.values.resize(std::max(record.values.size(), layout_.values.size()));
        for (int scaleIndex = 0; scaleIndex < scaleCount(); ++scaleIndex) {
            record.values[scaleIndex] = parseScore(cells, scaleIndex);
        }
    }
    if (std::string lower = toLowerCase(record.condition); isReservedCondition(lower)) {
        record.condition = std::move(lower);
    }
    return record;
}

std::string RatingsHeader::joinQuestionnaire(std::span<const std::string> cells) const {
    std::string text;
    for (const std::size_t column : questionnaireColumns_ | std::views::values) {
        text += '\n' + cells[column]; // parseRow() has required trial_id, which comes later
    }
    return text;
}

QuestionnaireAnswers RatingsHeader::parseQuestionnaire(std::span<const std::string> cells) const {
    QuestionnaireAnswers answers;
    for (const auto& [name, column] : questionnaireColumns_ | std::views::take(listeningLimits::questionnaireColumns)) {
        if (!cells[column].empty()) {
            answers.emplace(name, cells[column]);
        }
    }
    return answers;
}

bool RatingsHeader::isTruncated(std::size_t cellCount) const {
    return cellCount < columnCount_ && cellCount <= requiredCellCount();
}

std::string RatingsHeader::getCell(std::span<const std::string> cells, std::string_view name) const {
    const auto [first, last] = columns_.equal_range(name);
    if (first != last && std::next(first) != last) {
        throw Error(std::format("has two values of {}, as the header has that column twice", name));
    }
    return first != last && first->second < cells.size() ? cells[first->second] : std::string();
}

std::string RatingsHeader::requireCell(std::span<const std::string> cells, std::string_view name) const {
    std::string text = getCell(cells, name);
    if (text.empty()) {
        throw Error(std::format("has no {}", name));
    }
    return text;
}

double RatingsHeader::parseScore(std::span<const std::string> cells, int scaleIndex) const {
    const std::string& name = layout_.values[scaleIndex];
    const std::string text = requireCell(cells, name);
    // A multi-scale file does not declare the ranges of its scales.
    const auto& scales = getTestKindInfo(kind()).scales;
    const int low = scales.empty() ? -999 : scales[scaleIndex].low;
    const int high = scales.empty() ? 999 : scales[scaleIndex].high;
    const std::optional<double> value = parseCsvNumber(text);
    if (!value || *value < low || *value > high) {
        throw Error(
            std::format("has the {} {}, which is not a number from {} to {}", name, quoteCell(text), low, high));
    }
    return *value;
}

} // namespace sunder
