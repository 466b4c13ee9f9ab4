#include "widgets/plots/waveform_plot.h"

#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <algorithm>
#include <array>

using namespace sunder;
using namespace sunder::test;

class WaveformPlotTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void envelopeEqualsPlainLoop() {
        const Signal samples = makeSyntheticNoise(1, 1);
        const std::vector<Extent> envelope = computeWaveformEnvelope(samples, {100, 10100}, 100);
        for (Index column = 0; column < 100; ++column) {
            Extent expected{1e9, -1e9};
            for (Index index = 100 + 100 * column; index <= 200 + 100 * column; ++index) {
                expected = {std::min<double>(expected.low, samples[index]),
                            std::max<double>(expected.high, samples[index])};
            }
            QCOMPARE(envelope[column], expected);
        }
    }

    void envelopeInterpolatesAtHighZoom() {
        const Signal samples = Signal::LinSpaced(2, 0, 1);
        const std::vector<Extent> expected{{0, 0}, {0, 0.25}, {0.25, 0.5}, {0.5, 0.75}, {0.75, 1}, {1, 1}};
        QCOMPARE(computeWaveformEnvelope(samples, {-0.25, 1.25}, 6), expected);
    }

    void singleSampleIsVisibleInTwoMinutes() {
        auto samples = std::make_shared<Signal>(Signal::Zero(Index{120} * 16000));
        (*samples)[Index{45} * 16000] = 1;
        WaveformPlot plot("Waveform");
        plot.resize(800, 200);
        plot.setWaveforms({{"Click", {Qt::red, Qt::red}, samples}}, 16000, 10);
        plot.show();
        const QImage image = plot.grab().toImage();
        const auto isDrawnAt = [&](double seconds) {
            const QPoint center = plot.mapToWidget(seconds, 0.5) * image.devicePixelRatio();
            return std::ranges::any_of(std::array{-2, -1, 0, 1, 2}, [&](int offset) {
                return image.pixelColor(center + QPoint(offset, 0)) == QColor(Qt::red);
            });
        };
        QVERIFY(isDrawnAt(55));
        QVERIFY(!isDrawnAt(57));
    }

    void exportsSamplesAndLabels() {
        const TemporaryDirectory directory;
        WaveformPlot plot("Waveform");
        plot.setWaveforms({{"Ramp", {Qt::red, Qt::red}, std::make_shared<Signal>(Signal::LinSpaced(3, 0, 1))}}, 4, 2);
        plot.exportTo(directory / "plot.csv", IfExists::Fail);
        QCOMPARE(readFile(directory / "plot.csv", 1000), "Time (s),Ramp\n2.0000000,0\n2.2500000,0.5\n2.5000000,1\n");
        plot.exportTo(directory / "plot.svg", IfExists::Fail);
        VERIFY_CONTAINS(readFile(directory / "plot.svg", 10'000'000), "Ramp");
        VERIFY_CONTAINS(readFile(directory / "plot.svg", 10'000'000), "Time (s)");
    }
};

SUNDER_REGISTER_TEST(WaveformPlotTest)
#include "waveform_plot_test.moc"
