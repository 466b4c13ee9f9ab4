// Each score on 3 s, 30 s and 300 s of speech in noise, on one thread. With SUNDER_PEER_PYTHON set to a Python that has
// mir_eval, BSS Eval is also timed there, on the same samples.
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/dataset/corpus.h"
#include "core/io/escaping.h"
#include "core/io/subprocess.h"
#include "core/pipeline/pipeline.h"

#include <print>
#include <sstream>
#include <unistd.h>

using namespace sunder;
namespace fs = std::filesystem;

namespace {

constexpr int rateHz = 16000;

ClipPtr loadJoinedClips(const std::vector<Recording>& recordings) {
    Pipeline pipeline;
    Clips clips;
    clips.reserve(recordings.size());
    for (const Recording& recording : recordings) {
        clips.push_back(pipeline.loadClip(recording.source, rateHz));
    }
    return joinClips(clips);
}

struct ScoringCase {
    std::string size;
    MixturePtr mixture;
    Signal estimate;
};

/// Times the first call, which prepares the references, and a later call. Returns the first call's time in seconds.
double timeScores(const ScoringCase& scoringCase, ScoreSet scoreSet, const std::string& name) {
    const Mixture& mixture = *scoringCase.mixture;
    const double firstSeconds = bench::measureMedianSeconds(
        5, [&] { std::ignore = Scorer(*mixture.speech, mixture.noise, rateHz).score(scoringCase.estimate, scoreSet); });
    const double laterSeconds =
        bench::measureMedianSeconds(7, [&] { std::ignore = mixture.score(scoringCase.estimate, scoreSet); });
    bench::printMeasurement(name + ", first estimate", scoringCase.size, firstSeconds * 1000, "ms");
    bench::printMeasurement(name + ", each further estimate", scoringCase.size, laterSeconds * 1000, "ms");
    return firstSeconds;
}

void compareWithMirEval(const ScoringCase& scoringCase, const std::string& python, double sunderSeconds) {
    Matrix channels(scoringCase.estimate.size(), 3);
    channels << *scoringCase.mixture->speech, *scoringCase.mixture->noise, scoringCase.estimate;
    const fs::path file = fs::temp_directory_path() / ("sunder-scores-" + std::to_string(getpid()) + ".wav");
    writeAudio(file, {rateHz, channels}, IfExists::Fail);
    const std::array<std::string, 2> arguments{fs::path(__FILE__).parent_path() / "mir_eval_peer.py", file};
    const CommandResult result = runCommand(quoteShellArgument(python), arguments, std::chrono::minutes(10), {});
    fs::remove(file);
    double seconds = 0;
    Eigen::Array3d peerScores;
    if (!(std::istringstream(result.standardOutput) >> seconds >> peerScores[0] >> peerScores[1] >> peerScores[2])) {
        throw Error("mir_eval failed: " + result.standardError);
    }
    const Scores sunderResult = scoringCase.mixture->score(scoringCase.estimate, ScoreSet::EnergyRatios);
    bench::printMeasurement("mir_eval's BSS Eval, for each estimate", scoringCase.size, seconds * 1000, "ms");
    bench::printMeasurement("mir_eval's time relative to a first estimate's", scoringCase.size, seconds / sunderSeconds,
                            "x");
    bench::printMeasurement(
        "Largest difference from mir_eval", scoringCase.size,
        1e6 * (peerScores - Eigen::Array3d(*sunderResult.sdr, *sunderResult.sir, *sunderResult.sar)).abs().maxCoeff(),
        "millionths of a dB");
}

} // namespace

int main(int argc, char** argv) {
    const Corpus corpus = findCorpus({.directory = bench::parseCorpusArgument(argc, argv)});
    const ClipPtr speech = loadJoinedClips(corpus.speech.test);
    const ClipPtr noise = loadJoinedClips(corpus.noises.front().test);
    const char* python = std::getenv("SUNDER_PEER_PYTHON");
    for (const Index seconds : {3, 30, 300}) {
        const Signal repeated = bench::repeatToLength(speech->samples, seconds * rateHz);
        ScoringCase scoringCase{std::to_string(seconds) + " s",
                                mixAtSnr(*makeClip("speech", repeated, rateHz), *noise, 10)};
        scoringCase.estimate = (scoringCase.mixture->samples.array() * 8).tanh(); // soft clipping adds artifacts
        timeScores(scoringCase, ScoreSet::SdrOnly, "SDR");
        const double sunderResult = timeScores(scoringCase, ScoreSet::EnergyRatios, "SDR, SIR, SAR and SI-SDR");
        timeScores(scoringCase, ScoreSet::All, "All scores, with STOI and ESTOI");
        if (python != nullptr) {
            compareWithMirEval(scoringCase, python, sunderResult);
        }
    }
    if (python == nullptr) {
        std::println(stderr, "Set SUNDER_PEER_PYTHON to a Python with mir_eval to time that too.");
    }
}
