#pragma once

#include "core/model/settings.h"

#include <nlohmann/json_fwd.hpp>

namespace sunder {

/// An object with every parameter under its key.
nlohmann::json toJson(const Settings& settings);

/// Missing keys take the values of the preset under the key "preset", or else those of `paper`, which were the defaults
/// when format version 1 was released. Throws Error for an unknown key or an invalid value.
Settings parseSettings(const nlohmann::json& object);

} // namespace sunder
