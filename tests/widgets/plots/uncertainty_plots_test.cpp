#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/grid_heatmap.h"
#include "widgets/text.h"

#include <QImage>
#include <QTest>

using namespace sunder;
using namespace sunder::test;

class UncertaintyPlotsTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    static QImage showAndGrabPlot(Plot& plot) {
        plot.resize(600, 400);
        plot.show();
        return plot.grab().toImage();
    }

    std::string exportCsv(Plot& plot) {
        plot.exportTo(directory_ / "data.csv", IfExists::Replace);
        return toQString(readFile(directory_ / "data.csv", 10000)).remove('\r').toStdString();
    }

    QImage exportImage(Plot& plot) {
        plot.exportTo(directory_ / "figure.png", IfExists::Replace);
        return QImage(formatPath(directory_ / "figure.png"));
    }

private Q_SLOTS:
    void tiedCellsAreOutlinedAndCurrentCellIsNotExported() {
        GridHeatmap map("Map");
        map.setGrid({"Floor", {"-10", "0"}});
        map.setQuantity("SDR", "dB");
        map.setValue({0, 0}, 3);
        map.setValue({1, 0}, 4);
        map.setBest({{1, 0}});
        map.setUncertainty({0, 0}, {Extent{2, 4}, 5, 2, false});
        map.setUncertainty({1, 0}, {Extent{3, 5}, 5, 2, true});
        const QImage screenWithoutTie = showAndGrabPlot(map);
        const QImage figureWithoutTie = exportImage(map);
        map.setUncertainty({0, 0}, {Extent{2, 4}, 5, 2, true});
        QVERIFY(showAndGrabPlot(map) != screenWithoutTie);
        const QImage figure = exportImage(map);
        QVERIFY(figure != figureWithoutTie);

        map.setCurrent({{0, 0}});
        QVERIFY(exportImage(map) == figure);
        QTest::keyClick(&map, Qt::Key_Left);
        QCOMPARE(map.readout(), "Floor -10: 3 dB [2.00, 4.00], n = 5, tied with the best");
        QCOMPARE(exportCsv(map),
                 "Floor,SDR (dB),Low,High,Mixtures,Seeds,Tied with best\n-10,3,2,4,5,2,yes\n0,4,3,5,5,2,yes\n");
    }

    void curveHasIntervalBandAndSelectionIsNotExported() {
        CurvePlot plot("Curve");
        plot.setAxes({"x"}, {"SDR", "dB"});
        const Curve curve{.name = "Mean", .points = {{0, 0}, {10, 10}}, .intervals = {{-3, 3}, {7, 13}}};
        plot.setCurves({curve});
        const QImage screen = showAndGrabPlot(plot);
        QVERIFY(screen.pixelColor(plot.mapToWidget(3.3, 1.4)) != plot.palette().color(QPalette::Base));
        QCOMPARE(screen.pixelColor(plot.mapToWidget(3.3, 8.6)), plot.palette().color(QPalette::Base));
        QTest::keyClick(&plot, Qt::Key_Right);
        QCOMPARE(plot.readout(), "Mean, x 0, 0 dB [-3, 3]");
        QCOMPARE(exportCsv(plot), "Series,x,SDR (dB),Label,Low,High\nMean,0,0,,-3,3\nMean,10,10,,7,13\n");

        const QImage figure = exportImage(plot);
        plot.setCurves(
            {curve, {.name = "Current", .points = {{5, 5}}, .marker = Curve::Marker::Target, .isSelection = true}});
        QVERIFY(exportImage(plot) == figure);
    }

    void annotationsDoNotOverlap() {
        Curve curve{.points = {{0, 0}, {10, 10}}, .marker = Curve::Marker::Dot, .annotations = {"first", "last"}};
        for (int index = 0; index < 30; ++index) {
            curve.points.emplace_back(5 + 0.01 * index, 5);
            curve.annotations << QString("value %1").arg(index);
        }
        CurvePlot plot("Curve");
        plot.setCurves({curve});
        showAndGrabPlot(plot);
        const std::vector<CurveAnnotation> annotations = plot.layOutAnnotations();
        QVERIFY(annotations.size() >= 4 && annotations.size() < curve.points.size());
        QCOMPARE(annotations[1].text, "last");
        QVERIFY(annotations[1].box.adjusted(-14, -14, 14, 14).contains(plot.mapToWidget(10, 10)));
        for (std::size_t index = 0; index < annotations.size(); ++index) {
            for (std::size_t other = 0; other < index; ++other) {
                QVERIFY(!annotations[index].box.intersects(annotations[other].box));
            }
        }
    }
};

SUNDER_REGISTER_TEST(UncertaintyPlotsTest)
#include "uncertainty_plots_test.moc"
