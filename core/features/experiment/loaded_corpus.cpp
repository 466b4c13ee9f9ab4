#include "core/features/experiment/plan.h"
#include "core/pipeline/inputs.h"

#include <algorithm>

namespace sunder {

CorpusRequest makeCorpusRequest(const Inputs& inputs) {
    CorpusRequest request{.speechFiles = {.train = inputs.speech, .valid = inputs.validationSpeech},
                          .noiseFiles = {.train = inputs.noise, .valid = inputs.validationNoise}};
    const std::vector<TestItem> items =
        inputs.testItems.empty() ? std::vector{inputs.getShownTestItem()} : inputs.testItems;
    const bool isPaired =
        std::ranges::any_of(items, [](const TestItem& item) { return item.mixture && item.testSpeech; });
    for (const TestItem& item : items) {
        if (item.testSpeech && item.mixture.has_value() == isPaired) {
            request.speechFiles.test.push_back(*item.testSpeech);
            if (item.mixture) {
                request.testMixtures.push_back(*item.mixture);
            }
        }
    }
    // A file that is both the training and the test noise is split by time instead.
    if (inputs.testNoise && !isPaired && !std::ranges::contains(inputs.noise, *inputs.testNoise)) {
        request.noiseFiles.test.push_back(*inputs.testNoise);
    }
    return request;
}

} // namespace sunder
