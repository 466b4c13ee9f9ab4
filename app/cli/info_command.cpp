#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/model_summary.h"
#include "app/cli/track_option.h"
#include "core/audio/segment_reader.h"
#include "core/io/model_file.h"

#include <nlohmann/json.hpp>

#include <format>

namespace sunder::cli {
namespace {

using Json = nlohmann::ordered_json;

struct InfoOptions {
    AudioFileRef source;
    int trackNumber = 0;
};

Json makeTextOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

void appendAudioMetadata(const SegmentReader& reader, Json& json, std::string& text) {
    const AudioMetadata metadata = reader.getMetadata();
    const std::string layout = metadata.channelMask != 0 ? formatChannelMask(metadata.channelMask) : "";
    json["layout"] = makeTextOrNull(layout);
    text += reader.channelCount() > 2 && !layout.empty() ? "\nlayout    " + layout : "";
    json["tags"] = Json::object();
    for (const auto& [key, value] : metadata.tags) {
        json["tags"][toLowerCase(key)] = value;
    }
    std::vector<AudioTrack> tracks = reader.getTracks();
    if (tracks.empty()) {
        tracks.push_back({.rateHz = reader.rateHz(), .channelCount = reader.channelCount(), .isDefault = true});
    }
    json["track"] = reader.getTrackNumber();
    for (int number = 0; const AudioTrack& track : tracks) {
        json["tracks"].push_back({{"track", ++number},
                                  {"codec", makeTextOrNull(track.codec)},
                                  {"rate", track.rateHz},
                                  {"channels", track.channelCount},
                                  {"language", makeTextOrNull(track.language)},
                                  {"title", makeTextOrNull(track.title)},
                                  {"default", track.isDefault}});
        if (tracks.size() > 1) {
            text += std::format("\ntrack {:<4}{}, {} Hz, {} channel{}", number, track.codec, track.rateHz,
                                track.channelCount, track.channelCount == 1 ? "" : "s");
            for (const std::string& detail :
                 {track.language, track.title, std::string(track.isDefault ? "default" : ""),
                  std::string(number == reader.getTrackNumber() ? "measured above" : "")}) {
                text += detail.empty() ? "" : ", " + detail;
            }
        }
    }
}

void printAudioInfo(const AudioFileRef& source, int trackNumber, Console& console) {
    const TaskContext taskContext = console.startTask();
    SegmentReader reader(source.path, {source.range, trackNumber}, taskContext);
    double energy = 0;
    float peak = 0;
    for (Matrix block; (block = reader.read(1 << 15)).rows() > 0;) {
        energy += block.cast<double>().rowwise().mean().squaredNorm();
        peak = std::max(peak, block.cwiseAbs().maxCoeff());
    }
    const auto sampleCount = static_cast<double>(reader.position());
    const double rms = std::sqrt(energy / sampleCount);
    const double seconds = sampleCount / reader.rateHz();
    const std::string warning = reader.getWarning();
    console.printWarning(warning);
    Json json{{"file", source.path.string()},
              {"rate", reader.rateHz()},
              {"channels", reader.channelCount()},
              {"frames", reader.position()},
              {"seconds", seconds},
              {"rms", rms},
              {"peak", peak},
              {"warning", makeTextOrNull(warning)}};
    std::string text = std::format("rate      {} Hz\nchannels  {}\nframes    {} ({:.3f} s)\n"
                                   "rms       {:.6g} ({:.1f} dBFS)\npeak      {:.6g} ({:.1f} dBFS)",
                                   reader.rateHz(), reader.channelCount(), reader.position(), seconds, rms,
                                   20 * std::log10(rms), peak, 20 * std::log10(peak));
    appendAudioMetadata(reader, json, text);
    console.printResult(json, text);
}

void runInfoCommand(const InfoOptions& options, Console& console) {
    const AudioFileRef& source = options.source;
    if (toLowerCase(source.path.extension().string()) != ".npz") {
        printAudioInfo(source, options.trackNumber, console);
        return;
    }
    const Model model = loadModel(source.path);
    console.printResult(serializeModelSummary(model, source.path), formatModelSummary(model, source.path));
}

} // namespace

void addInfoCommand(CLI::App& app, Console& console) {
    CLI::App& command = addCommand(app, console,
                                   {.name = "info",
                                    .summary = "Describe a recording as it is decoded, or a model",
                                    .examples = {"info memo.m4a --json", "info fan.npz"}});
    const auto options = std::make_shared<InfoOptions>();
    addAudioFileOption(command, "file", options->source, "A recording, - for standard input, or a .npz model")
        ->required();
    addTrackOption(command, options->trackNumber);
    command.callback([options, &console] { runInfoCommand(*options, console); });
}

} // namespace sunder::cli
