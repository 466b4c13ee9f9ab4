#pragma once

#include "core/audio/audio_file_ref.h"
#include "core/metrics/pesq.h"

namespace sunder {

struct FilesToScore {
    AudioFileRef estimate;
    AudioFileRef reference;
    AudioFileRef noiseReference; ///< optional: absent if its path is empty
    bool trim = false;           ///< truncates all signals to the shortest
    PesqProgram pesq;
    AudioFileRef mixture;        ///< the unprocessed audio; if its path is empty, the sum of the two references
    bool align = true;           ///< compensates for a significant lag of the estimate and of the mixture
    bool isPesqVerified = false; ///< the caller has run PesqProgram::verify(), so scoreFiles() does not
};

struct SignalScores {
    Scores scores;
    std::vector<Score> pesq; ///< one score per element of PesqProgram::variants
    Index lagSamples = 0;    ///< the compensated lag, at the reference's sample rate; positive for a delay
};

struct NamedScore {
    std::string key;
    std::string_view label;
    std::string_view unit;
    Score score;
};

/// One entry for each of listMetrics(), then one for each PESQ score. `pesq` is the program that computed those.
std::vector<NamedScore> listNamedScores(const SignalScores& scores, const PesqProgram& pesq);

struct FileScores {
    int rateHz = 0; ///< the sample rate of the reference
    SignalScores estimate;
    std::optional<SignalScores> unprocessed; ///< present if the mixture is known
    /// The keys of the metrics and PESQ variants by which the estimate is worse than the unprocessed mixture.
    std::vector<std::string> worseKeys;
    std::vector<std::string> warnings;
};

/// Scores the mono downmix of each file at the reference's sample rate, over the range in which all files overlap after
/// alignment. Throws Error if a file is unreadable, or if `trim` is not set and the lengths differ by more than
/// resampling or the lag explains.
FileScores scoreFiles(const FilesToScore& files, const TaskContext& taskContext = {});

} // namespace sunder
