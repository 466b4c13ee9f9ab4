#include "core/dataset/built_in_speech.h"
#include "core/features/project/project_file.h"
#include "tests/app/support/denoise_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/plots/matrix_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>
#include <QSlider>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class DenoiseAdaptationTest : public QObject {
    Q_OBJECT

    SoundServer server_;

    static bool dropRecordingWithFastSettings(const DenoiseFixture& app) {
        app.getDocument().setSettings({.rank = 8, .iterations = 4, .methodParameters = {{"adaptation_steps", 2}}}, {});
        return app.dropRecording(app.writeRecording());
    }

    static QList<QCheckBox*> listCheckBoxes(const DenoiseFixture& app) {
        QCoreApplication::processEvents();
        return app.child<QWidget>("adaptationPanel").findChildren<QCheckBox*>();
    }

    static void clickCheckBox(QCheckBox* checkBox) {
        QTest::mouseClick(checkBox, Qt::LeftButton, {}, {6, checkBox->height() / 2});
    }

private Q_SLOTS:
    void acceptedPausesAdaptModelUntilRemoved() {
        const DenoiseFixture app;
        QVERIFY(dropRecordingWithFastSettings(app));
        const Signal builtInSpeech = app.session().snapshot()->separation->speech.samples;
        clickLabeledButton(app.window(), "Adapt to this noise…");
        QVERIFY(app.waitUntilIdle());
        saveScreenshot(app.window(), "denoise-adaptation");
        const QList<QCheckBox*> checkBoxes = listCheckBoxes(app);
        QVERIFY(checkBoxes.size() >= 2);
        QTest::mouseClick(checkBoxes.front()->parentWidget()->findChild<QPushButton*>(), Qt::LeftButton);
        QVERIFY(app.player().isPlayingClip());
        clickCheckBox(checkBoxes.back());

        bool isResultAlwaysShown = true;
        const auto connection = connect(&app.session(), &Session::snapshotChanged, this, [&] {
            isResultAlwaysShown &= app.session().snapshot()->separation != nullptr;
        });
        clickLabeledButton(app.window(), "Adapt");
        const std::string pendingStatus = app.readLabel("modelStatus");
        const bool isIdle = app.waitUntilIdle();
        disconnect(connection);
        QVERIFY(isIdle && isResultAlwaysShown);
        QCOMPARE(pendingStatus, "Adapting…");
        const std::vector<TimeRange> marks = app.context().inputs.noiseMarks();
        QCOMPARE(std::ssize(marks), checkBoxes.size() - 1);
        QVERIFY(marks.front().startSeconds < 1 && marks.back().endSeconds < 6.5);
        const std::vector<RefinementLoss>& losses = app.session().snapshot()->model->refinement;
        QCOMPARE(losses.size(), 2U);
        VERIFY_CONTAINS(app.readLabel("modelStatus"),
                        losses[1].validation < losses[0].validation ? "Adapted to" : "no improvement");
        saveScreenshot(app.window(), "denoise-adapted");

        clickLabeledButton(app.window(), "Remove adaptation");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.readLabel("modelStatus"), "");
        QVERIFY(app.session().snapshot()->separation->speech.samples == builtInSpeech);
    }

    void markedRangesAndFilesMustTotalOneSecond() {
        const DenoiseFixture app;
        QVERIFY(dropRecordingWithFastSettings(app));
        clickLabeledButton(app.window(), "Adapt to this noise…");
        QVERIFY(app.waitUntilIdle());
        std::ranges::for_each(listCheckBoxes(app), clickCheckBox);
        auto& before = app.child<MatrixView>("before");
        dragMouse(before, before.mapToWidget(0.2, 4000), before.mapToWidget(0.7, 4000));
        QVERIFY(!findButton(app.window(), "Adapt").isEnabled());
        VERIFY_CONTAINS(app.readLabel("adaptationSummary"), "at least 1 s");
        const fs::path noiseFile = app.writeRecording("fan.wav", makeSyntheticNoise(2, 3));
        scheduleFileSelection(noiseFile);
        clickLabeledButton(app.window(), "Add noise files…");
        QVERIFY(app.getDocument().inputs().noise.empty());
        clickLabeledButton(app.window(), "Adapt");
        const std::vector<AudioFileRef> noise = app.getDocument().inputs().noise;
        QCOMPARE(noise.size(), 2U);
        VERIFY_NEAR(noise.front().range.value().endSeconds, 0.7, 0.03);
        QCOMPARE(noise.back().path, noiseFile);

        QVERIFY(app.dropRecording(app.writeRecording("other.wav", DenoiseFixture::makeNoisySamples(2))));
        QVERIFY(app.getDocument().inputs().noise.empty());
    }

    void creTakesTwoClicksAndItsProjectOpensUnderAnotherPrefix() {
        const DenoiseFixture app;
        QVERIFY(dropRecordingWithFastSettings(app));
        clickLabeledButton(app.window(), "Research controls");
        app.child<QComboBox>("method.choice").setCurrentText("CRE");
        QVERIFY(app.waitUntilIdle());
        saveScreenshot(app.window(), "denoise-cre-next-step");
        for (const char* label : {"Built-in speech (many voices, synthetic)", "Use the recording's pauses"}) {
            clickLabeledButton(app.window(), label);
            QVERIFY(app.waitUntilIdle());
        }
        QVERIFY(app.session().snapshot()->separation && app.child<QSlider>("lambda_s.slider").isVisible());
        const Inputs inputs = app.getDocument().inputs();
        QCOMPARE(inputs.speech.size(), findBuiltInSpeech().training.size());
        QCOMPARE(inputs.validationSpeech.size(), findBuiltInSpeech().validation.size());

        LinkedProject linked{app.getDocument().project()};
        linked.fingerprints = computeCurrentFingerprints(linked, app.session().pipeline());
        for (const auto* sources : {&inputs.speech, &inputs.validationSpeech}) {
            for (const AudioFileRef& source : *sources) {
                const fs::path missingPath =
                    app.temporaryDirectory() / "prefix" / source.path.lexically_normal().relative_path();
                linked = relinkPath(std::move(linked), source.path, missingPath);
            }
        }
        QVERIFY(linked.project.request.inputs != inputs);
        saveProject(linked, app.temporaryDirectory() / "moved.sunder", IfExists::Fail);
        app.context().projectManager.open(app.temporaryDirectory() / "moved.sunder");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.context().projectManager.title(), "moved");
        QCOMPARE(app.getDocument().inputs(), inputs);
        QCOMPARE(app.child<NoticeBar>("documentNotices").text("links"), "");
    }
};

SUNDER_REGISTER_TEST(DenoiseAdaptationTest)
#include "denoise_adaptation_test.moc"
