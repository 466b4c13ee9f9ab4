#pragma once

#include "core/features/experiment/results.h"
#include "core/pipeline/separation.h"

namespace sunder {

/// The mask estimator of one cell. For the unprocessed mixture, evaluate() scores the mixture itself.
class CellModel {
public:
    /// Throws Error if the model is not in `directory`.
    CellModel(const std::filesystem::path& directory, const ExperimentPlan& plan, const CellIndex& cell);

    [[nodiscard]] Evaluation evaluate(const MixturePtr& mixture, ScoreSet scoreSet,
                                      const TaskContext& taskContext) const;

private:
    std::unique_ptr<MaskEstimator> estimator_;
    int windowSamples_ = 0;
};

/// The test mixtures for one noise. The noise stays in memory, and utterances are decoded on demand.
class TestSet {
public:
    /// `plan` must outlive the test set.
    TestSet(const ExperimentPlan& plan, int noise, const TaskContext& taskContext);

    /// The concatenated test noise. A paired corpus has none.
    [[nodiscard]] const Clip& noise() const { return *noise_; }
    [[nodiscard]] MixturePtr makeMixture(int utterance, int snr, const TaskContext& taskContext) const;

    /// The relative names, without an extension, under which a directory system may hold its output for a mixture. The
    /// first is unique in the experiment, and the others are unambiguous alternatives.
    [[nodiscard]] std::vector<std::string> listOutputNames(int utterance, int snr) const;

private:
    const ExperimentPlan& plan_;
    int noiseIndex_;
    ClipPtr noise_;
    std::map<std::string, int> fileNameCounts_; ///< of the utterances, in lower case and without their directories
};

} // namespace sunder
