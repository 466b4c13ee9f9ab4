#include "core/pipeline/snapshot.h"

namespace sunder {

RequiredInputs Request::findMissingInputs() const {
    if (system || inputs.model) {
        return {};
    }
    const RequiredInputs& required = getMethod(settings.method).inputs;
    return {.speech = required.speech && inputs.speech.empty(),
            .noise = required.noise && inputs.noise.empty(),
            .cleanReference = required.cleanReference && !inputs.testSpeech};
}

bool Request::hasModelInputs() const {
    const RequiredInputs missing = findMissingInputs();
    return !system && !missing.speech && !missing.noise;
}

bool Request::usesTrainingAudio() const {
    return !inputs.model && hasModelInputs() && makeTrainingConfig(settings).usesTrainingAudio(!inputs.noise.empty());
}

bool Request::canSeparate() const {
    return inputs.hasMixtureInputs() && findMissingInputs() == RequiredInputs();
}

} // namespace sunder
