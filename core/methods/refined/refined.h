#pragma once

#include "core/methods/refined/hyperparameters.h"
#include "core/model/method.h"

namespace sunder {

/// CRE's dictionaries, trained further through an unrolled separation. Only an ablation passes `hyperparameters`.
MethodDescriptor describeRefined(const refined::Hyperparameters& hyperparameters = {});

} // namespace sunder
