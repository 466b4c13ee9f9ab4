#include "core/features/lessons/sounds.h"

#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/features/analysis/reconstruction.h"
#include "core/features/demo/demo.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sunder {
namespace {

/// Splits `file` into training (60%), validation (20%) and test (20%) time ranges.
std::array<AudioFileRef, 3> splitRecording(Pipeline& pipeline, const std::filesystem::path& file,
                                           const TaskContext& taskContext) {
    AudioReader reader(file, taskContext.stopToken);
    const Index length = reader.read(Index{UserAudio::maxSeconds} * reader.rateHz()).rows();
    const double seconds = std::floor(10.0 * static_cast<double>(length) / reader.rateHz()) / 10;
    if (seconds < UserAudio::minSeconds) {
        throw Error(file, "is too short to train and test on: a lesson needs at least " +
                              std::to_string(UserAudio::minSeconds) + " seconds");
    }
    const auto makeSegment = [&](double from, double to) {
        AudioFileRef source{file,
                            TimeRange{std::round(100 * from * seconds) / 100, std::round(100 * to * seconds) / 100}};
        if (pipeline.loadClip(source, makeLessonSettings().rateHz, taskContext)->samples.isZero(0)) {
            throw Error(file, "is silent, or has a silent segment of at least 20% of its length");
        }
        return source;
    };
    return {makeSegment(0, 0.6), makeSegment(0.6, 0.8), makeSegment(0.8, 1)};
}

/// Adds a sine with a 20 ms fade-in and fade-out and an exponential decay of `decay` nepers per second.
void addSine(Signal& signal, int rateHz, TimeRange range, double frequencyHz, double amplitude, double decay) {
    const auto first = static_cast<Index>(range.startSeconds * rateHz);
    const double length = range.endSeconds - range.startSeconds;
    for (Index n = 0; n < static_cast<Index>(length * rateHz); ++n) {
        const double t = static_cast<double>(n) / rateHz;
        const double fade = std::sin(std::numbers::pi / 2 * std::min({1.0, t / 0.02, (length - t) / 0.02}));
        signal[first + n] += static_cast<float>(amplitude * fade * fade * std::exp(-decay * t) *
                                                std::sin(2 * std::numbers::pi * frequencyHz * t));
    }
}

} // namespace

Inputs makeLessonInputs(Pipeline& pipeline, const UserAudio& userAudio, const TaskContext& taskContext) {
    Inputs inputs = makeDemoRequest().inputs;
    if (userAudio.speech) {
        const auto [training, validation, test] = splitRecording(pipeline, *userAudio.speech, taskContext);
        inputs.speech = {training};
        inputs.validationSpeech = {validation};
        inputs.testSpeech = test;
    }
    if (userAudio.noise) {
        const auto [training, validation, test] = splitRecording(pipeline, *userAudio.noise, taskContext);
        inputs.noise = {training};
        inputs.validationNoise = {validation};
        inputs.testNoise = test;
    }
    return inputs;
}

ClipPtr synthesizeTonesAndClicks() {
    constexpr int rateHz = 16000;
    Signal samples = Signal::Zero(rateHz);
    for (const double frequencyHz : {1000, 1150}) {
        addSine(samples, rateHz, {0.05, 0.5}, frequencyHz, 0.05, 0);
    }
    samples[rateHz * 70 / 100] = samples[rateHz * 73 / 100] = 0.9F;
    return makeClip("tones and clicks", std::move(samples), rateHz);
}

ClipPtr synthesizeThreeNotePhrase() {
    constexpr int rateHz = 8000;
    constexpr double beatSeconds = 0.5;
    constexpr double c = 523.25;
    constexpr double e = 659.26;
    constexpr double g = 783.99;
    const std::vector<std::vector<double>> beats{{c}, {e}, {g}, {c, e}, {e, g}, {c, e, g}};
    Signal samples = Signal::Zero(static_cast<Index>(rateHz * (beatSeconds * std::ssize(beats) + 0.1)));
    for (double start = 0.05; const std::vector<double>& notes : beats) {
        for (const double note : notes) {
            for (int harmonic = 1; harmonic <= 4; ++harmonic) {
                addSine(samples, rateHz, {start, start + 0.9 * beatSeconds}, harmonic * note, 0.15 / harmonic, 3);
            }
        }
        start += beatSeconds;
    }
    return makeClip("three notes", std::move(samples), rateHz);
}

ClipPtr loadLessonSound(LessonSound sound, Pipeline& pipeline, const Inputs& inputs, const TaskContext& taskContext) {
    if (sound == LessonSound::Tones || sound == LessonSound::Phrase) {
        return sound == LessonSound::Tones ? synthesizeTonesAndClicks() : synthesizeThreeNotePhrase();
    }
    const int rateHz = makeLessonSettings().rateHz;
    const Clips clips =
        pipeline.loadClips(sound == LessonSound::Speech ? inputs.speech : inputs.noise, rateHz, taskContext);
    return makeClip("excerpt", extractLeadingExcerpt(clips, 4), rateHz);
}

} // namespace sunder
