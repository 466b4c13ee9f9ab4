#include "app/cli/flags.h"

#include "core/audio/audio_file_ref.h"
#include "core/base/error.h"
#include "core/base/parallel.h"

#include <ranges>

namespace sunder::cli {
namespace {

AudioFileRef parseAudioArgument(const std::string& text) {
    AudioFileRef source = parseAudioFileRef(text);
    std::string withDecimalPoints = text;
    std::ranges::replace(withDecimalPoints, ',', '.');
    if (std::error_code ignoredError;
        !source.range && parseAudioFileRef(withDecimalPoints).range && !std::filesystem::exists(text, ignoredError)) {
        throw CLI::ValidationError(text, "write the seconds of a time range with a decimal point");
    }
    return source;
}

} // namespace

CLI::App& addCommand(CLI::App& parent, Console& console, const CommandHelp& help) {
    CLI::App& command = *parent.add_subcommand(help.name, help.summary);
    std::string footer = help.examples.empty() ? "" : "Examples:";
    for (const std::string& example : help.examples) {
        footer += "\n  sunder-cli " + example;
    }
    command.footer(footer);
    addCommonFlags(command, console);
    return command;
}

void addCommonFlags(CLI::App& command, Console& console) {
    const std::string group = "Common options";
    command.add_flag("--json", console.json, "Print the result as JSON")->group(group);
    command.add_flag("-q,--quiet", console.quiet, "Show no progress or notes, only warnings and errors")->group(group);
    command
        .add_option_function<int>("--threads", setThreadLimit, "Use at most N threads (default 0: one for each core)")
        ->check(CLI::Range(0, 4096).description(""))
        ->type_name("N")
        ->group(group);
}

CLI::Option* addAudioFilesOption(CLI::App& command, const std::string& name, std::vector<AudioFileRef>& sources,
                                 const std::string& help) {
    const auto store = [&sources](const std::vector<std::string>& texts) {
        sources = texts | std::views::transform(parseAudioArgument) | std::ranges::to<std::vector>();
    };
    return command.add_option_function<std::vector<std::string>>(name, store, help)->type_name("PATH");
}

CLI::Option* addAudioFileOption(CLI::App& command, const std::string& name, AudioFileRef& source,
                                const std::string& help) {
    const auto store = [&source](const std::string& text) { source = parseAudioArgument(text); };
    return command.add_option_function<std::string>(name, store, help)->type_name("FILE");
}

CLI::Option* addPathOption(CLI::App& command, const std::string& name, std::filesystem::path& path,
                           const std::string& help) {
    return command.add_option_function<std::string>(name, [&path](const std::string& text) { path = text; }, help);
}

CLI::Option* addForceFlag(CLI::App& command, IfExists& ifExists) {
    return command.add_flag_callback(
        "-f,--force", [&ifExists] { ifExists = IfExists::Replace; }, "Replace existing output");
}

void validateOutputPath(const std::filesystem::path& file, IfExists ifExists, std::span<const AudioFileRef> inputs) {
    if (!file.has_filename()) {
        throw CLI::ValidationError("The output '" + file.string() + "' must be a file name");
    }
    std::error_code ignoredError;
    for (const AudioFileRef& input : inputs) {
        if (std::filesystem::equivalent(file, input.path, ignoredError)) {
            throw Error(file, "is an input, so it is not replaced");
        }
    }
    if (ifExists == IfExists::Fail && std::filesystem::is_regular_file(file, ignoredError)) {
        throw Error(file, "already exists; --force replaces it");
    }
    if (file.has_parent_path()) {
        createDirectory(file.parent_path());
    }
    const AtomicFile writeProbe(file, ifExists);
}

} // namespace sunder::cli
