#pragma once

#include "core/model/method.h"

namespace sunder {

/// Supervised NMF with the KL divergence, which is CRE with both weights at 0.
MethodDescriptor describeStandard();

} // namespace sunder
