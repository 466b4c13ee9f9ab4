#include "core/methods/ortho/ortho.h"

#include "core/methods/common/dictionary_method.h"
#include "core/nmf/training.h"

namespace sunder {

MethodDescriptor describeOrtho() {
    const auto trainJointly = [](const SourceFrames& frames, const TrainingConfig& config, const TrainingRun& run) {
        return trainOrtho(frames, config.parameters.at("mu"), run);
    };
    return completeDictionaryMethod({.method = Method::Ortho,
                                     .key = "ortho",
                                     .label = "Ortho",
                                     .summary = "The two dictionaries are also penalized for resembling each other.",
                                     .inPaper = true,
                                     .windowSeconds = 0.032,
                                     .parameterKeys = {"mu"},
                                     .tuningAxes = {{"mu", {0.01, 0.1, 0.3, 1, 3, 10, 30}}},
                                     .trainer = JointTrainer{trainJointly}});
}

} // namespace sunder
