#pragma once

namespace sunder {

/// The time-frequency grid of a model: a Hann window with 75% overlap, at one sample rate.
struct StftConfig {
    int windowSamples = 0;
    int rateHz = 0;

    [[nodiscard]] int getHopSamples() const { return windowSamples / 4; }
    [[nodiscard]] int getBinCount() const { return windowSamples / 2 + 1; }
};

} // namespace sunder
