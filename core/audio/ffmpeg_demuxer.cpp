#include "core/audio/ffmpeg_demuxer.h"

#include "core/base/error.h"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <array>
#include <format>

namespace sunder {
namespace {

/// Media containers. Playlists and similar formats are excluded, because they make libavformat open other files.
constexpr const char* supportedFormats = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,eac3,flac,flv,loas,matroska,mov,"
                                         "mp3,mpeg,mpegts,mxf,nistsphere,ogg,shn,tta,w64,wav,wv";

/// The byte count that stays buffered before a pipe's read position, since demuxers rewind to resynchronize.
constexpr std::int64_t rewindBytes = 1 << 22;

int readAvioBytes(void* opaque, std::uint8_t* bytes, int size) {
    const std::size_t count =
        static_cast<InputRange*>(opaque)->read({reinterpret_cast<char*>(bytes), static_cast<std::size_t>(size)});
    return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
}

std::int64_t seekAvioBytes(void* opaque, std::int64_t offset, int whence) {
    auto& range = *static_cast<InputRange*>(opaque);
    whence &= ~AVSEEK_FORCE;
    if (!range.getInput().isSeekable() && (whence != SEEK_SET || offset > range.getPosition() + rewindBytes)) {
        return AVERROR(ESPIPE);
    }
    return whence == AVSEEK_SIZE ? range.getSize() : range.seek(offset, whence);
}

std::string findDictionaryValue(const AVDictionary* dictionary, const char* key) {
    const AVDictionaryEntry* entry = AV(av_dict_get)(dictionary, key, nullptr, 0);
    return entry != nullptr ? entry->value : "";
}

bool isDecodable(const AVStream& stream) {
    return AV(avcodec_find_decoder)(stream.codecpar->codec_id) != nullptr && stream.codecpar->sample_rate > 0;
}

} // namespace

bool FfmpegDemuxer::open(int trackNumber) {
    disableFfmpegLogging();
    const AVInputFormat* format = probeFormat();
    if (format == nullptr) {
        return false;
    }
    if (!canReadSequentially(*format)) {
        range_.getInput().spool();
    }
    openByteStream();
    AVFormatContext* container = requireAllocated(AV(avformat_alloc_context)());
    container->pb = byteStream_.get();
    AVDictionary* options = nullptr;
    AV(av_dict_set)(&options, "format_whitelist", supportedFormats, 0);
    AV(av_dict_set)(&options, "protocol_whitelist", "none", 0);
    const int status = AV(avformat_open_input)(&container, "", format, &options);
    AV(av_dict_free)(&options);
    container_.reset(container);
    if (status < 0 || AV(avformat_find_stream_info)(container, nullptr) < 0) {
        return false;
    }
    const std::span streams(container->streams, container->nb_streams);
    std::ranges::copy_if(streams, std::back_inserter(audioStreams_),
                         [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; });
    if (audioStreams_.empty()) {
        return false;
    }
    validateTrackNumber(range_.getInput(), trackNumber, static_cast<int>(audioStreams_.size()));
    trackIndex_ = trackNumber > 0 ? trackNumber - 1 : findDefaultTrackIndex();
    if (AV(avcodec_find_decoder)(getStream().codecpar->codec_id) == nullptr) {
        throw Error(range_.getInput().getName(), std::format("has no decoder for track {}, whose codec is {}",
                                                             getTrackNumber(), listTracks()[trackIndex_].codec));
    }
    for (AVStream* stream : streams) {
        stream->discard = stream == &getStream() ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    }
    return true;
}

bool FfmpegDemuxer::readPacket(AVPacket& packet) {
    constexpr int maxConsecutiveErrors = 1000;
    for (int errorCount = 0; errorCount < maxConsecutiveErrors;) {
        range_.discardBefore(range_.getPosition() - rewindBytes);
        AV(av_packet_unref)(&packet);
        const int status = AV(av_read_frame)(container_.get(), &packet);
        range_.getInput().throwIfFailed();
        if (status >= 0 && packet.stream_index == getStream().index) {
            hasFailed_ = false;
            return true;
        }
        if (status == AVERROR_EOF) {
            break;
        }
        if (status < 0) { // many demuxers continue after invalid data
            hasFailed_ = true;
            ++errorCount;
        }
    }
    return false;
}

std::vector<AudioTrack> FfmpegDemuxer::listTracks() const {
    std::vector<AudioTrack> tracks;
    tracks.reserve(audioStreams_.size());
    for (const AVStream* stream : audioStreams_) {
        const std::string language = findDictionaryValue(stream->metadata, "language");
        tracks.push_back({.codec = AV(avcodec_get_name)(stream->codecpar->codec_id),
                          .rateHz = stream->codecpar->sample_rate,
                          .channelCount = stream->codecpar->ch_layout.nb_channels,
                          .language = language == "und" ? "" : language,
                          .title = findDictionaryValue(stream->metadata, "title")});
    }
    tracks[findDefaultTrackIndex()].isDefault = true;
    return tracks;
}

Tags FfmpegDemuxer::readTags() const {
    Tags tags;
    for (const auto& [ffmpegKey, key] : ffmpegTagKeys) {
        const std::string value = findDictionaryValue(container_->metadata, ffmpegKey);
        addTag(tags, key, value.empty() ? findDictionaryValue(getStream().metadata, ffmpegKey) : value);
    }
    return tags;
}

bool FfmpegDemuxer::isFormat(const char* names) const {
    return AV(av_match_list)(container_->iformat->name, names, ',') > 0;
}

std::optional<double> FfmpegDemuxer::findOtherStreamsStart() const {
    std::optional<double> earliest;
    // Each program of a transport stream has its own clock.
    const auto findProgram = [&](const AVStream& stream) {
        return AV(av_find_program_from_stream)(container_.get(), nullptr, stream.index);
    };
    for (const AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
        const bool isAudio = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        const bool isVideo = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                             (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
        if ((isAudio || isVideo) && stream != &getStream() && stream->start_time != AV_NOPTS_VALUE &&
            findProgram(*stream) == findProgram(getStream())) {
            // Negative timestamps belong to an encoder's delay.
            const double seconds = std::max(0.0, static_cast<double>(stream->start_time) * av_q2d(stream->time_base));
            earliest = std::min(seconds, earliest.value_or(seconds));
        }
    }
    return earliest;
}

void FfmpegDemuxer::openByteStream() {
    constexpr int bufferBytes = 1 << 15;
    range_.seek(0);
    auto* buffer = static_cast<std::uint8_t*>(requireAllocated(AV(av_malloc)(bufferBytes)));
    byteStream_.reset(requireAllocated(
        AV(avio_alloc_context)(buffer, bufferBytes, 0, &range_, readAvioBytes, nullptr, seekAvioBytes)));
    byteStream_->seekable = range_.getInput().isSeekable() ? AVIO_SEEKABLE_NORMAL : 0;
}

const AVInputFormat* FfmpegDemuxer::probeFormat() {
    openByteStream();
    const AVInputFormat* format = nullptr;
    const bool isSupported = AV(av_probe_input_buffer2)(byteStream_.get(), &format, "", nullptr, 0, 0) >= 0 &&
                             AV(av_match_list)(format->name, supportedFormats, ',') > 0;
    return isSupported ? format : nullptr;
}

/// Whether the demuxer gives the same packets without random access, so that an endless pipe can be decoded.
bool FfmpegDemuxer::canReadSequentially(const AVInputFormat& format) {
    using namespace std::string_view_literals;
    const std::string_view name = format.name;
    if (name == "mp3") { // libavformat uses the declared length only if it matches the file's size
        return !hasMp3LengthHeader(range_, skipId3Tag(range_.getInput(), 0));
    }
    if (name.starts_with("matroska")) { // a segment of unknown size was written without seeking
        return range_.peek(0, 128).contains("\x18\x53\x80\x67\x01\xff\xff\xff\xff\xff\xff\xff"sv);
    }
    return AV(av_match_list)(format.name, "aac,ac3,amr,dts,eac3,flac,flv,loas,mpeg,mpegts,ogg", ',') > 0;
}

int FfmpegDemuxer::findDefaultTrackIndex() const {
    const auto computePriority = [](const AVStream* stream) {
        constexpr int accessibilityFlags = AV_DISPOSITION_HEARING_IMPAIRED | AV_DISPOSITION_VISUAL_IMPAIRED;
        return std::array{isDecodable(*stream), (stream->disposition & AV_DISPOSITION_DEFAULT) != 0,
                          (stream->disposition & accessibilityFlags) == 0};
    };
    return static_cast<int>(std::ranges::max_element(audioStreams_, {}, computePriority) - audioStreams_.begin());
}

} // namespace sunder
