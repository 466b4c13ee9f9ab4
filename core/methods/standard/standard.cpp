#include "core/methods/standard/standard.h"

#include "core/methods/common/dictionary_method.h"
#include "core/nmf/training.h"

namespace sunder {

MethodDescriptor describeStandard() {
    TuningAxis sparsityAxis = getSparsityAxis();
    sparsityAxis.values.insert(sparsityAxis.values.begin(), 0);
    return completeDictionaryMethod({.method = Method::Standard,
                                     .key = "standard",
                                     .label = "Standard",
                                     .summary = "Each dictionary learns to reconstruct its own source.",
                                     .inPaper = true,
                                     .windowSeconds = 0.032,
                                     .fallbackAxis = sparsityAxis,
                                     .trainer = IndependentTrainer{.train = trainCre}});
}

} // namespace sunder
