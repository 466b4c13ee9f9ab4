#include "app/cli/stem_flags.h"

#include "app/cli/flags.h"
#include "app/cli/track_option.h"
#include "core/audio/reader.h"

namespace sunder::cli {
namespace {

std::vector<std::pair<std::string, AudioFormat>> listStemFormatChoices() {
    std::vector<std::pair<std::string, AudioFormat>> choices;
    for (const AudioFormatInfo& info : getAudioFormats()) {
        choices.emplace_back(info.key, info.format);
    }
    return choices;
}

} // namespace

bool StemFlags::hasSingleInputFile() const {
    std::error_code ignoredError;
    return inputs.size() == 1 && inputs.front().path != standardStream &&
           !std::filesystem::is_directory(inputs.front().path, ignoredError);
}

void addStemFlags(CLI::App& command, StemFlags& flags) {
    addAudioFilesOption(command, "input", flags.inputs,
                        "Files, directories, FILE@START-END in seconds, or - for standard input");
    addChoiceOption(command, "--format", listStemFormatChoices(), flags.stems.format, "The stems' format");
    addChoiceOption<Source>(command, "--stem", {{"speech", Source::Speech}, {"noise", Source::Noise}},
                            flags.streamedStem, "Which stem goes to standard output");
    addChoiceOption<HighBand>(command, "--high-band",
                              {{"follow", HighBand::Follow}, {"speech", HighBand::Speech}, {"noise", HighBand::Noise}},
                              flags.config.highBand,
                              "Which stem receives the band above the model's Nyquist frequency");
    addChoiceOption<ChannelMode>(
        command, "--channels",
        {{"auto", ChannelMode::Auto}, {"linked", ChannelMode::Linked}, {"independent", ChannelMode::Independent}},
        flags.config.channelMode, "Whether channels share a mask; auto links those with the same speech");
    addTrackOption(command, flags.stems.trackNumber);
    addForceFlag(command, flags.stems.ifExists);
    command.add_flag("--skip-finished", flags.stems.skipFinished,
                     "Even with --force, keep stems that this model and these settings made");
}

} // namespace sunder::cli
