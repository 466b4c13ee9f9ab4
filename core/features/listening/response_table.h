#pragma once

#include "core/base/task_context.h"
#include "core/features/listening/test_plan.h"

#include <array>
#include <memory>

namespace sunder {

/// One row of a ratings file.
struct ResponseRecord {
    std::string test;
    std::string listener;     ///< the session_uuid, which identifies one listener session
    std::string listenerCode; ///< the listener code; may be empty
    std::string trial;
    std::string condition;
    std::string otherCondition; ///< the second condition of an ABX or a preference
    /// One value per scale, zero-padded to at least three. ABX: 1 is correct, 0 incorrect and NaN unanswered.
    /// Preference: 1 prefers `condition`, 0 prefers `other` and 0.5 is a tie.
    std::vector<double> values = std::vector<double>(3);
    double milliseconds = NAN; ///< response time
    std::string comment;
    int row = 0; ///< 1-based row number in the source file
    /// The listener's answers, or null if there are none. Consecutive records share them.
    std::shared_ptr<const QuestionnaireAnswers> questionnaire;

    /// Returns `trial` without the "#n" suffix that distinguishes the trials of one item.
    [[nodiscard]] std::string itemId() const { return trial.substr(0, trial.rfind('#')); }
};

/// The records of one ratings file, or of several after merging.
struct ResponseTable {
    std::string source; ///< the file name for messages
    TestKind kind = TestKind::Mushra;
    std::vector<ResponseRecord> records;
    std::vector<std::string> notes;    ///< records that merging dropped, with the reason
    std::vector<std::string> warnings; ///< skipped rows, and properties that were inferred
    int scaleCount = 0;                ///< 0 unless `kind` is TestKind::MultiScale
};

namespace listeningLimits {
inline constexpr std::uintmax_t ratingsBytes = 100'000'000;
inline constexpr std::size_t responseRecords = 1'000'000;
inline constexpr int scales = 20;
inline constexpr std::size_t questionnaireColumns = 50; ///< further columns, in name order, are ignored
} // namespace listeningLimits

/// Trials whose id has this prefix are excluded from the analysis.
inline constexpr std::string_view trainingPrefix = "training";

/// The questionnaire column for ResponseRecord::listenerCode.
inline constexpr std::string_view listenerCodeColumn = "listener_code";

/// Separates the two conditions of a preference trial, which are in playback order.
inline constexpr std::string_view pairSeparator = " | ";

/// The CSV spellings of the preference values 0, 0.5 and 1.
inline constexpr std::array<std::string_view, 3> preferenceTokens = {"second", "neither", "first"};

/// Parses webMUSHRA's mushra.csv, paired_comparison.csv or lss.csv, including copies saved by a spreadsheet. Throws an
/// Error with the row and the cause; the caller prepends the file name.
ResponseTable parseResponses(std::string_view bytes, const TaskContext& taskContext = {});

/// Reads and parses `file` as parseResponses() does. Errors and warnings include the file name.
ResponseTable readResponses(const std::filesystem::path& file, const TaskContext& taskContext = {});

/// Returns the sorted names of the questionnaire columns that have an answer, without the listener code.
std::vector<std::string> listQuestionnaireColumns(const ResponseTable& responses);

/// Serializes `responses` in the layout that parseResponses() reads.
std::string formatResponsesCsv(const ResponseTable& responses);

/// Merges `tables` into one sorted table, so that the result is independent of their order. Drops duplicate rows and
/// training trials. If a listener code has several sessions, only the one with the most records is retained.
/// Throws Error if the test kinds differ, or if one session has conflicting responses to a question.
ResponseTable mergeResponses(std::vector<ResponseTable> tables, const TaskContext& taskContext = {});

/// Returns the CSV files in `directory`, sorted, or an empty list if `directory` does not exist.
std::vector<std::filesystem::path> listResponseFiles(const std::filesystem::path& directory);

/// Throws Error if the test kind or a test id in `responses` differs from that of `plan`.
void validateResponses(const TestPlan& plan, const ResponseTable& responses);

/// Copies `files` into the answers directory of `plan`. Throws Error, and copies nothing, if a file is unreadable,
/// belongs to another test or conflicts with saved responses. Returns the files' warnings, which the caller must show.
std::vector<std::string> importResponses(const TestPlan& plan, std::span<const std::filesystem::path> files,
                                         const TaskContext& taskContext = {});

} // namespace sunder
