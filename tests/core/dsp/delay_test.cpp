#include "core/dsp/delay.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <cmath>

using namespace sunder;
using namespace sunder::test;

class DelayTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    // The larger limits use a single transform, and the smallest uses blocks.
    void peakEqualsThatOfAPlainLoop() {
        const Signal source = makeRandomMatrix(1200, 1, 1).array() - 0.6F;
        const Signal reference = source.segment(100, 700);
        for (const Index maxSamples : {50, 300, 900}) {
            for (const auto& [first, length] : {std::pair<Index, Index>{60, 1000}, {150, 500}, {100, 700}}) {
                const Signal signal = source.segment(first, length);
                const Index expectedLag = 100 - first;
                double sum = 0;
                for (Index i = std::max<Index>(0, -expectedLag); i < std::min(reference.size(), length - expectedLag);
                     ++i) {
                    sum += static_cast<double>(reference[i]) * signal[i + expectedLag];
                }
                const Delay delay = measureDelay(signal, reference, maxSamples);
                QCOMPARE(delay.samples, expectedLag);
                VERIFY_NEAR(delay.correlation, sum / (signal.norm() * reference.norm()), 1e-4);
            }
        }
    }

    void correlationDoesNotWrapAround() {
        // The delay is -900, which a circular correlation of 1000 to 1300 points would find within the limit.
        Signal signal = Signal::Zero(1000);
        Signal reference = Signal::Zero(1000);
        signal[50] = reference[950] = 1;
        QCOMPARE_LT(measureDelay(signal, reference, 400).correlation, 1e-4);
    }
};

SUNDER_REGISTER_TEST(DelayTest)
#include "delay_test.moc"
