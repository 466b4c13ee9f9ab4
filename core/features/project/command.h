#pragma once

#include "core/pipeline/snapshot.h"

#include <string>

namespace sunder {

/// Whether `request` has the inputs to train a model or to separate, and has no external system.
bool hasCliCommand(const Request& request);

/// Returns one POSIX shell line of sunder-cli commands that reproduce the full-quality result of `request` in the
/// current directory. They write model.npz, mixture.wav and stems/, each only if the inputs require it. They process
/// only the shown item of a test set. Empty unless hasCliCommand().
std::string formatCliCommand(const Request& request);

} // namespace sunder
