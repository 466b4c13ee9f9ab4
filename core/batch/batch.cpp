#include "core/batch/batch.h"

#include "core/audio/audio_file.h"
#include "core/audio/audio_file_ref.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// An item whose output name is not yet final.
struct BatchEntry {
    BatchItem item;
    fs::path subdirectory;
    std::string name;
};

fs::path resolvePath(const fs::path& file) {
    std::error_code errorCode;
    const fs::path canonical = fs::weakly_canonical(fs::absolute(file, errorCode), errorCode);
    return errorCode ? file : canonical;
}

bool isEarlierStem(const fs::path& file) {
    const fs::path suffix = file.stem().extension();
    return (suffix == ".speech" || suffix == ".noise") && isStemFile(file);
}

bool isInside(const fs::path& file, const fs::path& directory) {
    const fs::path relative = resolvePath(file).lexically_relative(resolvePath(directory));
    return !relative.empty() && *relative.begin() != "..";
}

std::string makeOutputName(const fs::path& base, const AudioFileRef& input) {
    return formatAudioFileRef({input.path == standardStream ? "stdin" : base, input.range});
}

std::vector<BatchEntry> listBatchEntries(const BatchRequest& request) {
    std::vector<BatchEntry> entries;
    std::set<std::string> seen;
    for (const AudioFileRef& source : request.inputs) {
        for (const auto& [file, error] :
             source.path == standardStream ? std::vector{ScannedPath{source.path}} : scanAudioFiles(source.path)) {
            if (!error.empty()) {
                entries.push_back({.item = {.input = {file, source.range}, .error = error}});
                continue;
            }
            const bool isFromDirectory = file != source.path;
            if (isFromDirectory && isEarlierStem(file) && isInside(file, request.outputDirectory)) {
                continue;
            }
            const AudioFileRef input{file, source.range};
            const fs::path resolvedFile = resolvePath(fs::path(".") / file.parent_path()) / file.filename();
            if (seen.insert(formatAudioFileRef({resolvedFile, source.range})).second) {
                entries.push_back(
                    {.item = {.input = input},
                     .subdirectory = isFromDirectory ? file.lexically_relative(source.path).parent_path() : "",
                     .name = makeOutputName(file.stem(), input)});
            }
        }
    }
    return entries;
}

/// Letter case is ignored, as it is by the file systems of memory cards.
std::string makeCollisionKey(const BatchEntry& entry) {
    return toLowerCase((entry.subdirectory / entry.name).string());
}

/// Renames each group of entries with equal names by `makeLongerName`, if that distinguishes any of them.
void lengthenSharedNames(std::vector<BatchEntry>& entries,
                         const std::function<std::string(const BatchEntry&)>& makeLongerName) {
    std::map<std::string, std::vector<BatchEntry*>> groups;
    for (BatchEntry& entry : entries) {
        if (entry.item.error.empty()) {
            groups[makeCollisionKey(entry)].push_back(&entry);
        }
    }
    for (const auto& [key, group] : groups) {
        const auto differs = [&](const BatchEntry* entry) {
            return toLowerCase(makeLongerName(*entry)) != toLowerCase(makeLongerName(*group[0]));
        };
        if (std::ranges::any_of(group, differs)) {
            for (BatchEntry* entry : group) {
                entry->name = makeLongerName(*entry);
            }
        }
    }
}

void makeNamesUnique(std::vector<BatchEntry>& entries) {
    lengthenSharedNames(entries, [](const BatchEntry& entry) {
        return makeOutputName(entry.item.input.path.filename(), entry.item.input);
    });
    lengthenSharedNames(entries, [](const BatchEntry& entry) {
        // The input directory, or the parent of the input file.
        fs::path directory = fs::absolute(entry.item.input.path).lexically_normal().parent_path();
        for (auto depth = std::ranges::distance(entry.subdirectory); depth > 0; --depth) {
            directory = directory.parent_path();
        }
        return directory.filename().string() + "-" + entry.name;
    });
    std::map<std::string, int> useCounts;
    for (BatchEntry& entry : entries) {
        while (const int earlier = useCounts[makeCollisionKey(entry)]++) {
            entry.name += "-" + std::to_string(earlier + 1);
        }
    }
}

void runItem(const Separator& separator, BatchItem& item, const StemOptions& options, const TaskContext& taskContext) {
    try {
        item.report = separateFile(separator, item.input, item.stems, options, taskContext);
    } catch (const Error& error) {
        item.error = error.what();
    } catch (const std::bad_alloc&) {
        item.error = Error(item.input.path, "cannot be separated in the memory that is available").what();
    }
}

} // namespace

std::vector<BatchItem> planBatch(const BatchRequest& request) {
    std::vector<BatchEntry> entries = listBatchEntries(request);
    makeNamesUnique(entries);
    std::set<fs::path> inputs;
    for (const BatchEntry& entry : entries) {
        inputs.insert(resolvePath(entry.item.input.path));
    }
    for (const AudioFileRef& file : request.protectedFiles) {
        inputs.insert(resolvePath(file.path));
    }
    std::vector<BatchItem> items;
    items.reserve(entries.size());
    for (auto& [item, subdirectory, name] : entries) {
        if (item.error.empty()) {
            item.stems = makeStemPaths(request.outputDirectory, subdirectory / name, request.options.format);
            if (!request.writesNoise) {
                item.stems.noise.clear();
            }
            for (const fs::path& stem : {item.stems.speech, item.stems.noise}) {
                if (!stem.empty() && inputs.contains(resolvePath(stem))) {
                    item.error =
                        Error(stem, "is an input, so no stem of " + item.input.path.string() + " replaces it").what();
                }
            }
        }
        items.push_back(std::move(item));
    }
    return items;
}

std::vector<BatchItem> separateBatch(const Separator& separator, const BatchRequest& request,
                                     const TaskContext& taskContext) {
    std::vector<BatchItem> items = planBatch(request);
    if (std::ranges::any_of(items, &std::string::empty, &BatchItem::error)) {
        createDirectory(request.outputDirectory);
    }
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(items.size());
    std::mutex callbackMutex;
    // One file keeps many cores busy, and each open file costs memory. The workers also take the inputs in order.
    constexpr int maxWorkerCount = 8;
    std::atomic<std::size_t> next = 0;
    parallelFor(std::min<Index>({std::ssize(items), getThreadCount(), maxWorkerCount}), [&](Index) {
        for (std::size_t i = next++; i < items.size(); i = next++) {
            if (items[i].error.empty()) {
                runItem(separator, items[i], request.options, taskContexts[i]);
            }
            if (request.onItem) {
                const std::scoped_lock lock(callbackMutex);
                request.onItem(items[i]);
            }
            taskContexts[i].reportProgress("Separating " + items[i].input.path.filename().string(), 1);
        }
    });
    return items;
}

} // namespace sunder
