#include "bench/support/timing.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <print>
#include <vector>

namespace sunder::bench {

double measureSeconds(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double measureMedianSeconds(int runCount, const std::function<void()>& work) {
    std::vector<double> times(runCount);
    std::ranges::generate(times, [&] { return measureSeconds(work); });
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void printMeasurement(std::string_view feature, std::string_view size, double value, std::string_view unit) {
    const int decimals = std::abs(value) >= 100 ? 0 : (std::abs(value) >= 10 ? 1 : 2);
    std::println("| {} | {} | {:.{}f} {} |", feature, size, value, decimals, unit);
    std::fflush(stdout);
}

std::filesystem::path parseCorpusArgument(int argc, char** argv) {
    if (argc < 2 || !std::filesystem::is_directory(argv[1])) {
        std::println(stderr, "usage: {} CORPUS", argv[0]);
        std::exit(2);
    }
    return argv[1];
}

} // namespace sunder::bench
