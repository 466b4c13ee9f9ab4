#include "core/features/pretraining/pretraining_corpus.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dataset/directories.h"
#include "core/io/hash.h"
#include "core/io/memory.h"
#include "core/methods/universal/dimensions.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <ranges>

namespace sunder::pretraining {
namespace {

namespace fs = std::filesystem;

constexpr double speechActiveRangeDb = 30;
constexpr double noiseActiveRangeDb = 50;

/// One file or one pair. decodeCorpusEntry() sets the members from `sampleCount` on.
struct CorpusEntry {
    fs::path file;
    fs::path noisyFile; ///< empty unless `file` is the clean file of a pair
    fs::path groupDirectory;
    CorpusSplit* split = nullptr;
    ClipPool* pool = nullptr;
    Index sampleCount = 0;
    std::optional<CompactClip> clip;
    std::optional<CompactClip> pairedNoise;
    std::vector<std::string> warnings;
};

fs::path requireCorpusDirectory(const fs::path& parent, std::string_view name) {
    if (const auto directory = findSubdirectory(parent, name)) {
        return *directory;
    }
    throw Error(parent, std::format("has no subdirectory '{}'", name));
}

/// Files that are directly in `directory` form one more group.
void appendGroupEntries(const fs::path& directory, CorpusSplit& split, ClipPool& pool,
                        std::vector<CorpusEntry>& entries) {
    const auto appendFiles = [&](const fs::path& groupDirectory, const std::vector<fs::path>& files) {
        for (const fs::path& file : files) {
            entries.push_back({.file = file, .groupDirectory = groupDirectory, .split = &split, .pool = &pool});
        }
    };
    appendFiles(directory, listAudioFilesInDirectory(directory));
    for (const fs::path& groupDirectory : listSubdirectories(directory)) {
        appendFiles(groupDirectory, listAudioFiles({&groupDirectory, 1}));
    }
}

void appendPairEntries(const fs::path& groupDirectory, CorpusSplit& split, std::vector<CorpusEntry>& entries) {
    const fs::path cleanDirectory = requireCorpusDirectory(groupDirectory, "clean");
    const fs::path noisyDirectory = requireCorpusDirectory(groupDirectory, "noisy");
    const auto listMatchedFiles = [](const fs::path& directory, const fs::path& otherDirectory) {
        std::vector<fs::path> files = listAudioFilesInDirectory(directory);
        for (const fs::path& file : files) {
            if (!fs::exists(otherDirectory / file.filename())) {
                throw Error(file, "has no file of the same name in " + otherDirectory.string());
            }
        }
        return files;
    };
    listMatchedFiles(noisyDirectory, cleanDirectory);
    for (const fs::path& file : listMatchedFiles(cleanDirectory, noisyDirectory)) {
        entries.push_back({.file = file,
                           .noisyFile = noisyDirectory / file.filename(),
                           .groupDirectory = groupDirectory,
                           .split = &split,
                           .pool = &split.speech});
    }
}

void appendSplitEntries(const fs::path& directory, CorpusSplit& split, std::vector<CorpusEntry>& entries) {
    const auto pairsDirectory = findSubdirectory(directory, "pairs");
    for (const auto& [name, pool] :
         {std::pair{"speech", &split.speech}, {"noise", &split.noise}, {"music", &split.music}}) {
        if (const auto partDirectory = findSubdirectory(directory, name)) {
            appendGroupEntries(*partDirectory, split, *pool, entries);
        } else if (!pairsDirectory && pool != &split.music) {
            throw Error(directory, std::format("has no subdirectory '{}' or 'pairs'", name));
        }
    }
    if (pairsDirectory) {
        for (const fs::path& groupDirectory : listSubdirectories(*pairsDirectory)) {
            appendPairEntries(groupDirectory, split, entries);
        }
    }
}

void decodeCorpusEntry(CorpusEntry& entry, const TaskContext& taskContext) {
    const auto readSignal = [&](const fs::path& file) -> Signal {
        const DecodedAudio decoded = readMono(file, universal::rateHz, {}, taskContext);
        if (!decoded.warning.empty()) {
            entry.warnings.push_back(decoded.warning);
        }
        return decoded.audio.samples.col(0);
    };
    const Signal signal = readSignal(entry.file);
    entry.sampleCount = signal.size();
    entry.clip = CompactClip::encodeSignal(signal, entry.pool == &entry.split->speech ? speechActiveRangeDb
                                                                                      : noiseActiveRangeDb);
    if (!entry.clip) {
        entry.warnings.push_back(entry.file.string() + ": is silent, and is skipped");
    }
    if (!entry.noisyFile.empty()) {
        const Signal noisy = readSignal(entry.noisyFile);
        if (noisy.size() != signal.size()) {
            throw Error(entry.noisyFile, std::format("has {} samples at {} Hz, but its clean file has {}", noisy.size(),
                                                     universal::rateHz, signal.size()));
        }
        entry.pairedNoise = CompactClip::encodeSignal(noisy - signal, noiseActiveRangeDb);
    }
}

void decodeCorpusEntries(std::vector<CorpusEntry>& entries, const TaskContext& taskContext) {
    constexpr std::uint64_t memoryCheckIntervalBytes = 100'000'000;
    std::mutex mutex;
    double decodedCount = 0;
    std::uint64_t byteCount = 0;
    std::uint64_t checkedByteCount = 0;
    parallelFor(std::ssize(entries), [&](Index index) {
        CorpusEntry& entry = entries[index];
        decodeCorpusEntry(entry, taskContext.withoutProgress());
        const std::scoped_lock lock(mutex);
        byteCount += entry.sampleCount * sizeof(std::int16_t) * (entry.pairedNoise ? 2 : 1);
        if (byteCount > checkedByteCount + memoryCheckIntervalBytes) {
            requireMemory(byteCount, "Loading the corpus", "Use less audio");
            checkedByteCount = byteCount;
        }
        taskContext.reportProgress("Loading the corpus", ++decodedCount / static_cast<double>(entries.size()));
    });
}

void moveClipsToPools(std::vector<CorpusEntry>& entries) {
    const auto isSameGroup = [](const CorpusEntry& a, const CorpusEntry& b) {
        return a.groupDirectory == b.groupDirectory;
    };
    for (const auto group : entries | std::views::chunk_by(isSameGroup)) {
        const auto collectClips = [&](std::optional<CompactClip> CorpusEntry::* member) {
            std::vector<CompactClip> clips;
            for (CorpusEntry& entry : group) {
                if (entry.*member) {
                    clips.push_back(std::move(*(entry.*member)));
                }
            }
            return clips;
        };
        group.front().pool->addGroup(collectClips(&CorpusEntry::clip));
        group.front().split->pairedNoise.addGroup(collectClips(&CorpusEntry::pairedNoise));
    }
}

void validateCorpusSplit(const fs::path& directory, const CorpusSplit& split) {
    if (split.speech.isEmpty()) {
        throw Error(directory, "has no speech: 'speech' and 'pairs' contain no audio, or only silence");
    }
    if (split.noise.isEmpty() && split.pairedNoise.isEmpty()) {
        throw Error(directory, "has no noise: 'noise' and 'pairs' contain no audio, or only silence");
    }
}

} // namespace

PretrainingCorpus loadPretrainingCorpus(const fs::path& directory, const TaskContext& taskContext) {
    const fs::path trainingDirectory = requireCorpusDirectory(directory, "train");
    const fs::path validationDirectory = requireCorpusDirectory(directory, "valid");
    PretrainingCorpus corpus;
    std::vector<CorpusEntry> entries;
    appendSplitEntries(trainingDirectory, corpus.training, entries);
    appendSplitEntries(validationDirectory, corpus.validation, entries);
    decodeCorpusEntries(entries, taskContext);
    moveClipsToPools(entries);
    validateCorpusSplit(trainingDirectory, corpus.training);
    validateCorpusSplit(validationDirectory, corpus.validation);

    std::string listing;
    for (const CorpusEntry& entry : entries) {
        listing += std::format("{}\t{}\n", entry.file.lexically_relative(directory).string(), entry.sampleCount);
        corpus.warnings.append_range(entry.warnings);
    }
    corpus.fingerprint = computeSha256(listing);
    return corpus;
}

} // namespace sunder::pretraining
