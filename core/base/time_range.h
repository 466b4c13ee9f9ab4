#pragma once

namespace sunder {

/// A segment of a recording.
struct TimeRange {
    double startSeconds = 0;
    double endSeconds = 0;

    bool operator==(const TimeRange&) const = default;
};

} // namespace sunder
