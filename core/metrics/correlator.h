#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <span>

namespace sunder {

/// The length of the distortion filter that BSS Eval allows.
inline constexpr Index distortionTaps = 512;

/// The block spectra of a reference, scaled to unit energy, for correlation with signals of the same length. It uses
/// double precision, because an SAR of 70 dB is the difference of two energies that agree to seven digits.
class Correlator {
public:
    /// `reference` must not be silent.
    Correlator(const Signal& reference, const TaskContext& taskContext);

    /// Entry (k, i) is the sum over t of probe(t) * reference i (t - k), for k below distortionTaps, with the probe
    /// also scaled to unit energy. The probe must not be silent.
    static Eigen::MatrixXd correlate(const Signal& probe, std::span<const Correlator* const> references,
                                     const TaskContext& taskContext);

private:
    Eigen::MatrixXcd blockSpectra_;
};

} // namespace sunder
