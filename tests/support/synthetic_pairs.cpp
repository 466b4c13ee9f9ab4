#include "tests/support/synthetic_pairs.h"

#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"

#include <cmath>
#include <format>

namespace sunder::test {

PairedDirectories writeSyntheticPairs(const std::filesystem::path& directory, int firstSpeaker, int speakerCount) {
    PairedDirectories pairs{directory / "clean", directory / "noisy"};
    for (int i = 2 * firstSpeaker; i < 2 * (firstSpeaker + speakerCount); ++i) {
        const std::string name = std::format("p{}_{}.wav", i / 2, i % 2);
        const Signal speech = makeSyntheticSpeech(1, 2000 + i);
        const Signal noise = makeSyntheticNoise(1, 3000 + i);
        writeSignal(pairs.clean / name, speech);
        writeSignal(pairs.noisy / name, speech + noise * (speech.norm() / noise.norm() * std::pow(10.0F, -0.25F)));
    }
    return pairs;
}

} // namespace sunder::test
