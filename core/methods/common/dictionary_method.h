#pragma once

#include "core/model/method.h"

namespace sunder {

/// Completes the descriptor of a supervised NMF method. It adds what those share: training on speech and noise, the
/// solver's parameters and two dictionaries of equal rank. Without an estimator of its own, the method gets the
/// paper's separation and that estimator's parameters.
MethodDescriptor completeDictionaryMethod(MethodDescriptor descriptor);

} // namespace sunder
