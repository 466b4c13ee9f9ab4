#include "core/methods/cre/cre.h"

#include "core/methods/common/dictionary_method.h"
#include "core/nmf/training.h"

namespace sunder {

MethodDescriptor describeCre() {
    const TuningAxis noiseAxis{"lambda_n", {0, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4}};
    return completeDictionaryMethod(
        {.method = Method::Cre,
         .key = "cre",
         .label = "CRE",
         .summary = "Each dictionary also learns to reconstruct the other source badly.",
         .inPaper = true,
         .windowSeconds = 0.032,
         .parameterKeys = {"lambda_s", "lambda_n"},
         .tuningAxes = {{"lambda_s", {0, 0.15, 0.3, 0.5, 0.7, 0.85, 1}}, noiseAxis},
         .protectedTuningAxes = {{"lambda_s", {0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5}}, noiseAxis},
         .trainer = IndependentTrainer{{"lambda_s", "lambda_n"}, trainCre}});
}

} // namespace sunder
