#pragma once

#include "core/audio/decoder.h"
#include "core/audio/ffmpeg_api.h"

namespace sunder {

/// A container that libavformat has opened, and one of its audio tracks.
class FfmpegDemuxer {
public:
    explicit FfmpegDemuxer(InputRange range) : range_(std::move(range)) {}
    FfmpegDemuxer(const FfmpegDemuxer&) = delete;
    FfmpegDemuxer& operator=(const FfmpegDemuxer&) = delete;
    ~FfmpegDemuxer() = default;

    /// False if the input is not a supported container, or has no audio. Throws as openFfmpegDecoder does.
    bool open(int trackNumber);

    /// The track's next packet. False at the end. Throws Error or Cancelled if the input cannot be read.
    bool readPacket(AVPacket& packet);

    [[nodiscard]] InputRange& getRange() { return range_; }
    [[nodiscard]] const AVFormatContext& getContainer() const { return *container_; }
    [[nodiscard]] const AVStream& getStream() const { return *audioStreams_[trackIndex_]; }
    [[nodiscard]] int getTrackNumber() const { return trackIndex_ + 1; }
    [[nodiscard]] std::vector<AudioTrack> listTracks() const;
    [[nodiscard]] Tags readTags() const;

    /// Whether the demuxer has one of the comma-separated `names`.
    [[nodiscard]] bool isFormat(const char* names) const;

    /// The earliest start time, in seconds, of the video and the other audio tracks, if there are any.
    [[nodiscard]] std::optional<double> findOtherStreamsStart() const;

    /// Whether reading ended with an error before the end of the input.
    [[nodiscard]] bool hasFailed() const { return hasFailed_; }

private:
    void openByteStream();
    const AVInputFormat* probeFormat();
    bool canReadSequentially(const AVInputFormat& format);
    [[nodiscard]] int findDefaultTrackIndex() const;

    InputRange range_;
    AvPointer<AVIOContext> byteStream_{nullptr, {freeAvioContext}};
    AvPointer<AVFormatContext> container_{nullptr, {AV(avformat_close_input)}};
    std::vector<AVStream*> audioStreams_;
    int trackIndex_ = 0;
    bool hasFailed_ = false;
};

} // namespace sunder
