#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/canvas.h"
#include "widgets/plots/category_plot.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/figure_export.h"
#include "widgets/plots/figure_export_dialog.h"
#include "widgets/plots/figure_panel.h"
#include "widgets/plots/figure_text.h"
#include "widgets/plots/figure_ticks.h"
#include "widgets/plots/grid_heatmap.h"
#include "widgets/plots/matrix_view.h"

#include <QSvgRenderer>
#include <QTest>
#include <QtWidgets>
#include <qcustomplot.h>

using namespace sunder;
using namespace sunder::test;

namespace {

/// A window with a heatmap, a curve, a λ map and bars of 14 series.
struct FigureGallery {
    FigureGallery() {
        heatmap->setHeatmap(makeMaskHeatmap(std::make_shared<const Matrix>(makeRandomMatrix(33, 200, 1)), 16000));
        curves->setAxes({"λS"}, {"SDR", "dB"});
        curves->setCurves({{.name = "<b>a&b</b>", .points = {{0, 1}, {0.5, 3}, {1, 2}}}});
        map->setGrid({"λS", {"0", "0.5", "1"}}, {"λN", {"0", "0.1"}});
        map->setQuantity("SDR", "dB");
        for (int cell = 0; cell < 6; ++cell) {
            map->setValue({cell % 3, cell / 3}, cell);
        }
        std::vector<CategorySeries> series(14);
        for (int index = 0; index < 14; ++index) {
            series[index] = {QString("Method %1").arg(index), getSeriesColor(index),
                             std::vector<CategoryValue>(4, {index + 1.0, Extent{index + 0.5, index + 1.5}})};
        }
        bars->setAxes("Noise", {"Scale-invariant signal-to-distortion ratio", "dB"});
        bars->setData({"babble", "chainsaw_recording_outdoors", "street traffic", "Mean"}, std::move(series));
        auto* grid = new QGridLayout(&window);
        for (int index = 0; Plot* plot : listPlots()) {
            grid->addWidget(plot, index / 2, index % 2);
            ++index;
        }
        window.resize(1000, 640);
        window.show();
        if (!QTest::qWaitFor([this] { return Plot::areAllDrawn(window); }, 60000)) {
            qFatal("Timed out waiting for the plots to render");
        }
    }

    [[nodiscard]] std::vector<Plot*> listPlots() const { return {heatmap, curves, map, bars}; }

    [[nodiscard]] QByteArray exportBytes(const std::vector<Plot*>& plots, const FigureOptions& options,
                                         const std::string& name) const {
        exportFigure(plots, options, directory / name, IfExists::Replace);
        return QByteArray::fromStdString(readFile(directory / name, 1U << 26U));
    }

    [[nodiscard]] QDialog* findDialog() const { return window.findChild<QDialog*>("figure.dialog"); }

    [[nodiscard]] QString getStatus() const { return window.findChild<QLabel*>("figure.status")->text(); }

    TemporaryDirectory directory;
    QWidget window;
    MatrixView* heatmap = new MatrixView("Mask");
    CurvePlot* curves = new CurvePlot("Sweep");
    GridHeatmap* map = new GridHeatmap("Map");
    CategoryPlot* bars = new CategoryPlot("Scores of fourteen methods on all the noises of the test set");
};

struct FigureSvgText {
    QString text;
    double fontSize = 0;
    double y = 0;
};

std::vector<FigureSvgText> listFigureSvgTexts(const QByteArray& svg) {
    std::vector<FigureSvgText> texts;
    for (QXmlStreamReader reader(svg); !reader.atEnd();) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            const QXmlStreamAttributes attributes = reader.attributes();
            texts.push_back(
                {reader.readElementText(), attributes.value("font-size").toDouble(), attributes.value("y").toDouble()});
        }
    }
    return texts;
}

QString joinFigureSvgTexts(const QByteArray& svg) {
    QString joined;
    for (const FigureSvgText& item : listFigureSvgTexts(svg)) {
        joined += item.text;
    }
    return joined;
}

bool hasWhiteBorder(const QImage& image) {
    QImage cleared = image.convertToFormat(QImage::Format_RGB32);
    QPainter(&cleared).fillRect(cleared.rect().adjusted(1, 1, -1, -1), Qt::white);
    QImage white = cleared;
    white.fill(Qt::white);
    return cleared == white;
}

void saveFigureScreenshot(const QImage& image, const QString& name) {
    QLabel label;
    label.setPixmap(QPixmap::fromImage(image));
    label.resize(image.size());
    saveScreenshot(label, name);
}

} // namespace

class FigureExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { applyTheme(Theme::Light); }

    void tickMarksMatchTheLabels() {
        const FigureGallery gallery;
        const QCPAxis* axis = gallery.curves->findChild<QCustomPlot*>()->xAxis;
        FigurePanel panel(*gallery.curves, QFont(), {});
        for (const int width : {900, 150, 500}) {
            panel.layOut({0, 0, width, 300}, {20, 20, 20, 20}, 100);
            QVector<double> labeledTicks;
            axis->ticker()->generate(axis->range(), {}, 'g', 6, labeledTicks, nullptr, nullptr);
            QCOMPARE(axis->tickVector(), labeledTicks);
        }
    }

    void filesHaveTheStatedSize() {
        const FigureGallery gallery;
        const FigureOptions options{.widthMm = 88, .heightMm = 60, .fontSizePoints = 9, .dpi = 254};
        const QImage png = QImage::fromData(gallery.exportBytes({gallery.heatmap}, options, "a.PNG"));
        QCOMPARE(png.size(), QSize(880, 600));
        QCOMPARE(png.dotsPerMeterX(), 10000);

        const QByteArray pdf = gallery.exportBytes({gallery.heatmap}, options, "a.pdf");
        QVERIFY(pdf.contains("/MediaBox [0 0 249.449 170.079"));
        QVERIFY(pdf.contains("/Font") && pdf.contains("/Image") && !pdf.contains("DCTDecode"));
        const qsizetype crossReferenceOffset = pdf.mid(pdf.lastIndexOf("startxref")).split('\n')[1].trimmed().toLong();
        QCOMPARE(pdf.mid(crossReferenceOffset, 4), QByteArray("xref"));

        const QByteArray svg = gallery.exportBytes({gallery.heatmap}, options, "a.svg");
        QVERIFY(svg.contains(R"(width="88mm" height="60mm")") && svg.contains("image/png") &&
                svg.contains("clip-path"));
        const QSvgRenderer renderer(svg);
        QVERIFY(renderer.isValid());
        const std::vector<FigureSvgText> texts = listFigureSvgTexts(svg);
        QVERIFY(texts.size() > 5);
        for (const FigureSvgText& item : texts) {
            VERIFY_NEAR(item.fontSize / renderer.viewBoxF().width() * 88 / 25.4 * 72, 9, 0.01);
        }
    }

    void symbolsHaveSubscriptsAndOtherTextIsPlain() {
        const FigureGallery gallery;
        const QByteArray svg = gallery.exportBytes({gallery.curves, gallery.map}, {}, "a.svg");
        const std::vector<FigureSvgText> texts = listFigureSvgTexts(svg);
        QString subscripts;
        for (std::size_t index = 1; index < texts.size(); ++index) {
            const FigureSvgText& base = texts[index - 1];
            if (base.text == "λ" && texts[index].fontSize < base.fontSize && texts[index].y > base.y) {
                subscripts += texts[index].text;
            }
        }
        QCOMPARE(subscripts, "SSN");
        const QString text = joinFigureSvgTexts(svg);
        QVERIFY2(text.contains("<b>a&b</b>") && text.contains("(a) Sweep") && text.contains("(b) Map"),
                 qPrintable(text));
        const QString bareText = joinFigureSvgTexts(gallery.exportBytes(
            {gallery.curves, gallery.map}, {.showsTitles = false, .showsPanelLabels = false}, "a.svg"));
        QVERIFY2(!bareText.contains("Sweep") && !bareText.contains("(a)"), qPrintable(bareText));
    }

    void textIsWrappedThenElided() {
        const QFont font = QApplication::font();
        const double width = measureFigureText(font, "one two").width() + 1;
        QCOMPARE(fitFigureText(font, "one two three", width, 2), "one two\nthree");
        const QString elided = fitFigureText(font, "one two three", width);
        QVERIFY(elided.endsWith(u'…') && measureFigureText(font, elided).width() <= width + 1);
    }

    void marksAndThemeDoNotChangeTheFigure() {
        const FigureGallery gallery;
        const QByteArray expected = gallery.exportBytes(gallery.listPlots(), {.dpi = 100}, "a.png");
        gallery.heatmap->setRanges({{0.01, 0.2}});
        gallery.heatmap->setPlayhead(0.1);
        gallery.heatmap->setPickMode(MatrixView::PickMode::Columns);
        gallery.heatmap->setPicked(0, 3);
        gallery.map->setCurrent({{1, 0}});
        applyTheme(Theme::Dark);
        QApplication::processEvents();
        const QImage screenBefore = gallery.bars->grab().toImage();
        QVERIFY(gallery.exportBytes(gallery.listPlots(), {.dpi = 100}, "a.png") == expected);
        QCOMPARE(gallery.bars->grab().toImage(), screenBefore);
    }

    void panelsFitThePageOrAreRefused() {
        const FigureGallery gallery;
        for (const auto& [widthMm, columnCount] : {std::pair(88.0, 1), std::pair(88.0, 2), std::pair(180.0, 2)}) {
            const FigureOptions options{.widthMm = widthMm, .dpi = 200, .columnCount = columnCount};
            const QImage image = QImage::fromData(gallery.exportBytes(gallery.listPlots(), options, "a.png"));
            saveFigureScreenshot(image, QString("figure-%1mm-%2-columns").arg(widthMm).arg(columnCount));
            QVERIFY(hasWhiteBorder(image));
            const QImage preview = renderFigurePreview(gallery.listPlots(), options, {image.width(), 10000}).image;
            VERIFY_NEAR(preview.height(), image.height(), 3);
        }
        const auto captureRefusal = [&](const FigureOptions& options) {
            return captureErrorMessage(
                [&] { exportFigure(gallery.listPlots(), options, gallery.directory / "b.png", IfExists::Fail); });
        };
        VERIFY_CONTAINS(captureRefusal({.heightMm = 30}), "do not fit");
        VERIFY_CONTAINS(captureRefusal({.widthMm = 5}), "width in mm is 5");
        VERIFY_CONTAINS(captureRefusal({.widthMm = 500, .heightMm = 500, .dpi = 1200}), "megapixels");
        QVERIFY(!std::filesystem::exists(gallery.directory / "b.png"));
    }

    void tickLabelsDoNotOverlap() {
        QCustomPlot canvas;
        canvas.setViewport({0, 0, 300, 200});
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        for (int index = 0; index < 40; ++index) {
            ticker->addTick(index, QString("Method %1").arg(index));
        }
        canvas.xAxis->setTicker(ticker);
        canvas.xAxis->setRange(-0.5, 39.5);
        canvas.replot();
        const QFont font = QApplication::font();
        const std::vector<FigureLabel> labels = layOutTickLabels(*canvas.xAxis, font, 100);
        QVERIFY(labels.size() > 5);
        for (std::size_t index = 1; index < labels.size(); ++index) {
            QVERIFY(labels[index].degrees == 90 &&
                    labels[index].anchor.x() - labels[index - 1].anchor.x() > QFontMetricsF(font).ascent());
        }
    }

    void dialogExportsOrderedPanelsAndRemembersOptions() {
        FigureGallery gallery;
        QTest::keyClick(gallery.curves, Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
        QDialog* dialog = gallery.findDialog();
        QVERIFY(dialog);
        auto* panels = dialog->findChild<QListWidget*>("figure.panels");
        QCOMPARE(panels->count(), 4);
        QTest::keyClick(panels, Qt::Key_Down);
        QTest::keyClick(panels, Qt::Key_Space);
        clickLabeledButton(*dialog, "Move up");
        QTest::keyClick(dialog->findChild<QSpinBox*>("figure.columns"), Qt::Key_Up);
        QTest::keyClick(dialog->findChild<QComboBox*>("figure.preset"), Qt::Key_Down);
        QTest::keyClick(dialog->findChild<QComboBox*>("figure.format"), Qt::Key_Down);
        QTRY_VERIFY(gallery.getStatus().startsWith("140 × "));
        QVERIFY(!dialog->findChild<QLabel*>("figure.preview")->pixmap().isNull());
        QVERIFY(dialog->width() <= 1280 && dialog->height() <= 680);
        saveScreenshot(*dialog, "figure-dialog");

        const std::filesystem::path file = gallery.directory / "figure.svg";
        writeFile(file, "previous", IfExists::Fail);
        for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
            QCOMPARE(readFile(file, 100), "previous");
            scheduleFileSelection(gallery.directory / "figure");
            scheduleMessageBoxAnswer(answer);
            clickLabeledButton(*dialog, "Export figure…");
        }
        const QString text = joinFigureSvgTexts(QByteArray::fromStdString(readFile(file, 1U << 26U)));
        QVERIFY2(text.contains("(a) Map") && text.contains("(b) Sweep") && !text.contains("Mask"), qPrintable(text));

        QTRY_VERIFY(!gallery.findDialog());
        showFigureExportDialog(gallery.window);
        QCOMPARE(gallery.findDialog()->findChild<QDoubleSpinBox*>("figure.width")->value(), 140.0);
    }

    void dialogFollowsChangedAndDeletedPlots() {
        FigureGallery gallery;
        gallery.map->hide();
        gallery.bars->clear();
        showFigureExportDialog(gallery.window);
        const auto* panels = gallery.window.findChild<QListWidget*>("figure.panels");
        const QAbstractButton* exportButton = &findButton(*gallery.findDialog(), "Export figure…");
        QCOMPARE(panels->count(), 2);
        QTRY_VERIFY(gallery.getStatus().contains(" mm"));

        gallery.curves->setExportDisabledReason("This is a preview.");
        QTRY_COMPARE(gallery.getStatus(), "Sweep: This is a preview.");
        QVERIFY(!exportButton->isEnabled());
        delete gallery.curves;
        QTRY_COMPARE(panels->count(), 1);
        QVERIFY(exportButton->isEnabled());
        gallery.heatmap->clear();
        QTRY_VERIFY(gallery.getStatus().contains("empty"));
        delete gallery.heatmap;
        QTRY_COMPARE(gallery.getStatus(), "Check at least one panel.");
    }
};

SUNDER_REGISTER_TEST(FigureExportTest)
#include "figure_export_test.moc"
