#pragma once

#include "core/model/method.h"

namespace sunder {

/// Standard with its sparsity as the tuned weight (Le Roux, Weninger and Hershey 2015).
MethodDescriptor describeSparse();

} // namespace sunder
