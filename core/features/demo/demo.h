#pragma once

#include "core/pipeline/snapshot.h"

namespace sunder {

/// Returns the demo request: recorded speech and synthetic noise, with disjoint training, validation and test audio.
/// The noise is written to the user's cache directory on first use, so that the demo consists of files like any
/// project. Throws Error if the speech is not installed or the noise cannot be written.
Request makeDemoRequest();

} // namespace sunder
