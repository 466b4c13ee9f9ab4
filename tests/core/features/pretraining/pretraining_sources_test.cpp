#include "core/dsp/low_pass.h"
#include "core/features/pretraining/corpus_source.h"
#include "core/features/pretraining/room.h"
#include "core/features/pretraining/signal_effects.h"
#include "core/features/pretraining/synthetic_noise.h"
#include "tests/support/pretraining_data.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <array>
#include <numbers>

using namespace sunder;

class PretrainingSourcesTest : public QObject {
    Q_OBJECT

    /// Extrapolates the decay of Schroeder's backward integral from -15 dB to -35 dB.
    static double measureRt60Seconds(const Signal& response) {
        const auto findDecayIndex = [&](double levelDb) {
            double energy = 0;
            const double threshold = response.tail(response.size() - 1).squaredNorm() * std::pow(10, levelDb / 10);
            Index index = response.size();
            while (energy < threshold) {
                energy += std::pow(response[--index], 2);
            }
            return static_cast<double>(index);
        };
        return 3 * (findDecayIndex(-35) - findDecayIndex(-15)) / 16000;
    }

    static Signal makeSine(Index count, double frequencyHz, double offsetSamples = 0) {
        return Signal::NullaryExpr(count, [=](Index i) {
            return static_cast<float>(
                std::sin(2 * std::numbers::pi * frequencyHz * (static_cast<double>(i) + offsetSamples) / 16000));
        });
    }

private Q_SLOTS:
    void segmentsAreFiniteNormalizedAndDeterministic() {
        const test::TemporaryDirectory directory;
        test::writePretrainingData(directory.path());
        const auto corpus = pretraining::loadPretrainingCorpus(directory.path());
        const auto source = pretraining::makeSegmentSource(corpus.training);
        for (const auto& makeSegment : {source.makeSpeech, source.makeNoise}) {
            for (std::uint64_t seed = 0; seed < 90; ++seed) {
                const Index count = std::array<Index, 3>{100, 8001, 64000}[seed % 3];
                const Signal segment = makeSegment(count, Random(seed));
                QCOMPARE(segment.size(), count);
                VERIFY_NEAR(segment.cast<double>().norm() / std::sqrt(count), pretraining::segmentRms, 1e-4);
                QVERIFY(segment == makeSegment(count, Random(seed)));
            }
            QVERIFY(makeSegment(8000, Random(1)) != makeSegment(8000, Random(2)));
        }
    }

    void syntheticNoiseIsFiniteWithoutRetries() {
        Random random(1);
        for (int i = 0; i < 240; ++i) {
            const Signal noise =
                pretraining::synthesizeNoise(static_cast<pretraining::SyntheticNoise>(i % 6), 16000, random);
            VERIFY_NEAR(noise.cast<double>().squaredNorm(), 16000, 10);
        }
    }

    void roomHasRequestedDecayAndDirectRatio() {
        Random random(1);
        for (const double rt60Seconds : {0.2, 0.5, 0.9}) {
            const Signal response =
                pretraining::makeRoomResponse({.rt60Seconds = rt60Seconds, .directToReverberantDb = 6}, random);
            VERIFY_NEAR(measureRt60Seconds(response), rt60Seconds, 0.1 * rt60Seconds);
            VERIFY_NEAR(20 * std::log10(response[0] / response.tail(response.size() - 1).norm()), 6, 0.01);
        }
    }

    void roomAbsorbsHighFrequenciesFirst() {
        Random random(1);
        const Signal response =
            pretraining::makeRoomResponse({.rt60Seconds = 0.8, .highFrequencyRt60Ratio = 0.4}, random);
        const Signal lowBand = applyLowPass(response, 2000, 16000);
        const auto computeHighToLowRatio = [&](Index first) {
            return (response - lowBand).segment(first, 1000).norm() / lowBand.segment(first, 1000).norm();
        };
        QVERIFY(computeHighToLowRatio(6000) < 0.7 * computeHighToLowRatio(500));
    }

    void speedChangeScalesFrequency() {
        for (const double speed : {0.6, 0.93, 1.6}) {
            const Signal actual =
                pretraining::readAtSpeed(4000, speed, [](Index count) { return makeSine(count, 3000, -7); });
            QVERIFY((actual - makeSine(4000, 3000 * speed)).cwiseAbs().maxCoeff() < 0.01);
        }
    }

    void clipExcludesSilentEndsFromActiveRange() {
        Signal signal = Signal::Constant(6400, 0.001F);
        signal.segment(640, 3200).setConstant(0.5F);
        const auto clip = pretraining::CompactClip::encodeSignal(signal, 30);
        QCOMPARE(clip->getActiveLength(), 3200);
        const Signal samples = clip->readSamples(-641, 7000);
        QCOMPARE(samples[0], 0.0F);
        VERIFY_NEAR(samples[640], 0.002, 1e-4);
        VERIFY_NEAR(samples[641], 1, 1e-4);
        QVERIFY(!pretraining::CompactClip::encodeSignal(Signal::Zero(100), 30));
    }

    void groupsAreDrawnBySquareRootOfDuration() {
        pretraining::ClipPool pool;
        for (const Index length : {1000, 9000}) {
            pool.addGroup({*pretraining::CompactClip::encodeSignal(Signal::Ones(length), 30)});
        }
        Random random(1);
        int shortGroupCount = 0;
        for (int i = 0; i < 10000; ++i) {
            shortGroupCount += pool.drawGroup(random).drawClip(random).getActiveLength() == 1000 ? 1 : 0;
        }
        VERIFY_NEAR(shortGroupCount, 2500, 150);
    }

    void pairedNoiseIsNoisyMinusClean() {
        const test::TemporaryDirectory directory;
        test::writePretrainingData(directory.path());
        const auto corpus = pretraining::loadPretrainingCorpus(directory.path());
        Random random(1);
        const Signal noise = corpus.validation.pairedNoise.drawGroup(random).drawClip(random).readSamples(0, 32000);
        QVERIFY((noise - std::numbers::sqrt2_v<float> * makeSine(32000, 1000)).cwiseAbs().maxCoeff() < 0.01);
    }

    void loaderNamesInvalidParts() {
        const test::TemporaryDirectory directory;
        const auto captureLoadError = [&] {
            return test::captureErrorMessage([&] { pretraining::loadPretrainingCorpus(directory.path()); });
        };
        VERIFY_CONTAINS(captureLoadError(), "has no subdirectory 'train'");
        test::writePretrainingData(directory.path());
        test::writePretrainingFile(directory / "valid/pairs/third/noisy/1.wav", Signal::Ones(100));
        VERIFY_CONTAINS(captureLoadError(), "noisy/1.wav: has 100 samples");
        std::filesystem::remove(directory / "valid/pairs/third/noisy/1.wav");
        VERIFY_CONTAINS(captureLoadError(), "clean/1.wav: has no file of the same name");
        std::filesystem::remove_all(directory / "valid/pairs");
        QCOMPARE(captureLoadError(), std::string("no error"));
        std::filesystem::remove_all(directory / "valid/noise");
        VERIFY_CONTAINS(captureLoadError(), "valid: has no subdirectory 'noise' or 'pairs'");
        test::writePretrainingFile(directory / "valid/noise/silence/1.wav", Signal::Zero(100));
        VERIFY_CONTAINS(captureLoadError(), "valid: has no noise");
    }
};

SUNDER_REGISTER_TEST(PretrainingSourcesTest)
#include "pretraining_sources_test.moc"
