#pragma once

#include "core/base/matrix.h"

namespace sunder {

/// The real signal of 2 * (`spectrum`.size() - 1) samples that has the one-sided `spectrum`, which needs at least three
/// bins. It is unscaled: an inner bin of magnitude 1 gives a sinusoid of amplitude 2.
Signal computeInverseFft(const Eigen::VectorXcf& spectrum);

/// The circular convolution whose period and length are those of `signal`. Neither input may be empty.
Signal convolveCircularly(const Signal& signal, const Signal& response);

} // namespace sunder
