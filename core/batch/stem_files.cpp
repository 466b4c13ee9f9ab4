#include "core/batch/stem_files.h"

#include "core/audio/audio_file_ref.h"
#include "core/audio/segment_reader.h"
#include "core/base/error.h"
#include "core/batch/stem_tag.h"
#include "core/io/hash.h"
#include "core/metrics/snr_estimate.h"

#include <array>
#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// One of the two outputs.
struct StemOutput {
    fs::path file;
    Matrix Stems::* samples;
    StemTag tag;
    bool finished = false; ///< an earlier run wrote the same content
    std::optional<AudioWriter> writer;
};

/// The energies that the stems would have without the attenuation limit.
struct StemEnergies {
    double minimumGain = 0;
    double speech = 0;
    double noise = 0;

    /// The limit moves minimumGain times the noise to the speech stem, which cannot be inverted if that is all of it.
    void addBlock(const Stems& block) {
        if (minimumGain < 1) {
            const auto unlimitedNoise = block.noise.cast<double>() * (1 / (1 - minimumGain));
            speech += (block.speech.cast<double>() - minimumGain * unlimitedNoise).squaredNorm();
            noise += unlimitedNoise.squaredNorm();
        }
    }
};

bool isRegularFile(const fs::path& file) {
    std::error_code errorCode;
    return file != standardStream && fs::is_regular_file(file, errorCode);
}

/// Whether `file` is audio that satisfies `predicate`.
bool isMatchingAudio(const fs::path& file, const auto& predicate) {
    try {
        if (!isRegularFile(file)) {
            return false;
        }
        AudioReader reader(file);
        return predicate(reader);
    } catch (const Error&) {
        return false;
    }
}

bool isComplete(AudioReader& reader) {
    reader.skip(reader.expectedLength().value_or(0));
    return reader.getWarning().empty() && reader.read(1).rows() == 0 && reader.getWarning().empty();
}

void validateOutputPath(const StemOutput& stem, const fs::path& input, IfExists ifExists) {
    if (!isRegularFile(stem.file)) {
        return;
    }
    std::error_code errorCode;
    if (fs::equivalent(stem.file, input == standardStream ? "/dev/stdin" : input, errorCode)) {
        throw Error(stem.file, "is the input, so it is not replaced");
    }
    if (ifExists == IfExists::Fail && !stem.finished) {
        throw Error(stem.file, "already exists and was not made from this audio with this model and these settings, "
                               "so it was left as it is");
    }
}

void openWriter(StemOutput& stem, const SegmentReader& reader, const StemOptions& options) {
    if (stem.file.has_parent_path()) {
        createDirectory(stem.file.parent_path());
    }
    // A pipe's header may declare far less than follows, and plain WAV could not grow to hold it.
    AudioEncoding encoding{reader.rateHz(), reader.channelCount(), options.format,
                           reader.isSeekable() ? reader.expectedLength() : std::nullopt, reader.getMetadata()};
    std::string& comment = encoding.metadata.tags[commentTag];
    comment = makeStemComment(stem.tag, comment);
    stem.writer.emplace(stem.file, encoding, stem.finished ? IfExists::Replace : options.ifExists);
}

/// Sets `stem.finished`, and if it is true takes the rest of the tag from the file.
void inspectEarlierStem(StemOutput& stem) {
    stem.finished = isMatchingAudio(stem.file, [&](AudioReader& earlier) {
        const std::optional<StemTag> tag = parseStemTag(earlier.getComment());
        if (!tag || tag->identity != stem.tag.identity || !isComplete(earlier)) {
            return false;
        }
        stem.tag = *tag;
        return true;
    });
}

std::vector<std::string> listWarnings(const SegmentReader& reader, auto& stems) {
    std::vector<std::string> warnings{reader.getWarning()};
    for (const StemOutput& stem : stems) {
        warnings.push_back(
            formatClippingWarning(stem.file == standardStream ? "standard output" : stem.file, stem.tag.clipping));
    }
    std::erase(warnings, "");
    return warnings;
}

} // namespace

StemPaths makeStemPaths(const fs::path& directory, const fs::path& name, AudioFormat format) {
    const std::string base = (directory / name).string();
    const std::string extension(getAudioFormatInfo(format).extension);
    return {base + ".speech" + extension, base + ".noise" + extension};
}

StemReport separateFile(const Separator& separator, const AudioFileRef& input, const StemPaths& stems,
                        const StemOptions& options, const TaskContext& taskContext) {
    if (fs::absolute(fs::path(".") / stems.speech).lexically_normal() ==
        fs::absolute(fs::path(".") / stems.noise).lexically_normal()) {
        throw Error(stems.speech, "cannot hold both stems");
    }
    SegmentReader reader(input.path, {input.range, options.trackNumber, "Separating " + input.path.filename().string()},
                         taskContext);
    const std::string origin =
        reader.isFile()
            ? computeSha256(std::format(
                  "{} {} {} {}", separator.id(), getAudioFormatInfo(options.format).key, reader.getTrackNumber(),
                  formatAudioFileRef({computeFileSha256(input.path, taskContext.withoutProgress()), input.range})))
            : "from a pipe";
    std::array<StemOutput, 2> outputs{StemOutput{stems.speech, &Stems::speech, {"speech " + origin}},
                                      StemOutput{stems.noise, &Stems::noise, {"noise " + origin}}};
    auto requestedStems = outputs | std::views::filter([](const StemOutput& stem) { return !stem.file.empty(); });
    for (StemOutput& stem : requestedStems) {
        if (reader.isFile()) {
            inspectEarlierStem(stem);
        }
        validateOutputPath(stem, input.path, options.ifExists);
    }
    if (options.skipFinished && std::ranges::all_of(requestedStems, &StemOutput::finished)) {
        // The input's warning is too long for the tag, and holds a name that may have changed, so it is recomputed.
        const bool inputHasWarning = std::ranges::any_of(outputs, &StemTag::inputHasWarning, &StemOutput::tag);
        while (inputHasWarning && reader.read(1 << 15).rows() > 0) {
        }
        return {.skipped = true, .warnings = listWarnings(reader, requestedStems)};
    }

    for (StemOutput& stem : requestedStems) {
        openWriter(stem, reader, options);
    }
    StemEnergies energies{separator.getMinimumGain()};
    const auto write = [&](const Stems& block) {
        energies.addBlock(block);
        for (StemOutput& stem : requestedStems) {
            stem.writer->write(block.*stem.samples);
        }
    };
    separator.separate({reader.rateHz(), reader.channelCount(), [&](Index count) { return reader.read(count); }, write},
                       taskContext);

    std::vector<AudioWriter*> writers;
    for (StemOutput& stem : requestedStems) {
        stem.writer->finish();
        stem.tag.inputHasWarning = !reader.getWarning().empty();
        stem.tag.clipping = stem.writer->getClipping();
        stem.writer->overwriteCommentStart(formatStemTag(stem.tag));
        writers.push_back(&*stem.writer);
    }
    taskContext.throwIfCancelled();
    AudioWriter::commitTogether(writers);
    return {.seconds = static_cast<double>(reader.position()) / reader.rateHz(),
            .warnings = listWarnings(reader, requestedStems),
            .estimatedSnrDb = estimateSnrDb(energies.speech, energies.noise)};
}

bool isStemFile(const fs::path& file) {
    return isMatchingAudio(file,
                           [](const AudioReader& reader) { return parseStemTag(reader.getComment()).has_value(); });
}

} // namespace sunder
