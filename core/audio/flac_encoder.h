#pragma once

#include "core/audio/byte_sink.h"
#include "core/audio/writer.h"

#include <FLAC/stream_encoder.h>

namespace sunder {

/// Encodes with libFLAC, since libsndfile can write neither a channel mask nor a time reference to FLAC.
class FlacEncoder {
public:
    /// `sink` must outlive it. Throws an Error that names `file` if FLAC does not support `encoding`.
    FlacEncoder(std::filesystem::path file, const AudioEncoding& encoding, ByteSink& sink);

    /// `samples` is channels x samples, with values in the range of the format's bit depth. Throws Error.
    void write(const Eigen::ArrayXXi& samples);

    /// Encodes the last frame and completes the header. Throws Error.
    void finish();

private:
    void addComment(const std::string& key, const std::string& value);
    [[noreturn]] void throwEncoderError() const;

    std::filesystem::path file_;
    std::unique_ptr<FLAC__StreamMetadata, void (*)(FLAC__StreamMetadata*)> comments_;
    std::unique_ptr<FLAC__StreamEncoder, void (*)(FLAC__StreamEncoder*)> encoder_;
};

} // namespace sunder
