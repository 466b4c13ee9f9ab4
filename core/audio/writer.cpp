#include "core/audio/writer.h"

#include "core/audio/byte_sink.h"
#include "core/audio/flac_encoder.h"
#include "core/audio/lossy_encoder.h"
#include "core/audio/ogg_codec.h"
#include "core/audio/reader.h"
#include "core/audio/sndfile_handle.h"
#include "core/audio/sndfile_metadata.h"
#include "core/audio/spool_file.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <format>
#include <unistd.h>
#include <utility>

namespace sunder {
namespace {

constexpr std::array<AudioFormatInfo, 8> audioFormatTable{{
    {AudioFormat::FloatWav, "float", "WAV, 32-bit float", ".wav", 0},
    {AudioFormat::Wav16, "wav16", "WAV, 16-bit", ".wav", 16},
    {AudioFormat::Wav24, "wav24", "WAV, 24-bit", ".wav", 24},
    {AudioFormat::Flac16, "flac16", "FLAC, 16-bit", ".flac", 16},
    {AudioFormat::Flac24, "flac24", "FLAC, 24-bit", ".flac", 24},
    {AudioFormat::M4a, "m4a", "M4A (AAC)", ".m4a", 0, true},
    {AudioFormat::Mp3, "mp3", "MP3", ".mp3", 0, true},
    {AudioFormat::Opus, "opus", "Opus", ".opus", 0, true},
}};

constexpr std::int64_t maxWavBytes = 0xFFFFFFFF;

bool isFlac(const AudioEncoding& encoding) {
    return getAudioFormatInfo(encoding.format).extension == ".flac";
}

int getBytesPerSample(const AudioEncoding& encoding) {
    const int bits = getAudioFormatInfo(encoding.format).integerBits;
    return bits == 0 ? 4 : bits / 8;
}

/// More programs read plain WAV than WAV with an RF64 placeholder, so it is used when the expected size is below half
/// of its limit. Returns 0 for a lossy format, which libsndfile does not write here.
int selectContainer(const AudioEncoding& encoding) {
    if (getAudioFormatInfo(encoding.format).isLossy) {
        return 0;
    }
    if (isFlac(encoding)) {
        return SF_FORMAT_FLAC;
    }
    const bool fitsInWav =
        encoding.expectedLength &&
        *encoding.expectedLength * encoding.channelCount * getBytesPerSample(encoding) < maxWavBytes / 2;
    const bool hasLayout = encoding.channelCount > 2 && encoding.metadata.channelMask != 0;
    return !fitsInWav ? SF_FORMAT_RF64 : hasLayout ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
}

class SampleEncoder {
public:
    SampleEncoder(std::filesystem::path name, const AudioEncoding& encoding, int container, ByteSink::Store store)
        : name_(std::move(name)), integerBits_(getAudioFormatInfo(encoding.format).integerBits),
          channelCount_(encoding.channelCount), container_(container), sink_(std::move(store)) {
        if (getAudioFormatInfo(encoding.format).isLossy) {
            lossy_.emplace(name_, encoding, sink_);
            return;
        }
        if (container == SF_FORMAT_FLAC) {
            flac_.emplace(name_, encoding, sink_);
            return;
        }
        const int subformat = integerBits_ == 0    ? SF_FORMAT_FLOAT
                              : integerBits_ == 16 ? SF_FORMAT_PCM_16
                                                   : SF_FORMAT_PCM_24;
        SF_INFO info{.samplerate = encoding.rateHz, .channels = channelCount_, .format = container | subformat};
        auto file = openSndfile([&] { return sf_open_virtual(ByteSink::callbacks(), SFM_WRITE, &info, &sink_); });
        if (!file) {
            throw Error(name_, "cannot be written (" + file.error() + ")");
        }
        file_ = std::move(*file);
        if (hasSizeLimit()) {
            sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE); // it contains a timestamp
        } else if (container == SF_FORMAT_RF64) {
            sf_command(file_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
        }
        if (container != SF_FORMAT_RAW) {
            writeMetadata(file_.get(), encoding.metadata);
        }
    }

    void write(const Eigen::Ref<const Matrix>& block) {
        if (block.cols() != channelCount_ || (!file_ && !flac_ && !lossy_)) {
            throw Error(name_,
                        "cannot be written: the block has the wrong channel count, or the file is already finished");
        }
        constexpr Index maxChunkSamples = 1 << 15;
        for (Index first = 0; first < block.rows(); first += maxChunkSamples) {
            writeInterleaved(block.middleRows(first, std::min(maxChunkSamples, block.rows() - first)).transpose());
        }
    }

    void finish() {
        if (flac_) {
            flac_->finish();
        }
        if (lossy_) {
            lossy_->finish();
        }
        flac_.reset();
        lossy_.reset();
        file_.reset();
        throwIfSinkFailed();
    }

    [[nodiscard]] Clipping getClipping() const { return clipping_; }
    [[nodiscard]] std::string getWarning() const { return formatClippingWarning(name_, clipping_); }

private:
    [[nodiscard]] bool hasSizeLimit() const { return container_ == SF_FORMAT_WAV || container_ == SF_FORMAT_WAVEX; }

    void writeInterleaved(const Matrix& samples) {
        if (!samples.allFinite()) {
            throw Error(name_, "cannot be written, because the samples contain NaN or infinity");
        }
        if (lossy_) {
            recordClipping(samples);
            lossy_->write(samples.transpose().cwiseMax(-1.0F).cwiseMin(1.0F));
            throwIfSinkFailed();
            return;
        }
        if (flac_) {
            flac_->write(quantizeSamples(samples, 1));
            throwIfSinkFailed();
            return;
        }
        const sf_count_t written =
            integerBits_ == 0
                ? sf_writef_float(file_.get(), samples.data(), samples.cols())
                : sf_writef_int(file_.get(), quantizeSamples(samples, 1 << (32 - integerBits_)).data(), samples.cols());
        throwIfSinkFailed();
        if (written != samples.cols()) {
            throw Error(name_, std::format("cannot be written ({})", sf_strerror(file_.get())));
        }
    }

    void recordClipping(const Matrix& samples) {
        clipping_.sampleCount += (samples.array().abs() > 1).count();
        clipping_.peak = std::max(clipping_.peak, samples.cwiseAbs().maxCoeff());
    }

    /// libsndfile's own conversion either wraps on overflow or rounds down.
    Eigen::ArrayXXi quantizeSamples(const Matrix& samples, int stepSize) {
        recordClipping(samples);
        const float fullScale = std::ldexp(1.0F, integerBits_ - 1);
        return (samples.array() * fullScale).max(-fullScale).min(fullScale - 1).rint().cast<int>() * stepSize;
    }

    void throwIfSinkFailed() const {
        if (sink_.errorCode() != 0) {
            throw Error(name_, "cannot be written (" + std::generic_category().message(sink_.errorCode()) + ")");
        }
        if (hasSizeLimit() && sink_.size() > maxWavBytes) {
            throw Error(name_,
                        "exceeds WAV's limit of 4 GB, because its source is much longer than its header declares");
        }
    }

    std::filesystem::path name_;
    int integerBits_;
    int channelCount_;
    int container_;
    ByteSink sink_;
    SndfileHandle file_{nullptr, &sf_close};
    std::optional<FlacEncoder> flac_;
    std::optional<LossyEncoder> lossy_;
    Clipping clipping_;
};

/// libsndfile cannot write WAV to a pipe. This is an empty file's header, with 0xFFFFFFFF (unknown) in both size
/// fields.
std::string makeStreamedWavHeader(AudioEncoding encoding) {
    encoding.expectedLength = 0;
    std::string header;
    SampleEncoder("standard output", encoding, selectContainer(encoding), storeInMemory(header)).finish();
    constexpr std::size_t sizeBytes = 4;
    header.replace(4, sizeBytes, sizeBytes, '\xff');
    return header.replace(header.size() - sizeBytes, sizeBytes, sizeBytes, '\xff');
}

using SpoolHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

SpoolHandle openOutputSpool() {
    SpoolHandle spool(fdopen(createSpoolFile(), "r"), &std::fclose);
    if (!spool) {
        throw Error("standard output", std::format("needs a temporary file for this format, which cannot be created in "
                                                   "{}; set TMPDIR",
                                                   getSpoolDirectory()));
    }
    return spool;
}

void copyToStandardOutput(int descriptor) {
    const ByteSink::Store store = storeInPipe(STDOUT_FILENO, "");
    std::string bytes(1U << 16U, '\0');
    for (off_t offset = 0; const ssize_t count = pread(descriptor, bytes.data(), bytes.size(), offset);
         offset += count) {
        if (const int code = count < 0 ? errno : store(offset, std::string_view(bytes).substr(0, count)); code != 0) {
            throw Error("standard output", "cannot be written (" + std::generic_category().message(code) + ")");
        }
    }
}

} // namespace

std::string formatClippingWarning(const std::filesystem::path& file, const Clipping& clipping) {
    if (clipping.sampleCount == 0) {
        return {};
    }
    return std::format("{}: {} samples were clipped, the highest {:.1f} dB above full scale; float WAV keeps them",
                       file.string(), clipping.sampleCount, 20 * std::log10(clipping.peak));
}

std::span<const AudioFormatInfo> getAudioFormats() {
    return audioFormatTable;
}

const AudioFormatInfo& getAudioFormatInfo(AudioFormat format) {
    return audioFormatTable.at(std::to_underlying(format));
}

std::optional<AudioFormat> findFormatByExtension(const std::filesystem::path& file) {
    const std::string extension = toLowerCase(file.extension().string());
    if (extension == getAudioFormatInfo(AudioFormat::Flac24).extension) {
        return AudioFormat::Flac24;
    }
    const auto found = std::ranges::find(audioFormatTable, extension, &AudioFormatInfo::extension);
    return found != audioFormatTable.end() ? std::optional(found->format) : std::nullopt;
}

struct AudioWriter::State {
    AudioFormat format{};
    SpoolHandle spool{nullptr, &std::fclose}; ///< holds standard output's bytes until finish()
    std::optional<AtomicFile> atomicFile;
    std::optional<SampleEncoder> encoder;
    std::string comment;
};

AudioWriter::AudioWriter(const std::filesystem::path& file, const AudioEncoding& encoding, IfExists ifExists)
    : state_(std::make_unique<State>()) {
    state_->comment = findTag(encoding.metadata.tags, commentTag);
    state_->format = encoding.format;
    const int container = selectContainer(encoding);
    if (file != standardStream) {
        state_->atomicFile.emplace(file, ifExists);
        state_->encoder.emplace(file, encoding, container, storeInFile(state_->atomicFile->descriptor()));
    } else if (encoding.format == AudioFormat::M4a || encoding.format == AudioFormat::Mp3) {
        state_->spool = openOutputSpool();
        state_->encoder.emplace("standard output", encoding, container, storeInFile(fileno(state_->spool.get())));
    } else {
        const bool isWav = getAudioFormatInfo(encoding.format).extension == ".wav";
        state_->encoder.emplace("standard output", encoding, isWav ? SF_FORMAT_RAW : container,
                                storeInPipe(STDOUT_FILENO, isWav ? makeStreamedWavHeader(encoding) : ""));
    }
}

AudioWriter::~AudioWriter() = default;

void AudioWriter::write(const Eigen::Ref<const Matrix>& block) {
    state_->encoder->write(block);
}

void AudioWriter::finish() {
    state_->encoder->finish();
    if (const SpoolHandle spool = std::move(state_->spool)) {
        copyToStandardOutput(fileno(spool.get()));
    }
}

void AudioWriter::overwriteCommentStart(std::string_view text) {
    if (!state_->atomicFile) {
        return;
    }
    // M4A stores its tags after the samples, and the other formats before them. Only Ogg has a checksum over them.
    const int descriptor = state_->atomicFile->descriptor();
    std::string header(1U << 17U, '\0');
    const off_t headerOffset = state_->format == AudioFormat::M4a
                                   ? std::max<off_t>(0, lseek(descriptor, 0, SEEK_END) - std::ssize(header))
                                   : 0;
    header.resize(std::max<ssize_t>(0, pread(descriptor, header.data(), header.size(), headerOffset)));
    const std::size_t offset = header.find(state_->comment.substr(0, text.size()));
    if (text.size() > state_->comment.size() || offset == std::string::npos) {
        throw Error(state_->atomicFile->getTarget(), "cannot be written, because its comment tag cannot be read back");
    }
    header.replace(offset, text.size(), text);
    if (state_->format == AudioFormat::Opus) {
        updateOggChecksum(header, offset);
    }
    lseek(descriptor, headerOffset, SEEK_SET);
    state_->atomicFile->write(header);
}

void AudioWriter::commit() {
    commitTogether(std::array{this});
}

void AudioWriter::commitTogether(std::span<AudioWriter* const> writers) {
    std::vector<AtomicFile*> files;
    for (AudioWriter* writer : writers) {
        writer->finish();
        if (writer->state_->atomicFile) {
            files.push_back(&*writer->state_->atomicFile);
        }
    }
    AtomicFile::commitTogether(files);
}

Clipping AudioWriter::getClipping() const {
    return state_->encoder->getClipping();
}

std::string AudioWriter::getWarning() const {
    return state_->encoder->getWarning();
}

EncodedAudio encodeAudio(const Audio& audio, AudioFormat format) {
    const AudioEncoding encoding{audio.rateHz, audio.channelCount(), format, audio.length()};
    EncodedAudio result;
    SampleEncoder encoder("embedded audio", encoding, selectContainer(encoding), storeInMemory(result.bytes));
    encoder.write(audio.samples);
    encoder.finish();
    result.warning = encoder.getWarning();
    return result;
}

} // namespace sunder
