#pragma once

#include "core/model/method.h"

namespace sunder {

/// The Wiener filter with a decision-directed a priori SNR (Scalart and Filho 1996).
MethodDescriptor describeWiener();

} // namespace sunder
