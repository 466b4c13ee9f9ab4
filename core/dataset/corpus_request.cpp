#include "core/base/error.h"
#include "core/dataset/corpus.h"

#include <format>

namespace sunder {
namespace {

/// Whether the request has noises that provide all three splits by themselves.
bool hasSplitNoises(const CorpusRequest& request) {
    return !request.directory.empty() || !request.noiseDirectory.empty() || !request.extraNoises.empty();
}

void validatePairedRequest(const CorpusRequest& request) {
    if (hasSplitNoises(request) || !request.noises.empty() || !request.noiseFiles.test.empty()) {
        throw Error("Recorded test pairs are the whole test set, so they exclude a corpus directory, --noise, "
                    "--noise-folder, --noises and --test-noise. Give training audio with --train-clean and "
                    "--train-noisy, or with --train-speech and --train-noise");
    }
    if (!request.testPairs.empty() && (!request.testMixtures.empty() || !request.speechFiles.test.empty())) {
        throw Error("--clean and --noisy exclude --test-speech and --test-mixture");
    }
    if (request.testPairs.empty() && request.testMixtures.size() != request.speechFiles.test.size()) {
        throw Error(std::format("Each --test-mixture needs one --test-speech as its reference, but there are {} and {}",
                                request.testMixtures.size(), request.speechFiles.test.size()));
    }
    const SplitFiles& speech = request.speechFiles;
    if (!request.trainingPairs.empty() &&
        (!speech.train.empty() || !speech.valid.empty() || !request.noiseFiles.empty())) {
        throw Error("--train-clean and --train-noisy exclude other training and validation audio");
    }
}

void validateMixedRequest(const CorpusRequest& request) {
    if (!request.trainingPairs.empty()) {
        throw Error("--train-clean and --train-noisy need the test pairs: --clean and --noisy");
    }
    if (!request.directory.empty() && !request.speechFiles.empty()) {
        throw Error("A corpus directory excludes --train-speech, --valid-speech and --test-speech");
    }
    if (request.directory.empty() && request.speechFiles.train.empty() && request.speechFiles.test.empty()) {
        throw Error("The experiment has neither training speech (--train-speech) nor test speech (--test-speech)");
    }
    const SplitFiles& noise = request.noiseFiles;
    if (noise.empty() ? !hasSplitNoises(request) : noise.train.empty() && noise.test.empty()) {
        throw Error("The experiment has neither training noise (--train-noise or --noise) nor test noise "
                    "(--test-noise)");
    }
}

} // namespace

bool CorpusRequest::hasTrainingAudio() const {
    const bool hasNoise = noiseFiles.empty() ? hasSplitNoises(*this) : !noiseFiles.train.empty();
    return !trainingPairs.empty() || (hasNoise && (!directory.empty() || !speechFiles.train.empty()));
}

bool CorpusRequest::hasValidationAudio() const {
    const auto canValidate = [](const SplitFiles& files) { return !files.train.empty() || !files.valid.empty(); };
    const bool hasNoise = noiseFiles.empty() ? hasSplitNoises(*this) : canValidate(noiseFiles);
    return !trainingPairs.empty() || (hasNoise && (!directory.empty() || canValidate(speechFiles)));
}

std::vector<std::filesystem::path*> CorpusRequest::listPaths() {
    std::vector paths{&directory,       &noiseDirectory,      &testPairs.clean,
                      &testPairs.noisy, &trainingPairs.clean, &trainingPairs.noisy};
    std::vector lists{&extraNoises, &testMixtures};
    lists.append_range(speechFiles.parts());
    lists.append_range(noiseFiles.parts());
    for (std::vector<AudioFileRef>* list : lists) {
        for (AudioFileRef& source : *list) {
            paths.push_back(&source.path);
        }
    }
    std::erase_if(paths, [](const std::filesystem::path* path) { return path->empty(); });
    return paths;
}

void CorpusRequest::validate() const {
    if (testPairs.clean.empty() != testPairs.noisy.empty()) {
        throw Error("Test pairs need both a clean directory (--clean) and a noisy directory (--noisy)");
    }
    if (trainingPairs.clean.empty() != trainingPairs.noisy.empty()) {
        throw Error("Training pairs need both a clean directory (--train-clean) and a noisy directory (--train-noisy)");
    }
    if (const bool isInRange = trainingSeconds >= 1 && trainingSeconds <= 1e6; !isInRange) {
        throw Error(std::format("--train-seconds must be from 1 to 1000000, not {}", trainingSeconds));
    }
    if (isPaired()) {
        validatePairedRequest(*this);
    } else {
        validateMixedRequest(*this);
    }
}

} // namespace sunder
