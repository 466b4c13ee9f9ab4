#pragma once

#include "core/model/method.h"

namespace sunder {

/// The ideal ratio mask (Wang, Narayanan and Wang 2014).
MethodDescriptor describeOracleIrm();

/// The ideal binary mask (Wang 2005).
MethodDescriptor describeOracleIbm();

} // namespace sunder
