#pragma once

#include "core/audio/audio.h"
#include "core/audio/metadata.h"
#include "core/io/files.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sunder {

enum class AudioFormat { FloatWav, Wav16, Wav24, Flac16, Flac24, M4a, Mp3, Opus };

struct AudioFormatInfo {
    AudioFormat format;
    std::string_view key;       ///< the command-line value, such as "flac16"
    std::string_view label;     ///< the name in the user interface
    std::string_view extension; ///< ".flac"
    int integerBits;            ///< 0 for floating point, which never clips, and for a lossy format
    /// A lossy format keeps the duration and the timing, but resamples a rate that its codec does not support.
    bool isLossy = false;
};

std::span<const AudioFormatInfo> getAudioFormats();
const AudioFormatInfo& getAudioFormatInfo(AudioFormat format);

/// The format for the extension of `file`, in any letter case: FloatWav for ".wav" and Flac24 for ".flac". Returns
/// nullopt if no format has that extension.
std::optional<AudioFormat> findFormatByExtension(const std::filesystem::path& file);

struct AudioEncoding {
    int rateHz = 0;
    int channelCount = 1;
    AudioFormat format = AudioFormat::FloatWav;
    /// The approximate sample count per channel. A WAV file that may exceed 4 GB gets a header that can become RF64.
    std::optional<Index> expectedLength;
    AudioMetadata metadata; ///< written as far as the format has fields for it
};

/// Statistics of the samples that exceeded the range of an integer or lossy format.
struct Clipping {
    Index sampleCount = 0;
    float peak = 0; ///< the largest magnitude, with full scale at 1
};

/// Empty if nothing was clipped, and otherwise a message that names `file`.
std::string formatClippingWarning(const std::filesystem::path& file, const Clipping& clipping);

/// Writes a recording block by block. commit() creates the file atomically, and the output is deterministic. Every
/// failure throws an Error that names the file. Not thread-safe.
class AudioWriter {
public:
    /// Throws immediately if `file` cannot be written. standardStream (reader.h) streams to standard output instead;
    /// M4A and MP3 are sent by finish(), because their headers hold the length.
    AudioWriter(const std::filesystem::path& file, const AudioEncoding& encoding, IfExists ifExists);
    ~AudioWriter();
    AudioWriter(const AudioWriter&) = delete;
    AudioWriter& operator=(const AudioWriter&) = delete;

    /// `block` has a column for each channel. Integer formats round, and all but FloatWav clip at full scale. NaN and
    /// infinity are rejected.
    void write(const Eigen::Ref<const Matrix>& block);

    /// Completes the temporary file, so that several files can all be complete before the first is committed.
    void finish();

    /// After finish(), replaces the start of the comment tag with as many bytes of `text`. No effect on a pipe.
    void overwriteCommentStart(std::string_view text);

    /// Calls finish(), and renames the temporary file to the target.
    void commit();

    /// Finishes all `writers`, and commits them as AtomicFile::commitTogether does.
    static void commitTogether(std::span<AudioWriter* const> writers);

    [[nodiscard]] Clipping getClipping() const;

    /// Empty, or a message that names the file and says how much was clipped. Show it to the user.
    [[nodiscard]] std::string getWarning() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct EncodedAudio {
    std::string bytes;
    std::string warning; ///< empty, or the clipping warning
};

/// The bytes of a whole file, for embedding in a report. Throws Error.
EncodedAudio encodeAudio(const Audio& audio, AudioFormat format);

} // namespace sunder
