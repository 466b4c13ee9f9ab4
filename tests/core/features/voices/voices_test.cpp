#include "core/audio/audio_file.h"
#include "core/dataset/built_in_speech.h"
#include "core/features/voices/vocoder.h"
#include "core/features/voices/voice_synthesis.h"
#include "core/features/voices/voice_training.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

using namespace sunder;

class VoicesTest : public QObject {
    Q_OBJECT

    static voices::VoiceModel readBuiltInModel() {
        return voices::readVoiceModel(test::getFixturePath("../../resources/voices/voices.npz"));
    }

    /// One second of a constant envelope that falls with frequency.
    static voices::VocoderInput makeSteadyInput(float pitchHz, float aperiodicityDb) {
        constexpr Index frameCount = 126;
        voices::VocoderInput input{.cepstra = Matrix::Zero(voices::cepstrumSize, frameCount),
                                   .aperiodicityDb =
                                       Matrix::Constant(voices::aperiodicityBandCount, frameCount, aperiodicityDb),
                                   .pitchHz = Vector::Constant(frameCount, pitchHz)};
        input.cepstra.row(1).setConstant(10);
        return input;
    }

private Q_SLOTS:
    void tracksKnownPitchGlide() {
        // The pitch rises from 90 Hz by 200 Hz/s, and the second harmonic is the strongest.
        const Signal glide = Signal::NullaryExpr(16000, [](Index sample) {
            const double seconds = static_cast<double>(sample) / 16000;
            const double phase = 2 * std::numbers::pi * (90 + 100 * seconds) * seconds;
            return static_cast<float>(0.1 * std::sin(phase) + 0.15 * std::sin(2 * phase) + 0.1 * std::sin(3 * phase));
        });
        const Vector pitchHz = voices::estimatePitch(glide, 60, 400);
        QCOMPARE(pitchHz.size(), 125);
        for (int frame = 6; frame < 119; ++frame) {
            VERIFY_NEAR(pitchHz[frame], 90 + 200 * 0.008 * frame, 1.5);
        }
    }

    void findsNoSpeakerInSilenceOrNoise() {
        QVERIFY(!voices::analyzeSpeaker(Signal::Zero(16000)));
        QVERIFY(!voices::analyzeSpeaker(Signal::Ones(1)));
        QVERIFY(!voices::analyzeSpeaker(voices::runVocoder(makeSteadyInput(100, 0), Random(1))));
    }

    void analysisRecoversVocoderParameters() {
        const auto speaker =
            voices::analyzeSpeaker(voices::runVocoder(makeSteadyInput(voices::referencePitchHz, -10), Random(1)));
        QVERIFY(speaker);
        VERIFY_NEAR(speaker->speakerVector[0], 0, 0.1);
        VERIFY_NEAR(speaker->speakerVector[2], 10, 0.7);
        VERIFY_NEAR(speaker->features.row(voices::firstAperiodicityRow + 2).segment(10, 100).mean(), -10, 2);
    }

    void synthesisIsDeterministic() {
        const voices::VoiceModel model = readBuiltInModel();
        const Signal speech = voices::synthesizeVoice(model, 3, 1);
        QCOMPARE(speech.size(), 16000);
        QVERIFY(speech == voices::synthesizeVoice(model, 3, 1));
        QVERIFY(speech != voices::synthesizeVoice(model, 4, 1));
    }

    void builtInVoicesAreInstalledAndDistinct() {
        const BuiltInSpeech speech = findBuiltInSpeech();
        QCOMPARE(std::ssize(speech.training), 48);
        QCOMPARE(std::ssize(speech.validation), 8);
        std::set<long> medianSemitones;
        for (const std::filesystem::path& file : speech.validation) {
            const Audio audio = readAudio(file).audio;
            QCOMPARE(audio.rateHz, 16000);
            QCOMPARE(audio.length(), 64000);
            QVERIFY(audio.samples.cwiseAbs().maxCoeff() < 0.91F);
            const auto speaker = voices::analyzeSpeaker(audio.samples.col(0));
            QVERIFY(speaker);
            medianSemitones.insert(std::lround(speaker->speakerVector[0]));
        }
        QVERIFY(medianSemitones.size() >= 6);
        QVERIFY(*medianSemitones.rbegin() - *medianSemitones.begin() >= 10);
    }

    void trainingLearnsAlternatingStates() {
        // Each speaker has four state hops at +10 dB, then four at -10 dB, and so on.
        std::vector<voices::SpeakerAnalysis> speakers;
        for (int speaker = 0; speaker < 8; ++speaker) {
            Matrix features = Matrix::Zero(voices::featureCount, 321);
            for (Index frame = 0; frame < features.cols(); ++frame) {
                features(0, frame) = frame / 16 % 2 == 0 ? 10 : -10;
            }
            speakers.push_back({.speakerVector = Vector::Constant(1 + voices::cepstrumSize, speaker % 2 == 0 ? 1 : 5),
                                .features = features});
        }
        const voices::VoiceModel model = voices::trainVoiceModel(speakers);
        VERIFY_NEAR(model.speakerMean(0, 0), 3, 1e-3);
        VERIFY_NEAR(model.speakerFactor(0, 0), 2, 1e-3);
        Index loudState = 0;
        VERIFY_NEAR(model.trajectories.row(0).maxCoeff(&loudState), 10, 1e-3);
        VERIFY_NEAR(model.trajectories.row(0).minCoeff(), -10, 1e-3);
        const Eigen::ArrayXf successors = model.successors.col(loudState);
        QVERIFY((successors != static_cast<float>(loudState)).any());

        speakers.pop_back();
        VERIFY_CONTAINS(test::captureErrorMessage([&] { voices::trainVoiceModel(speakers); }), "from 8 speakers");
    }

    void rejectsInvalidModel() {
        const test::TemporaryDirectory directory;
        const auto captureReadError = [&](const voices::VoiceModel& model) {
            writeFile(directory / "bad.npz", voices::encodeVoiceModel(model), IfExists::Replace);
            return test::captureErrorMessage([&] { voices::readVoiceModel(directory / "bad.npz"); });
        };
        voices::VoiceModel model = readBuiltInModel();
        model.successors(0, 0) = static_cast<float>(model.successors.cols());
        VERIFY_CONTAINS(captureReadError(model), "bad.npz: is not a voice model: successors.npy has a state index");
        model.deviations = Matrix::Ones(2, 3);
        VERIFY_CONTAINS(captureReadError(model), "deviations.npy has the unexpected shape 2 x 3");
    }
};

SUNDER_REGISTER_TEST(VoicesTest)
#include "voices_test.moc"
