#pragma once

#include "app/session/session.h"

namespace sunder {

/// For example, "Estimated SNR: 5 dB". `snrDb` is a value of estimateSnrDb().
QString formatSnrEstimate(std::optional<double> snrDb);

/// Whether `request` would adapt the built-in model to the training noise.
bool canAdaptModel(const Request& request);

/// Describes the state of the adaptation, or names a method that does not adapt. Empty for the built-in model.
QString formatModelStatus(const Session& session);

} // namespace sunder
