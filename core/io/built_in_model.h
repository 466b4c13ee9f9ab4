#pragma once

#include "core/model/model.h"

#include <string>

namespace sunder {

/// The pretrained Universal model. It is compiled into the library, so it needs no installed file. Every call returns
/// the same object. Thread-safe.
ModelPtr loadBuiltInModel();

/// The SHA-256 digest of the file that loadBuiltInModel() decodes.
const std::string& getBuiltInModelSha256();

} // namespace sunder
