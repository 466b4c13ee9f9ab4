#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "core/features/analysis/plot_data.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/category_plot.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/grid_heatmap.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/plots/plot_worker.h"

#include <QSignalSpy>
#include <QTest>
#include <QtWidgets>

#include <numbers>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr int plotRateHz = 16000;

MatrixPtr makeMatrixPtr(Matrix values) {
    return std::make_shared<const Matrix>(std::move(values));
}

HeatmapData makeSignalHeatmap(const Signal& signal) {
    return makeSpectrogramHeatmap(makeMatrixPtr(computeMagnitudes(Stft(512).forward(signal))), plotRateHz);
}

QImage showAndGrab(QWidget& widget, QSize size = {700, 400}) {
    widget.resize(size);
    widget.show();
    if (!QTest::qWaitFor([&] { return Plot::areAllDrawn(widget); }, 60000)) {
        qFatal("Timed out waiting for the plots to render");
    }
    return widget.grab().toImage();
}

/// Returns the center of the brightest run of pixels on the line from `from` to `to`.
QPoint findBrightestPoint(const QImage& image, QPoint from, QPoint to) {
    const QPoint step(to.x() > from.x(), to.y() > from.y());
    QPoint first = from;
    QPoint last = from;
    for (QPoint point = from; point != to; point += step) {
        first = qGray(image.pixel(point)) > qGray(image.pixel(first)) ? point : first;
        last = image.pixel(point) == image.pixel(first) ? point : last;
    }
    return (first + last) / 2;
}

std::string exportPlotCsv(Plot& plot) {
    const TemporaryDirectory directory;
    plot.exportTo(directory / "data.CSV", IfExists::Fail);
    return QString::fromStdString(readFile(directory / "data.CSV", 1U << 20U)).remove('\r').toStdString();
}

} // namespace

class PlotsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { applyTheme(Theme::Light); }

    void toneAndClickAppearAtTheirAxisCoordinates() {
        Signal tone(plotRateHz);
        for (Index n = 0; n < tone.size(); ++n) {
            tone[n] = 0.5F * static_cast<float>(std::sin(2 * std::numbers::pi * 1000 * n / plotRateHz));
        }
        Signal click = Signal::Zero(plotRateHz);
        click[plotRateHz * 6 / 10] = 1;
        // The expected fraction of the axis below 1 kHz follows from each scale's definition.
        for (const auto& [scale, expectedFraction] :
             {std::pair(FrequencyScale::Linear, 1.0 / 8), std::pair(FrequencyScale::Log, 6.0 / 9),
              std::pair(FrequencyScale::Mel, 1000.0 / 2840)}) {
            MatrixView view("Sound");
            view.setHeatmap(makeSignalHeatmap(tone));
            view.setFrequencyScale(scale);
            QImage image = showAndGrab(view);
            const QPoint top = view.mapToWidget(0.5, 8000);
            const QPoint bottom = view.mapToWidget(0.5, 0);
            const QPoint found = findBrightestPoint(image, top + QPoint(0, 2), bottom - QPoint(0, 2));
            VERIFY_NEAR(found.y(), std::lerp(bottom.y(), top.y(), expectedFraction), 1.5);
            QTest::mouseClick(&view, Qt::LeftButton, {}, found);
            VERIFY_CONTAINS(view.readout().toStdString(), "1000 Hz: -6.021 dB");

            view.setHeatmap(makeSignalHeatmap(click));
            view.setVisibleColumns({0.4, 0.7});
            image = showAndGrab(view);
            VERIFY_NEAR(findBrightestPoint(image, view.mapToWidget(0.41, 3000), view.mapToWidget(0.69, 3000)).x(),
                        view.mapToWidget(0.6, 3000).x(), 1);
        }
    }

    void shortEventsRemainVisibleWhenZoomedOut() {
        Matrix values = Matrix::Zero(9, 300000);
        Random random(1);
        for (Index event = 0; event < 50; ++event) {
            values.col(2000 + 5900 * event + random.nextInt(1000)).setOnes();
        }
        MatrixView view("Clicks");
        view.setHeatmap(makeMaskHeatmap(makeMatrixPtr(values), plotRateHz));
        const QImage image = showAndGrab(view);
        const QPoint left = view.mapToWidget(0, 4000);
        int brightPixelCount = 0;
        for (int x = left.x(); x < view.mapToWidget(view.visibleColumns().high, 0).x(); ++x) {
            brightPixelCount += image.pixelColor(x, left.y()) == sampleColorMap(ColorMap::Amount, 1) ? 1 : 0;
        }
        QCOMPARE(brightPixelCount, 50);
    }

    void linkedViewsShareZoomAndPreserveItForNewData() {
        MatrixView a("A");
        MatrixView b("B");
        MatrixView::link({&a, &b});
        for (MatrixView* view : {&a, &b}) {
            view->setHeatmap(makeSignalHeatmap(makeSyntheticSpeech(2, 1)));
            showAndGrab(*view);
        }
        const Extent fullRange = a.visibleColumns();
        QTest::keyClick(&a, Qt::Key_Plus);
        QTest::keyClick(&a, Qt::Key_Right, Qt::ControlModifier);
        VERIFY_NEAR(a.visibleColumns().size(), fullRange.size() / 1.5, 1e-6);
        QVERIFY(a.visibleColumns().low > fullRange.size() / 4);
        QCOMPARE(b.visibleColumns(), a.visibleColumns());
        b.setHeatmap(makeSignalHeatmap(makeSyntheticNoise(2, 1)));
        QVERIFY(!b.isDrawn());
        QCOMPARE(b.visibleColumns(), a.visibleColumns());
        b.setFrequencyScale(FrequencyScale::Mel);
        QCOMPARE(a.frequencyScale(), FrequencyScale::Mel);
        QTest::keyClick(&b, Qt::Key_Home);
        QCOMPARE(a.visibleColumns(), fullRange);
    }

    void cellsArePickedAndRangesMarkedByMouseAndKeyboard() {
        MatrixView view("Bases");
        view.setHeatmap({.values = makeMatrixPtr(makeRandomMatrix(5, 10, 1)), .columns = {"Basis"}, .rows = {"Row"}});
        view.setPickMode(MatrixView::PickMode::Cells);
        showAndGrab(view);
        QSignalSpy picks(&view, &MatrixView::picked);
        QTest::mouseClick(&view, Qt::LeftButton, {}, view.mapToWidget(7, 2));
        QTest::keyClick(&view, Qt::Key_Left);
        QTest::keyClick(&view, Qt::Key_Up);
        QTest::keyClick(&view, Qt::Key_Return);
        QCOMPARE(QList<QVariantList>(picks), (QList<QVariantList>{{1, 6}, {2, 5}}));

        view.setHeatmap(makeSignalHeatmap(makeSyntheticSpeech(2, 1)));
        view.setPickMode(MatrixView::PickMode::None);
        view.setRangeMarking(true);
        showAndGrab(view);
        std::vector<TimeRange> ranges;
        connect(&view, &MatrixView::rangeMarked, [&](TimeRange range) { ranges.push_back(range); });
        QTest::mousePress(&view, Qt::LeftButton, {}, view.mapToWidget(1.5, 4000));
        QTest::mouseRelease(&view, Qt::LeftButton, {}, view.mapToWidget(0.5, 4000));
        QTest::keyClick(&view, Qt::Key_Right, Qt::ShiftModifier);
        QTest::keyClick(&view, Qt::Key_Return);
        QCOMPARE(ranges.size(), 2U);
        VERIFY_NEAR(ranges[0].startSeconds, 0.5, 0.005);
        VERIFY_NEAR(ranges[0].endSeconds, 1.5, 0.005);
        VERIFY_NEAR(ranges[1].endSeconds, 0.52, 0.01);
        view.setRanges({{0, 0.1}, ranges[0]});
        QSignalSpy removals(&view, &MatrixView::rangeRemovalRequested);
        QTest::keyClick(&view, Qt::Key_Delete);
        QCOMPARE(QList<QVariantList>(removals), (QList<QVariantList>{{1}}));
    }

    void exportWritesCompleteFileOrThrows() {
        const TemporaryDirectory directory;
        MatrixView view("Gain");
        VERIFY_CONTAINS(captureErrorMessage([&] { view.exportTo(directory / "a.png", IfExists::Fail); }), "empty");
        view.setHeatmap(makeMaskHeatmap(makeMatrixPtr(Matrix{{0, 1}, {0.5, 1}, {0.25, 1}}), 8));
        QCOMPARE(exportPlotCsv(view), "Time (s),Gain at 0 Hz,Gain at 2 Hz,Gain at 4 Hz\n0,0,0.5,0.25\n0.125,1,1,1\n");
        view.exportTo(directory / "a.png", IfExists::Fail);
        const QImage png(QString::fromStdString(directory / "a.png"));
        QCOMPARE(png.pixelColor(png.rect().center()), sampleColorMap(ColorMap::Amount, 1));
        view.exportTo(directory / "a.pdf", IfExists::Fail);
        const std::string pdf = readFile(directory / "a.pdf", 1U << 24U);
        QVERIFY(pdf.starts_with("%PDF") && pdf.contains("/Image") && pdf.contains("/Font"));
        QVERIFY(!pdf.contains("DCTDecode"));

        VERIFY_CONTAINS(captureErrorMessage([&] { view.exportTo(directory / "a.pdf", IfExists::Fail); }), "a.pdf");
        VERIFY_CONTAINS(captureErrorMessage([&] { view.exportTo(directory / "a.gif", IfExists::Fail); }),
                        ".png, .pdf or .csv");
        view.setExportDisabledReason("This is a preview.");
        VERIFY_CONTAINS(captureErrorMessage([&] { view.exportTo(directory / "b.png", IfExists::Fail); }), "preview");
        QCOMPARE(std::ranges::distance(std::filesystem::directory_iterator(directory.path())), 2);
    }

    void exportShortcutOpensDialogAndWritesFile() {
        const TemporaryDirectory directory;
        CurvePlot plot("Cost");
        plot.setCurves({{.points = {{1, 2}}}});
        showAndGrab(plot);
        QTest::keyClick(&plot, Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        auto* dialog = plot.findChild<QDialog*>("figure.dialog");
        QVERIFY(dialog);
        scheduleFileSelection(directory / "cost.csv");
        clickLabeledButton(*dialog, "Export data…");
        QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(directory / "cost.csv"), 60000);
        VERIFY_CONTAINS(readFile(directory / "cost.csv", 1000), ",1,2,");
    }

    void curveGridAndCategoryPlotsSupportPickingAndCsvExport() {
        CurvePlot curves("Curves");
        curves.setAxes({.label = "μ", .logarithmic = true}, {"SDR", "dB"});
        curves.setCurves({{}, {.name = "=x", .points = {{0.1, -1}, {1, qQNaN()}, {10, 3}}}});
        showAndGrab(curves);
        QSignalSpy points(&curves, &CurvePlot::picked);
        QTest::mouseClick(&curves, Qt::LeftButton, {}, curves.mapToWidget(10, 3));
        QTest::keyClick(&curves, Qt::Key_Up);
        QTest::keyClick(&curves, Qt::Key_Left);
        QTest::keyClick(&curves, Qt::Key_Enter);
        QCOMPARE(QList<QVariantList>(points), (QList<QVariantList>{{1, 2}, {1, 1}}));
        QCOMPARE(exportPlotCsv(curves), "Series,μ,SDR (dB),Label\n'=x,0.1,-1,\n'=x,1,,\n'=x,10,3,\n");

        GridHeatmap map("Map");
        map.setGrid({"λS", {"0", "0.5"}}, {"λN", {"0", "0.1"}});
        map.setQuantity("SDR", "dB");
        map.setValue({1, 0}, 4);
        map.setValue({0, 1}, 2);
        QCOMPARE(showAndGrab(map).pixelColor(map.mapToWidget(1.3, 0.3)), sampleColorMap(ColorMap::Amount, 1));
        QSignalSpy cells(&map, &GridHeatmap::picked);
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.mapToWidget(1, 0));
        QTest::keyClick(&map, Qt::Key_Up);
        QTest::keyClick(&map, Qt::Key_Return);
        QCOMPARE(QList<QVariantList>(cells), (QList<QVariantList>{{1, 0}, {1, 1}}));
        QCOMPARE(exportPlotCsv(map), "λS,λN,SDR (dB)\n0,0,\n0,0.1,2\n0.5,0,4\n0.5,0.1,\n");

        CategoryPlot bars("Bars");
        bars.setData({"a", "b"}, {{.name = "x", .values = {{1}, {2, Extent{1, 3}}}}, {.name = "y", .values = {{3}}}});
        showAndGrab(bars);
        QTest::mouseClick(&bars, Qt::LeftButton, {}, bars.mapToWidget(0.8, 1));
        QCOMPARE(bars.readout(), "b, x: 2 (1 to 3)");
        VERIFY_CONTAINS(exportPlotCsv(bars), "\na,y,3,,,,,\nb,x,2,1,3,,,\n");
    }

    void allPlotsUseThemeBackground() {
        QWidget gallery;
        auto* grid = new QGridLayout(&gallery);
        const HeatmapData speech = makeSignalHeatmap(makeSyntheticSpeech(3, 1));
        for (int column = 0; column < 3; ++column) {
            auto* view = new MatrixView("Speech");
            const Matrix noise = *makeSignalHeatmap(makeSyntheticNoise(3, 1)).values;
            view->setHeatmap(column < 2 ? speech
                                        : makeDifferenceHeatmap(
                                              makeMatrixPtr(computeDifferenceDb(*speech.values, noise)), plotRateHz));
            view->setFrequencyScale(static_cast<FrequencyScale>(column));
            view->setRanges({{0.2, 0.6}});
            view->setPlayhead(1.5);
            grid->addWidget(view, 0, column);
        }
        auto* curves = new CurvePlot("Errors");
        curves->setAxes({"Iteration"}, {.label = "Error", .logarithmic = true});
        curves->setCurves(
            {{"Own", getThemedColor(Source::Speech), {{1, 1}, {5, 0.2}, {9, 0.05}}},
             {"Cross", getThemedColor(Source::Noise), {{1, 1}, {9, 0.4}}, Curve::Line::Dashed, Curve::Marker::Dot}});
        curves->setGuides({{.value = 0.3, .label = "Mixture"}});
        auto* map = new GridHeatmap("Map");
        map->setGrid({"λS", {"0", "0.5", "1"}}, {"λN", {"0", "0.1"}});
        map->setQuantity("SDR", "dB");
        for (int cell = 0; cell < 5; ++cell) {
            map->setValue({cell % 3, cell / 3}, cell);
        }
        map->setBest({{1, 1}});
        map->setCurrent({{1, 0}});
        auto* bars = new CategoryPlot("Scores");
        bars->setAxes("Noise", {"SDR", "dB"});
        bars->setData({"babble", "chainsaw"},
                      {{"Standard", getThemedColor(Method::Standard), {{2, Extent{1, 3}}, {-1}}},
                       {"CRE", getThemedColor(Method::Cre), {{3, Extent{1, 5}, Extent{2, 4}, {6}}, {4}}}});
        grid->addWidget(curves, 1, 0);
        grid->addWidget(map, 1, 1);
        grid->addWidget(bars, 1, 2);
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            applyTheme(theme);
            QApplication::processEvents();
            const QImage image = showAndGrab(gallery, {1280, 600});
            for (const Plot* plot : gallery.findChildren<Plot*>()) {
                QCOMPARE(image.pixelColor(plot->geometry().bottomLeft() + QPoint(4, -4)),
                         QApplication::palette().color(QPalette::Base));
            }
            saveScreenshot(gallery, theme == Theme::Dark ? "plots-dark" : "plots-light");
        }
    }

    void plotWorkerReportsAFailedAllocation() {
        QString message;
        PlotWorker worker([&](const QString& text) { message = text; });
        worker.start([](const TaskContext&) -> std::function<void()> { throw std::bad_alloc(); });
        QTRY_VERIFY(worker.isIdle());
        VERIFY_CONTAINS(message.toStdString(), "not enough memory");
    }
};

SUNDER_REGISTER_TEST(PlotsTest)
#include "plots_test.moc"
