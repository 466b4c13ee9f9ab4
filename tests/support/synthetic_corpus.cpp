#include "tests/support/synthetic_corpus.h"

#include "core/audio/audio_file.h"
#include "tests/support/test_data.h"

namespace sunder::test {
namespace {

Signal makeRumbleNoise(double seconds, std::uint64_t seed) {
    Signal signal = makeSyntheticNoise(seconds, seed);
    for (Index i = 1; i < signal.size(); ++i) {
        signal[i] = 0.2F * signal[i] + 0.9F * signal[i - 1];
    }
    return signal;
}

} // namespace

void writeSignal(const std::filesystem::path& file, const Signal& samples, int rateHz) {
    createDirectory(file.parent_path());
    writeAudio(file, {rateHz, samples}, IfExists::Replace);
}

ExperimentOptions writeSyntheticCorpus(const std::filesystem::path& directory) {
    std::uint64_t seed = 100;
    for (const auto& [part, count] : {std::pair{"train", 3}, {"valid", 2}, {"test", 4}}) {
        for (int i = 0; i < count; ++i) {
            writeSignal(directory / "speech" / part / ("u" + std::to_string(i) + ".wav"),
                        makeSyntheticSpeech(1, ++seed));
        }
    }
    for (const char* name : {"train.wav", "valid.wav", "test.wav"}) {
        writeSignal(directory / "noise/hiss" / name, makeSyntheticNoise(2, ++seed));
    }
    for (const char* name : {"train.wav", "valid.wav", "test/a.wav", "test/b.wav"}) {
        writeSignal(directory / "noise/rumble" / name, makeRumbleNoise(2, ++seed));
    }
    return {.corpus = {.directory = directory},
            .conditions = {"standard", "cre:lambda_s=0/0.5:lambda_n=0/0.1"},
            .settings = applyPaperPreset({.rank = 8, .iterations = 10, .separationIterations = 10})};
}

} // namespace sunder::test
