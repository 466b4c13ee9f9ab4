#include "app/session/comparison_controller.h"
#include "core/audio/audio_file.h"
#include "core/model/presets.h"
#include "core/pipeline/tuning_summary.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/grid_heatmap.h"

#include <QLabel>
#include <QSignalSpy>
#include <QSpinBox>

#include <algorithm>

using namespace sunder;
using namespace sunder::test;

class TuneViewTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Request request_; ///< with three validation mixtures

    static bool showTuneView(const WindowFixture& app, const Request& request) {
        app.session().document().reset({request});
        app.showView("tune");
        return app.waitUntilIdle();
    }

    static Sweep computeExpectedSweep(const Request& request, int seedCount = 1) {
        Pipeline pipeline;
        return runGridSearch(
            pipeline, loadTuningSet(pipeline, request.inputs, request.settings),
            {.settings = request.settings, .axes = getSweepAxes(request.settings), .seedCount = seedCount});
    }

private Q_SLOTS:
    void initTestCase() {
        const auto writeInput = [&](const std::string& name, const Signal& samples) {
            writeAudio(directory_ / name, {16000, samples}, IfExists::Fail);
            return AudioFileRef{directory_ / name};
        };
        request_ = makeSyntheticRequest(directory_.path());
        request_.settings.methodParameters.set("adaptation_steps", 1);
        for (int index = 0; index < 3; ++index) {
            request_.inputs.validationSpeech.push_back(
                writeInput("valid" + std::to_string(index) + ".wav", makeSyntheticSpeech(1, 20 + index)));
        }
        request_.inputs.validationNoise = {writeInput("valid-noise.wav", makeSyntheticNoise(4, 30))};
    }

    void seedsRefineTheMapAndItsConclusions() {
        const WindowFixture app;
        QVERIFY(showTuneView(app, request_));
        const auto& uncertaintyLabel = app.child<QLabel>("tuneUncertainty");
        VERIFY_CONTAINS(uncertaintyLabel.text().toStdString(), "Seed variation is not included");
        saveScreenshot(app.window(), "tune-ties");

        enterText(app.child<QSpinBox>("tuningSeedCount"), "2");
        QVERIFY(app.waitUntilIdle());
        const Sweep expected = computeExpectedSweep(request_, 2);
        const Metric& metric = findMetric(defaultTuningScore);
        const SweepSummary summary = summarizeSweep(expected, metric);
        QCOMPARE(uncertaintyLabel.text().toStdString(), summary.uncertaintyText);
        QCOMPARE(app.child<QLabel>("tuneTradeOff").text().toStdString(), summary.tradeOffText);
        VERIFY_CONTAINS(app.child<ProgressStrip>("tuneStatus").text().toStdString(),
                        formatTuningEstimate(summary.bestScore, metric));
        const auto& map = app.child<GridHeatmap>("map");
        for (std::size_t index = 0; index < expected.points.size(); ++index) {
            const SweepPoint& point = expected.points[index];
            const GridHeatmap::Cell cell{point.position[0], point.position[1]};
            QCOMPARE(map.value(cell), *point.scores.siSdr);
            QCOMPARE(map.getUncertainty(cell).seedCount, 2);
            QCOMPARE(map.getUncertainty(cell).isTied.value(), static_cast<bool>(summary.isTied[index]));
        }
        QVERIFY(!app.child<CurvePlot>("tradeOff").layOutAnnotations().empty());
        QCOMPARE(app.window().size(), QSize(1280, 720));
    }

    void oneAxisIsDrawnAsAPickableCurve() {
        const WindowFixture app;
        Request request = request_;
        request.settings = selectMethod(request.settings, Method::Ortho);
        QVERIFY(showTuneView(app, request));
        auto& plot = app.child<CurvePlot>("sweepCurve");
        QVERIFY(plot.isVisible() && !app.child<GridHeatmap>("map").isVisible());
        const Sweep expected = computeExpectedSweep(request);
        const Curve curve = plot.curves().front();
        QCOMPARE(curve.points[2], QPointF(0.3, *expected.points[2].scores.siSdr));
        QCOMPARE(curve.intervals[2].low,
                 estimatePointScore(expected.points[2], findMetric(defaultTuningScore)).interval.low);
        QCOMPARE(plot.curves().back().points.front().x(), 0.03); // the current value, which is not on the grid
        saveScreenshot(app.window(), "tune-curve");

        const Document& document = app.session().document();
        QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.mapToWidget(1.2, curve.intervals[3].low));
        QCOMPARE(document.settings().methodParameters.get("mu"), 1.0);
        QTest::keyClick(&plot, Qt::Key_Right);
        QTest::keyClick(&plot, Qt::Key_Return);
        QCOMPARE(document.settings().methodParameters.get("mu"), 3.0);
    }

    void baselineNeedsOnlyValidationAudio() {
        const WindowFixture app;
        Request request = request_;
        request.settings = selectMethod(request.settings, Method::Wiener);
        request.inputs.speech.clear();
        request.inputs.noise.clear();
        QVERIFY(showTuneView(app, request));
        QVERIFY(!app.child<QSpinBox>("tuningSeedCount").isEnabled());
        saveScreenshot(app.window(), "tune-baseline");
        clickLabeledButton(app.window(), "Auto-tune");
        QCOMPARE(app.session().document().settings(), computeExpectedSweep(request).findBestPoint().settings);

        request.inputs.validationNoise.clear();
        QVERIFY(showTuneView(app, request));
        QVERIFY(app.child<GridHeatmap>("map").isEmpty());
        QVERIFY(!app.child<QWidget>("autoTune").isEnabled());
    }

    void comparisonPinsEveryMethodAsOneUndoStep() {
        const WindowFixture app;
        QVERIFY(showTuneView(app, request_));
        Document& document = app.session().document();
        const QSignalSpy pinChanges(&document, &Document::pinsChanged);
        clickLabeledButton(app.window(), "Compare all methods");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.child<NoticeBar>("tuneNotices").text("comparison"), "");
        QCOMPARE(document.pins().size(), getMethods().size());
        QCOMPARE(pinChanges.size(), std::ssize(getMethods()));
        QVERIFY(std::ranges::contains(document.pins(), computeExpectedSweep(request_).findBestPoint().settings,
                                      [](const Pin& pin) { return pin.request.settings; }));
        QCOMPARE(document.request(), request_);
        saveScreenshot(app.window(), "tune-all-methods");

        QCOMPARE(document.history().count(), 1);
        document.history().undo();
        QVERIFY(document.pins().empty());
    }

    void comparisonNamesSkippedAndUntunedMethods() {
        const WindowFixture app;
        QVERIFY(showTuneView(app, {{.mixture = request_.inputs.testSpeech}}));
        clickLabeledButton(app.window(), "Compare all methods");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().document().pins().size(), 4U);
        QCOMPARE(app.session().document().pins().front().request.settings.method, Method::Universal);
        QCOMPARE(app.session().document().pins().at(1).name, "Spectral subtraction, not tuned");
        const QString notice = app.child<NoticeBar>("tuneNotices").text("comparison");
        VERIFY_CONTAINS(notice.toStdString(), "skipped (needs training speech and noise)");
        VERIFY_CONTAINS(notice.toStdString(), "(oracle): skipped (needs the recording's clean speech)");
        VERIFY_CONTAINS(notice.toStdString(), "default settings, not tuned");
    }

    void comparisonContinuesAfterAFailureAndKeepsOtherEdits() {
        Session session;
        Request request = request_;
        request.inputs.speech = {{directory_ / "absent.wav"}};
        Document& document = session.document();
        document.reset({request});
        ComparisonController comparison(session);
        const QSignalSpy finished(&comparison, &ComparisonController::finished);
        connect(&comparison, &ComparisonController::progressed, this, [&] {
            if (document.pins().size() == 2) {
                document.renamePin(0, "Renamed");
            }
        });
        comparison.start({});
        QVERIFY(waitUntil([&] { return !comparison.isRunning(); }));
        QCOMPARE(document.pins().size(), 5U);
        QCOMPARE(document.pins().front().name, "Renamed");
        QCOMPARE(document.history().count(), 3);
        const QString notes = finished.at(0).at(1).toString();
        VERIFY_CONTAINS(notes.toStdString(), "Universal (beyond the paper): failed (");
        VERIFY_CONTAINS(notes.toStdString(), "absent.wav");
    }

    void comparisonStopsOnCancelAndOnNewInputs() {
        const WindowFixture app;
        QVERIFY(showTuneView(app, request_));
        Document& document = app.session().document();
        const auto& button = app.child<QWidget>("compareMethods");
        clickLabeledButton(app.window(), "Compare all methods");
        QVERIFY(!button.isEnabled());
        clickLabeledButton(app.child<ProgressStrip>("tuneStatus"), "Cancel");
        QVERIFY(button.isEnabled());

        clickLabeledButton(app.window(), "Compare all methods");
        document.setParameter(getParameter("lambda_s"), 0.1);
        QVERIFY(!button.isEnabled());
        document.setParameter(getParameter("snr"), 5);
        QVERIFY(button.isEnabled());
        QVERIFY(app.waitUntilIdle());
        QVERIFY(document.pins().size() < getMethods().size());
    }
};

SUNDER_REGISTER_TEST(TuneViewTest)
#include "tune_view_test.moc"
