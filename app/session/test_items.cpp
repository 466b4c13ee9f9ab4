#include "app/session/test_items.h"

#include "core/base/error.h"
#include "core/dataset/file_matching.h"
#include "core/features/project/project.h"
#include "core/pipeline/test_set_scores.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace sunder {
namespace {

/// Removes duplicates, which would count twice in a mean.
std::vector<AudioFileRef> listDistinctTestFiles(std::span<const AudioFileRef> files) {
    std::set<std::string> names;
    std::vector<AudioFileRef> distinctFiles;
    for (const AudioFileRef& file : files) {
        if (names.insert(formatAudioFileRef(file)).second) {
            distinctFiles.push_back(file);
        }
    }
    return distinctFiles;
}

void requireTestSetSize(std::size_t fileCount) {
    if (fileCount > Project::maxTestItems) {
        throw Error(
            std::format("A test set holds at most {} files, but {} were given. Use the Experiment view for more.",
                        Project::maxTestItems, fileCount));
    }
}

/// The matching name of `file` with its last `directoryCount` directories.
std::string makeTrailingMatchingName(std::filesystem::path file, int directoryCount) {
    const std::string name = file.replace_extension().string();
    std::size_t start = name.size();
    for (int count = 0; count <= directoryCount && start != 0 && start != std::string::npos; ++count) {
        start = name.rfind('/', start - 1);
    }
    return makeMatchingName(start == std::string::npos ? name : name.substr(start + 1));
}

/// Pairs the items that lack a reference with the `references` of the same trailing name, and removes those.
void assignReferencesByName(std::vector<TestItem>& items, std::vector<AudioFileRef>& references, int directoryCount) {
    struct NameGroup {
        std::vector<std::filesystem::path> recordingPaths;
        std::vector<std::filesystem::path> referencePaths;
        TestItem* item = nullptr;
    };
    std::map<std::string, NameGroup> groups;
    for (TestItem& item : items) {
        if (!item.testSpeech) {
            NameGroup& group = groups[makeTrailingMatchingName(getPrimaryFile(item).path, directoryCount)];
            group.recordingPaths.push_back(getPrimaryFile(item).path);
            group.item = &item;
        }
    }
    std::vector<AudioFileRef> unmatchedReferences;
    for (const AudioFileRef& reference : references) {
        const auto found = groups.find(makeTrailingMatchingName(reference.path, directoryCount));
        if (found == groups.end()) {
            unmatchedReferences.push_back(reference);
            continue;
        }
        auto& [name, group] = *found;
        group.referencePaths.push_back(reference.path);
        selectOnlyMatch(group.recordingPaths, name);
        group.item->testSpeech = {selectOnlyMatch(group.referencePaths, name), reference.range};
    }
    references = std::move(unmatchedReferences);
}

} // namespace

std::vector<TestItem> listTestItems(const Inputs& inputs) {
    if (inputs.testItems.empty() && (inputs.mixture || inputs.testSpeech)) {
        return {inputs.getShownTestItem()};
    }
    return inputs.testItems;
}

std::vector<AudioFileRef> listTestFiles(const Inputs& inputs, std::optional<AudioFileRef> TestItem::* member) {
    const TestItem shownItem = inputs.getShownTestItem();
    std::vector<AudioFileRef> files;
    for (const TestItem& item : inputs.testItems.empty() ? std::span(&shownItem, 1) : std::span(inputs.testItems)) {
        if (item.*member) {
            files.push_back(*(item.*member));
        }
    }
    return files;
}

void setTestItems(Inputs& inputs, std::vector<TestItem> items) {
    inputs.showTestItem(items.empty() ? TestItem() : items[findTestItem(items, inputs.getShownTestItem()).value_or(0)]);
    inputs.testItems = items.size() > 1 ? std::move(items) : std::vector<TestItem>();
}

std::optional<std::size_t> findTestItem(std::span<const TestItem> items, const TestItem& item) {
    auto found = std::ranges::find(items, item);
    if (found == items.end() && (item.mixture || item.testSpeech)) {
        found = std::ranges::find_if(
            items, [&](const TestItem& other) { return getPrimaryFile(other).path == getPrimaryFile(item).path; });
    }
    return found == items.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - items.begin()));
}

std::vector<TestItem> makeSpeechTestItems(std::span<const AudioFileRef> files) {
    const std::vector<AudioFileRef> distinctFiles = listDistinctTestFiles(files);
    requireTestSetSize(distinctFiles.size());
    std::vector<TestItem> items;
    items.reserve(distinctFiles.size());
    for (const AudioFileRef& file : distinctFiles) {
        items.push_back({.testSpeech = file, .testNoiseOffsetSeconds = computeNoiseOffsetSeconds(items.size())});
    }
    return items;
}

std::vector<TestItem> makeRecordingTestItems(std::span<const AudioFileRef> recordings,
                                             std::span<const TestItem> previousItems) {
    const std::vector<AudioFileRef> distinctFiles = listDistinctTestFiles(recordings);
    requireTestSetSize(distinctFiles.size());
    std::map<std::filesystem::path, std::optional<AudioFileRef>> referencesByRecording;
    for (const TestItem& item : previousItems) {
        if (item.mixture) {
            referencesByRecording.emplace(item.mixture->path, item.testSpeech);
        }
    }
    std::vector<TestItem> items;
    items.reserve(distinctFiles.size());
    for (const AudioFileRef& file : distinctFiles) {
        items.push_back({.mixture = file, .testSpeech = referencesByRecording[file.path]});
    }
    return items;
}

std::vector<TestItem> assignTestReferences(std::vector<TestItem> items, std::span<const AudioFileRef> references) {
    if (items.size() == 1 && references.size() == 1) {
        items.front().testSpeech = references.front();
        return items;
    }
    for (TestItem& item : items) {
        item.testSpeech.reset();
    }
    // Longer names come first, so that files of equal names in different speakers' directories are told apart.
    constexpr int maxDirectoryCount = 4;
    std::vector<AudioFileRef> unmatchedReferences = listDistinctTestFiles(references);
    for (int directoryCount = maxDirectoryCount; directoryCount >= 0; --directoryCount) {
        assignReferencesByName(items, unmatchedReferences, directoryCount);
    }
    if (!references.empty() &&
        std::ranges::none_of(items, [](const TestItem& item) { return item.testSpeech.has_value(); })) {
        throw Error(std::format("No reference has the name of a recording. The first reference is {}, and the first "
                                "recording is {}.",
                                references.front().path.string(), getPrimaryFile(items.front()).path.string()));
    }
    return items;
}

} // namespace sunder
