#pragma once

#include "core/model/basis_layout.h"
#include "core/model/trainer.h"

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace sunder {

class MaskEstimator;

/// The values that tuning tries for one parameter, in ascending order.
struct TuningAxis {
    std::string_view key;
    std::vector<double> values;

    bool operator==(const TuningAxis&) const = default;
};

/// The audio that a method needs in addition to the mixture.
struct RequiredInputs {
    bool speech = false;         ///< clean speech to train on
    bool noise = false;          ///< noise to train on
    bool cleanReference = false; ///< the mixture's own clean speech, which makes the method an oracle

    bool operator==(const RequiredInputs&) const = default;
};

/// Everything that is specific to one method. Code outside the method's directory reads this, and infers nothing from
/// the method's name or parameters.
struct MethodDescriptor {
    Method method;
    std::string_view key;   ///< "cre", in flags and files
    std::string_view label; ///< for tables and menus; it says so if the method goes beyond the paper
    std::string_view summary;
    bool inPaper = false;     ///< whether the paper's experiment includes it
    double windowSeconds = 0; ///< the duration that autoWindow stands for
    RequiredInputs inputs;
    std::vector<std::string_view> parameterKeys; ///< the parameters that affect its result

    std::vector<TuningAxis> tuningAxes;          ///< its weights, which an experiment tunes: none, one or two
    std::vector<TuningAxis> protectedTuningAxes; ///< unless empty, these replace them under Protection::On
    TuningAxis fallbackAxis;                     ///< what a grid search varies if it has no weights

    /// Values that selectMethod() gives to parameters that are 0, because 0 would disable what defines this method.
    ParameterValues nonzeroDefaults;

    /// Values that replace those of Settings, because the method's pretrained model determines them.
    ParameterValues fixedValues;
    Trainer trainer;

    /// The ranks of a model with `settings`. Null for a method without dictionaries.
    BasisLayout (*makeBasisLayout)(const Settings& settings) = nullptr;

    /// The number of noise bases, at the end of the dictionary, that are gains on a running estimate of the noise.
    Index adaptiveNoiseRank = 0;

    /// Throws an Error that names an invalid entry of Model::methodArrays. Null if the method stores none.
    void (*validateArrays)(const Model& model) = nullptr;

    /// Creates the estimator, to which makeMaskEstimator() adds the protection and the attenuation limit.
    std::unique_ptr<MaskEstimator> (*makeEstimator)(const Model& model, const SeparationConfig& config) = nullptr;

    bool usesBasisPenalties = false; ///< whether the estimator reads the penalties that protection calibrates
    bool hasOwnLimiter = false;      ///< whether the estimator applies the suppression limiter itself

    [[nodiscard]] bool usesParameter(std::string_view parameterKey) const;
    [[nodiscard]] bool needsTrainingAudio() const { return inputs.speech || inputs.noise; }
    /// Whether the method has a built-in model, which it adapts if it is given noise.
    [[nodiscard]] bool isPretrained() const { return std::holds_alternative<AdaptingTrainer>(trainer); }
    /// Whether training audio is required or optional.
    [[nodiscard]] bool acceptsTrainingAudio() const { return needsTrainingAudio() || isPretrained(); }
    [[nodiscard]] bool isOracle() const { return inputs.cleanReference; }
    [[nodiscard]] bool hasDictionaries() const { return makeBasisLayout != nullptr; }

    /// The method whose update rules produce the first dictionaries: the initial method of a RefiningTrainer, and
    /// otherwise this one.
    [[nodiscard]] Method getInitialMethod() const;
    [[nodiscard]] const Trainer& getInitialTrainer() const;
};

/// Every method, in the order of menus and tables. The list is in core/methods/registry.cpp.
std::span<const MethodDescriptor> getMethods();

const MethodDescriptor& getMethod(Method method);

/// The axis that makes any method's sparse variant.
const TuningAxis& getSparsityAxis();

} // namespace sunder
