#pragma once

#include "core/model/method.h"

namespace sunder {

/// Unrolled NMF with adaptive noise bases and a temporal prior. Its model is built in, and can adapt to given noise.
MethodDescriptor describeUniversal();

/// The settings that the built-in model records.
Settings makeUniversalSettings();

} // namespace sunder
