#include "core/dataset/corpus.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dataset/corpus_layout.h"
#include "core/dataset/directories.h"
#include "core/dataset/paired_corpus.h"
#include "core/dataset/recording_splits.h"
#include "core/dataset/timit.h"
#include "core/nmf/options.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Lists `files`, and holds out of the training audio the splits that the request needs and lacks.
Splits splitListedFiles(const SplitFiles& files, const CorpusRequest& request, Source source) {
    const bool isSpeech = source == Source::Speech;
    Splits splits{isSpeech ? "speech" : "noise", listRecordings(files.train), listRecordings(files.valid),
                  listRecordings(files.test)};
    if (splits.test.empty() && !request.isPaired()) {
        splits.test = (isSpeech ? holdOutSpeech : holdOutNoise)(splits.train, heldOutTestFraction);
    }
    if (!request.hasValidationAudio()) {
        splits.train.clear();
        splits.valid.clear();
    } else if (splits.valid.empty() && !splits.train.empty()) {
        splits.valid =
            isSpeech ? holdOutValidationSpeech(splits.train) : holdOutNoise(splits.train, heldOutValidationFraction);
    }
    return splits;
}

/// Removes the recordings that are in or below one of the request's noise paths.
void removeNoiseRecordings(std::vector<Recording>& recordings, const CorpusRequest& request) {
    CorpusRequest noiseRequest{.noiseDirectory = findNoiseDirectory(request).value_or(fs::path()),
                               .extraNoises = request.extraNoises,
                               .noiseFiles = request.noiseFiles};
    for (const fs::path* path : noiseRequest.listPaths()) {
        const std::string prefix = (fs::absolute(*path) / "").lexically_normal();
        std::erase_if(recordings, [&](const Recording& recording) {
            return (fs::absolute(recording.source.path) / "").lexically_normal().native().starts_with(prefix);
        });
    }
}

Splits splitPlainDirectory(const fs::path& directory, const CorpusRequest& request) {
    if (findSplitPath(directory, "train")) {
        SplitFiles files;
        for (const auto& [split, splitName] : std::views::zip(files.parts(), Splits::partNames)) {
            if (const auto path = findSplitPath(directory, splitName)) {
                split->push_back({*path});
            }
        }
        return splitListedFiles(files, request, Source::Speech);
    }
    Splits splits{.name = "speech", .train = listRecordings(std::array{AudioFileRef{directory}})};
    removeNoiseRecordings(splits.train, request);
    if (splits.train.empty()) {
        throw Error(directory, "contains no audio apart from the noises");
    }
    splits.test = holdOutSpeech(splits.train, heldOutTestFraction);
    splits.valid = holdOutValidationSpeech(splits.train);
    splits.train = sampleSpeech(splits.train, request.trainingSeconds);
    return splits;
}

Splits findSpeechSplits(const CorpusRequest& request) {
    const auto speechDirectory = findSubdirectory(request.directory, "speech");
    if (speechDirectory && !request.paperPreset && !findTimit(*speechDirectory)) {
        const auto hasSplit = [&](const char* name) { return findSplitPath(*speechDirectory, name).has_value(); };
        return std::ranges::any_of(Splits::partNames, hasSplit) ? listSplits(*speechDirectory, "speech")
                                                                : splitPlainDirectory(*speechDirectory, request);
    }
    if (const auto timit = findTimit(request.directory)) {
        return sampleTimitSplits(*timit, !request.paperPreset);
    }
    if (request.paperPreset) {
        throw Error(request.directory,
                    "contains no TIMIT (TRAIN and TEST, with DR1 to DR8), which the paper preset requires. The "
                    "paper's settings are the default without --preset");
    }
    if (request.extraNoises.empty() && request.noiseDirectory.empty() && request.noiseFiles.empty()) {
        throw Error(request.directory,
                    "is not a corpus: it has neither speech/train, speech/valid and speech/test, nor TIMIT's TRAIN and "
                    "TEST. A plain directory of speech needs --noise, and pairs need --clean and --noisy");
    }
    return splitPlainDirectory(request.directory, request);
}

/// The noise of `request.noiseFiles`. It is named after its test file if it has only one.
Splits findListedNoise(const CorpusRequest& request, const std::vector<Splits>& otherNoises) {
    Splits noise = splitListedFiles(request.noiseFiles, request, Source::Noise);
    if (noise.test.size() == 1 && !std::ranges::contains(Splits::partNames, toLowerCase(noise.test.front().name))) {
        noise.name = toLowerCase(noise.test.front().source.path.stem().string());
    }
    while (std::ranges::contains(otherNoises, noise.name, &Splits::name)) {
        noise.name += "-2";
    }
    return noise;
}

} // namespace

Corpus findCorpus(const CorpusRequest& request) {
    request.validate();
    Corpus corpus{.speech = request.directory.empty() ? splitListedFiles(request.speechFiles, request, Source::Speech)
                                                      : findSpeechSplits(request)};
    if (request.isPaired()) {
        corpus.noises.push_back(splitListedFiles(request.noiseFiles, request, Source::Noise));
        corpus.noises.front().name = "recorded";
        addRecordedPairs(request, corpus);
        return corpus;
    }
    corpus.noises = findNoises(request);
    if (!request.noiseFiles.empty()) {
        corpus.noises.push_back(findListedNoise(request, corpus.noises));
    }
    return corpus;
}

} // namespace sunder
