#include "tests/support/pretraining_data.h"

#include "core/audio/audio_file.h"
#include "tests/support/test_data.h"

#include <numbers>

namespace sunder::test {

void writePretrainingFile(const std::filesystem::path& file, const Signal& signal) {
    createDirectory(file.parent_path());
    writeAudio(file, {.rateHz = 16000, .samples = signal}, IfExists::Replace);
}

void writePretrainingData(const std::filesystem::path& directory) {
    std::uint64_t seed = 0;
    for (const std::filesystem::path& split : {directory / "train", directory / "valid"}) {
        writePretrainingFile(split / "speech/first/1.wav", makeSyntheticSpeech(2, ++seed));
        writePretrainingFile(split / "speech/first/2.wav", makeSyntheticSpeech(1, ++seed));
        writePretrainingFile(split / "speech/second/1.wav", makeSyntheticSpeech(6, ++seed));
        writePretrainingFile(split / "noise/fan/long.wav", makeSyntheticNoise(5, ++seed));
        writePretrainingFile(split / "noise/impacts/short.wav", makeSyntheticNoise(0.2, ++seed));
        writePretrainingFile(split / "music/piano/1.wav", makeSyntheticNoise(2, ++seed));
        const Signal clean = makeSyntheticSpeech(2, ++seed);
        const Signal tone = Signal::NullaryExpr(clean.size(), [](Index i) {
            return static_cast<float>(0.01 * std::sin(std::numbers::pi * static_cast<double>(i) / 8));
        });
        writePretrainingFile(split / "pairs/third/clean/1.wav", clean);
        writePretrainingFile(split / "pairs/third/noisy/1.wav", clean + tone);
    }
}

} // namespace sunder::test
