#include "core/metrics/snr_estimate.h"

#include <algorithm>
#include <cmath>

namespace sunder {

std::optional<double> estimateSnrDb(const Signal& speech, const Signal& noise) {
    return estimateSnrDb(speech.cast<double>().squaredNorm(), noise.cast<double>().squaredNorm());
}

std::optional<double> estimateSnrDb(double speechEnergy, double noiseEnergy) {
    if (!std::isfinite(speechEnergy) || !std::isfinite(noiseEnergy) || (speechEnergy <= 0 && noiseEnergy <= 0)) {
        return std::nullopt;
    }
    if (speechEnergy <= 0 || noiseEnergy <= 0) {
        return speechEnergy > 0 ? maximumSnrEstimateDb : minimumSnrEstimateDb;
    }
    return std::clamp(10 * std::log10(speechEnergy / noiseEnergy), minimumSnrEstimateDb, maximumSnrEstimateDb);
}

} // namespace sunder
