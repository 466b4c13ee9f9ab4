#include "core/dsp/fft.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <numbers>

using namespace sunder;

class FftTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void convolutionMatchesDirectSum() {
        const Signal response = test::makeRandomMatrix(17, 1, 1);
        for (const Index length : {5, 48, 211}) {
            const Signal signal = test::makeRandomMatrix(length, 1, 2);
            const Signal actual = convolveCircularly(signal, response);
            QCOMPARE(actual.size(), length);
            for (Index i = 0; i < length; ++i) {
                double expected = 0;
                for (Index delay = 0; delay < response.size(); ++delay) {
                    const Index index = (i - delay + 4 * length) % length;
                    expected += static_cast<double>(response[delay]) * signal[index];
                }
                VERIFY_NEAR(actual[i], expected, 1e-4);
            }
        }
    }

    void inverseOfOneBinIsSinusoid() {
        const Signal actual = computeInverseFft(Eigen::VectorXcf::Unit(9, 3));
        QCOMPARE(actual.size(), 16);
        for (int i = 0; i < 16; ++i) {
            VERIFY_NEAR(actual[i], 2 * std::cos(2 * std::numbers::pi * 3 * i / 16), 1e-5);
        }
    }
};

SUNDER_REGISTER_TEST(FftTest)
#include "fft_test.moc"
