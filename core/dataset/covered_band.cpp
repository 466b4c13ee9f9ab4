#include "core/dataset/covered_band.h"

#include "core/base/cache_key.h"
#include "core/dataset/training_frames.h"
#include "core/dsp/stft.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

// How far a band must lie below the expected spectrum to count as missing. Noises vary more than voices do.
constexpr double speechMarginDb = 12;
constexpr double noiseMarginDb = 20;

/// A source's mean power spectrum.
class LongTermSpectrum {
public:
    LongTermSpectrum(const Clips& clips, const TaskContext& taskContext) {
        constexpr Index maxFrameCount = 2048;
        const Settings settings{.method = Method::Standard, .rateHz = clips.front()->rateHz};
        const Matrix V = sampleMagnitudeFrames(clips, resolveWindowSamples(settings), maxFrameCount, taskContext);
        power_ = V.cast<double>().rowwise().squaredNorm();
        power_ = power_.max(1e-12 * power_.maxCoeff() + std::numeric_limits<double>::min());
        hzPerBin_ = static_cast<double>(settings.rateHz) / resolveWindowSamples(settings);
    }

    /// Returns the highest frequency with content, or nullopt if the content extends nearly to the Nyquist frequency.
    [[nodiscard]] std::optional<double> findUpperEdgeHz(double marginDb) const {
        constexpr double minEdgeHz = 2500;
        constexpr double resamplerPassband = 0.88;
        const double nyquistHz = hzPerBin_ * static_cast<double>(power_.size() - 1);
        const double referenceDb = computeMeanDb(1000, minEdgeHz);
        const auto findHighestHzWithin = [&](double deficitDb) {
            double hz = nyquistHz;
            // Speech falls by about 6 dB an octave above 2 kHz, and by 15 dB above 8 kHz.
            while (hz > minEdgeHz && computeMeanDb(hz - 200, hz) < referenceDb - 6 * std::log2(hz / 2000) -
                                                                       9 * std::max(0.0, std::log2(hz / 8000)) -
                                                                       deficitDb) {
                hz -= hzPerBin_;
            }
            return hz;
        };
        if (findHighestHzWithin(marginDb) >= resamplerPassband * nyquistHz) {
            return std::nullopt;
        }
        // With a gradual roll-off, the dictionaries are inaccurate well below the frequency at which the content ends.
        return findHighestHzWithin(marginDb / 2) - 100;
    }

    /// For speech only. Returns the lowest frequency with content if the fundamentals are missing, as in telephone
    /// audio, and otherwise 0.
    [[nodiscard]] double findLowerEdgeHz() const {
        const double referenceDb = computeMeanDb(400, 1000);
        double hz = 100;
        while (hz < 400 && computeMeanDb(hz, hz + 50) < referenceDb - speechMarginDb) {
            hz += hzPerBin_;
        }
        return hz > 200 ? hz + 50 : 0;
    }

private:
    [[nodiscard]] double computeMeanDb(double lowHz, double highHz) const {
        const Index first = std::lround(lowHz / hzPerBin_);
        return 10 * power_.segment(first, std::lround(highHz / hzPerBin_) - first + 1).log10().mean();
    }

    Eigen::ArrayXd power_;
    double hzPerBin_ = 0;
};

} // namespace

std::optional<FrequencyBand> measureCoveredBand(const TrainingSet& training, const TaskContext& taskContext) {
    const double nyquistHz = training.speech.front()->rateHz / 2.0;
    const LongTermSpectrum speech(training.speech, taskContext);
    const LongTermSpectrum noise(training.noise, taskContext);
    // Only the speech sets the lower edge, since many noises, such as alarms and birds, have no low frequencies.
    const double lowHz = speech.findLowerEdgeHz();
    const double highHz = std::min(speech.findUpperEdgeHz(speechMarginDb).value_or(nyquistHz),
                                   noise.findUpperEdgeHz(noiseMarginDb).value_or(nyquistHz));
    if (lowHz == 0 && highHz == nyquistHz) {
        return std::nullopt;
    }
    return FrequencyBand{static_cast<float>(lowHz), static_cast<float>(highHz)};
}

ClipPtr filterToBand(const Clip& clip, FrequencyBand band, const StftConfig& config, const TaskContext& taskContext) {
    const Stft stft(config.windowSamples);
    ComplexMatrix spectrum = stft.forward(clip.samples, taskContext);
    cropRows(spectrum, findBinRange(band, config));
    return std::make_shared<const Clip>(makeCacheKey(clip.id, band.lowHz, band.highHz, config.windowSamples),
                                        clip.origin, clip.rateHz,
                                        stft.inverse(spectrum, clip.samples.size(), taskContext));
}

} // namespace sunder
