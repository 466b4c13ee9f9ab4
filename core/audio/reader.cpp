#include "core/audio/reader.h"

#include "core/audio/limits.h"
#include "core/audio/stream_chain.h"
#include "core/base/error.h"

#include <format>

namespace sunder {
namespace {

bool isValidSample(float sample) {
    return std::abs(sample) <= audioLimits::maxSampleValue;
}

} // namespace

std::string appendWarning(const std::string& warning, const std::filesystem::path& file, std::string_view clause) {
    if (!warning.empty()) {
        return std::format("{}. It also {}", warning, clause);
    }
    return std::format("{}: {}", file == standardStream ? "standard input" : file.string(), clause);
}

struct AudioReader::State {
    State(const std::filesystem::path& file, const std::stop_token& stop, int trackNumber)
        : input(file, stop), chain(input, trackNumber) {}

    InputFile input;
    StreamChain chain;
    DecodedBlock block{chain.getFormat()};
    Index blockPosition = 0; ///< counts the block's gap first, then its samples
    Index position = 0;
    std::optional<Index> firstReadPosition;

    /// Passes up to `count` samples to `consume(offset, samples, length)`, with null `samples` for silence.
    Index consumeSamples(Index count, const auto& consume) {
        input.throwIfFailed();
        Index offset = 0;
        while (offset < count) {
            const Index sampleIndex = blockPosition - block.gapLength;
            const Index length =
                std::min(count - offset, sampleIndex < 0 ? -sampleIndex : block.getLength() - sampleIndex);
            if (length > 0) {
                consume(offset, sampleIndex < 0 ? nullptr : &block.samples[sampleIndex * block.format.channelCount],
                        length);
                offset += length;
                blockPosition += length;
                position += length;
            } else if (std::optional<DecodedBlock> next = chain.readBlock()) {
                block = std::move(*next);
                blockPosition = 0;
            } else if (position == 0) {
                throw Error(input.getName(), "contains no samples");
            } else {
                break;
            }
        }
        return offset;
    }

    /// `interleaved` starts at `position`.
    void validateSamples(const Eigen::Map<const Matrix>& interleaved) const {
        // The L1 norm is fast to compute, propagates NaN, and bounds every sample.
        if (isValidSample(interleaved.lpNorm<1>())) {
            return;
        }
        const std::span values(interleaved.data(), interleaved.size());
        const auto invalidSample = std::ranges::find_if_not(values, isValidSample);
        if (invalidSample == values.end()) {
            return;
        }
        const Index invalidPosition = position + (invalidSample - values.begin()) / interleaved.rows();
        const std::string description =
            std::isnan(*invalidSample) ? "NaN (not a number)"
            : std::isinf(*invalidSample)
                ? "an infinite value"
                : std::format("{:g}, above the limit of {:g},", *invalidSample, audioLimits::maxSampleValue);
        throw Error(input.getName(), std::format("contains {} at {:.3f} s", description,
                                                 static_cast<double>(invalidPosition) / chain.getFormat().rateHz));
    }
};

AudioReader::AudioReader(const std::filesystem::path& file, const std::stop_token& stop, int trackNumber)
    : state_(std::make_unique<State>(file, stop, trackNumber)) {}

AudioReader::~AudioReader() = default;

int AudioReader::rateHz() const {
    return state_->chain.getFormat().rateHz;
}

int AudioReader::channelCount() const {
    return state_->chain.getFormat().channelCount;
}

std::optional<Index> AudioReader::expectedLength() const {
    return state_->chain.getExpectedLength();
}

Index AudioReader::position() const {
    return state_->position;
}

std::string AudioReader::getComment() const {
    return findTag(state_->chain.getTags(), commentTag);
}

AudioMetadata AudioReader::getMetadata() const {
    return {state_->chain.getFormat().channelMask, state_->chain.getTags()};
}

const std::vector<AudioTrack>& AudioReader::getTracks() const {
    return state_->chain.getTracks();
}

int AudioReader::getTrackNumber() const {
    return state_->chain.getTrackNumber();
}

bool AudioReader::isSeekable() const {
    return state_->input.isSeekable();
}

bool AudioReader::isFile() const {
    return state_->input.isNamedFile();
}

Matrix AudioReader::read(Index count) {
    state_->firstReadPosition = state_->firstReadPosition.value_or(state_->position);
    Matrix result(count, channelCount());
    const Index total = state_->consumeSamples(count, [&](Index offset, const float* samples, Index length) {
        if (samples == nullptr) {
            result.middleRows(offset, length).setZero();
            return;
        }
        const Eigen::Map<const Matrix> interleaved(samples, result.cols(), length);
        state_->validateSamples(interleaved);
        result.middleRows(offset, length) = interleaved.transpose();
    });
    if (total < count) {
        return result.topRows(total);
    }
    return result;
}

void AudioReader::skip(Index count) {
    const Index target = state_->position + count;
    if (count > 0 && state_->position == 0) {
        state_->position = state_->chain.seekAtOrBefore(target);
    }
    state_->consumeSamples(target - state_->position, [](Index, const float*, Index) {});
}

std::string AudioReader::getWarning() const {
    std::string warning;
    for (const std::string& clause :
         state_->chain.listWarnings(state_->firstReadPosition.value_or(0), state_->position)) {
        warning = appendWarning(warning, state_->input.getName(), clause);
    }
    return warning;
}

} // namespace sunder
