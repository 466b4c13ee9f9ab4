#include "core/methods/refined/examples.h"

#include "core/methods/learning/augmented_segment.h"

#include <algorithm>
#include <functional>

namespace sunder::refined {

Example makeExample(const SourceAudio& audio, const Stft& stft, const AugmentationOptions& augmentation,
                    Random random) {
    const Index count = (Example::frameCount - 1) * stft.hopSamples();
    Signal speech = learning::sampleAugmentedSegment(audio.speech, count, augmentation.speechSpeed,
                                                     augmentation.filterCoefficientRange, random);
    Signal noise = learning::sampleAugmentedSegment(audio.noise, count, augmentation.noiseSpeed,
                                                    augmentation.filterCoefficientRange, random);
    const double snrDb = random.nextUniform() < augmentation.highSnrProbability ? random.nextUniform(10, 40)
                                                                                : random.nextUniform(-5, 10);
    if (random.nextUniform() < augmentation.gapProbability) {
        const Index length = random.nextInt(count / 3);
        const Index first = random.nextInt(count - length);
        const auto gapGain = static_cast<float>(std::pow(10, random.nextUniform(-5, -1)));
        speech.segment(first, length) *= gapGain;
        noise.segment(first, length) *= gapGain;
    }
    const ComplexMatrix S = stft.forward(speech);
    const ComplexMatrix Y = stft.forward(speech + static_cast<float>(std::pow(10, -snrDb / 20)) * noise);
    const Matrix V = computeMagnitudes(Y);

    // The STFT of a unit-norm signal has a power of 0.75 * windowSamples. Errors decrease by about 0.6 dB per dB of
    // SNR. The weight is constant above 30 dB, because nearly clean mixtures would otherwise dominate the loss.
    const auto scale = static_cast<float>(Example::frameCount / (0.75 * stft.windowSamples()) *
                                          std::pow(10, 0.06 * std::min(snrDb, 30.0)));
    return {.features = computeFeatures(V),
            .mixturePower = scale * V.cwiseAbs2(),
            .crossPower = scale * (S.real().cwiseProduct(Y.real()) + S.imag().cwiseProduct(Y.imag())),
            .speechPower = scale * S.colwise().squaredNorm()};
}

void sampleTileFrames(std::span<const Example> examples, Random random, Tape& tape, Targets& targets) {
    std::array<std::pair<const Example*, Index>, tileFrames> sampledFrames;
    for (Index frame = 0; frame < tileFrames; ++frame) {
        const Example& example = examples[random.nextInt(std::ssize(examples))];
        sampledFrames[frame] = {&example, random.nextInt(Example::frameCount)};
        targets.speechPower[frame] = example.speechPower[sampledFrames[frame].second];
    }
    const auto gather = [&](OwnedTile& tile, const auto& getMatrix) {
        std::array<const float*, tileFrames> columns{};
        std::ranges::transform(sampledFrames, columns.begin(), [&](const auto& sampledFrame) {
            return getMatrix(*sampledFrame.first).col(sampledFrame.second).data();
        });
        tile.gather(columns);
    };
    gather(tape.inputs, [](const Example& example) -> const Matrix& { return example.features.inputs; });
    gather(tape.contextFeatures,
           [](const Example& example) -> const Matrix& { return example.features.contextFeatures; });
    gather(targets.mixturePower, std::mem_fn(&Example::mixturePower));
    gather(targets.crossPower, std::mem_fn(&Example::crossPower));
}

} // namespace sunder::refined
