#include "app/shell/main_window.h"
#include "core/audio/audio_file.h"
#include "core/model/presets.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/score_table.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/matrix_view.h"

#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QTabWidget>

using namespace sunder;
using namespace sunder::test;

/// Tests which state the window preserves, shares and resets when settings and inputs change.
class WindowStateTest : public QObject {
    Q_OBJECT

    static void chooseItem(const WindowFixture& app, const QString& boxName, const QString& label) {
        auto& box = app.child<QComboBox>(boxName);
        box.setCurrentIndex(box.findText(label, Qt::MatchStartsWith));
    }

private Q_SLOTS:
    void presetSelectionIsUndoable() {
        const WindowFixture app;
        Document& document = app.session().document();
        const auto& presets = app.child<QComboBox>("preset");
        QCOMPARE(presets.currentText(), "Recommended");
        enterText(app.child<QDoubleSpinBox>("rank.number"), "8");
        chooseItem(app, "preset", "Paper");
        QCOMPARE(document.settings(), applyPaperPreset({.rank = 8}));
        enterText(app.child<QDoubleSpinBox>("lambda_s.number"), "0.3");
        QVERIFY(presets.currentIndex() == -1 && presets.placeholderText() == "Paper, edited");
        document.history().undo();
        document.history().undo();
        QCOMPARE(document.settings(), Settings{.rank = 8});
        QCOMPARE(presets.currentText(), "Recommended");
    }

    void eachMethodKeepsItsOwnTunedWeights() {
        const WindowFixture app;
        const Document& document = app.session().document();
        enterText(app.child<QDoubleSpinBox>("lambda_s.number"), "0.3");
        chooseItem(app, "method.choice", "Refined");
        QCOMPARE(document.settings().lambdaS, Settings().lambdaS);
        chooseItem(app, "method.choice", "Standard");
        enterText(app.child<QDoubleSpinBox>("sparsity.number"), "20");
        for (const char* method : {"Ortho", "CRE"}) {
            chooseItem(app, "method.choice", method);
            QCOMPARE(document.settings().sparsity, Settings().sparsity);
        }
        QCOMPARE(document.settings().lambdaS, 0.3);
        chooseItem(app, "method.choice", "Standard");
        QCOMPARE(document.settings().sparsity, 20.0);
    }

    void exportReusesRunningTraining() {
        const WindowFixture app;
        Request request = makeSyntheticRequest(app.temporaryDirectory().path());
        request.settings.iterations = 3000;
        app.context().projectManager.createProject({request});
        QVERIFY(waitUntil([&] { return app.session().trainingProgress() != nullptr; }));
        app.session().computeModel(request, {});
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().pipeline().getTrainedDictionaryCount(), 4); // two for the preview, two for the result
    }

    void playbackSwitchesFromPinWhenTestSpeechChanges() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        Document& document = app.session().document();
        for (const double seed : {2, 3}) {
            document.pin();
            document.setParameter(getParameter("seed"), seed);
        }
        QVERIFY(app.waitUntilIdle());
        PlaybackController& playback = app.context().playback;
        QVERIFY(waitUntil([&] { return playback.hasTrack(PlaybackController::FirstPin + 1); }));
        playback.selectTrack(PlaybackController::FirstPin + 1);
        document.unpin({0});
        QVERIFY(waitUntil([&] { return !playback.hasTrack(PlaybackController::FirstPin + 1); }));
        QCOMPARE(playback.activeTrack(), PlaybackController::FirstPin);

        writeAudio(app.temporaryDirectory() / "other.wav", {16000, makeSyntheticSpeech(2, 9)}, IfExists::Fail);
        app.context().inputs.replaceSources(InputEditor::Role::TestSpeech, {{app.temporaryDirectory() / "other.wav"}});
        QVERIFY(waitUntil([&] { return playback.trackSet().seconds() == 2; }));
        QCOMPARE(playback.activeTrack(), PlaybackController::Speech);
    }

    void exportShortcutWorksInSpinBox() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        auto& box = app.child<QDoubleSpinBox>("lambda_s.number");
        box.setFocus();
        // The offscreen platform has no Emacs bindings, so this filter simulates a field that claims Ctrl+E.
        struct ShortcutOverrideFilter : QObject {
            bool eventFilter(QObject* /*watched*/, QEvent* event) override {
                const bool isOverride = event->type() == QEvent::ShortcutOverride;
                event->setAccepted(isOverride || event->isAccepted());
                return isOverride;
            }
        } filter;
        box.installEventFilter(&filter);
        QTest::keyClick(&box, Qt::Key_E, Qt::ControlModifier);
        const auto* dialog = app.window().findChild<QDialog*>();
        QVERIFY(dialog != nullptr && dialog->windowTitle() == "Export stems");
    }

    void noticesPreserveLayoutAndHideWithTheirView() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const auto& plot = app.child<MatrixView>("mixture");
        const auto getRectangle = [&] { return QRect(plot.mapTo(&app.window(), QPoint()), plot.size()); };
        const QRect before = getRectangle();
        app.workbench().showError("A message that is long enough to be wrapped. " + QString("word ").repeated(40));
        app.context().inputs.replaceSources(InputEditor::Role::TestNoise, {{app.temporaryDirectory() / "noise.wav"}});
        QVERIFY(app.waitUntilIdle());
        const auto& error = app.child<QWidget>("error");
        const auto& warning = app.child<QWidget>("warnings");
        QVERIFY(waitUntil([&] { return warning.y() >= error.geometry().bottom(); }));
        QVERIFY(error.isVisible() && warning.isVisible() && error.height() >= 2 * error.fontMetrics().height());
        QCOMPARE(getRectangle(), before);
        saveScreenshot(app.window(), "window-notices");
        app.showView("experiment");
        QVERIFY(error.isVisible() && !warning.isVisible());
    }

    void scoreTablesCompareWithTheUnprocessedMixture() {
        const WindowFixture app;
        Request request = makeSyntheticRequest(app.temporaryDirectory().path());
        request.settings = applyPaperPreset(request.settings);
        app.context().projectManager.createProject({request});
        for (const auto& [snrDb, isWorse] : {std::pair{0.0, false}, {40.0, true}}) {
            app.session().document().setParameter(getParameter("snr"), snrDb);
            for (const auto& [view, name] : {std::pair{"separate", "scores"}, {"tune", "pins"}}) {
                app.showView(view);
                QVERIFY(app.waitUntilIdle());
                const auto& table = app.child<ScoreTable>(name);
                constexpr int siSdrColumn = 4;
                QCOMPARE(table.item(0, 0)->text(), "Unprocessed");
                VERIFY_NEAR(table.item(0, siSdrColumn)->text().toDouble(), snrDb, 0.3);
                QCOMPARE(table.item(1, siSdrColumn)->text().startsWith("▼"), isWorse);
                QVERIFY(!isWorse || table.horizontalHeaderItem(0)->text().contains("worse"));
            }
        }
        saveScreenshot(app.window(), "tune-worse");
    }

    void selfAndCrossErrorColorsMatchAcrossPlots() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        app.showView("errors");
        app.child<QTabWidget>("errors.tabs").setCurrentIndex(1);
        QVERIFY(app.waitUntilIdle());
        const auto& speech = app.child<CurvePlot>("errors.iteration.speech").curves();
        const auto& noise = app.child<CurvePlot>("errors.iteration.noise").curves();
        QVERIFY(speech.at(0).color == noise.at(0).color && speech.at(1).color == noise.at(1).color);
        QVERIFY(speech[0].color != speech[1].color);
    }

    void objectiveIsNotLabeledAsDivergence() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const auto readCsv = [&] {
            app.child<CurvePlot>("cost").exportTo(app.temporaryDirectory() / "cost.csv", IfExists::Replace);
            return readFile(app.temporaryDirectory() / "cost.csv", 100'000);
        };
        VERIFY_CONTAINS(readCsv(), "Cost");
        QVERIFY(!readCsv().contains("KL"));
        chooseItem(app, "method.choice", "Standard");
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(readCsv(), "KL");
    }

    void recordingStaysVisibleWhileTooLittleNoiseIsMarked() {
        const WindowFixture app;
        Request request = makeSyntheticRequest(app.temporaryDirectory().path());
        request.inputs = {.speech = request.inputs.speech, .mixture = request.inputs.noise.front()};
        app.context().projectManager.createProject({request});
        app.context().inputs.markNoise({0, 0.5});
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(app.session().error().toStdString(), "too short");
        QVERIFY(!app.child<MatrixView>("mixture").isEmpty());
        app.context().inputs.markNoise({1, 1.6});
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.session().snapshot()->separation);
    }
};

SUNDER_REGISTER_TEST(WindowStateTest)
#include "window_state_test.moc"
