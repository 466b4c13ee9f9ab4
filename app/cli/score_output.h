#pragma once

#include "core/dataset/directory_scores.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder::cli {

// The results of the score command as JSON, text and CSV. `pesq` is the program that computed them.

nlohmann::ordered_json serializeFileScores(const FileScores& result, const PesqProgram& pesq);
std::string formatFileScores(const FileScores& result, const PesqProgram& pesq);

nlohmann::ordered_json serializeDirectoryScores(const DirectoryScores& result, const PesqProgram& pesq);
std::string formatDirectoryScores(const DirectoryScores& result, const PesqProgram& pesq);

/// A header and one row for each item. Undefined scores are empty cells.
std::string formatItemScoresCsv(const DirectoryScores& result, const PesqProgram& pesq);

} // namespace sunder::cli
