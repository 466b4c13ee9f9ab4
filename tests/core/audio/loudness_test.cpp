#include "core/audio/loudness.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cmath>
#include <numbers>

using namespace sunder;

class LoudnessTest : public QObject {
    Q_OBJECT

    static Signal makeSine(double frequencyHz, double amplitude, double seconds, int rateHz) {
        return Signal::NullaryExpr(std::lround(seconds * rateHz), [=](Index i) {
            return static_cast<float>(amplitude * std::sin(2 * std::numbers::pi * frequencyHz * i / rateHz));
        });
    }

private Q_SLOTS:
    void loudnessMatchesBs1770() {
        // BS.1770: a full-scale 997 Hz sine in one channel reads -3.01 LKFS.
        VERIFY_NEAR(*measureLevel(makeSine(997, 1, 2, 48000), 48000).lufs, -3.01, 0.02);
        VERIFY_NEAR(*measureLevel(makeSine(997, 0.1, 2, 48000).replicate(1, 2), 48000).lufs, -20, 0.02);
        VERIFY_NEAR(*measureLevel(makeSine(997, 1e-6, 2, 48000), 48000).lufs, -123.01, 0.02);
        VERIFY_NEAR(*measureLevel(makeSine(1000, 1, 0.05, 16000), 16000).lufs, -3.01, 0.1);
        QVERIFY(!measureLevel(Signal::Zero(16000), 16000).lufs);
    }

    void matchingGainsNeverClip() {
        const std::vector<AudioLevel> levels = {{}, {-20, 0.5F}, {-40, 0.01F}};
        QCOMPARE(computeMatchingGains(levels), (std::vector<float>{1, 1, 10}));
        const auto gains = computeMatchingGains(levels, 0);
        VERIFY_NEAR(gains[1] * 0.5, matchedPeakCeiling, 1e-6);
        VERIFY_NEAR(gains[2] / gains[1], 10, 1e-5);
    }
};

SUNDER_REGISTER_TEST(LoudnessTest)
#include "loudness_test.moc"
