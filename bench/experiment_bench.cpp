// Runs the whole experiment, with small settings, on the corpus's test set and on ten copies of it. Each run is a
// separate process, so its peak memory shows whether memory grows with the number of utterances.
#include "bench/support/timing.h"
#include "core/features/experiment/run.h"

#include <print>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace sunder;
namespace fs = std::filesystem;

namespace {

void linkCorpus(const fs::path& corpus, const fs::path& directory, int copyCount) {
    createDirectory(directory / "speech/test");
    for (const char* part : {"noise", "speech/train", "speech/valid"}) {
        fs::create_directory_symlink(corpus / part, directory / part);
    }
    for (const Recording& recording : findCorpus({.directory = corpus}).speech.test) {
        for (int copy = 0; copy < copyCount; ++copy) {
            const std::string name = std::to_string(copy) + '-' + recording.source.path.filename().string();
            fs::create_symlink(recording.source.path, directory / "speech/test" / name);
        }
    }
}

[[noreturn]] void runAndExit(const fs::path& directory) {
    try {
        const ExperimentOptions options{.corpus = {.directory = directory},
                                        .conditions = {"standard", "cre:lambda_s=0.3/0.7:lambda_n=0.1"},
                                        .snrsDb = {0},
                                        .settings = applyPaperPreset({.rank = 32, .iterations = 10})};
        runExperiment(planExperiment(options), {.directory = directory / "results"});
        _exit(0);
    } catch (const std::exception& error) {
        std::println(stderr, "{}", error.what());
        _exit(1);
    }
}

} // namespace

int main(int argc, char** argv) {
    const fs::path corpus = fs::absolute(bench::parseCorpusArgument(argc, argv));
    for (const int copyCount : {1, 10}) {
        const fs::path directory = fs::temp_directory_path() / ("sunder-experiment-" + std::to_string(getpid()));
        linkCorpus(corpus, directory, copyCount);
        const std::string size =
            std::to_string(findCorpus({.directory = directory}).speech.test.size()) + " utterances";
        int status = -1;
        rusage usage{};
        const double seconds = bench::measureSeconds([&] {
            const pid_t child = fork(); // safe, as this process has started no thread
            if (child == 0) {
                runAndExit(directory);
            }
            wait4(child, &status, 0, &usage);
        });
        fs::remove_all(directory);
        if (status != 0) {
            return 1;
        }
        bench::printMeasurement("Experiment (Standard and CRE, rank 32, 10 iterations, 0 dB)", size, seconds, "s");
        const double cpuSeconds = static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                  static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
        bench::printMeasurement("Experiment, CPU utilization", size,
                                100 * cpuSeconds / seconds / std::thread::hardware_concurrency(), "%");
        bench::printMeasurement("Experiment, peak memory", size, static_cast<double>(usage.ru_maxrss) * 1024 / 1e6,
                                "MB");
    }
}
