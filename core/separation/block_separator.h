#pragma once

#include "core/dsp/stft.h"
#include "core/dsp/stft_config.h"
#include "core/separation/channel_grouper.h"
#include "core/separation/constraints.h"
#include "core/separation/sample_queue.h"
#include "core/separation/stream_options.h"

#include <map>
#include <optional>

namespace sunder {

/// The contribution of a range of frames to the speech stem, at the model's rate.
///
/// At another input rate, speech = highBandGain * input + resample(lowBandResidual), where the residual is the masked
/// audio minus highBandGain times the unmasked audio. Inside the model's band the gain terms cancel and leave the
/// masked audio. Above that band, and across the resampler's transition band, the gain applies. At the model's own rate
/// there are no gains, and the residual is the speech.
struct MaskedBlock {
    Matrix lowBandResidual;
    Matrix highBandGains; ///< for each channel, at each hop from the block's start to its end, both included
};

/// How HighBand::Follow derives its gain from the mask.
enum class HighBandRule {
    TopOctave, ///< the mean of the mask in the top octave of the model's band
    BandEdge   ///< the RMS of the mask in the top eighth, which continues the output's spectrum without a step
};

struct BlockSeparatorConfig {
    StftConfig stft;
    int inputRateHz = 0; ///< the rate that the audio had before it was resampled to the model's
    int channelCount = 1;
    SeparationConstraints constraints;
    HighBand highBand = HighBand::Follow;
    ChannelMode channelMode = ChannelMode::Auto;
    HighBandRule highBandRule = HighBandRule::TopOctave;
    float minimumGain = 0; ///< of the attenuation limit that the estimator's masks already include
};

/// Applies an estimator's mask to a stream at the model's rate. The block sizes do not affect the result.
class BlockSeparator {
public:
    /// `estimator` must outlive this object.
    BlockSeparator(const MaskEstimator& estimator, BlockSeparatorConfig config);

    /// Appends `samples` and returns the output that they complete. With `isLast`, that is all remaining output.
    MaskedBlock push(const Matrix& samples, bool isLast, const TaskContext& taskContext);

private:
    struct GroupMask {
        Matrix magnitudes; ///< the RMS over the group's channels, in which opposite phases cannot cancel
        Matrix mask;
    };

    /// Frames from `first` to `end`.
    struct Spectra {
        Index first = 0;
        Index end = 0;
        std::vector<ComplexMatrix> channels;
        std::map<ChannelGroup, GroupMask> groups;
    };

    /// A channel's mask in one frame. After a change of group it fades from the previous group's.
    struct MaskBlend {
        const GroupMask* current;
        const GroupMask* previous; ///< null outside a fade
        float previousWeight = 0;
    };

    void analyzeFrames(Index firstFrame, Index endFrame, const TaskContext& taskContext);
    void estimateMasks(Index firstFrame, Index endFrame, const TaskContext& taskContext);
    const GroupMask& estimateGroupMask(const ChannelGroup& group, const TaskContext& taskContext);
    [[nodiscard]] MaskBlend findMaskBlend(Index channel, Index frame) const;
    [[nodiscard]] float computeHighBandGain(const GroupMask& group, Index frame) const;
    [[nodiscard]] Matrix computeHighBandGains(Index firstHop, Index hopCount) const;
    void synthesizeChannel(Index channel, Index firstSample, Eigen::Ref<Signal>&& output) const;

    BlockSeparatorConfig config_;
    const MaskEstimator& estimator_;
    Stft stft_;
    Index sharedBandEndBin_; ///< the end of the band that both rates carry; 0 if the rates are equal
    SampleQueue input_;
    Spectra spectra_;
    ChannelGroup allChannels_;
    std::optional<ChannelGrouper> grouper_; ///< empty if the grouping is fixed
    /// The frames that share a grouping. Segments start at multiples of it, so the blocks' sizes do not move them.
    Index segmentFrames_ = std::numeric_limits<Index>::max();
    std::map<Index, ChannelGrouping> groupings_; ///< by segment index, for the segments that are still needed
    Index outputSampleCount_ = 0;                ///< a multiple of the hop, except after the last block
};

/// The gains at `count` samples from `first` on, with `step` hops between samples. `gains` starts at `firstHop`.
Matrix interpolateHighBandGains(const Eigen::Ref<const Matrix>& gains, Index firstHop, Index first, Index count,
                                double step);

} // namespace sunder
