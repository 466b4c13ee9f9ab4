#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/listening/opaque_ids.h"
#include "core/io/files.h"
#include "core/io/hash.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

struct LocatedRecord {
    ResponseRecord* record;
    const std::string* source;

    [[nodiscard]] auto questionKey() const {
        return std::tie(record->listener, record->trial, record->condition, record->otherCondition);
    }
};

bool haveEqualValues(const ResponseRecord& a, const ResponseRecord& b) {
    return std::ranges::equal(a.values, b.values,
                              [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

/// Moves the graded records of `tables` into `merged`, one per session and question.
void collectUniqueRecords(std::vector<ResponseTable>& tables, ResponseTable& merged, const TaskContext& taskContext) {
    std::vector<LocatedRecord> graded;
    std::size_t trainingCount = 0;
    for (ResponseTable& responses : tables) {
        for (ResponseRecord& record : responses.records) {
            if (toLowerCase(record.trial.substr(0, trainingPrefix.size())) == trainingPrefix) {
                ++trainingCount;
            } else {
                graded.push_back({&record, &responses.source});
            }
        }
    }
    std::ranges::stable_sort(graded, {}, &LocatedRecord::questionKey);
    for (auto first = graded.begin(); first != graded.end();) {
        taskContext.throwIfCancelled();
        auto next = first + 1;
        for (; next != graded.end() && next->questionKey() == first->questionKey(); ++next) {
            if (const ResponseRecord& record = *first->record; !haveEqualValues(record, *next->record)) {
                throw Error(std::format("{}: row {} contradicts row {} of {}. Both are the answer of {} to {} in trial "
                                        "{}: remove one, or give it its own session_uuid or trial_id",
                                        *next->source, next->record->row, record.row, *first->source, record.listener,
                                        record.condition, record.trial));
            }
            // A copy that an earlier release imported has no questionnaire.
            if (!first->record->questionnaire) {
                first->record->questionnaire = next->record->questionnaire;
            }
        }
        merged.records.push_back(std::move(*first->record));
        first = next;
    }
    if (trainingCount > 0) {
        merged.notes.push_back(std::format("Answers from training trials, left out: {}.", trainingCount));
    }
    if (const std::size_t duplicateCount = graded.size() - merged.records.size(); duplicateCount > 0) {
        merged.notes.push_back(std::format("Copies of other answers, left out: {}.", duplicateCount));
    }
}

void retainLargestSessionPerCode(ResponseTable& merged) {
    std::map<std::string, std::map<std::string, int>> sizesByCode;
    for (const ResponseRecord& record : merged.records) {
        if (!record.listenerCode.empty()) {
            ++sizesByCode[toLowerCase(record.listenerCode)][record.listener];
        }
    }
    std::set<std::string> dropped;
    for (const auto& [code, sizes] : sizesByCode) {
        const auto largest = std::ranges::max_element(sizes, {}, [](const auto& size) { return size.second; });
        for (const auto& [session, size] : sizes) {
            if (session != largest->first) {
                dropped.insert(session);
                merged.notes.push_back(std::format("Listener code {} has several sessions: {} counts, and {} is left "
                                                   "out. If they are different people, change one's listener_code.",
                                                   code, largest->first, session));
            }
        }
    }
    std::erase_if(merged.records, [&](const ResponseRecord& record) { return dropped.contains(record.listener); });
}

} // namespace

ResponseTable mergeResponses(std::vector<ResponseTable> tables, const TaskContext& taskContext) {
    if (tables.empty()) {
        return {};
    }
    ResponseTable merged{
        .source = tables.front().source, .kind = tables.front().kind, .scaleCount = tables.front().scaleCount};
    for (const ResponseTable& responses : tables) {
        if (responses.kind != merged.kind) {
            throw Error(std::format("{}: contains {} results, which cannot be merged with the {} results of {}",
                                    responses.source, getTestKindInfo(responses.kind).label,
                                    getTestKindInfo(merged.kind).label, merged.source));
        }
        if (responses.scaleCount != merged.scaleCount) {
            throw Error(std::format("{}: has {} rating scales, and cannot be merged with the {} of {}",
                                    responses.source, responses.scaleCount, merged.scaleCount, merged.source));
        }
        merged.warnings.append_range(responses.warnings);
    }
    std::ranges::sort(merged.warnings);
    collectUniqueRecords(tables, merged, taskContext);
    retainLargestSessionPerCode(merged);
    const std::set tests(std::from_range, merged.records | std::views::transform(&ResponseRecord::test));
    if (tests.size() > 1) {
        merged.notes.push_back(
            std::format("The answers have {} different test ids, such as {} and {}, and were pooled.", tests.size(),
                        *tests.begin(), *tests.rbegin()));
    }
    return merged;
}

std::vector<fs::path> listResponseFiles(const fs::path& directory) {
    std::vector<fs::path> files;
    std::error_code errorCode;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, errorCode)) {
        const fs::path& file = entry.path();
        if (toLowerCase(file.extension().string()) == ".csv" && !file.filename().string().starts_with('.')) {
            files.push_back(file);
        }
    }
    if (errorCode && errorCode != std::errc::no_such_file_or_directory) {
        throw Error(directory, "cannot be read (" + errorCode.message() + ")");
    }
    std::ranges::sort(files);
    return files;
}

void validateResponses(const TestPlan& plan, const ResponseTable& responses) {
    const auto mismatch = std::ranges::find_if(responses.records, [&](const ResponseRecord& record) {
        return !record.test.empty() && record.test != plan.id;
    });
    if (mismatch != responses.records.end()) {
        throw Error(std::format("{}: row {} belongs to the test {}, not to {}", responses.source, mismatch->row,
                                mismatch->test, plan.id));
    }
    if (responses.kind != plan.options.kind) {
        throw Error(std::format("{}: contains {} results, but the test is {}", responses.source,
                                getTestKindInfo(responses.kind).label, getTestKindInfo(plan.options.kind).label));
    }
}

std::vector<std::string> importResponses(const TestPlan& plan, std::span<const fs::path> files,
                                         const TaskContext& taskContext) {
    const OpaqueIds opaqueIds(plan);
    std::vector<std::string> warnings;
    std::vector<ResponseTable> tables;
    std::vector<std::string> csvContents;
    for (const fs::path& file : files) {
        tables.push_back(readResponses(file, taskContext));
        validateResponses(plan, tables.back());
        opaqueIds.restoreNames(tables.back());
        csvContents.push_back(formatResponsesCsv(tables.back()));
        warnings.append_range(tables.back().warnings);
    }
    for (const fs::path& file : listResponseFiles(plan.answersDirectory())) {
        tables.push_back(readResponses(file, taskContext));
        opaqueIds.restoreNames(tables.back());
    }
    std::ignore = mergeResponses(std::move(tables), taskContext);
    createDirectory(plan.answersDirectory());
    for (const std::string& csv : csvContents) {
        // The file name is a content hash, so this can only replace an identical earlier import.
        writeFile(plan.answersDirectory() / ("imported-" + computeSha256(csv).substr(0, 16) + ".csv"), csv,
                  IfExists::Replace);
    }
    return warnings;
}

} // namespace sunder
