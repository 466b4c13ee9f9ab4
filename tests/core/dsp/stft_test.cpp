#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <array>
#include <numbers>

using namespace sunder;
using namespace sunder::test;

class StftTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void forwardTransformMatchesDirectDft() {
        const Signal signal = makeSyntheticNoise(0.02, 1);
        const Stft stft(48);
        const ComplexMatrix spectrum = stft.forward(signal);
        QCOMPARE(spectrum.cols(), 320 / 12 + 1);
        for (const Index frame : {Index{0}, Index{9}, spectrum.cols() - 1}) {
            for (Index bin = 0; bin < 25; ++bin) {
                std::complex<double> sum;
                for (Index i = 0; i < 48; ++i) {
                    const Index sample = frame * 12 - 24 + i;
                    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / 48;
                    const double value = sample >= 0 && sample < signal.size() ? signal[sample] : 0;
                    sum += value * (0.5 - 0.5 * std::cos(angle)) * std::polar(1.0, -angle * static_cast<double>(bin));
                }
                VERIFY_NEAR(std::abs(sum - std::complex<double>(spectrum(bin, frame))), 0, 1e-6);
            }
        }
    }

    void roundTripPreservesSignalOfAnyLength() {
        Random random(3);
        for (int trial = 0; trial < 60; ++trial) {
            const Stft stft(std::array{64, 384, 512}[trial % 3]);
            const Signal signal =
                makeRandomMatrix(trial < 3 ? 1 : 1 + random.nextInt(trial < 40 ? 700 : 40000), 1, trial);
            VERIFY_NEAR((stft.inverse(stft.forward(signal), signal.size()) - signal).cwiseAbs().maxCoeff(), 0, 2e-6);
        }
        VERIFY_CONTAINS(captureErrorMessage([] { const Stft stft(1018); }), "1018");
    }
};

SUNDER_REGISTER_TEST(StftTest)
#include "stft_test.moc"
