#include "core/separation/block_separator.h"

#include "core/base/parallel.h"
#include "core/model/protection.h"

#include <numeric>

namespace sunder {
namespace {

constexpr Index blockFramesPerTask = 128;

/// Long enough to measure coherence, and short enough to follow a talker who joins.
constexpr Index segmentSeconds = 4;

/// The fade after a change of group lasts a segment divided by this.
constexpr Index fadesPerSegment = 16;

Index divideRoundingUp(Index count, Index divisor) {
    return (count + divisor - 1) / divisor;
}

Index findSharedBandEndBin(const StftConfig& stft, int inputRateHz) {
    if (inputRateHz == stft.rateHz) {
        return 0;
    }
    constexpr double passband = 0.91; // of soxr's high-quality filter
    const double sharedFraction = std::min(1.0, static_cast<double>(inputRateHz) / stft.rateHz);
    return std::max<Index>(2, std::lround(passband * sharedFraction * stft.windowSamples / 2));
}

/// The RMS of `mask`, weighted by the power of `magnitudes`. The RMS is not linear, so the attenuation limit is removed
/// before it and applied to the result, which keeps the limited speech equal to speech + minimumGain * noise.
float computeRmsMask(const Eigen::Ref<const Vector>& magnitudes, const Eigen::Ref<const Vector>& mask,
                     float minimumGain) {
    const double norm = magnitudes.cast<double>().norm();
    const double excessNorm =
        (magnitudes.array().cast<double>() * (mask.array() - minimumGain).cast<double>()).matrix().norm();
    return norm > 0 ? minimumGain + static_cast<float>(excessNorm / norm) : mask.mean();
}

} // namespace

BlockSeparator::BlockSeparator(const MaskEstimator& estimator, BlockSeparatorConfig config)
    : config_(std::move(config)), estimator_(estimator), stft_(config_.stft.windowSamples),
      sharedBandEndBin_(findSharedBandEndBin(config_.stft, config_.inputRateHz)), input_(config_.channelCount),
      allChannels_(config_.channelCount) {
    const int channelCount = config_.channelCount;
    spectra_.channels.resize(channelCount);
    std::ranges::iota(allChannels_, 0);
    if (config_.channelMode == ChannelMode::Auto && channelCount > 1) {
        const int rateHz = config_.stft.rateHz;
        grouper_.emplace(channelCount, stft_.binCount(), rateHz);
        segmentFrames_ = std::max(fadesPerSegment, segmentSeconds * rateHz / stft_.hopSamples());
        return;
    }
    for (const int channel : allChannels_) {
        groupings_[0].push_back(config_.channelMode == ChannelMode::Independent ? ChannelGroup{channel} : allChannels_);
    }
}

MaskedBlock BlockSeparator::push(const Matrix& samples, bool isLast, const TaskContext& taskContext) {
    input_.append(samples);
    // Frames k - 1 to k + 2 cover hop k, and frame t needs samples up to hop t + 2.
    const Index hop = stft_.hopSamples();
    const Index context = estimator_.getContextFrameCount();
    Index maskedEndFrame = isLast ? stft_.countFrames(input_.end()) : input_.end() / hop - 1 - context;
    if (grouper_ && !isLast) {
        maskedEndFrame -= maskedEndFrame % segmentFrames_;
    }
    const Index end = isLast ? input_.end() : (maskedEndFrame - 2) * hop;
    if (end <= outputSampleCount_ && !isLast) {
        return {.lowBandResidual = Matrix(0, samples.cols())};
    }
    const Index firstHop = outputSampleCount_ / hop;
    analyzeFrames(std::max<Index>(firstHop - 1 - context, 0), maskedEndFrame + (isLast ? 0 : context), taskContext);
    estimateMasks(std::max<Index>(firstHop - 1, 0), maskedEndFrame, taskContext);

    MaskedBlock block{.lowBandResidual = Matrix(end - outputSampleCount_, samples.cols()),
                      .highBandGains = computeHighBandGains(
                          firstHop, sharedBandEndBin_ > 0 ? divideRoundingUp(end, hop) - firstHop + 1 : 0)};
    parallelFor(divideRoundingUp(end - outputSampleCount_, blockFramesPerTask * hop), [&](Index task) {
        const Index from = outputSampleCount_ + task * blockFramesPerTask * hop;
        const Index count = std::min(blockFramesPerTask * hop, end - from);
        auto residual = block.lowBandResidual.middleRows(from - outputSampleCount_, count);
        for (Index channel = 0; channel < residual.cols(); ++channel) {
            taskContext.throwIfCancelled();
            synthesizeChannel(channel, from, residual.col(channel));
        }
        if (sharedBandEndBin_ > 0) {
            const Matrix gains =
                interpolateHighBandGains(block.highBandGains, firstHop, from, count, 1 / static_cast<double>(hop));
            residual -= gains.cwiseProduct(input_.getRange(from, from + count));
        }
    });
    outputSampleCount_ = end;
    input_.dropBefore(outputSampleCount_ - (context + 3) * hop);
    return block;
}

void BlockSeparator::analyzeFrames(Index firstFrame, Index endFrame, const TaskContext& taskContext) {
    const Index frameCount = endFrame - firstFrame;
    spectra_.first = firstFrame;
    spectra_.end = endFrame;
    spectra_.groups.clear();
    for (ComplexMatrix& spectrum : spectra_.channels) {
        spectrum.resize(stft_.binCount(), frameCount);
    }
    const auto buffered = input_.getRange(input_.begin(), input_.end());
    parallelFor(divideRoundingUp(frameCount, blockFramesPerTask), [&](Index task) {
        for (Index t = task * blockFramesPerTask; t < std::min((task + 1) * blockFramesPerTask, frameCount); ++t) {
            taskContext.throwIfCancelled();
            for (Index channel = 0; channel < buffered.cols(); ++channel) {
                auto spectrum = spectra_.channels[channel].col(t);
                stft_.analyzeFrame({buffered.col(channel).data(), static_cast<std::size_t>(buffered.rows())},
                                   (firstFrame + t) * stft_.hopSamples() - input_.begin(), spectrum.data());
            }
        }
    });
}

/// Groups the segments that the frames overlap, and estimates the mask of each group in them.
void BlockSeparator::estimateMasks(Index firstFrame, Index endFrame, const TaskContext& taskContext) {
    const Index firstSegment = firstFrame / segmentFrames_;
    groupings_.erase(groupings_.begin(), groupings_.lower_bound(firstSegment));
    for (Index segment = firstSegment; segment <= (endFrame - 1) / segmentFrames_; ++segment) {
        if (!groupings_.contains(segment)) {
            const Index start = segment * segmentFrames_;
            groupings_[segment] =
                grouper_->addSegment(spectra_.channels, estimateGroupMask(allChannels_, taskContext).mask,
                                     start - spectra_.first, std::min(segmentFrames_, endFrame - start), taskContext);
        }
        for (const ChannelGroup& group : groupings_[segment]) {
            estimateGroupMask(group, taskContext);
        }
    }
}

const BlockSeparator::GroupMask& BlockSeparator::estimateGroupMask(const ChannelGroup& group,
                                                                   const TaskContext& taskContext) {
    const auto [entry, isNew] = spectra_.groups.try_emplace(group);
    auto& [magnitudes, mask] = entry->second;
    if (!isNew) {
        return entry->second;
    }
    const Index frameCount = spectra_.end - spectra_.first;
    magnitudes.resize(stft_.binCount(), frameCount);
    parallelFor(divideRoundingUp(frameCount, blockFramesPerTask), [&](Index task) {
        taskContext.throwIfCancelled();
        Eigen::ArrayXd power(stft_.binCount()); // the square of a float cannot overflow a double
        for (Index t = task * blockFramesPerTask; t < std::min((task + 1) * blockFramesPerTask, frameCount); ++t) {
            power.setZero();
            for (const int channel : group) {
                const auto spectrum = spectra_.channels[channel].col(t);
                power +=
                    spectrum.real().cast<double>().array().square() + spectrum.imag().cast<double>().array().square();
            }
            magnitudes.col(t) = (power * (1 / static_cast<double>(group.size()))).sqrt().cast<float>();
        }
    });
    mask = estimateConstrainedMask(estimator_, magnitudes, spectra_.first, config_.constraints, taskContext);
    return entry->second;
}

BlockSeparator::MaskBlend BlockSeparator::findMaskBlend(Index channel, Index frame) const {
    const Index segment = frame / segmentFrames_;
    const ChannelGroup& group = groupings_.at(segment)[channel];
    MaskBlend blend{&spectra_.groups.at(group), nullptr};
    const Index fadeFrames = segmentFrames_ / fadesPerSegment;
    if (const Index remaining = fadeFrames - frame % segmentFrames_; segment > 0 && remaining > 0) {
        if (const ChannelGroup& previous = groupings_.at(segment - 1)[channel]; previous != group) {
            blend.previous = &spectra_.groups.at(previous);
            blend.previousWeight = static_cast<float>(remaining) / static_cast<float>(fadeFrames + 1);
        }
    }
    return blend;
}

float BlockSeparator::computeHighBandGain(const GroupMask& group, Index frame) const {
    if (config_.highBand != HighBand::Follow) {
        return config_.highBand == HighBand::Speech ? 1 : config_.minimumGain;
    }
    if (config_.highBandRule == HighBandRule::BandEdge) {
        const Index binCount = divideRoundingUp(sharedBandEndBin_, 8);
        const auto getEdge = [&](const Matrix& values) {
            return values.col(frame - spectra_.first).segment(sharedBandEndBin_ - binCount, binCount);
        };
        return computeRmsMask(getEdge(group.magnitudes), getEdge(group.mask), config_.minimumGain);
    }
    return computeMeanMask(group.magnitudes, group.mask, frame - spectra_.first,
                           {sharedBandEndBin_ / 2, sharedBandEndBin_});
}

Matrix BlockSeparator::computeHighBandGains(Index firstHop, Index hopCount) const {
    return Matrix::NullaryExpr(hopCount, std::ssize(allChannels_), [&](Index hopIndex, Index channel) {
        const Index frame = std::min(firstHop + hopIndex, spectra_.end - 1);
        const auto [current, previous, previousWeight] = findMaskBlend(channel, frame);
        const float gain = computeHighBandGain(*current, frame);
        return previous != nullptr ? std::lerp(gain, computeHighBandGain(*previous, frame), previousWeight) : gain;
    });
}

void BlockSeparator::synthesizeChannel(Index channel, Index firstSample, Eigen::Ref<Signal>&& output) const {
    Eigen::VectorXcf masked(stft_.binCount());
    const auto applyMask = [&](Index frame) {
        const Index column = frame - spectra_.first;
        const auto spectrum = spectra_.channels[channel].col(column).array();
        const auto [current, previous, previousWeight] = findMaskBlend(channel, frame);
        masked = spectrum * current->mask.col(column).array();
        if (previous != nullptr) {
            masked.array() +=
                spectrum * (previousWeight * (previous->mask.col(column) - current->mask.col(column))).array();
        }
        return masked.data();
    };
    stft_.overlapAdd(applyMask, spectra_.end, firstSample, output);
}

Matrix interpolateHighBandGains(const Eigen::Ref<const Matrix>& gains, Index firstHop, Index first, Index count,
                                double step) {
    Matrix result(count, gains.cols());
    const Index lastRow = gains.rows() - 1;
    for (Index i = 0; i < count; ++i) {
        const double position = static_cast<double>(first + i) * step;
        const auto hop = static_cast<Index>(position);
        const Index before = std::clamp<Index>(hop - firstHop, 0, lastRow);
        const Index after = std::clamp<Index>(hop + 1 - firstHop, 0, lastRow);
        const auto fraction = static_cast<float>(position - static_cast<double>(hop));
        for (Index channel = 0; channel < gains.cols(); ++channel) {
            result(i, channel) = gains(before, channel) + (gains(after, channel) - gains(before, channel)) * fraction;
        }
    }
    return result;
}

} // namespace sunder
