#include "core/features/project/mixture_stems.h"

#include <list>
#include <ranges>

namespace sunder {

BatchItem writeMixtureStems(const Snapshot& result, const std::filesystem::path& outputDirectory,
                            const StemOptions& options) {
    const Mixture& mixture = *result.spectra->mixture;
    const AudioFileRef& speech = *result.request.inputs.testSpeech;
    const std::string name = speech.path.stem();
    BatchItem item{.input = speech, .stems = makeStemPaths(outputDirectory, name, options.format)};
    item.report.seconds = static_cast<double>(mixture.samples.size()) / mixture.rateHz;

    createDirectory(outputDirectory);
    std::list<AudioWriter> writers;
    const auto write = [&](const std::filesystem::path& file, const Signal& samples) {
        AudioWriter& writer = writers.emplace_back(
            file, AudioEncoding{mixture.rateHz, 1, options.format, samples.size()}, options.ifExists);
        writer.write(samples);
        writer.finish();
    };
    write(item.stems.speech, result.separation->speech.samples);
    write(item.stems.noise, result.separation->noise.samples);
    write(outputDirectory / (name + ".mixture" + std::string(getAudioFormatInfo(options.format).extension)),
          mixture.samples);
    AudioWriter::commitTogether(writers | std::views::transform([](AudioWriter& writer) { return &writer; }) |
                                std::ranges::to<std::vector>());
    for (const AudioWriter& writer : writers) {
        if (!writer.getWarning().empty()) {
            item.report.warnings.push_back(writer.getWarning());
        }
    }
    return item;
}

} // namespace sunder
