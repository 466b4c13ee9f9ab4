#include "core/metrics/snr_estimate.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cmath>
#include <limits>

using namespace sunder;
using namespace sunder::test;

class SnrEstimateTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void equalsEnergyRatioAtAnyLevel() const {
        const Signal speech{{3, -4, 0}};
        const Signal noise{{0, 0.5F, 1.5F}};
        // The squares at both extreme gains are outside the range of float.
        for (const float gain : {1.0F, 1e-30F, 1e30F}) {
            VERIFY_NEAR(estimateSnrDb(gain * speech, gain * noise).value_or(0), 10, 1e-5);
        }
        VERIFY_NEAR(estimateSnrDb(noise, speech).value_or(0), -10, 1e-9);
        VERIFY_NEAR(estimateSnrDb(8.0, 2.0).value_or(0), 6.0206, 1e-4);
    }

    void isClampedToSupportedRange() const {
        QCOMPARE(estimateSnrDb(1e9, 1.0).value_or(0), maximumSnrEstimateDb);
        QCOMPARE(estimateSnrDb(1.0, 0.0).value_or(0), maximumSnrEstimateDb);
        QCOMPARE(estimateSnrDb(1.0, 1e9).value_or(0), minimumSnrEstimateDb);
        QCOMPARE(estimateSnrDb(0.0, 1.0).value_or(0), minimumSnrEstimateDb);
    }

    void isEmptyForSilenceAndNonFiniteInput() const {
        const Signal silence = Signal::Zero(100);
        QVERIFY(!estimateSnrDb(silence, silence));
        QVERIFY(!estimateSnrDb(Signal(), Signal()));
        QVERIFY(!estimateSnrDb(std::nan(""), 1.0));
        QVERIFY(!estimateSnrDb(1.0, std::numeric_limits<double>::infinity()));
    }
};

SUNDER_REGISTER_TEST(SnrEstimateTest)
#include "snr_estimate_test.moc"
