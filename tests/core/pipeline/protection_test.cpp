#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/batch/separator.h"
#include "core/dataset/covered_band.h"
#include "core/features/demo/demo.h"
#include "core/io/model_file.h"
#include "core/model/presets.h"
#include "core/pipeline/tuning.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <numbers>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr int protectionRateHz = 16000;

/// Sweeps of five harmonics through the pitches and formants of speech.
ClipPtr makeSiren(int seconds, std::uint64_t seed) {
    Random random(seed);
    Signal samples = 0.5F * makeSyntheticNoise(seconds, seed);
    for (Index first = 0; first < samples.size(); first += 4 * protectionRateHz) {
        const double centerHz = random.nextUniform(600, 1100);
        const double sweepHz = random.nextUniform(0.2, 2);
        double phase = 0;
        for (Index i = first; i < std::min<Index>(first + 4 * protectionRateHz, samples.size()); ++i) {
            const double sweep = std::sin(2 * std::numbers::pi * sweepHz * static_cast<double>(i) / protectionRateHz);
            phase += 2 * std::numbers::pi * centerHz * (1 + 0.3 * sweep) / protectionRateHz;
            for (const double harmonic : {1, 2, 3, 4, 5}) {
                samples[i] += static_cast<float>(0.3 * std::sin(harmonic * phase) / std::pow(harmonic, 1.5));
            }
        }
    }
    return makeClip("siren", std::move(samples), protectionRateHz);
}

/// Each utterance's SI-SDR (at most 60 dB) and its improvement in ESTOI.
Eigen::ArrayX2d scoreUtterances(const Model& model, const Clips& speech, const Clip& noise, double snrDb) {
    const auto estimator = makeMaskEstimator(model, model.settings);
    Eigen::ArrayX2d table(speech.size(), 2);
    parallelFor(table.rows(), [&](Index i) {
        const MixturePtr mixture = mixAtSnr(*speech[i], noise, snrDb, computeNoiseOffsetSeconds(i));
        const Evaluation result =
            evaluateEstimator(*estimator, *analyzeMixture(mixture, model.settings.windowSamples), ScoreSet::All);
        const Eigen::VectorXd clean = mixture->speech->cast<double>().normalized();
        const double cosine = clean.dot(result.speech.cast<double>().normalized());
        table.row(i) << 10 * std::log10(cosine * cosine / std::max(1e-6, 1 - cosine * cosine)),
            *result.scores.estoi - *mixture->score(mixture->samples).estoi;
    });
    return table;
}

ClipPtr limitBandwidth(const Clip& clip, int lowRateHz) {
    return makeClip(
        "narrow",
        resampleSignal(resampleSignal(clip.samples, protectionRateHz, lowRateHz), lowRateHz, protectionRateHz),
        protectionRateHz);
}

} // namespace

class ProtectionTest : public QObject {
    Q_OBJECT

    Pipeline pipeline_;

    /// Synthetic speech with modulation noise, so that it covers the full band.
    static ClipPtr makeWidebandSpeech(double seconds, std::uint64_t seed) {
        const Signal voiced = makeSyntheticSpeech(seconds, seed);
        Random random(seed);
        return makeClip("speech", voiced.unaryExpr([&](float sample) {
            return sample * static_cast<float>(1 + 0.7 * random.nextNormal());
        }),
                        protectionRateHz);
    }

private Q_SLOTS:
    void defaultsDoNotDegradeSpeech_data() {
        QTest::addColumn<QString>("noise");
        QTest::addColumn<bool>("hasOneVoice");
        for (const char* noise : {"babble", "chainsaw", "helicopter", "machinegun", "siren"}) {
            QTest::newRow(noise) << noise << false;
        }
        QTest::newRow("babble, trained on one voice") << "babble" << true;
    }

    void defaultsDoNotDegradeSpeech() {
        SKIP_WITHOUT_DATA_SETS();
        QFETCH(QString, noise);
        QFETCH(bool, hasOneVoice);
        const auto loadNoise = [&](const std::string& split, int sirenSeconds) {
            return noise == "siren" ? makeSiren(sirenSeconds, sirenSeconds)
                                    : loadCorpusClips("noise/" + noise.toStdString() + '/' + split + ".flac").front();
        };
        const TrainingSet training{hasOneVoice ? pipeline_.loadClips(makeDemoRequest().inputs.speech, protectionRateHz)
                                               : loadCorpusClips("speech/train"),
                                   {loadNoise("train", 60)}};
        const Clips speech = loadCorpusClips("speech/valid");
        const ClipPtr unseenNoise = loadNoise("valid", 20);
        const ModelPtr model = pipeline_.train(training, {});
        for (const double snrDb : {0.0, 10.0, 20.0}) {
            const Eigen::ArrayX2d scores = scoreUtterances(*model, speech, *unseenNoise, snrDb);
            QCOMPARE_GT(scores.col(0).mean(), snrDb - 0.5);
            QCOMPARE_GT(scores.col(1).mean(), -0.005);
        }
        const Eigen::ArrayXd cleanSiSdr = scoreUtterances(*model, speech, *unseenNoise, 200).col(0);
        QCOMPARE_GT(cleanSiSdr.mean(), 25.0);
        QCOMPARE_GT(cleanSiSdr.minCoeff(), 15.0);

        Settings paper = getPaperSettings();
        paper.frameStride = 4;
        QCOMPARE_GT(scoreUtterances(*model, speech, *unseenNoise, 0).col(0).mean(),
                    scoreUtterances(*pipeline_.train(training, paper), speech, *unseenNoise, 0).col(0).mean());
    }

    void uncoveredBandFollowsTheOctaveBelow_data() {
        QTest::addColumn<bool>("isSpeechNarrow");
        QTest::newRow("8 kHz speech") << true;
        QTest::newRow("8 kHz noise") << false;
    }

    void uncoveredBandFollowsTheOctaveBelow() {
        QFETCH(bool, isSpeechNarrow);
        TrainingSet training{{makeWidebandSpeech(6, 1)},
                             {makeClip("noise", makeSyntheticNoise(4, 2), protectionRateHz)}};
        QVERIFY(!measureCoveredBand(training));
        ClipPtr& narrow = (isSpeechNarrow ? training.speech : training.noise).front();
        narrow = limitBandwidth(*narrow, 8000);
        for (const Method method : {Method::Cre, Method::Refined}) {
            const TemporaryDirectory directory;
            saveModel(
                *pipeline_.train(
                    training,
                    {.method = method, .rank = 24, .iterations = 30, .methodParameters = {{"refinement_steps", 20}}}),
                directory / "m.npz", IfExists::Fail);
            const auto model = std::make_shared<const Model>(loadModel(directory / "m.npz"));
            VERIFY_NEAR(getCoveredBand(*model).value().highHz, 3800, 250);
            const auto measureGainDb = [&](const Signal& input, FrequencyBand band) {
                const auto measureNorm = [&](const Signal& samples) {
                    return filterToBand(*makeClip("", samples, protectionRateHz), band, makeStftConfig({}))
                        ->samples.norm();
                };
                return 20 *
                       std::log10(
                           measureNorm(
                               Separator({model, model->settings}).separate(Audio{protectionRateHz, input}).speech) /
                           measureNorm(input));
            };
            constexpr FrequencyBand uncovered{4500, 8000};
            const Signal noise = makeSyntheticNoise(2, 4);
            QCOMPARE_GT(measureGainDb(makeWidebandSpeech(2, 3)->samples, uncovered), -4.0F);
            QCOMPARE_LT(measureGainDb(noise, uncovered), -5.0F);
            VERIFY_NEAR(measureGainDb(noise, uncovered), measureGainDb(noise, {1900, 3700}), 3);
        }
    }

    void invalidProtectionArraysAreRejected() {
        Model model = *pipeline_.train({{makeWidebandSpeech(2, 1)}, {makeSiren(4, 1)}}, {.rank = 4, .iterations = 5});
        setCoveredBand(model, {0, 9000});
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(model); }), "covered_band_hz");
        setCoveredBand(model, {0, 4000});
        for (const Eigen::RowVectorXf& penalties :
             std::array<Eigen::RowVectorXf, 2>{Eigen::RowVectorXf::Ones(7), -Eigen::RowVectorXf::Ones(8)}) {
            setBasisPenalties(model, penalties);
            VERIFY_CONTAINS(captureErrorMessage([&] { validate(model); }), "basis_penalties");
        }
    }
};

SUNDER_REGISTER_TEST(ProtectionTest)
#include "protection_test.moc"
