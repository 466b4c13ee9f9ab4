#pragma once

#include "core/batch/batch.h"
#include "core/pipeline/snapshot.h"

namespace sunder {

/// Writes the stems of a mixture that was made from test audio, and the mixture itself as NAME.mixture.wav. The files
/// are committed together, after all are complete. Throws Error.
BatchItem writeMixtureStems(const Snapshot& result, const std::filesystem::path& outputDirectory,
                            const StemOptions& options);

} // namespace sunder
