#pragma once

#include <Eigen/Core>

namespace sunder {

using Index = Eigen::Index;

/// Column-major. A spectrogram is bins x frames, a dictionary bins x rank, and activations are rank x frames.
using Matrix = Eigen::MatrixXf;
using ComplexMatrix = Eigen::MatrixXcf;
using Vector = Eigen::VectorXf;

/// One channel of audio samples, with full scale at 1.
using Signal = Eigen::VectorXf;

} // namespace sunder
