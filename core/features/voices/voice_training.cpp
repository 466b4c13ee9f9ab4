#include "core/features/voices/voice_training.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace sunder::voices {
namespace {

constexpr Index maxSpeakerSamples = Index{20} * speechRateHz;
constexpr Index maxStateCount = 640;
constexpr Index successorQuantileCount = 64;
constexpr int clusteringIterationCount = 15;

using IndexList = std::vector<Index>;

Signal readSpeakerAudio(std::span<const std::filesystem::path> files, std::vector<std::string>& warnings,
                        const TaskContext& taskContext) {
    Signal speech;
    for (const std::filesystem::path& file : files) {
        const DecodedAudio decoded = readMono(file, speechRateHz, std::nullopt, taskContext);
        if (!decoded.warning.empty()) {
            warnings.push_back(decoded.warning);
        }
        const Index count = std::min(decoded.audio.length(), maxSpeakerSamples - speech.size());
        speech.conservativeResize(speech.size() + count);
        speech.tail(count) = decoded.audio.samples.col(0).head(count);
        if (speech.size() == maxSpeakerSamples) {
            break;
        }
    }
    return speech;
}

struct TrajectorySet {
    Matrix values; ///< one trajectory in each column, in time order
    IndexList speakerIndices;
};

TrajectorySet collectTrajectories(std::span<const SpeakerAnalysis> speakers) {
    constexpr Index rowCount = featureCount * trajectoryFrameCount;
    std::vector<float> values;
    IndexList speakerIndices;
    for (Index speaker = 0; speaker < std::ssize(speakers); ++speaker) {
        const Matrix& features = speakers[speaker].features;
        for (Index frame = 0; frame + trajectoryFrameCount <= features.cols(); frame += stateHopFrames) {
            values.append_range(std::span(features.col(frame).data(), rowCount));
            speakerIndices.push_back(speaker);
        }
    }
    return {.values = Matrix::Map(values.data(), rowCount, std::ssize(speakerIndices)),
            .speakerIndices = speakerIndices};
}

/// For each centroid, the ascending indices of the columns of `trajectories` that are nearest to it.
std::vector<IndexList> assignToCentroids(const Matrix& trajectories, const Matrix& centroids) {
    // The weights convert each feature to the equivalent envelope difference in dB.
    Vector weights = Vector::Ones(featureCount);
    weights.segment(firstAperiodicityRow, aperiodicityBandCount).setConstant(0.3F);
    weights[pitchOffsetRow] = 0.5F;
    weights[pitchSlopeRow] = 3;
    const Matrix weighted = weights.cwiseAbs2().replicate(trajectoryFrameCount, 1).asDiagonal() * centroids;
    const Vector halfNorms = weighted.cwiseProduct(centroids).colwise().sum().transpose() / 2;

    constexpr Index blockSize = 512;
    IndexList nearest(trajectories.cols());
    parallelFor((trajectories.cols() + blockSize - 1) / blockSize, [&](Index block) {
        const Index first = block * blockSize;
        const Matrix products =
            weighted.transpose() * trajectories.middleCols(first, std::min(blockSize, trajectories.cols() - first));
        for (Index column = 0; column < products.cols(); ++column) {
            (halfNorms - products.col(column)).minCoeff(&nearest[first + column]);
        }
    });
    std::vector<IndexList> clusters(centroids.cols());
    for (Index column = 0; column < trajectories.cols(); ++column) {
        clusters[nearest[column]].push_back(column);
    }
    return clusters;
}

Matrix computeCentroids(const Matrix& trajectories, const std::vector<IndexList>& clusters) {
    Matrix centroids(trajectories.rows(), std::ssize(clusters));
    for (Index state = 0; state < centroids.cols(); ++state) {
        centroids.col(state) = Matrix(trajectories(Eigen::all, clusters[state])).rowwise().mean();
    }
    return centroids;
}

/// Runs k-means, removing the clusters below the minimum size in each iteration.
std::vector<IndexList> clusterTrajectories(const TrajectorySet& set, const TaskContext& taskContext) {
    const auto isTooSmall = [&](const IndexList& cluster) {
        std::set<Index> speakerIndices;
        for (const Index column : cluster) {
            speakerIndices.insert(set.speakerIndices[column]);
        }
        return std::ssize(cluster) < minTrajectoriesPerState || std::ssize(speakerIndices) < minSpeakersPerState;
    };
    Random random(1);
    IndexList initialColumns(std::min(maxStateCount, set.values.cols() / (2 * minTrajectoriesPerState)));
    std::ranges::generate(initialColumns, [&] { return random.nextInt(set.values.cols()); });
    Matrix centroids = set.values(Eigen::all, initialColumns);
    for (int iteration = 0; centroids.cols() > 0; ++iteration) {
        taskContext.reportProgress("Clustering", std::min(1.0, 1.0 * iteration / clusteringIterationCount));
        std::vector<IndexList> clusters = assignToCentroids(set.values, centroids);
        // A removed cluster's trajectories have no state until the next iteration.
        if (std::erase_if(clusters, isTooSmall) == 0 && iteration >= clusteringIterationCount) {
            return clusters;
        }
        centroids = computeCentroids(set.values, clusters);
    }
    throw Error(std::format("There is too little speech for a voice model: each state needs {} trajectories from {} "
                            "speakers. A speaker is a file name up to its first '_' or '-'",
                            minTrajectoriesPerState, minSpeakersPerState));
}

void fitStates(const Matrix& trajectories, const std::vector<IndexList>& clusters, VoiceModel& model) {
    const Index stateCount = std::ssize(clusters);
    Vector states(trajectories.cols());
    for (Index state = 0; state < stateCount; ++state) {
        states(clusters[state]).setConstant(static_cast<float>(state));
    }
    model.trajectories = computeCentroids(trajectories, clusters);
    model.deviations.resize(featureCount, stateCount);
    model.successors.resize(successorQuantileCount, stateCount);
    for (Index state = 0; state < stateCount; ++state) {
        const Matrix residuals =
            Matrix(trajectories(Eigen::all, clusters[state])).colwise() - model.trajectories.col(state);
        const auto frames = Matrix::Map(residuals.data(), featureCount, residuals.size() / featureCount);
        model.deviations.col(state) = frames.cwiseAbs2().rowwise().mean().cwiseSqrt();
        std::vector<float> successors;
        for (const Index column : clusters[state]) {
            // The corpus is treated as one cycle, so that every state has a successor.
            successors.push_back(states[(column + 1) % states.size()]);
        }
        std::ranges::sort(successors);
        for (Index row = 0; row < successorQuantileCount; ++row) {
            model.successors(row, state) =
                successors[(2 * row + 1) * std::ssize(successors) / (2 * successorQuantileCount)];
        }
    }
}

void fitSpeakerDistribution(std::span<const SpeakerAnalysis> speakers, VoiceModel& model) {
    Matrix vectors(1 + cepstrumSize, std::ssize(speakers));
    for (Index speaker = 0; speaker < vectors.cols(); ++speaker) {
        vectors.col(speaker) = speakers[speaker].speakerVector;
    }
    model.speakerMean = vectors.rowwise().mean();
    vectors.colwise() -= model.speakerMean.col(0);
    Matrix covariance = vectors * vectors.transpose() / vectors.cols();
    covariance.diagonal().array() += 1e-3F; // it is singular with fewer speakers than rows
    model.speakerFactor = covariance.llt().matrixL();
}

} // namespace

CorpusAnalysis analyzeCorpus(std::span<const std::filesystem::path> files, const TaskContext& taskContext) {
    std::map<std::string, std::vector<std::filesystem::path>> filesBySpeaker;
    for (const std::filesystem::path& file : files) {
        const std::string stem = file.stem().string();
        filesBySpeaker[stem.substr(0, stem.find_first_of("_-"))].push_back(file);
    }
    CorpusAnalysis corpus;
    double completedCount = 0;
    for (const auto& [name, speakerFiles] : filesBySpeaker) {
        taskContext.reportProgress("Analyzing speech", completedCount++ / static_cast<double>(filesBySpeaker.size()));
        if (auto speaker =
                analyzeSpeaker(readSpeakerAudio(speakerFiles, corpus.warnings, taskContext.withoutProgress()))) {
            corpus.speakers.push_back(std::move(*speaker));
        } else {
            corpus.warnings.push_back(std::format("{}: speaker '{}' has too little voiced speech, and is skipped",
                                                  speakerFiles.front().string(), name));
        }
    }
    return corpus;
}

VoiceModel trainVoiceModel(std::span<const SpeakerAnalysis> speakers, const TaskContext& taskContext) {
    const TrajectorySet set = collectTrajectories(speakers);
    VoiceModel model;
    fitStates(set.values, clusterTrajectories(set, taskContext), model);
    fitSpeakerDistribution(speakers, model);
    return model;
}

} // namespace sunder::voices
