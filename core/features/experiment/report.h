#pragma once

#include "core/features/experiment/tables.h"

namespace sunder {

struct ReportContents {
    const std::filesystem::path& directory; ///< contains the models
    const ExperimentResults& results;
    const Summary& summary;
    const ExperimentTables& tables;
};

/// Renders the HTML report of complete results. If the corpus cannot be read, a message replaces the audio examples.
std::string renderExperimentReport(const ReportContents& contents, const TaskContext& taskContext = {});

} // namespace sunder
