#pragma once

#include <cstddef>

namespace sunder::bench {

/// Runs `iterationCount` iterations of independent multiply-adds in registers, with the instruction set and the
/// accumulator count of the NMF kernels. Returns the number of floating-point operations.
double runPeakFlopsLoop(std::ptrdiff_t iterationCount, bool bfloat16);

} // namespace sunder::bench
