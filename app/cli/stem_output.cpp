#include "app/cli/stem_output.h"

#include "app/cli/flags.h"
#include "core/audio/reader.h"
#include "core/batch/batch.h"

#include <nlohmann/json.hpp>

#include <format>
#include <map>
#include <unistd.h>

namespace sunder::cli {
namespace {

void printStemWarnings(const StemReport& report, Console& console) {
    for (const std::string& warning : report.warnings) {
        console.printWarning(warning);
    }
}

void printBatchResults(const std::vector<BatchItem>& items, bool reportsSnr, Console& console) {
    using Json = nlohmann::ordered_json;
    std::map<std::string, int> counts;
    Json list = Json::array();
    std::string text;
    for (const BatchItem& item : items) {
        const bool failed = !item.error.empty();
        const std::string status = failed ? "failed" : item.report.skipped ? "skipped" : "separated";
        ++counts[status];
        Json& entry = list.emplace_back(Json{{"input", formatAudioFileRef(item.input)}, {"status", status}});
        if (failed) {
            entry["error"] = item.error;
            continue;
        }
        entry["speech"] = item.stems.speech.string();
        text += item.stems.speech.string() + '\n';
        if (!item.stems.noise.empty()) {
            entry["noise"] = item.stems.noise.string();
            text += item.stems.noise.string() + '\n';
        }
        if (const std::optional<double>& snrDb = item.report.estimatedSnrDb; reportsSnr) {
            entry["estimated_snr_db"] = snrDb ? Json(*snrDb) : Json();
            if (snrDb && items.size() == 1 && !console.json) {
                console.printNote(std::format("Estimated SNR of the input: {:.1f} dB", *snrDb));
            }
        }
        entry["warnings"] = item.report.warnings;
    }
    console.printResult({{"separated", counts["separated"]},
                         {"skipped", counts["skipped"]},
                         {"failed", counts["failed"]},
                         {"items", list}},
                        text);
    if (items.size() != 1 || counts["skipped"] > 0) {
        console.printNote(std::format("{} separated, {} skipped as already finished, {} failed", counts["separated"],
                                      counts["skipped"], counts["failed"]));
    }
}

void rejectStreamedStem(const StemFlags& flags) {
    if (flags.streamedStem) {
        throw CLI::ValidationError("--stem", "needs -o -");
    }
}

void separateToStandardOutput(const StemFlags& flags, const SeparatorFactory& makeSeparator, Console& console) {
    if (flags.inputs.size() != 1 || console.json) {
        throw CLI::ValidationError("-o -", "takes one input, and no --json");
    }
    if (isatty(STDOUT_FILENO) != 0) {
        throw CLI::ValidationError("-o -", "writes audio, so send it to a pipe or a file");
    }
    const Separator separator = makeSeparator();
    StemPaths paths;
    (flags.streamedStem == Source::Noise ? paths.noise : paths.speech) = standardStream;
    printStemWarnings(separateFile(separator, flags.inputs.front(), paths, flags.stems, console.startTask()), console);
}

void separateToDirectory(const StemFlags& flags, const SeparatorFactory& makeSeparator, Console& console) {
    rejectStreamedStem(flags);
    if (flags.output.empty()) {
        throw CLI::ValidationError("--output", "must be a directory name");
    }
    BatchRequest request{.inputs = flags.inputs,
                         .outputDirectory = flags.output,
                         .options = flags.stems,
                         .writesNoise = flags.writesNoise,
                         .protectedFiles = flags.protectedFiles};
    request.options.skipFinished = flags.stems.skipFinished || flags.stems.ifExists == IfExists::Fail;
    request.onItem = [&](const BatchItem& item) {
        if (!item.error.empty()) {
            console.reportError(item.error + (item.error.contains(": already exists") ? "; --force replaces it" : ""));
        }
        printStemWarnings(item.report, console);
    };
    const Separator separator = makeSeparator();
    printBatchResults(separateBatch(separator, request, console.startTask()), flags.reportsSnr, console);
}

} // namespace

void runSeparation(const StemFlags& flags, const SeparatorFactory& makeSeparator, Console& console) {
    (flags.output == standardStream ? separateToStandardOutput : separateToDirectory)(flags, makeSeparator, console);
}

void separateToFiles(const StemFlags& flags, const StemPaths& paths, const SeparatorFactory& makeSeparator,
                     Console& console) {
    rejectStreamedStem(flags);
    BatchItem item{.input = flags.inputs.front(), .stems = paths};
    std::vector<AudioFileRef> protectedFiles = flags.protectedFiles;
    protectedFiles.push_back(item.input);
    for (const std::filesystem::path& file : {paths.speech, paths.noise}) {
        if (!file.empty()) {
            validateOutputPath(file, flags.stems.ifExists, protectedFiles);
        }
    }
    const Separator separator = makeSeparator();
    item.report = separateFile(separator, item.input, paths, flags.stems, console.startTask());
    printStemWarnings(item.report, console);
    printBatchResults({item}, flags.reportsSnr, console);
}

} // namespace sunder::cli
