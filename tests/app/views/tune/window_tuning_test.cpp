#include "app/shell/main_window.h"
#include "app/views/tune/trade_off_plot.h"
#include "core/audio/audio_file.h"
#include "core/features/project/project_file.h"
#include "core/io/model_file.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/score_table.h"
#include "widgets/plots/grid_heatmap.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QApplication>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QProcess>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

constexpr auto childDirectoryVariable = "SUNDER_TEST_CHILD_DIRECTORY";

/// Builds a project with one pin from only a speech directory and a noise recording.
void createProjectWithPin(const WindowFixture& app, const fs::path& directory) {
    makeSyntheticRequest(directory);
    enterText(app.child<QDoubleSpinBox>("rank.number"), "8");
    enterText(app.child<QDoubleSpinBox>("iterations.number"), "12");
    dropFiles(app.window(), {directory / "speech"});
    dropFiles(app.window(), {directory / "noise.wav"});
    clickLabeledButton(app.window(), "Take them from the training audio");
    QVERIFY(app.waitUntilIdle());
    QVERIFY(app.session().snapshot()->scores.sdr.has_value());
    clickLabeledButton(app.window(), "Pin");
}

/// Auto-tunes, then exports the model and the heatmap to `directory`.
void autoTuneAndExport(const WindowFixture& app, const fs::path& directory) {
    QTest::keyClick(&app.window(), Qt::Key_4, Qt::ControlModifier);
    clickLabeledButton(app.window(), "Auto-tune");
    QVERIFY(app.waitUntilIdle());

    Pipeline pipeline;
    const Request& request = app.session().document().request();
    const Sweep expected = runGridSearch(pipeline, loadTuningSet(pipeline, request.inputs, request.settings),
                                         {request.settings, getSweepAxes(request.settings)});
    QCOMPARE(request.settings, expected.findBestPoint(&Scores::siSdr).settings);
    for (const SweepPoint& point : expected.points) {
        QCOMPARE(app.child<GridHeatmap>("map").value({point.position[0], point.position[1]}), *point.scores.siSdr);
    }
    QCOMPARE(app.child<NoticeBar>("tuneNotices").text("edge").isEmpty(),
             expected.getBoundaryWarnings(expected.findBestPoint()).empty());
    const Curve& current = app.child<CurvePlot>("tradeOff").curves().back();
    QCOMPARE(current.points.front().x(), expected.findBestPoint().tradeOff->residualNoiseDb);
    QCOMPARE(app.child<ScoreTable>("pins").rowCount(), 3);
    saveScreenshot(app.window(), "tune-job");

    scheduleFileSelection(directory / "tuned.npz");
    triggerMenuAction(app.window(), "Save model…");
    QVERIFY(app.waitUntilIdle());
    QVERIFY(loadModel(directory / "tuned.npz").speech.bases == app.session().snapshot()->model->speech.bases);
    triggerMenuAction(app.window(), app.child<GridHeatmap>("map").title() + "…");
    QVERIFY(waitUntil([&] { return app.child<QLabel>("figure.status").text().contains(" mm"); }));
    scheduleFileSelection(directory / "map.png");
    clickLabeledButton(app.child<QDialog>("figure.dialog"), "Export figure…");
    QVERIFY(waitUntil([&] { return !QImage(formatPath(directory / "map.png")).isNull(); }));
}

double measureTrackLoudness(const PlaybackTrack& track) {
    return *measureLevel(Eigen::Map<const Signal>(track.samples.get(), track.length) * track.gain, 16000).lufs;
}

} // namespace

class WindowTuningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void autoTuneThenExportModel() {
        const WindowFixture app;
        createProjectWithPin(app, app.temporaryDirectory().path());
        autoTuneAndExport(app, app.temporaryDirectory().path());
    }

    /// This function runs twice: as the test, and in the child process that the test kills.
    void projectIsRecoveredAfterProcessIsKilled() {
        if (const fs::path directory = toPath(qEnvironmentVariable(childDirectoryVariable)); !directory.empty()) {
            const WindowFixture app(directory / "state");
            createProjectWithPin(app, directory);
            QVERIFY(waitUntil([&] { return app.context().projectManager.isAutosaved(); }));
            saveProject({app.session().document().project()}, directory / "expected.sunder", IfExists::Fail);
            QVERIFY(waitUntil([] { return false; }));
        }
        const TemporaryDirectory sharedDirectory;
        QProcess childProcess;
        childProcess.setEnvironment(QProcess::systemEnvironment()
                                    << QString("%1=%2").arg(childDirectoryVariable, formatPath(sharedDirectory.path()))
                                    << "TMPDIR=" + formatPath(sharedDirectory.path()));
        childProcess.start(QCoreApplication::applicationFilePath(), getCurrentTestArguments());
        QVERIFY(waitUntil([&] { return fs::exists(sharedDirectory / "expected.sunder"); }));
        QVERIFY(!RecoveryFile::findOrphaned(sharedDirectory / "state/recovery")); // the child process holds the lock
        childProcess.kill();
        QVERIFY(childProcess.waitForFinished());
        {
            const WindowFixture app(sharedDirectory / "state");
            app.context().projectManager.findRecoveryFile();
            QVERIFY(waitUntil([&] { return !app.child<NoticeBar>("notices").text("recovery").isEmpty(); }));
            saveScreenshot(app.window(), "window-recovery");
            clickLabeledButton(app.window(), "Recover them");
            QVERIFY(app.waitUntilIdle());
            QCOMPARE(app.session().document().project(), loadProject(sharedDirectory / "expected.sunder").project);
            QVERIFY(app.window().isWindowModified());
            autoTuneAndExport(app, sharedDirectory.path());
        }
        QVERIFY(fs::is_empty(sharedDirectory / "state/recovery"));
    }

    void pinsAreComparedByDifferencePlotAndAtMatchedLoudness() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const SnapshotPtr pinned = app.session().snapshot();
        QTest::keyClick(&app.window(), Qt::Key_P);
        app.showView("tune");
        QVERIFY(app.waitUntilIdle());
        auto& map = app.child<GridHeatmap>("map");
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.mapToWidget(6, 0));
        QCOMPARE(app.session().document().settings().lambdaS, 0.5);
        QCOMPARE(app.session().document().settings().lambdaN, 0.0);
        // There is no sound server in this test: the window shows a notice and stays usable.
        QVERIFY(waitUntil([&] { return !app.child<NoticeBar>("documentNotices").text("device").isEmpty(); }));
        app.session().document().setMutedBases({0, 1, 2, 3, 4}); // much quieter
        QVERIFY(app.waitUntilIdle());

        const PlaybackController& playback = app.context().playback;
        QTest::keyClick(&map, Qt::Key_5);
        QCOMPARE(app.player().selectedTrack(), PlaybackController::FirstPin);
        const std::vector<PlaybackTrack>& tracks = playback.trackSet().tracks;
        QCOMPARE(tracks[PlaybackController::FirstPin].samples.get(), pinned->separation->speech.samples.data());
        QVERIFY(tracks[PlaybackController::FirstPin].gain < 0.9F * tracks[PlaybackController::Speech].gain);
        VERIFY_NEAR(measureTrackLoudness(tracks[PlaybackController::FirstPin]),
                    measureTrackLoudness(tracks[PlaybackController::Speech]), 0.05);
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.child<MatrixView>("difference").heatmap().values->mean() < 0);
        saveScreenshot(app.window(), "tune-pins");

        clickLabeledButton(app.window(), "Restore");
        QCOMPARE(app.session().document().request(), pinned->request);
        QVERIFY(app.waitUntilIdle());
        clickLabeledButton(app.window(), "Can I hear it?");
        QVERIFY(qobject_cast<AbxHost*>(&app.mainWindow().currentView()));
        app.showView("tune");
        clickLabeledButton(app.window(), "Remove");
        QVERIFY(app.session().pinned().empty());
    }

    void tradeOffIsInterpolatedBetweenGridPoints() {
        Sweep map{.axes = {{"lambda_s", {0, 1}}, {"lambda_n", {0, 0.4}}}};
        for (const int s : {0, 1}) {
            for (const int n : {0, 1}) {
                map.points.push_back(
                    {.position = {s, n}, .tradeOff = DistortionMetrics{-8.0 * n, -10.0 * s - 4.0 * s * n}});
            }
        }
        const DistortionMetrics interpolated = *interpolateTradeOff(map, {.lambdaS = 0.5, .lambdaN = 0.1});
        VERIFY_NEAR(interpolated.speechDistortionDb, -2, 1e-12);
        VERIFY_NEAR(interpolated.residualNoiseDb, -5.5, 1e-12);
        QVERIFY(!interpolateTradeOff(map, {.lambdaS = 1.5}));
    }

    void refinedMethodFillsEveryViewAndTunesStepCount() {
        const WindowFixture app;
        Request request = makeSyntheticRequest(app.temporaryDirectory().path());
        request.settings.method = Method::Refined;
        request.settings.windowSamples = 128;
        app.context().projectManager.createProject({request});
        for (const auto& [name, plot] : {std::pair{"separate", "cost"},
                                         {"bases", "bases.speech"},
                                         {"errors", "errors.speech.speech.errors"},
                                         {"tune", "sweepCurve"}}) {
            app.showView(name);
            QVERIFY(app.waitUntilIdle());
            QVERIFY2(!app.child<Plot>(plot).isEmpty(), name);
        }
        QCOMPARE(app.child<CurvePlot>("cost").curves().back().name, "Validation");
        Q_EMIT app.child<CurvePlot>("sweepCurve").picked(0, 1);
        QCOMPARE(app.session().document().settings().methodParameters.get("refinement_steps"), 150.0);
    }

    void markedRangesBecomeTrainingNoise() {
        const WindowFixture app;
        Signal samples = makeSyntheticNoise(4, 1);
        samples.segment(16000, 32000) += makeSyntheticSpeech(2, 2);
        const fs::path recordingPath = app.temporaryDirectory() / "memo.wav";
        writeAudio(recordingPath, {16000, samples}, IfExists::Fail);
        app.session().document().setSettings({.rank = 8, .iterations = 8}, {});
        dropFiles(app.child<QWidget>("Recording to separate"), {recordingPath});
        clickLabeledButton(app.window(), "Use the demo's speech");
        QVERIFY(app.waitUntilIdle());
        saveScreenshot(app.window(), "window-own-recording");

        auto& mixture = app.child<MatrixView>("mixture");
        for (const auto& [from, to] : {std::pair(3.2, 3.9), {0.1, 0.6}, {0.4, 0.9}}) {
            QTest::mousePress(&mixture, Qt::LeftButton, {}, mixture.mapToWidget(from, 4000));
            QVERIFY(app.waitUntilIdle()); // the previous mark's result arrives during this drag
            dragMouseTo(mixture, mixture.mapToWidget(to, 4000));
            QTest::mouseRelease(&mixture, Qt::LeftButton, {}, mixture.mapToWidget(to, 4000));
        }
        QVERIFY(app.waitUntilIdle());
        const std::vector<TimeRange> marks = app.context().inputs.noiseMarks();
        QCOMPARE(marks.size(), 2U);
        VERIFY_NEAR(marks[0].startSeconds, 0.1, 0.03);
        VERIFY_NEAR(marks[0].endSeconds, 0.9, 0.03);
        QVERIFY(app.session().snapshot()->separation->speech.samples.head(14000).norm() <
                samples.head(14000).norm() / 2);
        VERIFY_CONTAINS(app.child<ScoreTable>("scores").item(1, 1)->text().toStdString(), "reference");
        saveScreenshot(app.window(), "window-marked");
    }

    void unsavedChangesPromptAndMovedAudioIsRelinked() {
        const WindowFixture app;
        const fs::path audio = app.temporaryDirectory() / "audio";
        const fs::path file = app.temporaryDirectory() / "study.sunder";
        app.workbench().openRequest(makeSyntheticRequest(audio));
        QTest::keyClick(&app.window(), Qt::Key_P);
        scheduleMessageBoxAnswer(QMessageBox::Cancel);
        QVERIFY(!app.window().close());
        scheduleMessageBoxAnswer(QMessageBox::Save);
        scheduleFileSelection(file);
        triggerMenuAction(app.window(), "New project");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().document().project(), Project());

        const fs::path moved = app.temporaryDirectory() / "elsewhere";
        fs::rename(audio, moved);
        writeAudio(moved / "test-noise.wav", {16000, makeSyntheticNoise(2, 99)}, IfExists::Replace);
        triggerMenuAction(app.window(), formatPath(file));
        QVERIFY(app.waitUntilIdle());
        const auto& notices = app.child<NoticeBar>("documentNotices");
        VERIFY_CONTAINS(notices.text("links").toStdString(), "noise.wav is missing");
        clickLabeledButton(app.window(), "Relink…");
        saveScreenshot(*QApplication::activeModalWidget(), "window-relink");
        scheduleFileSelection(moved / "noise.wav");
        clickLabeledButton(app.window(), "Find the file…");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.session().pinned().at(0).snapshot);
        VERIFY_CONTAINS(notices.text("links").toStdString(), "test-noise.wav has changed");
        clickLabeledButton(app.window(), "Close");

        triggerMenuAction(app.window(), "Save project");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(notices.text("links"), "");
        QCOMPARE(loadProject(file).project, app.session().document().project());
        QVERIFY(app.window().close());
    }
};

SUNDER_REGISTER_TEST(WindowTuningTest)
#include "window_tuning_test.moc"
