#pragma once

#include "core/model/method.h"

namespace sunder {

/// Discriminative NMF with the cross-reconstruction error (Kwon, Shin and Kim 2015).
MethodDescriptor describeCre();

} // namespace sunder
