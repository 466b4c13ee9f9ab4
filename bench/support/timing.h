#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace sunder::bench {

/// The wall time of one call.
double measureSeconds(const std::function<void()>& work);

/// The median wall time of `runCount` calls.
double measureMedianSeconds(int runCount, const std::function<void()>& work);

/// Prints one row of the benchmark's Markdown table.
void printMeasurement(std::string_view feature, std::string_view size, double value, std::string_view unit);

/// Returns the corpus directory, which is every benchmark's first argument. Exits with a usage message if it is
/// missing.
std::filesystem::path parseCorpusArgument(int argc, char** argv);

} // namespace sunder::bench
