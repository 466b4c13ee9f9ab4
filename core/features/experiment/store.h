#pragma once

#include "core/features/experiment/results.h"
#include "core/model/model.h"

namespace sunder {

/// The finished cells in an output directory. Each file name includes a hash of all inputs of the file, so results of
/// other settings or audio are never reused, and processes that share the directory need no lock.
/// Thread-safe. Reading a corrupt file throws an Error that names it.
class ExperimentStore {
public:
    /// `plan` must outlive the store.
    ExperimentStore(std::filesystem::path directory, const ExperimentPlan& plan);

    void createSubdirectories() const;

    [[nodiscard]] std::filesystem::path getModelPath(const CellIndex& cell) const;

    /// Returns nullopt until the cell's model is saved. The unprocessed mixture and a system need no model.
    [[nodiscard]] std::optional<TunedSettings> findTunedSettings(const CellIndex& cell) const;

    /// Like findTunedSettings(), but throws Error instead of returning nullopt.
    [[nodiscard]] TunedSettings requireTunedSettings(const CellIndex& cell) const;

    void saveTunedModel(const CellIndex& cell, const TunedSettings& tuned, const Model& model) const;

    /// Returns nullopt until the cell is scored.
    [[nodiscard]] std::optional<CellResult> findResult(const CellIndex& cell) const;

    /// Saves all of `result` but its tuned settings.
    void saveScores(const CellIndex& cell, const CellResult& result) const;

    /// Copies the files of `cell` that exist in `other` and not in this store. Scores with failures are replaced.
    void copyCellFrom(const ExperimentStore& other, const CellIndex& cell) const;

    /// Copies the cached outputs of commands that exist in `other` and not in this store.
    void copySystemCacheFrom(const ExperimentStore& other, const TaskContext& taskContext) const;

    [[nodiscard]] std::filesystem::path getSystemCacheDirectory() const { return directory_ / "work" / "systems"; }

    /// The path for the aligned output of a system on one utterance.
    [[nodiscard]] std::filesystem::path getAlignedOutputPath(const CellIndex& cell, int utterance) const;

    /// The path of the concatenation of a test noise that has several files.
    [[nodiscard]] std::filesystem::path getConcatenatedNoisePath(int noise) const;

private:
    struct CellPaths {
        std::filesystem::path model, tuned, scores;
    };

    [[nodiscard]] CellPaths getCellPaths(CellIndex cell) const;

    std::filesystem::path directory_;
    const ExperimentPlan& plan_;
    std::vector<std::string> tuningAudioHashes_; ///< a fingerprint for each noise
    std::vector<std::string> testAudioHashes_;
};

} // namespace sunder
