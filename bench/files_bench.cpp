// Opening, exporting and separating recordings, and saving and loading models.
#include "bench/support/timing.h"
#include "core/audio/audio_file.h"
#include "core/audio/resample.h"
#include "core/base/error.h"
#include "core/io/mat_file.h"
#include "core/io/model_file.h"

#include <cstdlib>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace sunder;
using namespace sunder::bench;
namespace fs = std::filesystem;

namespace {

struct RecordingSpec {
    const char* size;
    int seconds;
    int rateHz;
    int channels;

    [[nodiscard]] fs::path getPath(const fs::path& directory, AudioFormat format = AudioFormat::Wav16) const {
        return directory / (std::to_string(seconds) + "-" + std::to_string(rateHz) +
                            std::string(getAudioFormatInfo(format).extension));
    }
};

constexpr RecordingSpec threeSeconds{"3 s", 3, 16000, 1};
constexpr RecordingSpec sixMinutes{"6 min", 360, 16000, 1};
constexpr RecordingSpec oneHour{"1 hour", 3600, 16000, 1};
constexpr RecordingSpec stereo{"6 min, 48 kHz stereo", 360, 48000, 2};
constexpr RecordingSpec stereoHour{"1 hour, 48 kHz stereo", 3600, 48000, 2};

/// Runs sunder-cli and returns its peak memory in MB, which is never less than this process's peak so far.
double runCli(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), fs::canonical("/proc/self/exe").parent_path() / "../bin/sunder-cli");
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    rusage usage{};
    if (status != 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        throw Error(arguments[0], "failed");
    }
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

/// Repeats `mixture`, at 16 kHz, without holding the result in memory.
void writeRecording(const RecordingSpec& recording, const Signal& mixture, const fs::path& directory,
                    AudioFormat format) {
    const Matrix loop = resampleSignal(mixture, 16000, recording.rateHz) *
                        Eigen::RowVectorXf::LinSpaced(recording.channels, 0.3F, 0.5F);
    const Index length = Index{recording.seconds} * recording.rateHz;
    AudioWriter writer(recording.getPath(directory, format), {recording.rateHz, recording.channels, format, length},
                       IfExists::Fail);
    for (Index remainingSamples = length; remainingSamples > 0; remainingSamples -= loop.rows()) {
        writer.write(loop.topRows(std::min(remainingSamples, loop.rows())));
    }
    writer.commit();
}

void reportMilliseconds(std::string_view feature, std::string_view size, const std::function<void()>& work) {
    printMeasurement(feature, size, 1000 * measureMedianSeconds(3, work), "ms");
}

void timeSeparation(const fs::path& directory) {
    reportMilliseconds("Start-up of sunder-cli", "", [] { runCli({"--version"}); });
    for (const RecordingSpec& recording : {threeSeconds, sixMinutes, oneHour, stereo, stereoHour}) {
        double megabytes = 0;
        const double seconds = measureMedianSeconds(recording.seconds < 60 ? 5 : 1, [&] {
            megabytes = runCli(
                {"separate", directory / "m.npz", recording.getPath(directory), "-o", directory / "stems", "-fq"});
        });
        fs::remove_all(directory / "stems");
        printMeasurement("`separate`, whole process", recording.size, seconds, "s");
        printMeasurement("`separate`, peak memory", recording.size, megabytes, "MB");
    }
}

void timeOpening(const fs::path& directory) {
    for (const RecordingSpec& recording : {threeSeconds, sixMinutes, oneHour, stereo}) {
        reportMilliseconds("Open WAV as 16 kHz mono", recording.size,
                           [&] { readMono(recording.getPath(directory), 16000); });
    }
    const fs::path flac = oneHour.getPath(directory, AudioFormat::Flac16);
    reportMilliseconds("Open FLAC as 16 kHz mono", oneHour.size, [&] { readMono(flac, 16000); });
    reportMilliseconds("Open the last 10 s of FLAC", oneHour.size,
                       [&] { readMono(flac, 16000, TimeRange{3590, 3600}); });
}

void timeSaving(const fs::path& directory) {
    const Audio audio = readAudio(stereo.getPath(directory)).audio;
    for (const AudioFormat format : {AudioFormat::FloatWav, AudioFormat::Wav16, AudioFormat::Flac24}) {
        reportMilliseconds("Export " + std::string(getAudioFormatInfo(format).label), stereo.size,
                           [&] { std::ignore = writeAudio(directory / "export", audio, format, IfExists::Replace); });
    }
    Model model;
    reportMilliseconds("Load a model", "rank 128", [&] { model = loadModel(directory / "m.npz"); });
    reportMilliseconds("Save a model", "rank 128", [&] { saveModel(model, directory / "export", IfExists::Replace); });
    reportMilliseconds("Export to MATLAB", "rank 128",
                       [&] { exportMatlab(model, directory / "export", IfExists::Replace); });
}

} // namespace

int main(int argc, char** argv) {
    const fs::path corpus = parseCorpusArgument(argc, argv);
    const fs::path directory = fs::temp_directory_path() / ("sunder-files-bench-" + std::to_string(getpid()));
    createDirectory(directory);
    const fs::path noise = listAudioFiles(std::array{corpus / "noise"}).front();
    const fs::path speech = listAudioFiles(std::array{corpus / "speech/test"}).front();
    // The model's quality affects none of these times.
    runCli({"train", "--speech", speech, "--noise", noise, "--frame-stride", "8", "-o", directory / "m.npz", "-q"});
    runCli({"mix", speech, noise, "-o", directory / "mixture.wav"});
    const Signal mixture = readAudio(directory / "mixture.wav").audio.samples;
    for (const RecordingSpec& recording : {threeSeconds, sixMinutes, oneHour, stereo, stereoHour}) {
        writeRecording(recording, mixture, directory, AudioFormat::Wav16);
    }
    writeRecording(oneHour, mixture, directory, AudioFormat::Flac16);

    timeSeparation(directory); // first, while this process's peak memory is still low
    timeOpening(directory);
    timeSaving(directory);
    fs::remove_all(directory);
}
