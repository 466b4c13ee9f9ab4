#include "core/features/voices/voice_model.h"

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/npz.h"

#include <format>

namespace sunder::voices {
namespace {

/// Decodes the member `name`. A `rowCount` or `columnCount` of Eigen::Dynamic accepts any positive size.
Matrix decodeVoiceArray(const npz::Members& members, const std::string& name, Index rowCount, Index columnCount) {
    const auto member = members.find(name);
    if (member == members.end()) {
        throw Error(name + " is missing");
    }
    Matrix matrix = npz::decodeMatrix(member->second);
    if (matrix.size() == 0 || (rowCount != Eigen::Dynamic && matrix.rows() != rowCount) ||
        (columnCount != Eigen::Dynamic && matrix.cols() != columnCount)) {
        throw Error(std::format("{} has the unexpected shape {} x {}", name, matrix.rows(), matrix.cols()));
    }
    if (!matrix.allFinite()) {
        throw Error(name + " contains NaN or infinity");
    }
    return matrix;
}

} // namespace

std::string encodeVoiceModel(const VoiceModel& model) {
    return npz::packArchive({{"trajectories.npy", npz::encodeMatrix(model.trajectories)},
                             {"deviations.npy", npz::encodeMatrix(model.deviations)},
                             {"successors.npy", npz::encodeMatrix(model.successors)},
                             {"speaker_mean.npy", npz::encodeMatrix(model.speakerMean)},
                             {"speaker_factor.npy", npz::encodeMatrix(model.speakerFactor)}});
}

VoiceModel readVoiceModel(const std::filesystem::path& file) {
    const std::string bytes = readFile(file, npz::maxBytes);
    try {
        const npz::Members members = npz::unpackArchive(bytes);
        VoiceModel model;
        model.trajectories =
            decodeVoiceArray(members, "trajectories.npy", featureCount * trajectoryFrameCount, Eigen::Dynamic);
        const Index stateCount = model.trajectories.cols();
        model.deviations = decodeVoiceArray(members, "deviations.npy", featureCount, stateCount);
        model.successors = decodeVoiceArray(members, "successors.npy", Eigen::Dynamic, stateCount);
        model.speakerMean = decodeVoiceArray(members, "speaker_mean.npy", 1 + cepstrumSize, 1);
        model.speakerFactor = decodeVoiceArray(members, "speaker_factor.npy", 1 + cepstrumSize, 1 + cepstrumSize);
        if (model.successors.minCoeff() < 0 || model.successors.maxCoeff() >= static_cast<float>(stateCount)) {
            throw Error(std::format("successors.npy has a state index outside 0 to {}", stateCount - 1));
        }
        return model;
    } catch (const Error& error) {
        throw Error(file, std::format("is not a voice model: {}", error.what()));
    }
}

} // namespace sunder::voices
