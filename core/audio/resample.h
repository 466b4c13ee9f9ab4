#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <memory>
#include <vector>

struct soxr;

namespace sunder {

/// Resamples one channel block by block, with soxr's high-quality setting. The output is time-aligned with the input,
/// is independent of the block sizes, and has a total length of round(input length * toHz / fromHz). Equal rates pass
/// samples through unchanged.
class Resampler {
public:
    Resampler(int fromHz, int toHz);

    /// Consumes `input` and returns the available output, which may be empty because of the filter delay.
    Signal push(const Eigen::Ref<const Signal>& input);

    /// Flushes the remaining output. Call it after the last push().
    Signal finish();

private:
    Signal processBlock(const float* input, Index count);

    std::unique_ptr<soxr, void (*)(soxr*)> filter_;
    double ratio_;
};

/// A Resampler for each channel. Blocks have a column for each channel.
class ChannelResampler {
public:
    ChannelResampler(int fromHz, int toHz, int channelCount);

    Matrix push(const Eigen::Ref<const Matrix>& block);
    Matrix finish();

private:
    std::vector<Resampler> resamplers_;
};

/// Resamples a whole signal. The result is identical to Resampler's.
Signal resampleSignal(const Signal& signal, int fromHz, int toHz, const TaskContext& taskContext = {});

} // namespace sunder
