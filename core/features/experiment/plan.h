#pragma once

#include "core/dataset/corpus.h"
#include "core/features/experiment/condition.h"
#include "core/metrics/pesq.h"
#include "core/model/presets.h"

#include <compare>

namespace sunder {

struct Inputs;

/// The user's options for an experiment. The defaults are those of the paper.
struct ExperimentOptions {
    static constexpr int maxRepeats = 1000;

    CorpusRequest corpus;
    std::vector<std::string> conditions = listDefaultConditionNames(); ///< see parseCondition()
    std::vector<double> snrsDb{0, 5};                                  ///< ignored if the corpus is paired
    Settings settings = getPaperSettings();
    int repeats = 1;                  ///< repeat i uses the seed `settings.seed + i`
    std::string tuningMetric = "sdr"; ///< a key of metrics()
    std::string baseline;             ///< a condition or a system; empty selects Standard, or else the mixture
    PesqProgram pesq;
    std::vector<ExternalSystem> systems; ///< conditions that follow the methods
    /// The SNR at which validation audio is mixed if the test set is paired and the training audio is not.
    double validationSnrDb = 0;

    /// Throws Error if `tuningMetric` is not the key of a metric.
    [[nodiscard]] const Metric& getTuningMetric() const;
};

/// The commands that a run executes: those of the systems, then that of PESQ. None occurs twice.
std::vector<std::string> listExperimentCommands(const ExperimentOptions& options);

/// The corpus that consists of the audio of `inputs`, without file access. Recorded test items with their references
/// make it paired. Test audio that cannot be scored is ignored, and whatever is missing is held out of the training
/// audio. CorpusRequest::validate() says if that is not enough.
CorpusRequest makeCorpusRequest(const Inputs& inputs);

/// Such as "-2.5 dB".
std::string formatSnr(double snrDb);

/// Identifies one model and its scores on the test set, by indices into a plan's lists.
struct CellIndex {
    int snr = 0;
    int noise = 0;
    int condition = 0;
    int repeat = 0;

    auto operator<=>(const CellIndex&) const = default;
};

/// One of the scores that an experiment reports.
struct ScoreColumn {
    std::string key;
    std::string label; ///< includes the unit
    int decimals = 2;
    bool isPesq = false;
};

/// Everything that an experiment's results depend on.
struct ExperimentPlan {
    ExperimentOptions options;         ///< for a paired corpus, `snrsDb` has one entry, which must not be shown
    Corpus corpus;                     ///< the utterances are corpus.speech.test
    std::vector<Condition> conditions; ///< the unprocessed mixture, then the methods, then the systems
    int baseline = 0;                  ///< index into `conditions`
    std::string version;               ///< Sunder's version
    bool bfloat16 = false;             ///< whether the precision resolves to bfloat16 on the computing CPU
    std::vector<std::string> warnings; ///< about the corpus
    std::string builtInModelSha256;    ///< empty unless a condition starts from the built-in model

    /// Whether the test mixtures are recordings. There is then one noise and one SNR index, and neither has a meaning.
    [[nodiscard]] bool isPaired() const { return options.corpus.isPaired(); }

    /// All cells, in ascending order.
    [[nodiscard]] std::vector<CellIndex> cells() const;

    /// A column for each metric, then one for each PESQ variant. Without variants, a single PESQ column records why the
    /// score is undefined.
    [[nodiscard]] std::vector<ScoreColumn> columns() const;

    /// The settings of `cell` before tuning. A condition without settings uses `options.settings`.
    [[nodiscard]] Settings getCellSettings(const CellIndex& cell) const;

    /// The cell whose computation `cell` shares: the first repeat if the condition uses no seed, and otherwise itself.
    [[nodiscard]] CellIndex getComputedCell(CellIndex cell) const;

    /// Such as "CRE, babble, 0 dB", or "CRE" for a paired corpus.
    [[nodiscard]] std::string formatCellName(const CellIndex& cell) const;

    /// Such as "u3 in babble at 0 dB", or "u3" for a paired corpus. `cell.condition` is ignored.
    [[nodiscard]] std::string formatMixtureName(const CellIndex& cell, int utterance) const;

    /// Such as " at 0 dB SNR", for a caption. Empty for a paired corpus.
    [[nodiscard]] std::string formatSnrSuffix(int snr) const;
};

/// Builds the plan for a corpus that is already listed, without file access. Without validation audio, methods keep
/// their default settings. Throws Error for an invalid option, and for a method that needs training audio if the corpus
/// has none.
ExperimentPlan makePlan(ExperimentOptions options, Corpus corpus);

/// Validates `options`, finds the corpus, decodes and hashes each of its files, and fingerprints the systems. It runs
/// no command. Throws Error if a system is missing, or with a list of the corrupt files and the audio that occurs in
/// two splits.
ExperimentPlan planExperiment(const ExperimentOptions& options, const TaskContext& taskContext = {});

/// Whether all conditions take the parameter from the options. False for a parameter that the experiment varies.
bool isSharedSetting(std::string_view parameterKey);

/// The sunder-cli command for `options`. It has no -o flag if `outputDirectory` is empty.
std::string formatExperimentCommand(const ExperimentOptions& options,
                                    const std::filesystem::path& outputDirectory = {});

} // namespace sunder
