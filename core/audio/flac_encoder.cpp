#include "core/audio/flac_encoder.h"

#include "core/base/error.h"

#include <FLAC/metadata.h>

#include <format>

namespace sunder {
namespace {

FLAC__StreamEncoderWriteStatus writeFlacBytes(const FLAC__StreamEncoder*, const FLAC__byte* bytes, std::size_t count,
                                              std::uint32_t, std::uint32_t, void* sink) {
    static_cast<ByteSink*>(sink)->write({reinterpret_cast<const char*>(bytes), count});
    return FLAC__STREAM_ENCODER_WRITE_STATUS_OK; // the sink stores the error code
}

FLAC__StreamEncoderSeekStatus seekFlacBytes(const FLAC__StreamEncoder*, FLAC__uint64 position, void* sink) {
    static_cast<ByteSink*>(sink)->seek(static_cast<std::int64_t>(position));
    return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
}

FLAC__StreamEncoderTellStatus tellFlacPosition(const FLAC__StreamEncoder*, FLAC__uint64* position, void* sink) {
    *position = static_cast<ByteSink*>(sink)->getPosition();
    return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
}

} // namespace

FlacEncoder::FlacEncoder(std::filesystem::path file, const AudioEncoding& encoding, ByteSink& sink)
    : file_(std::move(file)),
      comments_(FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT), FLAC__metadata_object_delete),
      encoder_(FLAC__stream_encoder_new(), FLAC__stream_encoder_delete) {
    if (!comments_ || !encoder_) {
        throw std::bad_alloc();
    }
    if (encoding.channelCount > 8) {
        throw Error(file_,
                    std::format("cannot be FLAC, which supports at most 8 channels, not {}", encoding.channelCount));
    }
    const AudioMetadata& metadata = encoding.metadata;
    addComment(commentTag, findTag(metadata.tags, commentTag)); // first, for AudioWriter::overwriteCommentStart
    for (const auto& [key, value] : metadata.tags) {
        if (key != commentTag && key != channelMaskTag) {
            addComment(key, value);
        }
    }
    if (encoding.channelCount > 2 && metadata.channelMask != 0) {
        addComment(channelMaskTag, std::format("0x{:04X}", metadata.channelMask));
    }
    FLAC__StreamMetadata* block = comments_.get();
    FLAC__StreamEncoder* encoder = encoder_.get();
    FLAC__stream_encoder_set_channels(encoder, encoding.channelCount);
    FLAC__stream_encoder_set_sample_rate(encoder, encoding.rateHz);
    FLAC__stream_encoder_set_bits_per_sample(encoder, getAudioFormatInfo(encoding.format).integerBits);
    FLAC__stream_encoder_set_streamable_subset(encoder, FLAC__format_sample_rate_is_subset(encoding.rateHz));
    FLAC__stream_encoder_set_metadata(encoder, &block, 1);
    if (const auto status =
            FLAC__stream_encoder_init_stream(encoder, writeFlacBytes, seekFlacBytes, tellFlacPosition, nullptr, &sink);
        status != FLAC__STREAM_ENCODER_INIT_STATUS_OK) {
        throw Error(file_, std::format("cannot be written ({})", FLAC__StreamEncoderInitStatusString[status]));
    }
}

void FlacEncoder::write(const Eigen::ArrayXXi& samples) {
    if (FLAC__stream_encoder_process_interleaved(encoder_.get(), samples.data(), samples.cols()) == 0) {
        throwEncoderError();
    }
}

void FlacEncoder::finish() {
    if (FLAC__stream_encoder_finish(encoder_.get()) == 0) {
        throwEncoderError();
    }
}

/// A tag is omitted if its key is illegal, or if it would exceed the 16 MiB of a metadata block.
void FlacEncoder::addComment(const std::string& key, const std::string& value) {
    constexpr std::size_t maxTotalBytes = 1U << 22U;
    FLAC__StreamMetadata_VorbisComment_Entry entry{};
    if (value.empty() || comments_->length + key.size() + value.size() > maxTotalBytes ||
        FLAC__metadata_object_vorbiscomment_entry_from_name_value_pair(&entry, key.c_str(),
                                                                       replaceInvalidUtf8(value).c_str()) == 0) {
        return;
    }
    const std::unique_ptr<FLAC__byte, void (*)(void*)> bytes(entry.entry, std::free);
    if (FLAC__metadata_object_vorbiscomment_append_comment(comments_.get(), entry, 1) == 0) {
        throw std::bad_alloc();
    }
}

void FlacEncoder::throwEncoderError() const {
    throw Error(file_,
                std::format("cannot be written ({})", FLAC__stream_encoder_get_resolved_state_string(encoder_.get())));
}

} // namespace sunder
