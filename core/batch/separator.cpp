#include "core/batch/separator.h"

#include "core/audio/resample.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/version.h"
#include "core/batch/block_length.h"
#include "core/io/hash.h"
#include "core/io/memory.h"
#include "core/io/model_metadata.h"
#include "core/io/settings_json.h"
#include "core/model/attenuation_limit.h"
#include "core/model/method.h"
#include "core/model/parameters.h"
#include "core/separation/block_separator.h"

#include <nlohmann/json.hpp>

#include <deque>
#include <ranges>

namespace sunder {
namespace {

/// Reading, resampling and writing use chunks of this many samples, to stay in cache and to cancel promptly.
constexpr Index chunkSamples = 1 << 15;

/// The data of one block, which passes through three stages.
struct StreamBlock {
    std::vector<Matrix> input; ///< in chunks
    Matrix atModelRate;
    MaskedBlock masked;
    bool isLast = false;
};

/// The first stage: reads, and resamples to the model's rate.
class InputStage {
public:
    InputStage(const AudioStream& stream, const StftConfig& stft, int contextFrameCount)
        : stream_(stream), resampler_(stream.rateHz, stft.rateHz, stream.channels),
          ratio_(static_cast<double>(stft.rateHz) / stream.rateHz),
          blockSamples_(stream.blockSamples > 0
                            ? stream.blockSamples
                            : computeBlockLength(stft, stream.rateHz, stream.channels, contextFrameCount)) {}

    StreamBlock readBlock(const TaskContext& taskContext) {
        StreamBlock block;
        std::vector<Matrix> resampled;
        const Index maxChunkSamples = std::max<Index>(1, std::lround(chunkSamples / std::max(1.0, ratio_)));
        for (Index remainingCount = blockSamples_; remainingCount > 0 && !block.isLast;
             remainingCount -= maxChunkSamples) {
            taskContext.throwIfCancelled();
            const Index count = std::min(remainingCount, maxChunkSamples);
            const Matrix& chunk = block.input.emplace_back(stream_.read(count));
            block.isLast = chunk.rows() < count;
            resampled.push_back(resampler_.push(chunk));
        }
        if (block.isLast) {
            resampled.push_back(resampler_.finish());
        }
        Index rows = 0;
        for (const Matrix& chunk : resampled) {
            rows += chunk.rows();
        }
        block.atModelRate.resize(rows, stream_.channels);
        for (Index row = 0; const Matrix& chunk : resampled) {
            block.atModelRate.middleRows(std::exchange(row, row + chunk.rows()), chunk.rows()) = chunk;
        }
        return block;
    }

private:
    const AudioStream& stream_;
    ChannelResampler resampler_;
    double ratio_;
    Index blockSamples_;
};

/// The last stage: returns to the input's rate, forms both stems as MaskedBlock describes, and writes them.
class OutputStage {
public:
    OutputStage(const AudioStream& stream, const StftConfig& stft)
        : stream_(stream), resampler_(stft.rateHz, stream.rateHz, stream.channels),
          hopsPerSample_(4.0 * stft.rateHz / stream.rateHz / stft.windowSamples),
          maxChunkSamples_(std::min(chunkSamples, chunkSamples * stft.rateHz / stream.rateHz)),
          residuals_(stream.channels), gains_(stream.channels) {}

    void writeBlock(StreamBlock& block, const TaskContext& taskContext) {
        inputs_.append_range(block.input | std::views::as_rvalue);
        const auto& [residual, gains] = block.masked;
        // A block's first gain repeats the last gain of the previous block.
        if (gains.rows() > 0) {
            gains_.append(gains.bottomRows(gains.rows() - (gains_.end() > 0 ? 1 : 0)));
        }
        for (Index first = 0; first < residual.rows(); first += maxChunkSamples_) {
            taskContext.throwIfCancelled();
            residuals_.append(
                resampler_.push(residual.middleRows(first, std::min(maxChunkSamples_, residual.rows() - first))));
            writeCompleteChunks(false);
        }
        if (block.isLast) {
            residuals_.append(resampler_.finish());
            writeCompleteChunks(true);
        }
    }

private:
    void writeCompleteChunks(bool isLast) {
        for (; !inputs_.empty(); inputs_.pop_front()) {
            const Matrix& input = inputs_.front();
            const Index first = residuals_.begin();
            const Index missing = first + input.rows() - residuals_.end();
            if (missing > 0 && !isLast) {
                return;
            }
            if (missing > 0) { // rounding the length twice can lose less than one sample at the model's rate
                residuals_.append(Matrix::Zero(missing, input.cols()));
            }
            Stems stems{.speech = residuals_.getRange(first, first + input.rows())};
            residuals_.dropBefore(first + input.rows());
            if (gains_.end() > 0) {
                const Matrix gains = interpolateHighBandGains(gains_.getRange(gains_.begin(), gains_.end()),
                                                              gains_.begin(), first, input.rows(), hopsPerSample_);
                stems.speech += gains.cwiseProduct(input);
                const auto nextHop = static_cast<Index>(static_cast<double>(residuals_.begin()) * hopsPerSample_);
                gains_.dropBefore(std::min(nextHop, gains_.end() - 1));
            }
            stems.noise = input - stems.speech;
            stream_.write(stems);
        }
    }

    const AudioStream& stream_;
    ChannelResampler resampler_;
    double hopsPerSample_;
    Index maxChunkSamples_;
    std::deque<Matrix> inputs_;
    SampleQueue residuals_;
    SampleQueue gains_;
};

std::string computeSeparatorId(const SeparatorConfig& config) {
    const auto hashValues = [](const auto& array) {
        return computeSha256({reinterpret_cast<const char*>(array.data()), array.size() * sizeof(float)});
    };
    Settings modelSettings = config.model->settings;
    modelSettings.seed = config.settings.seed;
    nlohmann::json parts{getVersion(),
                         toJson(modelSettings),
                         usesBfloat16(config.settings.precision),
                         config.constraints.mutedBases,
                         static_cast<int>(config.highBand),
                         static_cast<int>(config.channelMode)};
    for (const Parameter& parameter : getParameters()) {
        if (parameter.stage == Stage::Separation) {
            parts.push_back(parameter.get(config.settings));
        }
    }
    for (const auto& [name, array] : listArrays(*config.model)) {
        parts.push_back(hashValues(*array));
    }
    if (config.reference) {
        parts.push_back(hashValues(*config.reference));
    }
    return computeSha256(parts.dump());
}

} // namespace

Separator::Separator(SeparatorConfig config) : config_(std::move(config)) {
    validate(*config_.model);
    validateConstraints(config_.constraints, config_.model->getBasisLayout());
    const SeparationConfig separation = resolveSeparationConfig(*config_.model, config_.settings);
    estimator_ = makeMaskEstimator(*config_.model, separation);
    minimumGain_ = computeMinimumGain(separation.getMaxAttenuationDb());
    if (getMethod(config_.model->settings.method).isOracle()) {
        const Stft stft(resolveWindowSamples(config_.model->settings));
        const auto analyze = [&](const std::optional<Signal>& signal) {
            if (!signal) {
                return ComplexMatrix();
            }
            // Each sample becomes about two bins, in two complex matrices and the mask.
            requireMemory(10 * sizeof(float) * signal->size(), "An oracle's mask", "Separate a shorter time range");
            return stft.forward(*signal);
        };
        estimator_ = estimator_->bindReference(analyze(config_.mixture), analyze(config_.reference));
    }
    id_ = computeSeparatorId(config_);
}

void Separator::separate(const AudioStream& stream, const TaskContext& taskContext) const {
    const TaskContext cancellation = taskContext.withoutProgress();
    const StftConfig stft = makeStftConfig(config_.model->settings);
    InputStage inputStage(stream, stft, estimator_->getContextFrameCount());
    // A pretrained model's mask varies too much within an octave for its mean to match the mask at the band's edge.
    const HighBandRule highBandRule =
        getMethod(config_.model->settings.method).isPretrained() ? HighBandRule::BandEdge : HighBandRule::TopOctave;
    BlockSeparator blockSeparator(*estimator_, {stft, stream.rateHz, stream.channels, config_.constraints,
                                                config_.highBand, config_.channelMode, highBandRule, minimumGain_});
    OutputStage outputStage(stream, stft);

    // Decoding and encoding are serial, so the next block is read and the previous one written while this one is
    // masked.
    std::optional<StreamBlock> toMask = inputStage.readBlock(cancellation);
    std::optional<StreamBlock> toWrite;
    while (toMask || toWrite) {
        std::optional<StreamBlock> next;
        parallelFor(3, [&](Index stage) {
            if (stage == 0 && toMask) {
                toMask->masked =
                    blockSeparator.push(std::exchange(toMask->atModelRate, {}), toMask->isLast, cancellation);
            } else if (stage == 1 && toWrite) {
                outputStage.writeBlock(*toWrite, cancellation);
            } else if (stage == 2 && toMask && !toMask->isLast) {
                next = inputStage.readBlock(cancellation);
            }
        });
        toWrite = std::exchange(toMask, std::move(next));
    }
}

Stems Separator::separate(const Audio& audio, const TaskContext& taskContext) const {
    Stems stems{Matrix(audio.length(), audio.channelCount()), Matrix(audio.length(), audio.channelCount())};
    Index readCount = 0;
    Index writtenCount = 0;
    const auto readChunk = [&](Index count) -> Matrix {
        count = std::min(count, audio.length() - readCount);
        return audio.samples.middleRows(std::exchange(readCount, readCount + count), count);
    };
    const auto writeChunk = [&](const Stems& chunk) {
        stems.speech.middleRows(writtenCount, chunk.speech.rows()) = chunk.speech;
        stems.noise.middleRows(writtenCount, chunk.noise.rows()) = chunk.noise;
        writtenCount += chunk.speech.rows();
        taskContext.reportProgress("Separating", static_cast<double>(writtenCount) /
                                                     static_cast<double>(std::max<Index>(1, audio.length())));
    };
    separate({audio.rateHz, audio.channelCount(), readChunk, writeChunk}, taskContext);
    return stems;
}

} // namespace sunder
