#include "core/metrics/pesq.h"

#include "core/audio/resample.h"
#include "core/audio/writer.h"
#include "core/base/error.h"
#include "core/io/subprocess.h"
#include "core/io/temporary_directory.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <format>
#include <sstream>

namespace sunder {
namespace {

constexpr int pesqRateHz = 16000;
constexpr std::chrono::seconds pesqTimeout{600};

/// PESQ aligns levels itself, so the peak is normalized to use the full 16-bit range.
std::string encodePesqInput(const Signal& signal, int rateHz, const TaskContext& taskContext) {
    const Signal samples = resampleSignal(signal / signal.lpNorm<Eigen::Infinity>(), rateHz, pesqRateHz, taskContext);
    const Audio audio{pesqRateHz, samples * (0.9F / std::max(samples.lpNorm<Eigen::Infinity>(), 0.1F))};
    return encodeAudio(audio, AudioFormat::Wav16).bytes;
}

std::vector<double> parseNumbers(const std::string& line) {
    std::vector<double> numbers;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
        double value = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
        if (error == std::errc() && end == word.data() + word.size()) {
            numbers.push_back(value);
        }
    }
    return numbers;
}

/// These exit statuses (cannot execute, not found, terminated by a signal) are independent of the audio, so they must
/// not be stored as its result.
bool isEnvironmentFailure(int status) {
    constexpr std::array statuses{126, 127, 128 + SIGHUP, 128 + SIGINT, 128 + SIGKILL, 128 + SIGTERM};
    return std::ranges::contains(statuses, status);
}

} // namespace

std::span<const PesqVariant> listPesqVariants() {
    static constexpr PesqVariant allVariants[] = {{"p862", "pesq_p862", "PESQ (P.862 raw)", 4.5},
                                                  {"p862.1", "pesq_p862_1", "PESQ (P.862.1)", 4.549},
                                                  {"p862.2", "pesq_p862_2", "PESQ (P.862.2)", 4.644}};
    return allVariants;
}

const PesqVariant& findPesqVariant(std::string_view name) {
    const auto found = std::ranges::find(listPesqVariants(), name, &PesqVariant::name);
    if (found == listPesqVariants().end()) {
        throw Error(std::format("Unknown PESQ variant '{}': expected p862 (raw), p862.1 (narrowband "
                                "MOS-LQO) or p862.2 (wideband MOS-LQO)",
                                name));
    }
    return *found;
}

void PesqProgram::validate() const {
    if (command.empty() != variants.empty()) {
        throw Error("A PESQ program needs both its command (--pesq) and the variants that it prints (--pesq-variants)");
    }
    for (const std::string& name : variants) {
        if (std::ranges::count(variants, findPesqVariant(name).name) > 1) {
            throw Error("The PESQ variant " + name + " is listed twice in --pesq-variants");
        }
    }
}

std::vector<Score> PesqProgram::score(const Signal& reference, const Signal& degraded, int rateHz,
                                      const TaskContext& taskContext) const {
    const auto makeUndefinedScores = [&](const std::string& reason) {
        return std::vector<Score>(variants.size(), std::unexpected(reason));
    };
    if (reference.isZero(0) || degraded.isZero(0)) {
        return makeUndefinedScores(reference.isZero(0) ? "the speech reference is silent" : "the estimate is silent");
    }
    const ScopedTemporaryDirectory directory("sunder-pesq");
    const std::array files{directory.addFile("reference.wav", encodePesqInput(reference, rateHz, taskContext)).string(),
                           directory.addFile("degraded.wav", encodePesqInput(degraded, rateHz, taskContext)).string()};
    const CommandResult result = runCommand(command, files, pesqTimeout, taskContext);
    const std::string line = extractLastLine(directory.removePathFrom(result.standardOutput));
    if (result.exitStatus != 0) {
        const std::string reason = std::format(
            "the PESQ program ended with status {}: {}", result.exitStatus,
            result.standardError.empty() ? line : extractLastLine(directory.removePathFrom(result.standardError)));
        if (isEnvironmentFailure(result.exitStatus)) {
            throw Error("'" + command + "': " + reason);
        }
        return makeUndefinedScores(reason);
    }
    const std::vector<double> numbers = parseNumbers(line);
    const auto isInRange = [](double value) { return value > -2 && value < 5; };
    if (numbers.size() != variants.size() || !std::ranges::all_of(numbers, isInRange)) {
        return makeUndefinedScores(
            std::format("the PESQ program's last line does not hold {} score(s): '{}'", variants.size(), line));
    }
    return {numbers.begin(), numbers.end()};
}

void PesqProgram::verify(const Signal& speech, int rateHz, const TaskContext& taskContext) const {
    const std::vector<Score> scores = score(speech, speech, rateHz, taskContext);
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const PesqVariant& variant = findPesqVariant(variants[i]);
        if (!scores[i]) {
            throw Error("'" + command + "' cannot score clean speech: " + scores[i].error());
        }
        if (std::abs(*scores[i] - variant.maxScore) > 0.02) {
            throw Error(
                std::format("'{}' does not print {}: its score for identical signals is {:.3f}, not {:.3f}. Expected "
                            "4.500 from p862, 4.549 from p862.1 and 4.644 from p862.2",
                            command, variant.name, *scores[i], variant.maxScore));
        }
    }
}

} // namespace sunder
