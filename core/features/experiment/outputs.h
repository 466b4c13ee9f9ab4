#pragma once

#include "core/features/experiment/summary.h"
#include "core/io/files.h"

#include <array>

namespace sunder {

inline constexpr std::string_view reportName = "report.html";
inline constexpr std::array<std::string_view, 5> outputNames{"results.csv", "summary.csv", "tables.md", "tables.tex",
                                                             reportName};

/// Writes each file in outputNames. They depend only on `results`, and contain no date, duration or name of
/// `directory`.
/// With IfExists::Fail, skips the files that were edited since they were written, and returns their names.
/// Throws Error if a cell is unfinished.
[[nodiscard]] std::vector<std::string> writeOutputs(const std::filesystem::path& directory,
                                                    const ExperimentResults& results, IfExists ifEdited,
                                                    const TaskContext& taskContext = {});

} // namespace sunder
