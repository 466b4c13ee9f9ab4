#pragma once

#include "core/model/method.h"

namespace sunder {

/// Power spectral subtraction with over-subtraction and a spectral floor (Berouti, Schwartz and Makhoul 1979).
MethodDescriptor describeSpectralSubtraction();

} // namespace sunder
