#include "core/dataset/timit.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/dataset/directories.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t timitTrainingSpeakerCount = 56;
constexpr double timitTrainingSeconds = 130;
constexpr std::size_t timitValidationSpeakerCount = 4;
constexpr std::size_t timitTestSpeakerCount = 32;

/// Independent of the experiment's seed, so that repeats differ in their random initialization but use the same data.
constexpr std::uint64_t timitSplitSeed = 2015;

std::string getLowercaseFileName(const fs::path& path) {
    return toLowerCase(path.filename().string());
}

/// Lists the directories `split`/DRn/SPEAKER. A speaker's name starts with F or M.
std::vector<fs::path> listSpeakers(const fs::path& split) {
    std::vector<fs::path> speakers;
    for (const fs::path& region : listSubdirectories(split)) {
        if (getLowercaseFileName(region).starts_with("dr")) {
            speakers.append_range(listSubdirectories(region));
        }
    }
    return speakers;
}

std::vector<Recording> listSentences(const fs::path& speaker) {
    std::vector<Recording> sentences;
    for (const fs::path& file : listAudioFilesInDirectory(speaker)) {
        const std::string fileName = file.filename();
        const std::string name =
            speaker.parent_path().filename() / speaker.filename() / fileName.substr(0, fileName.find('.'));
        // Some copies have a converted SI1027.WAV.wav beside each SI1027.WAV.
        if (!getLowercaseFileName(file).starts_with("sa") &&
            !std::ranges::contains(sentences, name, &Recording::name)) {
            sentences.push_back({name, {file}});
        }
    }
    if (sentences.empty()) {
        throw Error(speaker, "contains no SI or SX sentence");
    }
    return sentences;
}

/// Returns `count` speakers, alternately female and male, each in random order.
std::vector<fs::path> sampleSpeakers(const fs::path& split, std::size_t count, Random& random) {
    const std::vector<fs::path> allSpeakers = listSpeakers(split);
    std::vector<fs::path> selected(count);
    for (const auto& [first, sex] : {std::pair{0UZ, 'f'}, {1UZ, 'm'}}) {
        const auto hasSex = [&](const fs::path& speaker) { return getLowercaseFileName(speaker).starts_with(sex); };
        std::vector<fs::path> speakers(std::from_range, allSpeakers | std::views::filter(hasSex));
        if (speakers.size() < count / 2) {
            throw Error(split, "has " + std::to_string(speakers.size()) + (sex == 'f' ? " female" : " male") +
                                   " speakers, and the paper's split needs " + std::to_string(count / 2));
        }
        random.shuffle(speakers);
        for (std::size_t i = 0; i < count / 2; ++i) {
            selected[2 * i + first] = speakers[i];
        }
    }
    return selected;
}

std::vector<Recording> sampleOneSentencePerSpeaker(std::span<const fs::path> speakers, Random& random) {
    std::vector<Recording> selected;
    selected.reserve(speakers.size());
    for (const fs::path& speaker : speakers) {
        const std::vector<Recording> sentences = listSentences(speaker);
        selected.push_back(sentences[random.nextInt(std::ssize(sentences))]);
    }
    return selected;
}

/// Selects from each speaker the sentence that keeps the cumulative duration nearest to its proportional target.
std::vector<Recording> selectTrainingSentences(std::span<const fs::path> speakers) {
    std::vector<Recording> selected;
    selected.reserve(speakers.size());
    double deficitSeconds = 0;
    for (const fs::path& speaker : speakers) {
        deficitSeconds += timitTrainingSeconds / timitTrainingSpeakerCount;
        const std::vector<Recording> sentences = listSentences(speaker);
        const std::vector<double> seconds(std::from_range,
                                          sentences | std::views::transform([](const Recording& sentence) {
                                              return readDurationSeconds(sentence.source.path);
                                          }));
        const auto best = std::ranges::min_element(seconds, {}, [&](double s) { return std::abs(s - deficitSeconds); });
        deficitSeconds -= *best;
        selected.push_back(sentences[best - seconds.begin()]);
    }
    return selected;
}

std::optional<fs::path> findTimitRecursively(const fs::path& directory, int maxDepth) {
    const auto train = findSubdirectory(directory, "train");
    if (train && findSubdirectory(directory, "test") && !listSpeakers(*train).empty()) {
        return directory;
    }
    for (const fs::path& subdirectory : maxDepth > 0 ? listSubdirectories(directory) : std::vector<fs::path>()) {
        if (auto found = findTimitRecursively(subdirectory, maxDepth - 1)) {
            return found;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<fs::path> findTimit(const fs::path& directory) {
    return findTimitRecursively(directory, 3);
}

Splits sampleTimitSplits(const fs::path& root, bool usesWholeTestSet) {
    Random random(timitSplitSeed);
    const auto speakers = sampleSpeakers(*findSubdirectory(root, "train"),
                                         timitTrainingSpeakerCount + timitValidationSpeakerCount, random);
    Splits speech{.name = "speech",
                  .train = selectTrainingSentences(std::span(speakers).first(timitTrainingSpeakerCount)),
                  .valid = sampleOneSentencePerSpeaker(std::span(speakers).last(timitValidationSpeakerCount), random)};
    const fs::path test = *findSubdirectory(root, "test");
    if (usesWholeTestSet) {
        for (const fs::path& speaker : listSpeakers(test)) {
            speech.test.append_range(listSentences(speaker));
        }
    } else {
        speech.test = sampleOneSentencePerSpeaker(sampleSpeakers(test, timitTestSpeakerCount, random), random);
    }
    if (speech.test.empty()) {
        throw Error(test, "contains no speaker directories");
    }
    for (auto* split : speech.parts()) {
        std::ranges::sort(*split, {}, &Recording::name);
    }
    return speech;
}

} // namespace sunder
