#pragma once

#include "core/base/time_range.h"
#include "core/model/basis_layout.h"
#include "core/model/settings.h"
#include "core/nmf/history.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sunder {

/// A recording that a model was trained on.
struct TrainingFile {
    std::string name; ///< without its directory
    std::string sha256;
    std::optional<TimeRange> range;

    bool operator==(const TrainingFile&) const = default;
};

/// The arrays that separation needs, and a record of their training.
struct Model {
    Settings settings; ///< with the window in samples
    bool trainedInBfloat16 = false;
    TrainedDictionary speech; ///< both are empty for a method without dictionaries
    TrainedDictionary noise;
    std::map<std::string, Matrix> methodArrays; ///< the other learned arrays, by their names in the file
    std::vector<RefinementLoss> refinement;
    std::vector<TrainingFile> speechFiles;
    std::vector<TrainingFile> noiseFiles;

    [[nodiscard]] const TrainedDictionary& getDictionary(Source source) const {
        return source == Source::Speech ? speech : noise;
    }
    [[nodiscard]] BasisLayout getBasisLayout() const { return {speech.bases.cols(), noise.bases.cols()}; }
};

using ModelPtr = std::shared_ptr<const Model>;

/// Throws an Error that names the cause unless the settings are valid, and every array has the shape and the value
/// range that separation needs.
void validate(const Model& model);

/// `model`'s settings, with those of the separation and mixing stages taken from `requested`.
Settings mergeSeparationSettings(const Model& model, const Settings& requested);

} // namespace sunder
