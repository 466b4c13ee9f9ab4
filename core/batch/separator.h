#pragma once

#include "core/audio/audio.h"
#include "core/base/task_context.h"
#include "core/separation/constraints.h"
#include "core/separation/stream_options.h"

#include <functional>
#include <vector>

namespace sunder {

/// Every input of the stems except the audio.
struct SeparatorConfig {
    ModelPtr model;
    Settings settings; ///< only the separation stage's parameters, the precision and the seed are read
    SeparationConstraints constraints;
    HighBand highBand = HighBand::Follow;
    ChannelMode channelMode = ChannelMode::Auto;
    /// For an oracle, whose Separator serves one recording: its clean speech and the recording itself, both whole, mono
    /// and at the model's rate.
    std::optional<Signal> reference;
    std::optional<Signal> mixture;
};

/// Blocks with a column for each channel. They sum to the input.
struct Stems {
    Matrix speech;
    Matrix noise;
};

/// A recording that is read and written in blocks. Each function is called on any thread, one call at a time.
struct AudioStream {
    int rateHz = 0;
    int channels = 1;
    /// Returns the next `count` samples of each channel, or fewer at the end of the recording.
    std::function<Matrix(Index count)> read;
    std::function<void(const Stems&)> write;
    /// The number of samples in a block, or 0 for an automatic size. The result does not depend on it.
    Index blockSamples = 0;
};

/// Separates recordings of any rate, channel count and length in constant memory, on all cores.
/// Thread-safe.
class Separator {
public:
    /// Throws Error for an invalid model, setting or constraint.
    explicit Separator(SeparatorConfig config);

    /// The stems have the input's rate, channels, length and timing. It reports no progress.
    void separate(const AudioStream& stream, const TaskContext& taskContext = {}) const;

    /// The same for a recording in memory, with progress.
    [[nodiscard]] Stems separate(const Audio& audio, const TaskContext& taskContext = {}) const;

    /// Equal for separators that give equal stems.
    [[nodiscard]] const std::string& id() const { return id_; }

    /// The gain of the attenuation limit, or 0 without one. The speech stem includes this fraction of the noise.
    [[nodiscard]] float getMinimumGain() const { return minimumGain_; }

private:
    SeparatorConfig config_;
    std::shared_ptr<const MaskEstimator> estimator_;
    std::string id_;
    float minimumGain_ = 0;
};

} // namespace sunder
