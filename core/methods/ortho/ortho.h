#pragma once

#include "core/model/method.h"

namespace sunder {

/// NMF with a penalty on the cross-coherence of the two dictionaries.
MethodDescriptor describeOrtho();

} // namespace sunder
