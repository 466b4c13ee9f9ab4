#pragma once

#include "core/audio/audio_file_ref.h"

#include <array>
#include <string>

namespace sunder {

/// One file of a corpus, or a time range of one.
struct Recording {
    std::string name; ///< unique in its split
    AudioFileRef source;
    std::string sha256; ///< the file's hash; empty until the file has been checked
};

/// The recordings of the speech, or of one noise.
struct Splits {
    static constexpr std::array<const char*, 3> partNames{"train", "valid", "test"};

    std::string name;
    std::vector<Recording> train, valid, test;

    /// Returns pointers to the three splits, in the order of `partNames`.
    auto parts(this auto& self) { return std::array{&self.train, &self.valid, &self.test}; }
};

struct Corpus {
    Splits speech;
    std::vector<Splits> noises;
    /// If set, there is one noise, and its test recording i is the noisy version of the speech's test recording i.
    bool isTestPaired = false;
    bool isTrainingPaired = false;     ///< the same for the training and validation recordings
    std::vector<std::string> warnings; ///< about files that were left out
};

/// Files, directories and time ranges of one source. An empty `valid` or `test` is held out of `train`.
struct SplitFiles {
    std::vector<AudioFileRef> train, valid, test;

    auto parts(this auto& self) { return std::array{&self.train, &self.valid, &self.test}; }
    [[nodiscard]] bool empty() const { return train.empty() && valid.empty() && test.empty(); }
    bool operator==(const SplitFiles&) const = default;
};

/// Clean and noisy recordings, which matchFilesByName() pairs.
struct PairedDirectories {
    std::filesystem::path clean, noisy;

    [[nodiscard]] bool empty() const { return clean.empty() && noisy.empty(); }
    bool operator==(const PairedDirectories&) const = default;
};

/// The location of a corpus, and the subset to use. The speech comes from `directory`, or else from the pairs and
/// `speechFiles`. The member functions access no file.
struct CorpusRequest {
    static constexpr double defaultTrainingSeconds = 130; ///< the paper's amount of speech

    /// A corpus in Sunder's layout, TIMIT, or a plain directory of speech, which is split.
    std::filesystem::path directory;
    std::filesystem::path noiseDirectory; ///< set if the noises are not inside `directory`
    std::vector<std::string> noises;      ///< selects among the noises of those directories; empty selects all
    bool paperPreset = false;             ///< the paper's split of TIMIT, and its four noises of NOISEX-92
    /// Further noises, which are split. A file is one noise. A directory gives one for each of its files, unless it
    /// has train, valid and test or consists of short clips: then it is one noise.
    std::vector<AudioFileRef> extraNoises;

    PairedDirectories testPairs;
    PairedDirectories trainingPairs; ///< optional; noisy minus clean is the training noise
    /// The amount of training speech that is sampled from `trainingPairs` or from a plain directory.
    double trainingSeconds = defaultTrainingSeconds;

    SplitFiles speechFiles;
    SplitFiles noiseFiles;                  ///< together they are one noise
    std::vector<AudioFileRef> testMixtures; ///< empty, or the noisy recording of each of `speechFiles.test`

    /// Whether the test mixtures are recordings. Such a corpus has one noise and no SNR axis.
    [[nodiscard]] bool isPaired() const { return !testPairs.empty() || !testMixtures.empty(); }
    /// Whether it names any speech.
    [[nodiscard]] bool hasSpeech() const { return !directory.empty() || isPaired() || !speechFiles.empty(); }
    /// Whether there is both speech and noise to train on.
    [[nodiscard]] bool hasTrainingAudio() const;
    /// Whether there is both speech and noise to tune on.
    [[nodiscard]] bool hasValidationAudio() const;

    /// Every path that is not empty.
    [[nodiscard]] std::vector<std::filesystem::path*> listPaths();

    /// Throws an Error that names the flags if members are missing or contradict each other.
    void validate() const;

    bool operator==(const CorpusRequest&) const = default;
};

/// Lists and splits a corpus, decoding nothing. The result depends only on the files' names and durations.
/// Throws an Error that says what is missing.
Corpus findCorpus(const CorpusRequest& request);

/// Returns the sorted names that are valid in `request.noises`. Throws Error if there are none.
std::vector<std::string> listNoiseNames(const CorpusRequest& request);

} // namespace sunder
