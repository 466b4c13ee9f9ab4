#include "core/dataset/paired_corpus.h"

#include "core/base/error.h"
#include "core/dataset/file_matching.h"
#include "core/dataset/recording_splits.h"

#include <format>
#include <map>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// The clean recordings of two matched directories. Any selection of them can be mapped to its noisy recordings.
class MatchedRecordings {
public:
    MatchedRecordings(const PairedDirectories& directories, std::vector<std::string>& warnings)
        : noisyDirectory_(directories.noisy) {
        const MatchedFiles matched = matchFilesByName(directories.clean, directories.noisy);
        if (fs::equivalent(directories.clean, directories.noisy)) {
            throw Error(directories.clean, "is both the clean and the noisy directory");
        }
        if (matched.pairs.empty()) {
            throw Error(directories.clean,
                        "has no audio file with the same name as one in " + noisyDirectory_.string());
        }
        for (const FilePair& pair : matched.pairs) {
            cleanRecordings_.push_back({pair.name, {pair.first}});
            noisyFilesByCleanFile_[pair.first] = pair.second;
        }
        const auto addWarning = [&](const std::vector<fs::path>& files, std::string_view missingKind) {
            if (!files.empty()) {
                warnings.push_back(std::format(
                    "{}: has no {} file with the same name, and was left out{}", files.front().string(), missingKind,
                    files.size() > 1 ? std::format(", with {} more such files", files.size() - 1) : ""));
            }
        };
        addWarning(matched.onlyInFirst, "noisy");
        addWarning(matched.onlyInSecond, "clean");
    }

    [[nodiscard]] const std::vector<Recording>& cleanRecordings() const { return cleanRecordings_; }

    [[nodiscard]] std::vector<Recording> listNoisyRecordings(const std::vector<Recording>& cleanRecordings) const {
        std::vector<Recording> recordings;
        recordings.reserve(cleanRecordings.size());
        for (const Recording& clean : cleanRecordings) {
            const fs::path& file = noisyFilesByCleanFile_.at(clean.source.path);
            recordings.push_back(
                {file.lexically_relative(noisyDirectory_).replace_extension(), {file, clean.source.range}});
        }
        return recordings;
    }

private:
    fs::path noisyDirectory_;
    std::vector<Recording> cleanRecordings_;
    std::map<fs::path, fs::path> noisyFilesByCleanFile_;
};

} // namespace

void addRecordedPairs(const CorpusRequest& request, Corpus& corpus) {
    Splits& clean = corpus.speech;
    Splits& noisy = corpus.noises.front();
    corpus.isTestPaired = true;
    if (request.testPairs.empty()) {
        clean.test = listRecordings(request.speechFiles.test);
        noisy.test = listRecordings(request.testMixtures);
        if (clean.test.size() != noisy.test.size()) {
            throw Error(std::format("There are {} test mixtures, but {} clean references", noisy.test.size(),
                                    clean.test.size()));
        }
    } else {
        const MatchedRecordings test(request.testPairs, corpus.warnings);
        clean.test = test.cleanRecordings();
        noisy.test = test.listNoisyRecordings(clean.test);
    }
    if (!request.trainingPairs.empty()) {
        corpus.isTrainingPaired = true;
        const MatchedRecordings training(request.trainingPairs, corpus.warnings);
        clean.train = training.cleanRecordings();
        clean.valid = holdOutValidationSpeech(clean.train);
        clean.train = sampleSpeech(clean.train, request.trainingSeconds);
        noisy.train = training.listNoisyRecordings(clean.train);
        noisy.valid = training.listNoisyRecordings(clean.valid);
    }
}

} // namespace sunder
