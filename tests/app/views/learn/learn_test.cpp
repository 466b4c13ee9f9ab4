#include "app/audio/player.h"
#include "app/views/learn/lesson_text.h"
#include "app/views/learn/typeset.h"
#include "core/audio/audio_file.h"
#include "tests/app/support/lesson_driver.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"

#include <QtWidgets>

using namespace sunder;
using namespace sunder::test;

namespace {

QString getLessonNotice(const LessonDriver& driver) {
    return driver.app().child<NoticeBar>("learn.notices").text("lesson");
}

void pressLessonKey(const LessonDriver& driver, Qt::Key key) {
    QTest::keyClick(driver.app().window().windowHandle(), key);
    driver.waitUntilIdle();
}

void clickLearnButton(const LessonDriver& driver, const QString& name) {
    QTest::mouseClick(&driver.app().child<QPushButton>(name), Qt::LeftButton);
}

} // namespace

class LearnTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void formulasAreLaidOutInTwoDimensions() {
        const auto layOut = [](std::string_view tex) { return typesetFormula(parseFormula(tex), 20); };
        QVERIFY(layOut(R"(\frac{x}{x})").ascent > 1.8 * layOut("x").ascent && layOut(R"(\frac{x}{x})").descent > 8);
        QVERIFY(layOut("x^2").ascent > layOut("x2").ascent && layOut("x^2").width < layOut("x2").width);
        QVERIFY(layOut("x_i").descent > layOut("xi").descent + 2);
        QVERIFY(layOut(R"(\left(\frac{x}{x}\right))").ascent > layOut(R"(\frac{x}{x})").ascent);
        QVERIFY(layOut("x").highlights.isEmpty() &&
                layOut(R"(\boxed{x})").highlights.contains(layOut(R"(\boxed{x})").glyphs));
    }

    void customLessonCanBeOpenedAnsweredAndReset() {
        const LessonDriver driver;
        const auto file = driver.app().temporaryDirectory() / "mine.md";
        const auto open = [&](const std::string& rank) {
            writeFile(file,
                      "# Mine\n\n$$\\hat{x} = \\sqrt{\\sum_k \\left( \\frac{a_k^2}{b} \\right)}$$\n\n> Which?\n>\n"
                      "> - [ ] This\n> - [x] That\n>\n> Because.\n\n```panel factorisation\nrank: " +
                          rank + "\n```\n",
                      IfExists::Replace);
            scheduleFileSelection(file);
            driver.clickButton("Open a lesson…");
        };
        open("many");
        QVERIFY2(getLessonNotice(driver).contains("mine.md, line 13: "), qPrintable(getLessonNotice(driver)));
        QVERIFY(driver.getText().startsWith("1. Sound"));
        open("2");
        QVERIFY(getLessonNotice(driver).isEmpty() && driver.getText().startsWith("Mine") &&
                !driver.getText().contains("Because."));

        auto& text = driver.app().child<LessonText>("learn.text");
        text.setFocus();
        pressLessonKey(driver, Qt::Key_Tab);
        pressLessonKey(driver, Qt::Key_Return);
        QVERIFY2(driver.getText().contains("Not quite.") && driver.getText().contains("Because."),
                 qPrintable(driver.getText()));
        saveScreenshot(driver.app().window(), "own-lesson");
        const double error = driver.getReadout("Error");
        driver.enterValue("rank", 1);
        QVERIFY(driver.getReadout("Error") > error);
        driver.clickButton("Reset");
        QCOMPARE(driver.getReadout("Error"), error);
        QVERIFY(!driver.getText().contains("Because."));
    }

    void remoteKeysControlPresentation() {
        const LessonDriver driver;
        const auto& text = driver.app().child<LessonText>("learn.text");
        const int normalHeight = text.fontMetrics().height();
        pressLessonKey(driver, Qt::Key_F5);
        QVERIFY(driver.app().window().isFullScreen() && !driver.app().window().menuBar()->isVisible());
        QVERIFY(text.fontMetrics().height() > 1.4 * normalHeight);
        driver.app().window().setGeometry(0, 0, 1280, 720);
        for (int press = 0; press < 20 && !driver.getText().contains("enough cycles"); ++press) {
            pressLessonKey(driver, press % 2 == 0 ? Qt::Key_PageDown : Qt::Key_Right);
        }
        QCOMPARE(driver.view().step(), 1);
        saveScreenshot(driver.app().window(), "presenting");
        pressLessonKey(driver, Qt::Key_Period);
        QVERIFY(!text.isVisible());
        pressLessonKey(driver, Qt::Key_PageDown);
        QVERIFY(text.isVisible() && driver.view().step() == 1);
        pressLessonKey(driver, Qt::Key_PageUp);
        QCOMPARE(driver.view().step(), 0);
        pressLessonKey(driver, Qt::Key_Escape);
        QVERIFY(!driver.app().window().isFullScreen() && driver.app().window().menuBar()->isVisible());
        QCOMPARE(text.fontMetrics().height(), normalHeight);
        for (int press = 0; press < 3; ++press) {
            pressLessonKey(driver, Qt::Key_PageDown);
        }
        QVERIFY(driver.getText().startsWith("2. "));
    }

    void userAudioFileIsUsedAndOpensAsProject() {
        const LessonDriver driver;
        driver.openLesson(5);
        const double demoSdr = driver.getReadout("SDR");
        driver.clickButton("Your own audio");
        for (const double seconds : {2, 6}) {
            writeAudio(driver.app().temporaryDirectory() / "fan.wav", {44100, makeSyntheticNoise(seconds, 1, 44100)},
                       IfExists::Replace);
            scheduleFileSelection(driver.app().temporaryDirectory() / "fan.wav");
            clickLearnButton(driver, "learn.noise.open");
            driver.waitUntilIdle();
            QCOMPARE(getLessonNotice(driver).contains("fan.wav: is too short"), seconds < 5);
            QCOMPARE(driver.getReadout("SDR") == demoSdr, seconds < 5);
        }
        const double userAudioSdr = driver.getReadout("SDR");
        driver.clickButton("Open in the workbench");
        const Snapshot& result = *driver.app().session().snapshot();
        QVERIFY(!driver.view().isVisible());
        QCOMPARE(result.scores.sdr.value(), userAudioSdr);
        const Inputs& inputs = result.request.inputs;
        QVERIFY(inputs.noise[0].range->endSeconds <= inputs.validationNoise[0].range->startSeconds);
        QVERIFY(inputs.validationNoise[0].range->endSeconds <= inputs.testNoise->range->startSeconds);
    }

    void playsClipsAndOpensMicrophoneOnlyOnClick() {
        const LessonDriver driver;
        server_.startRecording();
        driver.clickButton("The sound");
        QVERIFY(waitUntil([&] { return server_.readRecording().size() > 4000; }));

        driver.selectChoice("sound", "The speech");
        driver.clickButton("Your own audio");
        QCOMPARE(server_.countMicrophoneStreams(), 0);
        clickLearnButton(driver, "learn.speech.record");
        QVERIFY(waitUntil([&] { return server_.countMicrophoneStreams() == 1; }));
        server_.playToMicrophone(
            Signal(0.25F * (Signal::LinSpaced(320000, 0, 319999) * (std::numbers::pi_v<float> / 4)).array().sin()));
        QVERIFY(waitUntil([&] { return driver.app().child<QProgressBar>("learn.speech.level").value() == -12; }));
        saveScreenshot(driver.app().window(), "recording");
        const auto& name = driver.app().child<QLabel>("learn.speech.name");
        const auto seconds = [&] { return name.text().section(' ', 1, 1).toDouble(); };
        QVERIFY(waitUntil([&, from = seconds()] { return seconds() > from + 5.2 || name.text().endsWith(".wav"); }));
        if (!name.text().endsWith(".wav")) {
            clickLearnButton(driver, "learn.speech.record");
        }
        QVERIFY(waitUntil([&] { return name.text().endsWith(".wav") && server_.countMicrophoneStreams() == 0; }));
        driver.waitUntilIdle();
        const HeatmapData picture = driver.getItem<Scene::Heatmap>(2).data;
        Index bin = 0;
        picture.values->rowwise().sum().maxCoeff(&bin);
        QCOMPARE(static_cast<double>(bin) * picture.rows.step, 2000);
        std::filesystem::remove(name.text().toStdString());

        clickLearnButton(driver, "learn.noise.record");
        QVERIFY(waitUntil([&] { return server_.countMicrophoneStreams() == 1; }));
        driver.app().showView("separate");
        QVERIFY(waitUntil([&] { return server_.countMicrophoneStreams() == 0; }));
    }

private:
    SoundServer server_;
};

SUNDER_REGISTER_TEST(LearnTest)
#include "learn_test.moc"
