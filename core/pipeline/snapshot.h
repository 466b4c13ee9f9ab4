#pragma once

#include "core/external/external_system.h"
#include "core/model/method.h"
#include "core/pipeline/inputs.h"
#include "core/pipeline/separation.h"
#include "core/separation/constraints.h"

namespace sunder {

enum class Quality {
    Full,
    Preview ///< must be labeled as a preview, and never saved, exported or ranked
};

/// The complete input of one run of the pipeline.
struct Request {
    Inputs inputs;
    Settings settings;
    Quality quality = Quality::Full;
    SeparationConstraints constraints;
    /// If set, this system processes the mixture in place of a method. `settings` still give the rate, the SNR and the
    /// window of the spectrograms.
    std::optional<ExternalSystem> system;

    /// The audio that the method needs and `inputs` lack. A model file and an external system need none.
    [[nodiscard]] RequiredInputs findMissingInputs() const;
    /// Whether a model can be trained or loaded.
    [[nodiscard]] bool hasModelInputs() const;
    /// Whether a model of full quality is trained on, or adapted to, the audio of `inputs`.
    [[nodiscard]] bool usesTrainingAudio() const;
    /// Whether the request gives a separation.
    [[nodiscard]] bool canSeparate() const;

    bool operator==(const Request&) const = default;
};

/// The immutable results of one request, which the views show. A part is null if its inputs are missing.
struct Snapshot {
    Request request;
    TrainingSet training; ///< empty if the model came from a file, or used no training audio
    ModelPtr model;       ///< null for an external system; without dictionaries for a baseline
    MixtureSpectraPtr spectra;
    SeparationPtr separation;
    Scores scores;        ///< of the speech estimate; a preview has the energy ratios alone
    Scores mixtureScores; ///< of the unprocessed mixture
    std::vector<std::string> warnings;
    /// `separation` before max_attenuation was applied. They are the same object without a limit, and for an external
    /// system, which is never limited.
    SeparationPtr unlimitedSeparation;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

} // namespace sunder
