#include "tests/support/test_data.h"

#include "core/base/error.h"
#include "core/base/random.h"

#include <numbers>

namespace sunder::test {

std::filesystem::path getDataSetDirectory() {
    return qEnvironmentVariable("SUNDER_TEST_DATA").toStdString();
}

bool hasDataSets() {
    return !getDataSetDirectory().empty();
}

Signal makeSyntheticSpeech(double seconds, std::uint64_t seed, int rateHz) {
    Random random(seed);
    Signal signal(static_cast<Index>(seconds * rateHz));
    const Index syllable = rateHz / 4;
    for (Index first = 0; first < signal.size(); first += syllable) {
        const double pitchHz = random.nextUniform(110, 220);
        const double glide = random.nextUniform(-0.15, 0.15);
        const double formantHz = random.nextUniform(500, 2500);
        double phase = 0;
        for (Index i = 0; i < std::min(syllable, signal.size() - first); ++i) {
            const double position = static_cast<double>(i) / static_cast<double>(syllable);
            phase += 2 * std::numbers::pi * pitchHz * (1 + glide * position) / rateHz;
            double sum = 0;
            for (int harmonic = 1; harmonic <= 15; ++harmonic) {
                const double distance = (harmonic * pitchHz - formantHz) / 400;
                sum += std::sin(harmonic * phase) * (0.5 / harmonic + 1 / (1 + distance * distance));
            }
            signal[first + i] = static_cast<float>(0.05 * sum * std::pow(std::sin(std::numbers::pi * position), 2));
        }
    }
    return signal;
}

Signal makeSyntheticNoise(double seconds, std::uint64_t seed, int rateHz) {
    Random random(seed);
    Signal signal(static_cast<Index>(seconds * rateHz));
    double state = 0;
    for (float& sample : signal) {
        state = 0.7 * state + 0.03 * random.nextNormal();
        sample = static_cast<float>(state);
    }
    return signal;
}

Matrix makeRandomMatrix(Index rows, Index columns, std::uint64_t seed) {
    Random random(seed);
    Matrix matrix(rows, columns);
    for (float& value : matrix.reshaped()) {
        value = static_cast<float>(random.nextUniform(0.1, 1.1));
    }
    return matrix;
}

std::string captureErrorMessage(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

} // namespace sunder::test
