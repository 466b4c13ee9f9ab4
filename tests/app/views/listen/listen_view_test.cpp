#include "app/views/common/quick_abx.h"
#include "app/views/common/trial_panel.h"
#include "core/features/listening/analysis.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/stimulus_source.h"
#include "core/io/files.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/category_plot.h"
#include "widgets/text.h"

#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSlider>
#include <QSpinBox>
#include <QTableView>

// Every rating here is synthetic: a script derives it from the plan.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

const QString syntheticListenerCode = "Synthetic 1";

void pressTrialKey(int key, int repeatCount = 1) {
    for (int repeat = 0; repeat < repeatCount; ++repeat) {
        QTest::keyClick(QApplication::focusWidget(), static_cast<Qt::Key>(key));
    }
}

/// The score decreases with the index `condition`, except that the reference gets 100.
int computeScriptedScore(const TestPlan& plan, int condition) {
    return plan.conditions[condition] == referenceName ? 100 : 80 - 10 * condition;
}

/// Enters the response to `trial` with the keyboard.
void enterTrialResponse(const TestPlan& plan, const Trial& trial) {
    const std::vector<int>& conditions = trial.conditionIndices;
    if (plan.options.kind == TestKind::Mushra) {
        pressTrialKey(Qt::Key_R);
        for (const int condition : conditions | std::views::drop(1)) {
            pressTrialKey(Qt::Key_Right);
            pressTrialKey(Qt::Key_PageUp, computeScriptedScore(plan, condition) / 10);
        }
    } else if (plan.options.kind == TestKind::ThreeScale) {
        for (const int key :
             {+Qt::Key_Space, Qt::Key_0 + computeScriptedScore(plan, conditions[0]) / 20, +Qt::Key_2, +Qt::Key_1}) {
            pressTrialKey(key);
        }
    } else {
        const bool choosesFirst =
            plan.options.kind == TestKind::Abx ? conditions[2] == conditions[0] : conditions[0] < conditions[1];
        for (const int key : {Qt::Key_A, Qt::Key_B, Qt::Key_X, choosesFirst ? Qt::Key_1 : Qt::Key_2}) {
            pressTrialKey(key);
        }
    }
}

/// Returns all text in `window` that is visible or exposed to a screen reader.
QString collectExposedText(QWidget& window) {
    QString text = window.windowTitle();
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (const QAccessibleInterface* accessible = QAccessible::queryAccessibleInterface(widget);
            widget->isVisible()) {
            text += widget->toolTip() + widget->whatsThis() + widget->property("text").toString();
            for (const auto part : {QAccessible::Name, QAccessible::Description, QAccessible::Value}) {
                text += '\n' + accessible->text(part);
            }
            text += widget->inherits("sunder::Plot") ? "a plot" : "";
        }
    }
    return text;
}

} // namespace

class ListenViewTest : public QObject {
    Q_OBJECT

    SoundServer server_;
    TemporaryDirectory outputDirectory_;
    std::optional<WindowFixture> fixture_;
    TestPlan plan_;

    [[nodiscard]] QWidget& window() const { return fixture_->window(); }

    template <class T>
    T& findVisibleChild(const QString& objectName) const {
        const QList<T*> children = window().findChildren<T*>(objectName);
        const auto found = std::ranges::find_if(children, &QWidget::isVisible);
        if (found == children.end()) {
            qFatal("%s is not shown", qPrintable(objectName));
        }
        return **found;
    }

    void pinTwoResults() {
        QVERIFY(fixture_->openSyntheticProject());
        Document& document = fixture_->session().document();
        for (const double lambda : {0.1, 0.6}) {
            Settings settings = document.settings();
            settings.lambdaS = lambda;
            document.setSettings(settings, "λS");
            document.pin();
        }
        QVERIFY(fixture_->waitUntilIdle());
    }

    void buildTest(TestKind kind) {
        const QString name = QString("Synthetic %1").arg(testCount_++);
        fixture_->child<QLineEdit>("testName").setText(name);
        fixture_->child<QComboBox>("testKind").setCurrentText(toQString(getTestKindInfo(kind).label));
        fixture_->child<QSpinBox>("testAbxTrials").setValue(5);
        scheduleFileSelection(outputDirectory_.path());
        clickLabeledButton(window(), "Build the test…");
        QVERIFY(fixture_->waitUntilIdle());
        plan_ = readTestPlan(outputDirectory_ / name.toStdString());
    }

    void buildFromPins(TestKind kind) {
        pinTwoResults();
        fixture_->showView("listen");
        const fs::path additionalSpeech = fixture_->temporaryDirectory() / "more.wav";
        fs::copy(fixture_->session().document().inputs().testSpeech->path, additionalSpeech);
        dropFiles(findVisibleChild<QWidget>("moreSpeech"), {additionalSpeech});
        buildTest(kind);
    }

    void startSession() {
        clickLabeledButton(window(), "Take the test");
        enterText(findVisibleChild<QLineEdit>("listenerCode"), syntheticListenerCode);
        QVERIFY(fixture_->waitUntilIdle());
    }

    void completeTrials(std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            QVERIFY(!findVisibleChild<QPushButton>("nextTrial").isEnabled());
            enterTrialResponse(plan_, trial);
            const QString text = collectExposedText(window());
            for (const char* forbiddenText : {"CRE", "λ", "mixture", "anchor", "SDR", "item0", ".wav", "a plot"}) {
                QVERIFY2(!text.contains(forbiddenText), forbiddenText);
            }
            QVERIFY2(findVisibleChild<QPushButton>("nextTrial").isEnabled(),
                     qPrintable(findVisibleChild<QLabel>("trialMissing").text()));
            saveScreenshot(window(), "listen-trial-" + toQString(getTestKindInfo(plan_.options.kind).key));
            pressTrialKey(Qt::Key_Return);
            QVERIFY(fixture_->waitUntilIdle());
        }
    }

    void activateMainWindow() const {
        window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window()));
    }

    void enterBriefing() {
        clickLabeledButton(window(), "Instructions, consent, questions…");
        auto& dialog = findVisibleChild<QDialog>("briefingDialog");
        QTest::keyClicks(&findVisibleChild<QPlainTextEdit>("briefing.instructions"), "Sit in a <b>quiet</b> room.");
        writeFile(outputDirectory_ / "consent.txt", "\xEF\xBB\xBFThis is a synthetic study.\r\nYou may stop.\r\n",
                  IfExists::Replace);
        scheduleFileSelection(outputDirectory_ / "consent.txt");
        QTest::mouseClick(&findVisibleChild<QPushButton>("briefing.consent.load"), Qt::LeftButton);
        auto& questions = findVisibleChild<QPlainTextEdit>("briefing.questions");
        QTest::keyClicks(&questions, "Age [18..");
        QVERIFY(!findButton(dialog, "OK").isEnabled());
        QVERIFY(findVisibleChild<QLabel>("briefing.message").text().startsWith("Question 1"));
        for (const char* line : {"99]", "Hearing [normal | impaired]", "Headphones (optional)"}) {
            QTest::keyClicks(&questions, line);
            QTest::keyClick(&questions, Qt::Key_Return);
        }
        saveScreenshot(dialog, "listen-briefing-editor");
        QVERIFY(dialog.width() <= 1280 && dialog.height() <= 720);
        clickLabeledButton(dialog, "OK");
        activateMainWindow();
    }

    int testCount_ = 0;

private Q_SLOTS:
    void init() {
        fixture_.emplace();
        activateMainWindow();
    }

    void cleanup() { fixture_.reset(); }

    void buildsRunsResumesAndAnalyzesTest_data() {
        QTest::addColumn<int>("kindNumber");
        QTest::addColumn<QList<double>>("expectedValues");
        QTest::newRow("mushra") << +std::to_underlying(TestKind::Mushra) << QList<double>{80, 70, 60, 100, 40, 30};
        QTest::newRow("abx") << +std::to_underlying(TestKind::Abx) << QList<double>{1, 1};
        QTest::newRow("preference") << +std::to_underlying(TestKind::Preference) << QList<double>{1, 0.5, 0};
        QTest::newRow("three-scale") << +std::to_underlying(TestKind::ThreeScale) << QList<double>{4, 3, 3, 5};
    }

    void buildsRunsResumesAndAnalyzesTest() {
        QFETCH(const int, kindNumber);
        QFETCH(const QList<double>, expectedValues);
        buildFromPins(static_cast<TestKind>(kindNumber));
        QCOMPARE(plan_.items.size(), 2U);
        saveScreenshot(window(), "listen-built");
        const std::vector<Trial> trials = makeListenerTrials(plan_, syntheticListenerCode.toStdString());
        const std::size_t completedCount = makeTrainingTrials(plan_).size() + 1;
        startSession();
        completeTrials(std::span(trials).first(completedCount));

        // The response is saved while the window is open, and closing the window saves nothing more.
        QVERIFY(ListenerSession(plan_, syntheticListenerCode.toStdString()).trial() == trials[completedCount]);
        enterTrialResponse(plan_, trials[completedCount]);
        init();
        fixture_->showView("listen");
        scheduleFileSelection(plan_.directory);
        clickLabeledButton(window(), "Open test…");
        QVERIFY(fixture_->waitUntilIdle());
        scheduleMessageBoxAnswer(QMessageBox::No);
        startSession();
        QCOMPARE(findVisibleChild<QLabel>("listenerSessionMessage").text(), "Enter another code.");
        scheduleMessageBoxAnswer(QMessageBox::Yes);
        enterText(findVisibleChild<QLineEdit>("listenerCode"), syntheticListenerCode);
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(QTest::qWaitForWindowActive(&window()));
        QVERIFY(findVisibleChild<QLabel>("trialHeading").text().startsWith("Trial 2 of"));
        completeTrials(std::span(trials).subspan(completedCount));
        QVERIFY(findVisibleChild<QLabel>("listenerSessionMessage").text().contains("finished"));
        saveScreenshot(window(), "listen-finished");

        clickLabeledButton(window(), "Stop (Esc)");
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(findVisibleChild<QLabel>("listeningHeadline").text().contains("1 listener."));
        const auto& values = findVisibleChild<CategoryPlot>("listeningPlot").series().at(0).values;
        QCOMPARE(std::ranges::to<QList<double>>(values | std::views::transform(&CategoryValue::value)), expectedValues);
        QVERIFY(findVisibleChild<QLabel>("listeningFindings").text().contains(toQString(plan_.conditions.front())));
        auto& table = findVisibleChild<QTableView>("listeningTable");
        table.setFocus();
        QApplication::clipboard()->clear();
        QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->text().contains(toQString(plan_.conditions.front())));
        saveScreenshot(window(), QString("listen-results-") + QTest::currentDataTag());
        for (const auto& [label, suffix] : {std::pair{"Export report…", " report/report.html"},
                                            {"Export for webMUSHRA…", " for webMUSHRA/configs"}}) {
            scheduleFileSelection(outputDirectory_.path());
            clickLabeledButton(window(), label);
            QVERIFY(fixture_->waitUntilIdle());
            QVERIFY(fs::exists(outputDirectory_ / (plan_.options.name + suffix)));
        }
    }

    void playsStimuliAndPausesOnDeviceLoss() {
        fixture_->showView("listen");
        const Inputs inputs = makeSyntheticRequest(fixture_->temporaryDirectory().path()).inputs;
        fixture_->child<QComboBox>("testSource").setCurrentText("Audio files");
        fixture_->child<QWidget>("testTraining").setProperty("checked", false);
        dropFiles(findVisibleChild<QWidget>("testReference"), {inputs.testSpeech->path});
        scheduleFileSelection(inputs.testNoise->path);
        clickLabeledButton(window(), "Add files…");
        buildTest(TestKind::Mushra);
        saveScreenshot(window(), "listen-files");
        startSession();

        const Trial trial = makeListenerTrials(plan_, syntheticListenerCode.toStdString()).front();
        const auto buttonIndex = std::ranges::find(trial.conditionIndices, 0) - trial.conditionIndices.begin();
        const Signal stimulus = loadStimulus(plan_, trial.item, 0);
        server_.startRecording();
        pressTrialKey(Qt::Key_0 + static_cast<int>(buttonIndex));
        QVERIFY(waitUntil(
            [&] { return std::ranges::contains_subrange(server_.readRecording(), stimulus.segment(2000, 16)); }));
        for (int stimulusIndex = 1; stimulusIndex < std::ssize(trial.conditionIndices); ++stimulusIndex) {
            QCOMPARE(findVisibleChild<QSlider>(QString("score%1").arg(stimulusIndex)).isEnabled(),
                     stimulusIndex == buttonIndex);
        }
        pressTrialKey(Qt::Key_PageUp, 3);
        const Player& player = findVisibleChild<TrialPanel>({}).player();
        pressTrialKey(Qt::Key_BracketLeft);
        pressTrialKey(Qt::Key_BracketRight);
        VERIFY_NEAR(player.range()->endSeconds - player.range()->startSeconds, 0.5, 1e-9);

        server_.unplugOutput();
        QVERIFY(waitUntil([&] { return !findVisibleChild<QWidget>("trialBody").isEnabled(); }));
        QVERIFY(!player.isPlaying());
        saveScreenshot(window(), "listen-paused");
        server_.plugInOutput();
        pressTrialKey(Qt::Key_Return);
        QVERIFY(waitUntil([&] { return findVisibleChild<QWidget>("trialBody").isEnabled(); }));
        QCOMPARE(findVisibleChild<QSlider>(QString("score%1").arg(buttonIndex)).value(), 30);

        // A response that cannot be saved remains in the form.
        pressTrialKey(Qt::Key_1);
        for (std::size_t stimulusIndex = 1; stimulusIndex < trial.conditionIndices.size(); ++stimulusIndex) {
            pressTrialKey(Qt::Key_End);
            pressTrialKey(Qt::Key_Right);
        }
        fs::remove(plan_.answersDirectory());
        pressTrialKey(Qt::Key_Return);
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(findVisibleChild<QLabel>("listenerSessionError").text().contains("not saved"));
        fs::create_directory(plan_.answersDirectory());
        pressTrialKey(Qt::Key_Return);
        QVERIFY(fixture_->waitUntilIdle());
        QCOMPARE(analyzeListeningFiles({&plan_.directory, 1}).responses.records.size(),
                 trial.conditionIndices.size() - 1);
    }

    void concurrentResponseIsNotOverwritten() {
        fixture_->showView("listen");
        fixture_->child<QWidget>("testTraining").setProperty("checked", false);
        buildFromPins(TestKind::Abx);
        ListenerSession other(plan_, syntheticListenerCode.toStdString());
        const Trial trial = other.trial();
        scheduleMessageBoxAnswer(QMessageBox::Yes); // the code is in use, although it has no answers yet
        startSession();
        QVERIFY(QTest::qWaitForWindowActive(&window()));
        for (int count = 0; count < 3; ++count) {
            QVERIFY(other.submitResponse({.values = {0}, .comment = "other window"}));
        }
        enterTrialResponse(plan_, trial);
        pressTrialKey(Qt::Key_Return);
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(findVisibleChild<QLabel>("listenerSessionError").text().contains("Another window"));
        QVERIFY(findVisibleChild<QLabel>("trialHeading").text().startsWith("Trial 4 of"));
        saveScreenshot(window(), "listen-two-windows");
        const std::vector<ResponseRecord> saved = analyzeListeningFiles({&plan_.directory, 1}).responses.records;
        QCOMPARE(std::ranges::count(saved, "other window", &ResponseRecord::comment), 3);
    }

    void briefingPrecedesTrialsOnce() {
        fixture_->showView("listen");
        enterBriefing();
        buildFromPins(TestKind::Abx);
        QCOMPARE(plan_.options.briefing.consent, "This is a synthetic study.\nYou may stop.");
        QCOMPARE(window().size(), QSize(1280, 720));
        startSession();
        QCOMPARE(findVisibleChild<QPlainTextEdit>("briefingText").toPlainText(), "Sit in a <b>quiet</b> room.");
        saveScreenshot(window(), "listen-instructions");
        clickLabeledButton(window(), "Continue");
        saveScreenshot(window(), "listen-consent");
        pressTrialKey(Qt::Key_Return); // must not count as consent
        clickLabeledButton(window(), "I decline");
        QVERIFY(findVisibleChild<QLabel>("listenerSessionMessage").text().contains("nothing was recorded"));
        QVERIFY(fs::is_empty(plan_.answersDirectory()));

        enterText(findVisibleChild<QLineEdit>("listenerCode"), syntheticListenerCode);
        QVERIFY(fixture_->waitUntilIdle());
        pressTrialKey(Qt::Key_Tab);
        pressTrialKey(Qt::Key_Return);
        clickLabeledButton(window(), "I consent");
        enterText(findVisibleChild<QLineEdit>("question1"), "7");
        QCOMPARE(findVisibleChild<QLabel>("question1Error").text(), "Enter a number from 18 to 99.");
        saveScreenshot(window(), "listen-questionnaire");
        QCOMPARE(window().size(), QSize(1280, 720));
        QVERIFY(fs::is_empty(plan_.answersDirectory()));
        QTest::keyClick(&findVisibleChild<QComboBox>("question2"), Qt::Key_Down);
        enterText(findVisibleChild<QLineEdit>("question1"), "31");
        QVERIFY(fixture_->waitUntilIdle());

        // The session stops before its first response, and resumes without the briefing.
        clickLabeledButton(window(), "Stop (Esc)");
        scheduleMessageBoxAnswer(QMessageBox::Yes);
        enterText(findVisibleChild<QLineEdit>("listenerCode"), syntheticListenerCode);
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(QTest::qWaitForWindowActive(&window()));
        const std::vector<Trial> trials = makeListenerTrials(plan_, syntheticListenerCode.toStdString());
        completeTrials(std::span(trials).first(2));
        const QuestionnaireSummary summary = analyzeListeningFiles({&plan_.directory, 1}).questionnaire;
        QCOMPARE(summary.consentCount, 1);
        QCOMPARE(summary.questions.at(0).median, 31.0);
        QCOMPARE(summary.questions.at(1).choiceCounts.at(0).second, 1);
    }

    void typedCommandJoinsPins() {
        pinTwoResults();
        fixture_->showView("listen");
        clickLabeledButton(window(), "Add an external system…");
        QTest::keyClicks(&findVisibleChild<QLineEdit>("system.source"), "cp {input} {output}");
        clickLabeledButton(findVisibleChild<QDialog>("systemDialog"), "Add");
        activateMainWindow();
        QVERIFY(fixture_->waitUntilIdle());
        saveScreenshot(window(), "listen-external-system");
        buildTest(TestKind::Mushra);
        QCOMPARE(plan_.conditions.at(2), "cp");
        // The command copies its input, so it scores like the untouched mixture.
        VERIFY_NEAR(plan_.items.at(0).stimuli.at(2).sdr, plan_.items.at(0).stimuli.at(3).sdr, 0.01);
    }

    void projectCommandRunsOnlyAfterConfirmation() {
        QVERIFY(fixture_->openSyntheticProject());
        const fs::path marker = fixture_->temporaryDirectory() / "marker";
        const ExternalSystem system{.name = "copy",
                                    .command = "sh -c 'cp $0 $1; echo >> " + marker.string() + "' {input} {output}"};
        Document& document = fixture_->session().document();
        document.addPins({{"copy", makeExternalSystemPin(document.request(), system).request}}, "Pin");
        fixture_->showView("listen");
        fixture_->child<QLineEdit>("testName").setText("Confirmed");
        for (const bool confirms : {false, true}) {
            QVERIFY(fixture_->waitUntilIdle());
            clickLabeledButton(window(), "Build the test…");
            QVERIFY(findVisibleChild<QPlainTextEdit>("commands").toPlainText().contains(toQString(system.command)));
            QVERIFY(!fs::exists(marker));
            auto& button = findButton(findVisibleChild<QDialog>("commandConfirmation"), confirms ? "Run" : "Cancel");
            if (confirms) {
                scheduleFileSelection(outputDirectory_.path());
            }
            QTest::mouseClick(&button, Qt::LeftButton);
        }
        QVERIFY(waitUntil([&] { return fs::exists(outputDirectory_ / "Confirmed"); }));
        QVERIFY(fixture_->waitUntilIdle());
        QVERIFY(fs::exists(marker));
    }

    void showsFourScalesAndFileWarnings() {
        fixture_->showView("listen");
        writeFile(outputDirectory_ / "lss.csv",
                  "trial_id,stimuli_rating1,stimuli_rating2,stimuli_rating3,stimuli_rating4,stimuli\n"
                  "i,1,2,3,7,cre\ni,2,3,4,5,standard\nj,1,2",
                  IfExists::Fail);
        scheduleFileSelection(outputDirectory_ / "lss.csv");
        clickLabeledButton(window(), "Open ratings…");
        QVERIFY(fixture_->waitUntilIdle());
        QCOMPARE(findVisibleChild<CategoryPlot>("listeningPlot").series().at(3).values.at(0).value, 7.0);
        QVERIFY(collectExposedText(window()).contains("row 4 is truncated"));
        saveScreenshot(window(), "listen-four-scales");
    }

    void quickAbxReportsExactPValue() {
        pinTwoResults();
        const auto& pins = fixture_->session().pinned();
        fixture_->workbench().startQuickAbx(pins[0], pins[1]);
        QVERIFY(fixture_->waitUntilIdle());
        const QSignalSpy finished(&findVisibleChild<QuickAbx>({}), &QuickAbx::finished);
        for (int trial = 0; trial < 16; ++trial) {
            QVERIFY(finished.isEmpty() && !collectExposedText(window()).contains("CRE"));
            for (const int key : {Qt::Key_A, Qt::Key_B, Qt::Key_X, Qt::Key_1, Qt::Key_Return}) {
                pressTrialKey(key);
            }
        }
        QCOMPARE(finished.size(), 1);
        QCOMPARE(finished[0][2].toDouble(), computeBinomialTail(finished[0][0].toInt(), 16));
        QVERIFY(findVisibleChild<QLabel>("abxVerdict").text().contains(pins[1].name));
        saveScreenshot(window(), "listen-quick-abx");
    }

    // Must run last, because the sound server is not restarted.
    void sessionDoesNotStartWithoutAudioDevice() {
        buildFromPins(TestKind::Abx);
        server_.crash();
        startSession();
        QVERIFY(findVisibleChild<QLabel>("listenerSessionMessage").text().contains("cannot start"));
    }
};

SUNDER_REGISTER_TEST(ListenViewTest)
#include "listen_view_test.moc"
