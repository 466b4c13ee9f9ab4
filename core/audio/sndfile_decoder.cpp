#include "core/audio/data_chunk.h"
#include "core/audio/decoder.h"
#include "core/audio/sndfile_handle.h"
#include "core/audio/sndfile_metadata.h"

#include <charconv>
#include <map>

namespace sunder {
namespace {

constexpr Index blockValueCount = 1 << 15;

/// The byte count of a pipe that libsndfile may read to identify the format.
constexpr std::int64_t probeBytes = 1 << 16;

/// A libsndfile handle that reads an InputRange. It is not movable, because libsndfile holds the range's address.
class SndfileInput {
public:
    SndfileInput(InputRange range, const SF_INFO& rawInfo) : range_(std::move(range)), info_(rawInfo) {
        static SF_VIRTUAL_IO callbacks{
            .get_filelen = [](void* self) -> sf_count_t { return static_cast<InputRange*>(self)->getSize(); },
            .seek = [](sf_count_t offset, int whence, void* self) -> sf_count_t {
                return static_cast<InputRange*>(self)->seek(offset, whence);
            },
            .read = [](void* bytes, sf_count_t count, void* self) -> sf_count_t {
                return static_cast<InputRange*>(self)->read(
                    {static_cast<char*>(bytes), static_cast<std::size_t>(count)});
            },
            .write = nullptr,
            .tell = [](void* self) -> sf_count_t { return static_cast<InputRange*>(self)->getPosition(); }};
        if (auto file = openSndfile([&] { return sf_open_virtual(&callbacks, SFM_READ, &info_, &range_); })) {
            file_ = std::move(*file);
        }
    }
    SndfileInput(const SndfileInput&) = delete;
    SndfileInput& operator=(const SndfileInput&) = delete;
    ~SndfileInput() = default;

    /// Null if libsndfile rejected the input.
    [[nodiscard]] SNDFILE* getHandle() const { return file_.get(); }
    [[nodiscard]] const SF_INFO& getInfo() const { return info_; }

    /// Up to `length` samples of each channel, interleaved.
    [[nodiscard]] std::vector<float> readSamples(Index length) const {
        std::vector<float> samples(length * info_.channels);
        samples.resize(std::max<Index>(0, sf_readf_float(file_.get(), samples.data(), length)) * info_.channels);
        return samples;
    }

private:
    InputRange range_;
    SF_INFO info_;
    SndfileHandle file_{nullptr, &sf_close};
};

/// Reads the format, tags and channel order from a header that libsndfile has parsed.
class SndfileDecoderBase : public Decoder {
protected:
    explicit SndfileDecoderBase(const SndfileInput& header)
        : channelOrder_(readChannelOrder(header.getHandle(), header.getInfo().channels)) {
        format = {header.getInfo().samplerate, header.getInfo().channels, channelOrder_.mask};
        tags = readTags(header.getHandle());
    }

    [[nodiscard]] Index getBlockLength() const { return blockValueCount / format.channelCount; }

    [[nodiscard]] std::optional<DecodedBlock> makeBlock(std::vector<float> samples) const {
        if (samples.empty()) {
            return std::nullopt;
        }
        reorderChannels(samples, channelOrder_.sourceIndices);
        return DecodedBlock{.format = format, .samples = std::move(samples)};
    }

private:
    ChannelOrder channelOrder_;
};

/// 0 for a compressed encoding.
int getSampleBytes(const SF_INFO& info) {
    static const std::map<int, int> byteCounts{{SF_FORMAT_PCM_S8, 1}, {SF_FORMAT_PCM_U8, 1}, {SF_FORMAT_ULAW, 1},
                                               {SF_FORMAT_ALAW, 1},   {SF_FORMAT_PCM_16, 2}, {SF_FORMAT_PCM_24, 3},
                                               {SF_FORMAT_PCM_32, 4}, {SF_FORMAT_FLOAT, 4},  {SF_FORMAT_DOUBLE, 8}};
    const auto found = byteCounts.find(info.format & SF_FORMAT_SUBMASK);
    return found != byteCounts.end() ? found->second : 0;
}

/// Reads the samples as headerless data, so that DataChunk alone decides where they end.
class PcmDecoder final : public SndfileDecoderBase {
public:
    PcmDecoder(InputFile& input, const DataChunk& chunk, const SndfileInput& header)
        : SndfileDecoderBase(header), input_(input), chunk_(chunk),
          frameBytes_(getSampleBytes(header.getInfo()) * format.channelCount),
          samples_(InputRange(input, chunk.getBegin(), InputRange::unbounded / 4), makeRawInfo(header)) {
        if (input.isSeekable()) {
            expectedLength = countSamples(chunk_.clampToEnd(InputRange::unbounded));
        } else if (const auto end = chunk_.getDeclaredEnd()) {
            expectedLength = countSamples(*end);
        }
    }

    [[nodiscard]] bool isOpen() const { return samples_.getHandle() != nullptr; }

    std::optional<DecodedBlock> decodeBlock() override {
        const std::int64_t offset = chunk_.getBegin() + position_ * frameBytes_;
        input_.discardBefore(offset);
        const std::int64_t end = chunk_.clampToEnd(offset + getBlockLength() * frameBytes_);
        const Index length = countSamples(end) - position_;
        if (length > 0) {
            position_ += length;
            return makeBlock(samples_.readSamples(length));
        }
        isTruncated = chunk_.isTruncated();
        hasStaleHeader = chunk_.isDeclaredSizeStale();
        return std::nullopt;
    }

    Index seekAtOrBefore(Index position) override {
        position = std::min(position, countSamples(chunk_.clampToEnd(InputRange::unbounded)));
        if (sf_seek(samples_.getHandle(), position, SEEK_SET) == position) {
            position_ = position;
        }
        return position_;
    }

    std::optional<std::int64_t> findNextStream() override { return chunk_.getNextFile(); }

private:
    static SF_INFO makeRawInfo(const SndfileInput& header) {
        static_assert(std::endian::native == std::endian::little);
        const bool isBigEndian = sf_command(header.getHandle(), SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) == SF_TRUE;
        return {.samplerate = header.getInfo().samplerate,
                .channels = header.getInfo().channels,
                .format = SF_FORMAT_RAW | (header.getInfo().format & SF_FORMAT_SUBMASK) |
                          (isBigEndian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE)};
    }

    [[nodiscard]] Index countSamples(std::int64_t end) const { return (end - chunk_.getBegin()) / frameBytes_; }

    InputFile& input_;
    DataChunk chunk_;
    int frameBytes_;
    SndfileInput samples_;
    Index position_ = 0;
};

/// The length in a NIST SPHERE header, which libsndfile ignores, or 0.
Index parseSphereLength(std::string_view header) {
    constexpr std::string_view label = "sample_count -i ";
    Index length = 0;
    if (const std::size_t index = header.find(label); header.starts_with("NIST") && index != std::string_view::npos) {
        std::from_chars(header.data() + index + label.size(), header.data() + header.size(), length);
    }
    return length;
}

class SndfileDecoder final : public SndfileDecoderBase {
public:
    SndfileDecoder(std::unique_ptr<SndfileInput> file, Index declaredLength)
        : SndfileDecoderBase(*file), file_(std::move(file)), declaredLength_(declaredLength) {
        expectedLength = file_->getInfo().frames;
    }

    std::optional<DecodedBlock> decodeBlock() override {
        std::optional<DecodedBlock> block = makeBlock(file_->readSamples(getBlockLength()));
        if (block) {
            position_ += block->getLength();
        } else {
            isTruncated = isTruncated || position_ < std::max(*expectedLength, declaredLength_);
        }
        return block;
    }

    Index seekAtOrBefore(Index position) override {
        position = std::min(position, *expectedLength);
        if (getSampleBytes(file_->getInfo()) > 0 && sf_seek(file_->getHandle(), position, SEEK_SET) == position) {
            position_ = position;
        }
        return position_;
    }

private:
    std::unique_ptr<SndfileInput> file_;
    Index declaredLength_;
    Index position_ = 0;
};

} // namespace

std::unique_ptr<Decoder> openPcmDecoder(InputFile& input, DataChunk chunk) {
    const std::int64_t sampleEnd =
        chunk.clampToEnd(input.isSeekable() ? InputRange::unbounded : chunk.getBegin() + probeBytes);
    const std::int64_t fileEnd = input.isSeekable() ? chunk.getNextFile().value_or(input.getSize()) : sampleEnd;
    const SndfileInput header(chunk.makeCorrectedRange(sampleEnd, fileEnd), {});
    if (header.getHandle() == nullptr || getSampleBytes(header.getInfo()) == 0) {
        return nullptr;
    }
    auto decoder = std::make_unique<PcmDecoder>(input, chunk, header);
    return decoder->isOpen() ? std::move(decoder) : nullptr;
}

std::unique_ptr<Decoder> openSndfileDecoder(InputRange range) {
    const std::string header = range.peek(0, 1024);
    auto file = std::make_unique<SndfileInput>(std::move(range), SF_INFO{});
    if (file->getHandle() == nullptr || file->getInfo().frames == 0 || file->getInfo().frames == SF_COUNT_MAX) {
        return nullptr;
    }
    return std::make_unique<SndfileDecoder>(std::move(file), parseSphereLength(header));
}

bool isSndfileFormat(InputFile& input, std::int64_t offset) {
    const std::int64_t end = offset + std::ssize(input.peek(offset, probeBytes));
    return SndfileInput(InputRange(input, offset, end), {}).getHandle() != nullptr;
}

} // namespace sunder
