#pragma once

#include "app/cli/settings_flags.h"
#include "core/features/experiment/plan.h"

namespace sunder::cli {

/// The arguments that define an experiment. The object must outlive parsing, and must not be moved.
class ExperimentFlags {
public:
    void addTo(CLI::App& command);

    /// Whether the arguments name a corpus of any kind.
    [[nodiscard]] bool hasSpeech() const { return options_.corpus.hasSpeech(); }

    /// Throws CLI::ValidationError for any error that can be detected without reading the corpus.
    [[nodiscard]] ExperimentOptions resolveOptions() const;

private:
    void addCorpusFlags(CLI::App& command);
    void addConditionFlags(CLI::App& command);
    void resolveSnrs(ExperimentOptions& options) const;

    ExperimentOptions options_;
    SettingsFlags settings_{getPaperSettings()};
    std::string preset_;
    std::vector<std::string> methods_;
    std::vector<std::string> systems_;
    int systemTimeoutSeconds_ = ExternalSystem::defaultTimeoutSeconds;
    std::vector<std::string> snrs_;
    std::string validationSnr_;
};

} // namespace sunder::cli
