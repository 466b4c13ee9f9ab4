#pragma once

#include "core/model/method.h"

namespace sunder {

/// The minimum mean-square error estimator of the log-spectral amplitude (Ephraim and Malah 1985).
MethodDescriptor describeLogMmse();

} // namespace sunder
