#include "core/audio/audio_file.h"

#include "core/audio/downmix.h"
#include "core/audio/limits.h"
#include "core/audio/resample.h"
#include "core/audio/sample_buffer.h"
#include "core/audio/segment_reader.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

constexpr Index readBlockSamples = 1 << 15;

void validateInMemoryLength(const fs::path& file, Index length, int channelCount, int rateHz) {
    const Index maxLength = audioLimits::maxSamplesInMemory / channelCount;
    if (length > maxLength) {
        throw Error(file, std::format("is too long to load into memory: the limit is {:.1f} hours for {} channel(s) at "
                                      "{} Hz. Use a time range, or sunder-cli separate, which streams",
                                      static_cast<double>(maxLength) / rateHz / 3600, channelCount, rateHz));
    }
}

DecodedAudio translateAllocationFailure(const fs::path& file, const auto& decode) {
    try {
        return decode();
    } catch (const std::bad_alloc&) {
        throw Error(file, "does not fit in the available memory");
    }
}

Index computeMaxLength(const SegmentReader& reader, std::optional<double> maxSeconds) {
    return maxSeconds ? std::llround(*maxSeconds * reader.rateHz()) : std::numeric_limits<Index>::max();
}

/// The next block, which is empty at the end of the recording and at `maxLength`.
Matrix readLimitedBlock(SegmentReader& reader, Index maxLength) {
    const Index count = std::min(readBlockSamples, maxLength - reader.position());
    return count > 0 ? reader.read(count) : Matrix();
}

/// The reader's warning after the last readLimitedBlock(), extended if `maxLength` excluded samples.
std::string collectReaderWarning(SegmentReader& reader, const fs::path& file, Index maxLength) {
    if (reader.position() < maxLength || reader.read(1).rows() == 0) {
        return reader.getWarning();
    }
    return appendWarning(
        reader.getWarning(), file,
        std::format("is read only for {} s; select a later part with FILE@START-END", maxLength / reader.rateHz()));
}

DecodedAudio readChannels(SegmentReader& reader, const fs::path& file, std::optional<double> maxSeconds = {}) {
    const Index maxLength = computeMaxLength(reader, maxSeconds);
    const Index expectedLength = std::min(reader.expectedLength().value_or(0), maxLength);
    validateInMemoryLength(file, expectedLength, reader.channelCount(), reader.rateHz());
    SampleBuffer samples(reader.channelCount(), expectedLength);
    for (Matrix block; (block = readLimitedBlock(reader, maxLength)).rows() > 0;) {
        validateInMemoryLength(file, reader.position(), reader.channelCount(), reader.rateHz());
        samples.append(block);
    }
    return {{reader.rateHz(), samples.take()}, collectReaderWarning(reader, file, maxLength)};
}

struct MonoRequest : MonoOptions {
    const fs::path& file;
    const TaskContext& taskContext;
};

DecodedAudio readDownmixed(SegmentReader& reader, const MonoRequest& request, const Vector& weights,
                           PolarityDetector& detector) {
    Resampler resampler(reader.rateHz(), request.rateHz);
    const Index maxLength = computeMaxLength(reader, request.maxSeconds);
    const Index expectedLength =
        std::min(reader.expectedLength().value_or(0), maxLength) * request.rateHz / reader.rateHz() + 1;
    validateInMemoryLength(request.file, expectedLength, 1, request.rateHz);
    SampleBuffer samples(1, expectedLength);
    for (Matrix block; (block = readLimitedBlock(reader, maxLength)).rows() > 0;) {
        detector.addBlock(block);
        samples.append(block.cols() == 1 ? resampler.push(block.col(0)) : resampler.push(block * weights));
        validateInMemoryLength(request.file, samples.length(), 1, request.rateHz);
    }
    samples.append(resampler.finish());
    return {{request.rateHz, samples.take()}, collectReaderWarning(reader, request.file, maxLength)};
}

DecodedAudio addPolarityWarning(DecodedAudio mono, const fs::path& file, const Vector& weights) {
    std::string channelNumbers;
    for (Index channel = 0; channel < weights.size(); ++channel) {
        if (weights[channel] < 0) {
            channelNumbers += (channelNumbers.empty() ? "" : ", ") + std::to_string(channel + 1);
        }
    }
    if (!channelNumbers.empty()) {
        mono.warning = appendWarning(mono.warning, file,
                                     std::format("has channels of opposite polarity, so the polarity of channel{} {} "
                                                 "was inverted in the mono downmix",
                                                 channelNumbers.contains(',') ? "s" : "", channelNumbers));
    }
    return mono;
}

DecodedAudio decodeMono(const MonoRequest& request) {
    SegmentReader reader(request.file, {request.range, request.trackNumber}, request.taskContext);
    if (!reader.isFile()) {
        auto [audio, warning] = readChannels(reader, request.file, request.maxSeconds);
        const Vector weights = computeDownmixWeights(audio.samples);
        const Signal mono = resampleSignal(audio.samples * weights, audio.rateHz, request.rateHz, request.taskContext);
        return addPolarityWarning({{request.rateHz, mono}, warning}, request.file, weights);
    }
    // Inverted polarity is rare and is known only after the last block, so it takes a second pass instead of buffering
    // every channel.
    PolarityDetector detector(reader.channelCount());
    const Vector meanWeights = detector.computeWeights();
    if (DecodedAudio mono = readDownmixed(reader, request, meanWeights, detector);
        detector.computeWeights() == meanWeights) {
        return mono;
    }
    const Vector weights = detector.computeWeights();
    SegmentReader secondPassReader(request.file, {request.range, request.trackNumber}, request.taskContext);
    return addPolarityWarning(readDownmixed(secondPassReader, request, weights, detector), request.file, weights);
}

ScannedPath makeUnreadablePath(const fs::path& path, const std::error_code& errorCode) {
    return {path, Error(path, "cannot be read (" + errorCode.message() + ")").what()};
}

void collectAudioFiles(const fs::path& directory, std::set<fs::path>& visited, std::vector<ScannedPath>& results) {
    std::set<fs::directory_entry> entries;
    try {
        if (!visited.insert(fs::canonical(directory)).second) {
            return; // links may form a loop
        }
        entries.insert(fs::directory_iterator(directory), fs::directory_iterator{});
    } catch (const fs::filesystem_error& error) {
        results.push_back(makeUnreadablePath(directory, error.code()));
    }
    for (const fs::directory_entry& entry : entries) {
        std::error_code brokenLinkError;
        if (!entry.is_directory(brokenLinkError)) {
            if (isAudioFileName(entry.path())) {
                results.push_back({entry.path()});
            }
        } else if (!entry.path().filename().string().starts_with('.')) {
            collectAudioFiles(entry.path(), visited, results);
        }
    }
}

} // namespace

DecodedAudio readAudio(const fs::path& file, const TaskContext& taskContext) {
    return translateAllocationFailure(file, [&] {
        SegmentReader reader(file, {}, taskContext);
        return readChannels(reader, file);
    });
}

DecodedAudio readMono(const fs::path& file, int rateHz, std::optional<TimeRange> range,
                      const TaskContext& taskContext) {
    return readMono(file, MonoOptions{.rateHz = rateHz, .range = range}, taskContext);
}

DecodedAudio readMono(const fs::path& file, const MonoOptions& options, const TaskContext& taskContext) {
    DecodedAudio mono = translateAllocationFailure(file, [&] { return decodeMono({options, file, taskContext}); });
    if (mono.audio.length() == 0) {
        mono.audio.samples = Matrix::Zero(1, 1); // less than one sample at the new rate
    }
    return mono;
}

void writeAudio(const fs::path& file, const Audio& audio, IfExists ifExists) {
    std::ignore = writeAudio(file, audio, AudioFormat::FloatWav, ifExists);
}

std::string writeAudio(const fs::path& file, const Audio& audio, AudioFormat format, IfExists ifExists) {
    AudioWriter writer(file, {audio.rateHz, audio.channelCount(), format, audio.length()}, ifExists);
    writer.write(audio.samples);
    writer.commit();
    return writer.getWarning();
}

std::span<const std::string_view> getAudioExtensions() {
    static constexpr auto extensions = std::to_array<std::string_view>(
        {"3g2",  "3ga",  "3gp",  "3gpp", "8svx",  "aac",  "ac3",  "adts", "aif",  "aifc", "aiff", "amb",  "amr",
         "ape",  "asf",  "au",   "avi",  "avr",   "awb",  "bw64", "bwf",  "caf",  "dss",  "dts",  "eac3", "ec3",
         "f4a",  "f4v",  "flac", "flv",  "ircam", "isma", "ismv", "latm", "loas", "m2a",  "m2t",  "m2ts", "m4a",
         "m4b",  "m4r",  "m4v",  "mka",  "mkv",   "mov",  "mp1",  "mp2",  "mp3",  "mp4",  "mpa",  "mpeg", "mpg",
         "mpga", "mts",  "mxf",  "nist", "oga",   "ogg",  "ogm",  "ogv",  "ogx",  "opus", "paf",  "pvf",  "qt",
         "rf64", "sf",   "shn",  "snd",  "sph",   "spx",  "svx",  "ts",   "tta",  "vob",  "voc",  "w64",  "wav",
         "wave", "weba", "webm", "wma",  "wmv",   "wv",   "wve"});
    return extensions;
}

bool isAudioFileName(const fs::path& file) {
    const std::string extension = toLowerCase(file.extension().string());
    return !file.filename().string().starts_with('.') && !extension.empty() &&
           std::ranges::contains(getAudioExtensions(), extension.substr(1));
}

std::vector<ScannedPath> scanAudioFiles(const fs::path& path) {
    std::error_code errorCode;
    if (!fs::is_directory(fs::status(path, errorCode))) {
        return {errorCode ? makeUnreadablePath(path, errorCode) : ScannedPath{path}};
    }
    std::vector<ScannedPath> results;
    std::set<fs::path> visited;
    collectAudioFiles(path, visited, results);
    if (results.empty()) {
        results.push_back({path, Error(path, "contains no audio files").what()});
    }
    return results;
}

std::vector<fs::path> listAudioFiles(std::span<const fs::path> paths) {
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
        for (auto& [file, error] : scanAudioFiles(path)) {
            if (!error.empty()) {
                throw Error(error);
            }
            files.push_back(std::move(file));
        }
    }
    return files;
}

} // namespace sunder
