#include "core/dataset/directory_scores.h"

#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dataset/file_matching.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

MatchedFiles matchWithReferences(const AudioFileRef& reference, const AudioFileRef& other, Source source) {
    for (const AudioFileRef& directory : {reference, other}) {
        if (directory.range) {
            throw Error(directory.path, "cannot have a time range when directories are scored");
        }
    }
    MatchedFiles matched = matchFilesByName(reference.path, other.path, source);
    if (matched.pairs.empty()) {
        throw Error(other.path,
                    std::format("has no file with the name of a reference in {}. Their first files are {} and {}",
                                reference.path.string(), matched.onlyInSecond.front().filename().string(),
                                matched.onlyInFirst.front().filename().string()));
    }
    return matched;
}

/// The files of an optional directory, under the paths of their references.
class OptionalScoreInput {
public:
    OptionalScoreInput(const AudioFileRef& reference, const AudioFileRef& directory, Source source)
        : directory_(directory.path) {
        if (!directory_.empty()) {
            for (const FilePair& pair : matchWithReferences(reference, directory, source).pairs) {
                files_[pair.first] = pair.second;
            }
        }
    }

    /// Returns an empty path if the item has no file, and then adds a warning if a directory was given.
    AudioFileRef findFile(const FilePair& item, std::vector<std::string>& warnings) const {
        if (const auto found = files_.find(item.first); found != files_.end()) {
            return {found->second};
        }
        if (!directory_.empty()) {
            warnings.push_back(std::format("{}: has no file named '{}', so that item is scored without one",
                                           directory_.string(), item.name));
        }
        return {};
    }

private:
    fs::path directory_;
    std::map<fs::path, fs::path> files_;
};

/// A working program may reject a single reference, such as a very short one, so a failure is retried on the next ones.
void verifyPesqOnReferences(const PesqProgram& pesq, std::span<const FilePair> pairs, const TaskContext& taskContext) {
    constexpr std::size_t maxAttemptCount = 5;
    std::vector<std::string> errors;
    for (const FilePair& pair : pairs) {
        Audio speech;
        try {
            speech =
                readMono(pair.first, AudioReader(pair.first, taskContext.stopToken).rateHz(), {}, taskContext).audio;
        } catch (const Error&) {
            continue; // its item reports the error
        }
        try {
            pesq.verify(speech.samples.col(0), speech.rateHz, taskContext);
            return;
        } catch (const Error& error) {
            errors.emplace_back(error.what());
        }
        if (errors.size() == maxAttemptCount) {
            break;
        }
    }
    if (!errors.empty()) {
        throw Error(errors.front());
    }
}

CountedMean computeCountedMean(const std::vector<double>& values) {
    return {values.size(), computeCrossedMeanInterval({&values, 1})};
}

std::vector<MetricMeans> computeMetricMeans(std::span<const ScoredFileItem> items, const PesqProgram& pesq) {
    struct Values {
        std::vector<double> estimate, unprocessed, improvement;
    };
    const SignalScores undefinedScores{Scores::makeUndefined(""),
                                       std::vector<Score>(pesq.variants.size(), std::unexpected(""))};
    const std::vector<NamedScore> metrics = listNamedScores(undefinedScores, pesq);
    std::vector<Values> columns(metrics.size());
    for (const ScoredFileItem& item : items) {
        if (!item.scores) {
            continue;
        }
        const auto estimates = listNamedScores(item.scores->estimate, pesq);
        const auto baselines = listNamedScores(item.scores->unprocessed.value_or(undefinedScores), pesq);
        for (auto [values, estimate, baseline] : std::views::zip(columns, estimates, baselines)) {
            if (estimate.score) {
                values.estimate.push_back(*estimate.score);
            }
            if (baseline.score) {
                values.unprocessed.push_back(*baseline.score);
            }
            if (estimate.score && baseline.score) {
                values.improvement.push_back(*estimate.score - *baseline.score);
            }
        }
    }
    std::vector<MetricMeans> means;
    for (const auto& [metric, values] : std::views::zip(metrics, columns)) {
        means.emplace_back(metric.key, metric.label, metric.unit, computeCountedMean(values.estimate),
                           computeCountedMean(values.unprocessed), computeCountedMean(values.improvement));
    }
    return means;
}

} // namespace

DirectoryScores scoreDirectories(const FilesToScore& directories, const TaskContext& taskContext) {
    directories.pesq.validate();
    const MatchedFiles matched = matchWithReferences(directories.reference, directories.estimate, Source::Speech);
    const OptionalScoreInput mixtures(directories.reference, directories.mixture, Source::Speech);
    const OptionalScoreInput noises(directories.reference, directories.noiseReference, Source::Noise);
    if (!directories.pesq.command.empty() && !directories.isPesqVerified) {
        verifyPesqOnReferences(directories.pesq, matched.pairs, taskContext.withoutProgress());
    }

    DirectoryScores result{.items = std::vector<ScoredFileItem>(matched.pairs.size()),
                           .unmatchedEstimates = matched.onlyInSecond,
                           .unmatchedReferences = matched.onlyInFirst};
    const std::vector<TaskContext> subtasks = taskContext.makeSubtasks(matched.pairs.size());
    parallelFor(std::ssize(matched.pairs), [&](std::ptrdiff_t index) {
        const FilePair& pair = matched.pairs[index];
        subtasks[index].reportProgress("Scoring", 0);
        std::vector<std::string> warnings;
        FilesToScore files = directories;
        files.estimate = {pair.second};
        files.reference = {pair.first};
        files.mixture = mixtures.findFile(pair, warnings);
        files.noiseReference = noises.findFile(pair, warnings);
        files.isPesqVerified = true;
        ScoredFileItem& item = result.items[index];
        item = {.name = pair.name, .estimate = pair.second, .reference = pair.first};
        try {
            item.scores = scoreFiles(files, taskContext.withoutProgress());
            item.scores->warnings.append_range(warnings);
        } catch (const Error& error) {
            item.scores = std::unexpected(std::string(error.what()));
        }
        subtasks[index].reportProgress("Scoring", 1);
    });
    result.means = computeMetricMeans(result.items, directories.pesq);
    result.hasUnprocessed = std::ranges::any_of(
        result.items, [](const ScoredFileItem& item) { return item.scores && item.scores->unprocessed; });
    return result;
}

} // namespace sunder
