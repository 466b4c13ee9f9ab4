#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/listening/csv_rows.h"
#include "core/features/listening/ratings_header.h"
#include "core/features/listening/text_decoding.h"
#include "core/io/escaping.h"
#include "core/io/files.h"
#include "core/io/hash.h"

#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace sunder {
namespace {

/// The header row must start within this many bytes.
constexpr std::size_t maxHeaderOffsetBytes = 1U << 16U;

struct TableStart {
    std::size_t offset = 0;
    int rowsAbove = 0;
    char separator = ',';
};

/// Searches for the header line by line. A title above it may be invalid CSV, and an unmatched quote there would make a
/// CSV parser consume the header.
TableStart findTable(std::string_view text) {
    for (TableStart start; start.offset < std::min(text.size(), maxHeaderOffsetBytes); ++start.rowsAbove) {
        const std::string_view rest = text.substr(start.offset, maxHeaderOffsetBytes);
        const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
        bool found = false;
        for (const char separator : toLowerCase(line).contains("trial") ? std::string_view(",;\t|") : "") {
            forEachCsvRow(line, separator, [&](std::span<const std::string> cells, int) {
                found = RatingsHeader::parse(cells).has_value();
            });
            if (found) {
                start.separator = separator;
                return start;
            }
        }
        start.offset += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
    }
    throw Error("has no header row of ratings. It needs the columns trial_id, rating_stimulus and rating_score, or "
                "those of webMUSHRA's paired_comparison.csv or lss.csv");
}

struct ParsedRow {
    ResponseRecord record;
    std::string questionnaire; ///< set only if the row has no session_uuid
    bool isTruncated = false;
    bool hasSessionColumn = false;
};

/// Assigns ResponseRecord::listener to one respondent's `records`, and returns the number of sessions. A session ends
/// where a question repeats. Its id is a hash of its values and response times, so that a copy in another file gets the
/// same id.
int assignSessionIds(const std::string& respondent, std::span<ResponseRecord* const> records) {
    int sessionCount = 0;
    for (auto first = records.begin(); first != records.end(); ++sessionCount) {
        std::map<std::pair<std::string, std::string>, const ResponseRecord*> questions;
        auto end = first;
        while (end != records.end() &&
               questions.emplace(std::pair((*end)->trial, (*end)->condition + '\n' + (*end)->otherCondition), *end)
                   .second) {
            ++end;
        }
        std::string content = respondent;
        for (const auto& [question, record] : questions) {
            content +=
                std::format("\n{}\n{}\n{}\n{}", question.first, question.second, record->values, record->milliseconds);
        }
        const std::string id = "sitting-" + computeSha256(content).substr(0, 12);
        for (; first != end; ++first) {
            (*first)->listener = id;
        }
    }
    return sessionCount;
}

/// Parses the rows of one table. Errors include the row number.
class TableParser {
public:
    explicit TableParser(char separator) : separator_(separator) {}

    void addRow(std::span<const std::string> cells, int row) {
        if (shortRow_) {
            throw Error(shortRow_->second); // an interrupted write explains only the last row
        }
        try {
            parseRow(cells, row);
        } catch (const Error& error) {
            const std::string message = std::format("row {} {}", row, error.what());
            if (rows_.empty() || !header_->isTruncated(cells.size())) {
                throw Error(message);
            }
            shortRow_.emplace(row, message);
        }
    }

    ResponseTable finish() && {
        removeTruncatedRows();
        if (rows_.empty()) {
            throw Error("has a header but no complete ratings");
        }
        identifySessions();
        responses_.records.append_range(rows_ | std::views::transform(&ParsedRow::record) | std::views::as_rvalue);
        return std::move(responses_);
    }

private:
    void parseRow(std::span<const std::string> cells, int row) {
        if (std::optional<RatingsHeader> next = RatingsHeader::parse(cells)) {
            if (header_ && (next->kind() != responses_.kind || next->scaleCount() != header_->scaleCount())) {
                throw Error("starts the results of another kind of test");
            }
            header_ = std::move(next);
            lastAnswerCells_.reset();
            responses_.kind = header_->kind();
            responses_.scaleCount = responses_.kind == TestKind::MultiScale ? header_->scaleCount() : 0;
        } else if (rows_.size() == listeningLimits::responseRecords) {
            throw Error(std::format("exceeds the limit of {} answers", listeningLimits::responseRecords));
        } else if (header_) {
            if (containsSeveralRecords(cells)) {
                throw Error("has a stray quote, which joins the following rows to one of its cells. Remove the quote");
            }
            ParsedRow parsed{.record = header_->parseRow(cells),
                             .isTruncated = header_->isTruncated(cells.size()),
                             .hasSessionColumn = header_->hasSessionColumn()};
            parsed.record.row = row;
            parsed.record.questionnaire = shareAnswers(cells);
            if (parsed.record.listener.empty()) {
                parsed.questionnaire = header_->joinQuestionnaire(cells);
            }
            rows_.push_back(std::move(parsed));
        }
    }

    /// Every row of a session repeats its answers, so they are parsed only if they differ from the previous row's.
    std::shared_ptr<const QuestionnaireAnswers> shareAnswers(std::span<const std::string> cells) {
        std::string answerCells = header_->joinQuestionnaire(cells);
        if (answerCells == lastAnswerCells_) {
            return rows_.back().record.questionnaire;
        }
        lastAnswerCells_ = std::move(answerCells);
        QuestionnaireAnswers answers = header_->parseQuestionnaire(cells);
        return answers.empty() ? nullptr : std::make_shared<const QuestionnaireAnswers>(std::move(answers));
    }

    /// Detects rows joined by two stray quotes, which is valid CSV. Unlike the lines of a multi-line comment, the
    /// joined lines parse as records.
    [[nodiscard]] bool containsSeveralRecords(std::span<const std::string> cells) const {
        const auto isLineBreak = [](char c) { return c == '\r' || c == '\n'; };
        if (std::ranges::none_of(cells | std::views::join, isLineBreak)) {
            return false;
        }
        const std::string text(std::from_range, cells | std::views::join_with(separator_));
        std::vector<std::string> lines;
        boost::split(lines, text, isLineBreak, boost::token_compress_on);
        int recordCount = 0;
        for (const std::string& line : lines) {
            std::vector<std::string> lineCells;
            boost::split(lineCells, line, [this](char c) { return c == separator_; });
            lineCells.resize(std::min(lineCells.size(), header_->columnCount()));
            if (lineCells.size() >= header_->requiredCellCount() && isRecord(lineCells) && ++recordCount == 2) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool isRecord(std::span<const std::string> cells) const {
        try {
            std::ignore = header_->parseRow(cells);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    void removeTruncatedRows() {
        std::vector<int> removed(std::from_range,
                                 rows_ | std::views::filter(&ParsedRow::isTruncated) |
                                     std::views::transform([](const ParsedRow& parsed) { return parsed.record.row; }));
        // If most rows omit the optional columns, the omission is intentional and not truncation.
        if (removed.size() > 1 && 2 * removed.size() > rows_.size()) {
            removed.clear();
        } else {
            std::erase_if(rows_, [](const ParsedRow& parsed) { return parsed.isTruncated; });
        }
        if (shortRow_) {
            removed.push_back(shortRow_->first);
        }
        constexpr std::size_t maxNamedRows = 20;
        for (const int row : removed | std::views::take(maxNamedRows)) {
            responses_.warnings.push_back(std::format("row {} is truncated, and is not counted.", row));
        }
        if (removed.size() > maxNamedRows) {
            responses_.warnings.push_back(
                std::format("more truncated rows, not counted: {}.", removed.size() - maxNamedRows));
        }
    }

    /// webMUSHRA writes session_uuid only to mushra.csv, and only since 2022. Some installations leave it empty.
    void identifySessions() {
        const auto lacksId = [](const ParsedRow& parsed) { return parsed.record.listener.empty(); };
        const auto emptyCell = std::ranges::find_if(
            rows_, [&](const ParsedRow& parsed) { return parsed.hasSessionColumn && lacksId(parsed); });
        if (emptyCell != rows_.end() && !std::ranges::all_of(rows_, lacksId)) {
            throw Error(std::format("row {} has no session_uuid, although other rows have one", emptyCell->record.row));
        }
        std::map<std::string, std::vector<ResponseRecord*>> recordsByRespondent;
        for (ParsedRow& parsed : rows_) {
            if (lacksId(parsed)) {
                recordsByRespondent[parsed.record.listenerCode + parsed.questionnaire].push_back(&parsed.record);
            }
        }
        int sessionCount = 0;
        for (const auto& [respondent, records] : recordsByRespondent) {
            sessionCount += assignSessionIds(respondent, records);
        }
        if (sessionCount > 0 && responses_.kind == TestKind::Mushra) {
            responses_.warnings.push_back(std::format("has no session_uuid. Sessions inferred from the questionnaire "
                                                      "and the order of the rows: {}.",
                                                      sessionCount));
        }
    }

    char separator_;
    ResponseTable responses_;
    std::optional<RatingsHeader> header_;
    std::vector<ParsedRow> rows_;
    std::optional<std::string> lastAnswerCells_;
    std::optional<std::pair<int, std::string>> shortRow_; ///< a truncated row that did not parse, and its error
};

std::string formatValue(TestKind kind, double value) {
    if (kind == TestKind::Abx) {
        return std::isnan(value) ? "undecided" : value == 1 ? "correct" : "incorrect";
    }
    return kind == TestKind::Preference ? std::string(preferenceTokens.at(std::lround(2 * value)))
                                        : formatCsvNumber(value);
}

} // namespace

ResponseTable parseResponses(std::string_view bytes, const TaskContext& taskContext) {
    const DecodedText decoded = decodeText(bytes);
    const TableStart start = findTable(decoded.text);
    TableParser parser(start.separator);
    const std::string_view table = std::string_view(decoded.text).substr(start.offset);
    const int openQuote = forEachCsvRow(table, start.separator, [&](std::span<const std::string> cells, int row) {
        taskContext.throwIfCancelled();
        parser.addRow(cells, start.rowsAbove + row);
    });
    if (openQuote != 0) {
        throw Error(std::format("row {} opens a quote that is never closed", start.rowsAbove + openQuote));
    }
    ResponseTable responses = std::move(parser).finish();
    if (!decoded.guessedEncoding.empty()) {
        responses.warnings.push_back(
            std::format("is not valid UTF-8, and was decoded as {}. If names look wrong, save it as "
                        "\"CSV UTF-8\".",
                        decoded.guessedEncoding));
    }
    return responses;
}

ResponseTable readResponses(const std::filesystem::path& file, const TaskContext& taskContext) {
    const std::string bytes = readFile(file, listeningLimits::ratingsBytes);
    try {
        ResponseTable responses = parseResponses(bytes, taskContext);
        responses.source = file.string();
        for (std::string& warning : responses.warnings) {
            warning.insert(0, file.filename().string() + ": "); // no directory: reports include the warning
        }
        return responses;
    } catch (const Error& error) {
        throw Error(file, error.what());
    }
}

std::vector<std::string> listQuestionnaireColumns(const ResponseTable& responses) {
    std::set<std::string> columns;
    const QuestionnaireAnswers* previous = nullptr;
    for (const ResponseRecord& record : responses.records) {
        if (record.questionnaire && record.questionnaire.get() != previous) {
            previous = record.questionnaire.get();
            columns.insert_range(*previous | std::views::keys);
        }
    }
    return {std::from_range, columns | std::views::take(listeningLimits::questionnaireColumns)};
}

std::string formatResponsesCsv(const ResponseTable& responses) {
    const RatingsLayout layout = makeRatingsLayout(responses.kind, responses.scaleCount);
    const std::vector<std::string> questionnaireColumns = listQuestionnaireColumns(responses);
    std::vector<std::string_view> header = {testColumn, listenerCodeColumn};
    header.append_range(questionnaireColumns);
    header.insert(header.end(), {sessionColumn, trialColumn, layout.condition, layout.otherCondition});
    header.append_range(layout.values);
    header.insert(header.end(), {layout.time, layout.comment});
    std::erase(header, "");
    std::string csv = formatCsvRow(std::vector(std::from_range, header | std::views::transform(escapeCsv)));
    for (const ResponseRecord& record : responses.records) {
        std::vector cells = {escapeCsv(record.test), escapeCsv(record.listenerCode)};
        for (const std::string& column : questionnaireColumns) {
            const bool isAnswered = record.questionnaire && record.questionnaire->contains(column);
            cells.push_back(isAnswered ? escapeCsv(record.questionnaire->at(column)) : "");
        }
        cells.append_range(std::array{escapeCsv(record.listener), escapeCsv(record.trial)});
        const bool isPreference = responses.kind == TestKind::Preference;
        cells.push_back(escapeCsv(isPreference ? record.condition + std::string(pairSeparator) + record.otherCondition
                                               : record.condition));
        if (!layout.otherCondition.empty()) {
            cells.push_back(escapeCsv(record.otherCondition));
        }
        for (std::size_t index = 0; index < layout.values.size(); ++index) {
            cells.push_back(formatValue(responses.kind, record.values[index]));
        }
        cells.append_range(std::array{formatCsvNumber(record.milliseconds), escapeCsv(record.comment)});
        csv += formatCsvRow(cells);
    }
    return csv;
}

} // namespace sunder
