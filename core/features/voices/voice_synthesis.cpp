#include "core/features/voices/voice_synthesis.h"

#include "core/audio/writer.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/features/voices/vocoder.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <numbers>

namespace sunder::voices {
namespace {

Vector drawNormalVector(Index size, Random& random) {
    Vector values(size);
    std::ranges::generate(values, [&] { return static_cast<float>(random.nextNormal()); });
    return values;
}

/// Unit-variance Gaussian noise whose rows are smooth: two cascaded one-pole low-pass filters with the same `pole`.
Matrix drawSmoothNoise(Index rowCount, Index frameCount, float pole, Random& random) {
    constexpr Index warmUpFrameCount = 100;
    Matrix noise =
        drawNormalVector(rowCount * (warmUpFrameCount + frameCount), random).reshaped(rowCount, Eigen::AutoSize);
    for (int pass = 0; pass < 2; ++pass) {
        for (Index frame = 1; frame < noise.cols(); ++frame) {
            noise.col(frame) += pole * noise.col(frame - 1);
        }
    }
    return noise.rightCols(frameCount) * std::sqrt(std::pow(1 - pole * pole, 3.0F) / (1 + pole * pole));
}

/// A random walk that starts in a pause and omits the part of each pause beyond about 0.2 s.
std::vector<Index> drawStateSequence(const VoiceModel& model, Index length, Random& random) {
    constexpr float pauseLevelDb = -20;
    constexpr int maxPauseLength = 6;
    constexpr int maxOmittedLength = 1000; // terminates even if a model has only pauses
    Index state = 0;
    model.trajectories.row(0).minCoeff(&state);
    std::vector<Index> states{state};
    int pauseLength = maxPauseLength;
    while (std::ssize(states) < length) {
        state = static_cast<Index>(model.successors(random.nextInt(model.successors.rows()), state));
        pauseLength = model.trajectories(0, state) < pauseLevelDb ? pauseLength + 1 : 0;
        if (pauseLength <= maxPauseLength || pauseLength > maxOmittedLength) {
            states.push_back(state);
        }
    }
    return states;
}

/// Compensates for analysis bias: the window blurs the formants, and any change within it counts as aperiodicity. With
/// these gains, analyzeSpeaker gives about the same statistics for the synthetic speech as for the training speech.
Vector makeFeatureGains() {
    Vector gains = Vector::Ones(featureCount);
    gains.head(cepstrumSize).setConstant(1.35F);
    gains.head(9).setLinSpaced(1, 1.35F);
    gains.segment(firstAperiodicityRow, aperiodicityBandCount).setConstant(1.6F);
    gains[pitchOffsetRow] = 1.25F;
    return gains;
}

/// The states' mean trajectories, plus smooth noise that restores the variance which averaging removed.
Matrix drawFeatures(const VoiceModel& model, Index frameCount, Random& random) {
    const std::vector<Index> states = drawStateSequence(model, frameCount / stateHopFrames + 1, random);
    const Index paddedCount = std::ssize(states) * stateHopFrames + 1;
    Matrix means = Matrix::Zero(featureCount, paddedCount);
    Matrix deviations = means;
    Eigen::RowVectorXf overlapWeights = Eigen::RowVectorXf::Ones(trajectoryFrameCount);
    overlapWeights[0] = overlapWeights[stateHopFrames] = 0.5F;
    for (Index step = 0; step < std::ssize(states); ++step) {
        const Matrix trajectory = model.trajectories.col(states[step]).reshaped(featureCount, trajectoryFrameCount);
        means.middleCols(step * stateHopFrames, trajectoryFrameCount) += trajectory * overlapWeights.asDiagonal();
        deviations.middleCols(step * stateHopFrames, trajectoryFrameCount) +=
            model.deviations.col(states[step]) * overlapWeights;
    }
    // Part of the measured deviation is estimation error, which the vocoder's noise excitation adds again.
    Matrix noise = 0.8F * drawSmoothNoise(featureCount, frameCount, 0.8F, random);
    noise.middleRows(firstAperiodicityRow, aperiodicityBandCount) *= 0.4F;
    noise.row(pitchOffsetRow) = drawSmoothNoise(1, frameCount, 0.95F, random);
    // Column 0 has only half of its overlap weight.
    return makeFeatureGains().asDiagonal() *
           (means.middleCols(1, frameCount) + deviations.middleCols(1, frameCount).cwiseProduct(noise));
}

/// Integrates the pitch slope, with a decay toward the pitch offset that prevents drift, and adds jitter.
Vector drawPitchContour(const Matrix& features, float medianSemitones, Random& random) {
    constexpr float decayPerFrame = 0.1F;
    constexpr float jitterSemitones = 0.08F;
    const auto rangeScale = static_cast<float>(random.nextUniform(0.7, 1.3));
    Vector semitones = jitterSemitones * drawNormalVector(features.cols(), random);
    float offset = 0;
    for (Index frame = 0; frame < features.cols(); ++frame) {
        offset += features(pitchSlopeRow, frame) + decayPerFrame * (features(pitchOffsetRow, frame) - offset);
        semitones[frame] += medianSemitones + rangeScale * offset;
    }
    return semitones.unaryExpr(&convertSemitonesToHz).cwiseMax(55).cwiseMin(600);
}

} // namespace

Signal synthesizeVoice(const VoiceModel& model, int voiceIndex, int seconds) {
    Random random(static_cast<std::uint64_t>(voiceIndex));
    Vector coordinates = drawNormalVector(model.speakerFactor.cols(), random);
    // Coordinate 0 alone sets the pitch. The golden ratio sequence makes it uniform, with the same variance of 1.
    coordinates[0] =
        static_cast<float>(std::numbers::sqrt3 * (2 * std::fmod(0.5 + voiceIndex * std::numbers::phi, 1.0) - 1));
    const Vector speakerVector = model.speakerMean + model.speakerFactor * coordinates;
    const auto tractVariation = static_cast<float>(random.nextUniform(0.96, 1.04));

    const Matrix features = drawFeatures(model, Index{seconds} * speechRateHz / frameHopSamples + 1, random);
    const VocoderInput input{.cepstra = features.topRows(cepstrumSize).colwise() + speakerVector.tail(cepstrumSize),
                             .aperiodicityDb = features.middleRows(firstAperiodicityRow, aperiodicityBandCount),
                             .pitchHz = drawPitchContour(features, speakerVector[0], random),
                             .tractScale = tractVariation * estimateTractScale(convertSemitonesToHz(speakerVector[0]))};
    Signal speech = runVocoder(input, random);
    constexpr Index fadeSamples = 320;
    speech.head(fadeSamples).array() *= Eigen::ArrayXf::LinSpaced(fadeSamples, 0, 1);
    speech.tail(fadeSamples).array() *= Eigen::ArrayXf::LinSpaced(fadeSamples, 1, 0);
    const float rms = speech.norm() / std::sqrt(static_cast<float>(speech.size()));
    return speech * std::min(0.05F / rms, 0.9F / speech.cwiseAbs().maxCoeff());
}

std::vector<std::filesystem::path> writeVoices(const VoiceModel& model, const std::filesystem::path& outputDirectory,
                                               IfExists ifExists, const TaskContext& taskContext) {
    constexpr int trainingCount = 48;
    constexpr int voiceCount = trainingCount + 8;
    // Every output is opened first, so that an existing file or a failure leaves all of them unchanged.
    std::vector<std::filesystem::path> files;
    std::vector<std::unique_ptr<AudioWriter>> writers;
    for (int index = 0; index < voiceCount; ++index) {
        const std::filesystem::path directory = outputDirectory / (index < trainingCount ? "train" : "valid");
        createDirectory(directory);
        files.push_back(directory / std::format("synthetic-{:02}.flac", index + 1));
        writers.push_back(std::make_unique<AudioWriter>(
            files.back(), AudioEncoding{.rateHz = speechRateHz, .format = AudioFormat::Flac16}, ifExists));
    }
    parallelFor(voiceCount, [&](Index index) {
        taskContext.throwIfCancelled();
        writers[index]->write(synthesizeVoice(model, static_cast<int>(index), index < trainingCount ? 3 : 4));
    });
    for (const std::unique_ptr<AudioWriter>& writer : writers) {
        writer->commit();
    }
    return files;
}

} // namespace sunder::voices
