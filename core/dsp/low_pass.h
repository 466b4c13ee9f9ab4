#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

namespace sunder {

/// The transition bandwidth of applyLowPass(). The passband ripple is 0.01 dB and the stopband attenuation is 60 dB.
inline constexpr double lowPassTransitionHz = 500;

/// Applies a delay-compensated Kaiser-windowed sinc filter, so the result has the alignment and length of `signal`. The
/// passband ends at `edgeHz`. `edgeHz` + lowPassTransitionHz must not exceed `rateHz` / 2.
Signal applyLowPass(const Signal& signal, double edgeHz, int rateHz, const TaskContext& taskContext = {});

} // namespace sunder
