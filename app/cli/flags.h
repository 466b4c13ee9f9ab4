#pragma once

#include "app/cli/console.h"
#include "core/base/text.h"
#include "core/io/files.h"
#include "core/pipeline/inputs.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace sunder::cli {

struct CommandHelp {
    std::string name;
    std::string summary;
    std::vector<std::string> examples; ///< each without the leading "sunder-cli "
};

/// Adds a subcommand that has --json, --quiet and --threads. The caller adds its options and its callback.
CLI::App& addCommand(CLI::App& parent, Console& console, const CommandHelp& help);

/// Adds --json, --quiet and --threads.
void addCommonFlags(CLI::App& command, Console& console);

// The variables that these options write to must outlive parsing: keep them in a shared_ptr that the command's callback
// captures.

/// Adds a repeatable option or positional that takes files, directories and time ranges (PATH@START-END).
CLI::Option* addAudioFilesOption(CLI::App& command, const std::string& name, std::vector<AudioFileRef>& sources,
                                 const std::string& help);

/// Adds an option or positional that takes one file or time range.
CLI::Option* addAudioFileOption(CLI::App& command, const std::string& name, AudioFileRef& source,
                                const std::string& help);

/// Adds an option that takes one of the names in `choices`, case-insensitively. The help text lists the first as the
/// default.
template <class Value>
CLI::Option* addChoiceOption(CLI::App& command, const std::string& name,
                             const std::vector<std::pair<std::string, Value>>& choices, auto& target,
                             const std::string& help) {
    std::string names;
    for (const auto& [key, value] : choices) {
        names += names.empty() ? key + " (default)" : ", " + key;
    }
    const auto store = [=, &target](const std::string& text) {
        const auto found = std::ranges::find(choices, toLowerCase(text), &std::pair<std::string, Value>::first);
        if (found == choices.end()) {
            throw CLI::ValidationError(name, "cannot be '" + text + "': it takes " + names);
        }
        target = found->second;
    };
    return command.add_option_function<std::string>(name, store, help + ":\n" + names)->type_name("CHOICE");
}

/// Adds an option or positional that takes one path. It is parsed as a string, since CLI11 instantiates its conversion
/// templates for each value type.
CLI::Option* addPathOption(CLI::App& command, const std::string& name, std::filesystem::path& path,
                           const std::string& help);

/// Adds --force, which sets `ifExists` to Replace.
CLI::Option* addForceFlag(CLI::App& command, IfExists& ifExists);

/// Throws Error if `file` is not writable or is one of `inputs`, so that a command fails before its computation starts.
/// Creates the parent directory.
void validateOutputPath(const std::filesystem::path& file, IfExists ifExists,
                        std::span<const AudioFileRef> inputs = {});

} // namespace sunder::cli
