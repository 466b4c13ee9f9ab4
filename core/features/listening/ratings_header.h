#pragma once

#include "core/features/listening/response_table.h"

#include <map>

namespace sunder {

/// The columns that webMUSHRA writes for one kind of test.
struct RatingsLayout {
    TestKind kind = TestKind::Mushra;
    std::string condition;
    std::string otherCondition;
    std::vector<std::string> values;
    std::string time = "rating_time";
    std::string comment = "rating_comment";
};

inline constexpr std::string_view testColumn = "session_test_id";
inline constexpr std::string_view sessionColumn = "session_uuid";
inline constexpr std::string_view trialColumn = "trial_id";

/// `scaleCount` applies to TestKind::MultiScale only.
RatingsLayout makeRatingsLayout(TestKind kind, int scaleCount);

/// The header row of a ratings file. It maps the cells of each later row to a ResponseRecord. The caller prepends "row
/// N" to error messages.
class RatingsHeader {
public:
    /// Returns nullopt if `cells` match no layout. Throws Error if there are more than listeningLimits::scales scales.
    static std::optional<RatingsHeader> parse(std::span<const std::string> cells);

    [[nodiscard]] TestKind kind() const { return layout_.kind; }
    [[nodiscard]] int scaleCount() const { return static_cast<int>(layout_.values.size()); }
    [[nodiscard]] std::size_t columnCount() const { return columnCount_; }
    [[nodiscard]] bool hasSessionColumn() const { return columns_.contains(sessionColumn); }
    [[nodiscard]] std::size_t requiredCellCount() const { return lastRequiredColumn_ + 1; }

    /// Throws Error for a missing or invalid cell.
    [[nodiscard]] ResponseRecord parseRow(std::span<const std::string> cells) const;

    /// Concatenates the questionnaire cells other than the listener code, each preceded by a line feed.
    [[nodiscard]] std::string joinQuestionnaire(std::span<const std::string> cells) const;

    /// Returns the same cells by column name. parseRow() must have accepted `cells`.
    [[nodiscard]] QuestionnaireAnswers parseQuestionnaire(std::span<const std::string> cells) const;

    /// Whether a row of `cellCount` cells lacks columns, and ends in or before the last cell that parseRow() requires.
    [[nodiscard]] bool isTruncated(std::size_t cellCount) const;

private:
    [[nodiscard]] std::string getCell(std::span<const std::string> cells, std::string_view name) const;
    [[nodiscard]] std::string requireCell(std::span<const std::string> cells, std::string_view name) const;
    [[nodiscard]] double parseScore(std::span<const std::string> cells, int scaleIndex) const;
    [[nodiscard]] int countNumberedScales() const;
    void locateColumns();

    RatingsLayout layout_;
    std::multimap<std::string, std::size_t, std::less<>> columns_;
    std::vector<std::pair<std::string, std::size_t>> questionnaireColumns_; ///< names and indices, sorted by name
    std::size_t columnCount_ = 0;
    std::size_t lastRequiredColumn_ = 0;
};

} // namespace sunder
