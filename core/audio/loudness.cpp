#include "core/audio/loudness.h"

#include "core/base/error.h"

#include <ebur128.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

namespace sunder {

AudioLevel measureLevel(const Eigen::Ref<const Matrix>& samples, int rateHz, const TaskContext& taskContext) {
    constexpr int minRateHz = 8000;
    if (rateHz < minRateHz) {
        throw Error("Loudness cannot be measured at " + std::to_string(rateHz) +
                    " Hz: the minimum sample rate is 8000 Hz");
    }
    const float peak = samples.size() == 0 ? 0 : samples.cwiseAbs().maxCoeff();
    if (!std::isnormal(peak)) {
        return {};
    }
    const auto destroyState = [](ebur128_state* state) { ebur128_destroy(&state); };
    const std::unique_ptr<ebur128_state, decltype(destroyState)> meter(
        ebur128_init(samples.cols(), rateHz, EBUR128_MODE_I));
    if (!meter) {
        throw Error("Loudness cannot be measured for " + std::to_string(samples.cols()) + " channel(s) at " +
                    std::to_string(rateHz) + " Hz");
    }

    // The samples are peak-normalized, so that the absolute gate at -70 LUFS does not depend on the input level.
    constexpr Index blockLength = 16384;
    const Index totalLength = std::max<Index>(samples.rows(), rateHz / 2);
    Matrix interleaved;
    for (Index processedLength = 0; processedLength < totalLength; processedLength += interleaved.cols()) {
        taskContext.throwIfCancelled();
        const Index first = processedLength % samples.rows();
        interleaved = samples.middleRows(first, std::min(blockLength, samples.rows() - first)).transpose() / peak;
        if (ebur128_add_frames_float(meter.get(), interleaved.data(), interleaved.cols()) != EBUR128_SUCCESS) {
            throw std::bad_alloc();
        }
    }
    double lufs = 0;
    ebur128_loudness_global(meter.get(), &lufs);
    if (!std::isfinite(lufs)) {
        return {.peak = peak};
    }
    return {.lufs = lufs + 20 * std::log10(peak), .peak = peak};
}

std::vector<float> computeMatchingGains(std::span<const AudioLevel> levels, std::optional<double> targetLufs) {
    double highestLufs = INFINITY; // the highest loudness at which no peak exceeds the ceiling
    for (const AudioLevel& level : levels) {
        if (level.lufs) {
            targetLufs = targetLufs.value_or(*level.lufs);
            highestLufs = std::min(highestLufs, *level.lufs + 20 * std::log10(matchedPeakCeiling / level.peak));
        }
    }
    std::vector<float> gains;
    gains.reserve(levels.size());
    for (const AudioLevel& level : levels) {
        const double gainDb = level.lufs ? std::min(*targetLufs, highestLufs) - *level.lufs : 0;
        gains.push_back(static_cast<float>(std::pow(10, gainDb / 20)));
    }
    return gains;
}

} // namespace sunder
