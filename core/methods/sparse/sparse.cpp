#include "core/methods/sparse/sparse.h"

#include "core/methods/common/dictionary_method.h"
#include "core/nmf/training.h"

namespace sunder {

MethodDescriptor describeSparse() {
    return completeDictionaryMethod({.method = Method::Sparse,
                                     .key = "sparse",
                                     .label = "Sparse Standard",
                                     .summary = "Standard, with few bases active in each frame.",
                                     .windowSeconds = 0.032,
                                     .tuningAxes = {getSparsityAxis()},
                                     .nonzeroDefaults = {{"sparsity", 2}},
                                     .trainer = IndependentTrainer{.train = trainCre}});
}

} // namespace sunder
