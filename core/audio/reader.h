#pragma once

#include "core/audio/metadata.h"
#include "core/base/matrix.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace sunder {

/// The path that means standard input to a reader, and standard output to a writer.
inline constexpr std::string_view standardStream = "-";

/// Appends a `clause` about `file` to `warning`, which is empty or starts with the file name.
std::string appendWarning(const std::string& warning, const std::filesystem::path& file, std::string_view clause);

/// Decodes a recording block by block, from a file or a pipe. The format is detected from the content, not the name.
/// Channels are in WAV's order, and missing audio is replaced by silence, which preserves the timing of the rest.
/// Every failure throws an Error that names the file. Not thread-safe.
class AudioReader {
public:
    /// Throws if `file` is unreadable, is not audio or has a header value that exceeds a limit in limits.h.
    /// After a stop request, any call may throw Cancelled. `trackNumber` counts from 1; 0 is the default track.
    explicit AudioReader(const std::filesystem::path& file, const std::stop_token& stop = {}, int trackNumber = 0);
    ~AudioReader();
    AudioReader(const AudioReader&) = delete;
    AudioReader& operator=(const AudioReader&) = delete;

    [[nodiscard]] int rateHz() const;
    [[nodiscard]] int channelCount() const;

    /// The sample count per channel from the header, or an estimate. It may be too high or too low, so use it only for
    /// progress.
    [[nodiscard]] std::optional<Index> expectedLength() const;

    /// How many samples of each channel have been read or skipped.
    [[nodiscard]] Index position() const;

    /// The comment tag that AudioWriter wrote, or empty.
    [[nodiscard]] std::string getComment() const;

    /// In a pipe, tags that follow the samples are missing.
    [[nodiscard]] AudioMetadata getMetadata() const;

    /// The container's audio tracks. Empty for formats that hold only one.
    [[nodiscard]] const std::vector<AudioTrack>& getTracks() const;

    /// The 1-based number of the track that is read.
    [[nodiscard]] int getTrackNumber() const;

    /// False for a pipe that is decoded as it arrives, whose header may declare far less than follows.
    [[nodiscard]] bool isSeekable() const;

    /// False for a pipe, which cannot be opened a second time.
    [[nodiscard]] bool isFile() const;

    /// Reads `count` samples, with a column for each channel. Returns fewer only at the end.
    /// Throws on NaN, infinity or a magnitude above audioLimits::maxSampleValue, and if the file contains no samples.
    Matrix read(Index count);

    /// Advances by `count` samples or to the end. Subsequent samples are identical to those after read(`count`).
    void skip(Index count);

    /// Empty, or a message that names the file and describes the defects in the part that was read, such as damage or a
    /// gap. Call it after the last read().
    [[nodiscard]] std::string getWarning() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace sunder
