#pragma once

#include "core/audio/audio.h"
#include "core/audio/reader.h"
#include "core/base/task_context.h"

#include <limits>

namespace sunder {

/// Reads a time range of a recording, or all of it, and reports progress. It throws as AudioReader does, and for a
/// range that is empty or starts after the end of the file.
class SegmentReader {
public:
    struct Options {
        std::optional<TimeRange> range;
        int trackNumber = 0; ///< as for AudioReader
        std::string activity = "Reading audio";
    };

    SegmentReader(const std::filesystem::path& file, Options options, TaskContext taskContext);

    [[nodiscard]] int rateHz() const { return reader_.rateHz(); }
    [[nodiscard]] int channelCount() const { return reader_.channelCount(); }
    [[nodiscard]] bool isSeekable() const { return reader_.isSeekable(); }
    [[nodiscard]] bool isFile() const { return reader_.isFile(); }
    [[nodiscard]] const std::vector<AudioTrack>& getTracks() const { return reader_.getTracks(); }
    [[nodiscard]] int getTrackNumber() const { return reader_.getTrackNumber(); }

    /// The file's metadata, with the time reference advanced to the range's first sample.
    [[nodiscard]] AudioMetadata getMetadata() const {
        return advanceTimeReference(reader_.getMetadata(), firstSample_);
    }

    /// The range's sample count, derived from AudioReader::expectedLength().
    [[nodiscard]] std::optional<Index> expectedLength() const;

    /// How many samples of each channel have been read.
    [[nodiscard]] Index position() const { return position_; }

    /// Reads `count` samples, with a column for each channel. Returns fewer only at the end.
    Matrix read(Index count);

    /// AudioReader's warning, extended if the range exceeds the recording by more than 0.1 s. Call it after the last
    /// read().
    [[nodiscard]] std::string getWarning() const;

private:
    [[nodiscard]] Index convertToSampleIndex(double seconds) const;
    [[noreturn]] void throwRangeError(const char* cause) const;

    AudioReader reader_;
    std::filesystem::path file_;
    std::optional<TimeRange> range_;
    TaskContext taskContext_;
    std::string activity_;
    Index firstSample_ = 0;
    Index length_ = std::numeric_limits<Index>::max();
    Index position_ = 0;
    bool hasSkipped_ = false;
};

} // namespace sunder
