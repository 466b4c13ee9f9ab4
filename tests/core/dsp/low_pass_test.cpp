#include "core/dsp/low_pass.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cmath>
#include <numbers>

using namespace sunder;

class LowPassTest : public QObject {
    Q_OBJECT

    static double measureGainDb(double frequencyHz, double edgeHz, int rateHz) {
        const Signal tone = Signal::NullaryExpr(2000, [=](Index i) {
            return static_cast<float>(std::cos(2 * std::numbers::pi * frequencyHz * static_cast<double>(i) / rateHz));
        });
        return 20 * std::log10(applyLowPass(tone, edgeHz, rateHz).segment(500, 1000).norm() /
                               tone.segment(500, 1000).norm());
    }

private Q_SLOTS:
    void anchorFiltersMeetPassbandAndStopbandLimits() {
        for (const int rateHz : {16000, 44100, 48000}) {
            for (int frequencyHz = 50; frequencyHz <= 3500; frequencyHz += 50) {
                VERIFY_NEAR(measureGainDb(frequencyHz, 3500, rateHz), 0, 0.01);
                VERIFY_NEAR(measureGainDb(2 * frequencyHz, 7000, rateHz), 0, 0.01);
                QVERIFY(measureGainDb(3950 + frequencyHz, 3500, rateHz) < -60);
            }
        }
        Signal impulse = Signal::Zero(1000);
        impulse[400] = 1;
        Index peak = 0;
        applyLowPass(impulse, 3500, 48000).maxCoeff(&peak);
        QCOMPARE(peak, 400);
    }
};

SUNDER_REGISTER_TEST(LowPassTest)
#include "low_pass_test.moc"
