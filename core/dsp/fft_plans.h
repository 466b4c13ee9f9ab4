#pragma once

#include "core/base/matrix.h"

#include <kiss_fftr.h>

#include <cstdlib>
#include <map>
#include <memory>

namespace sunder {

/// A KissFFT plan holds scratch space, so each thread keeps its own.
struct FftPlans {
    using Plan = std::unique_ptr<kiss_fftr_state, void (*)(void*)>;

    explicit FftPlans(int size)
        : forward(kiss_fftr_alloc(size, 0, nullptr, nullptr), &std::free),
          inverse(kiss_fftr_alloc(size, 1, nullptr, nullptr), &std::free), samples(size) {}

    static FftPlans& getForSize(int size) {
        thread_local std::map<int, FftPlans> plansBySize;
        return plansBySize.try_emplace(size, size).first->second;
    }

    Plan forward;
    Plan inverse;
    Vector samples;
};

} // namespace sunder
