#include "core/features/listening/source_audio.h"

#include "core/audio/resample.h"
#include "core/features/listening/report_format.h"
#include "core/features/report/relative_paths.h"

#include <algorithm>
#include <format>

namespace sunder {
namespace {

std::string formatFileNames(std::span<const std::string> names) {
    return names.empty()
               ? unrecordedText
               : std::format("{} ({})", formatNounCount(names.size(), "file"), formatNameEnumeration(names, 3));
}

} // namespace

Signal truncateAndResample(const Signal& samples, int fromHz, int toHz, const TaskContext& taskContext) {
    const auto maxLength = static_cast<Index>((maxRecordingSeconds + 1) * fromHz);
    return resampleSignal(samples.head(std::min(samples.size(), maxLength)), fromHz, toHz,
                          taskContext.withoutProgress());
}

double measureMixtureSnrDb(const Mixture& mixture) {
    return mixture.speech ? 20 * std::log10(mixture.speech->stableNorm() / mixture.noise->stableNorm()) : NAN;
}

std::string formatTrainingFiles(std::span<const std::string> speechNames, std::span<const std::string> noiseNames) {
    return std::format("speech: {}; noise: {}", formatFileNames(speechNames), formatFileNames(noiseNames));
}

std::string formatAdaptationFiles(std::span<const std::string> speechNames, std::span<const std::string> noiseNames) {
    std::string text = "Sunder's built-in model";
    if (noiseNames.empty()) {
        return text;
    }
    return text + ", adapted to " +
           (speechNames.empty() ? "noise: " + formatFileNames(noiseNames)
                                : formatTrainingFiles(speechNames, noiseNames));
}

void recordSystemFailure(SystemOutputs& outputs, const std::string& systemName, std::string_view cause) {
    outputs.failure = std::format("{} failed: {}", systemName, removeAbsolutePaths(cause));
}

void addSystemOutputNotes(SystemOutputs& outputs, const std::string& systemName, const SystemOutput& output,
                          int rateHz) {
    if (output.lagSamples != 0) {
        outputs.notes.push_back(formatAlignmentNote(outputs.name, systemName, output.lagSamples, rateHz));
    }
    for (const std::string& warning : output.warnings) {
        outputs.notes.push_back(std::format("{}: {}: {}", outputs.name, systemName, removeAbsolutePaths(warning)));
    }
}

std::string formatAlignmentNote(const std::string& utteranceName, const std::string& systemName, Index lagSamples,
                                int rateHz) {
    return std::format("{}: {} was {:.1f} ms {}, and was aligned.", utteranceName, systemName,
                       1e3 * std::abs(static_cast<double>(lagSamples)) / rateHz, lagSamples > 0 ? "late" : "early");
}

} // namespace sunder
