#include "app/session/application_context.h"
#include "app/views/common/system_dialogs.h"
#include "core/audio/audio_file.h"
#include "core/features/project/project_file.h"
#include "core/features/project/segments.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include <format>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class SystemPinsTest : public QObject {
    Q_OBJECT

    static Pin makeSystemPin(Request request, const ExternalSystem& system) {
        request.system = system;
        return {system.name, request};
    }

    /// A command that copies its input, after running the shell statement `prologue`.
    static std::string makeCopyCommand(const fs::path& script, const std::string& prologue) {
        writeFile(script, prologue + "\ncp \"$1\" \"$2\"\n", IfExists::Fail);
        return std::format("sh '{}' {{input}} {{output}}", script.string());
    }

    static std::string readNotice(const WindowFixture& app, const QString& id) {
        return app.child<NoticeBar>("documentNotices").text(id).toStdString();
    }

    /// Deletes closed dialogs and activates the window, as an event loop and a window manager would.
    static bool returnToWindow(const WindowFixture& app) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        app.window().activateWindow();
        return QTest::qWaitForWindowActive(&app.window()) && app.waitUntilIdle();
    }

    static bool waitForPinTrack(const WindowFixture& app, int pinIndex) {
        return QTest::qWaitFor([&] { return app.context().playback.hasTrack(PlaybackController::FirstPin + pinIndex); },
                               60'000);
    }

private Q_SLOTS:
    void typedCommandIsValidatedAndPinned() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        QTest::keyClick(&app.window(), Qt::Key_A, Qt::ControlModifier | Qt::ShiftModifier);
        auto& dialog = app.child<QDialog>("systemDialog");
        auto& source = app.child<QLineEdit>("system.source");
        const auto& error = app.child<QLabel>("system.error");
        QTest::keyClicks(&source, "cp {input}");
        QVERIFY(!findButton(dialog, "Add").isEnabled());
        VERIFY_CONTAINS(error.text().toStdString(), "{output}");
        saveScreenshot(dialog, "system-dialog");
        source.clear();
        enterText(source, "sunder-missing-program {input} {output}");
        VERIFY_CONTAINS(error.text().toStdString(), "was not found");
        source.clear();
        enterText(source, "cp {input} {output}");
        QVERIFY(returnToWindow(app));

        const PinnedResult& pin = app.session().pinned().at(0);
        QCOMPARE(pin.name, "cp");
        QVERIFY2(pin.snapshot, qPrintable(pin.error));
        QVERIFY(pin.snapshot->separation->speech.samples.isApprox(pin.snapshot->spectra->mixture->samples, 1e-3F));
        QVERIFY(!app.session().document().request().system);
        QVERIFY(waitForPinTrack(app, 0));
        QTest::keyClick(&app.window(), Qt::Key_5);
        QCOMPARE(app.context().playback.activeTrack(), PlaybackController::FirstPin);
    }

    void browsedFileNeedsUnusedName() {
        const WindowFixture app;
        const fs::path file = makeSyntheticRequest(app.temporaryDirectory().path()).inputs.testSpeech->path;
        std::optional<ExternalSystem> accepted;
        showSystemDialog(app.window(), {"Used"}, [&](const ExternalSystem& system) { accepted = system; });
        auto& dialog = app.child<QDialog>("systemDialog");
        QTest::keyClick(&app.child<QComboBox>("system.kind"), Qt::Key_Down);
        scheduleFileSelection(file);
        clickLabeledButton(dialog, "Browse…");
        QTest::keyClicks(&app.child<QLineEdit>("system.name"), "used");
        QVERIFY(!findButton(dialog, "Add").isEnabled());
        QTest::keyClicks(&app.child<QLineEdit>("system.name"), "2");
        clickLabeledButton(dialog, "Add");
        QVERIFY(accepted == (ExternalSystem{.name = "used2", .path = file}));
    }

    void openedCommandRunsOnlyAfterConfirmation() {
        const TemporaryDirectory directory;
        const fs::path marker = directory / "marker";
        const fs::path file = directory / "study.sunder";
        const std::string command = makeCopyCommand(directory / "copy.sh", "touch '" + marker.string() + "'");
        const Request request = makeSyntheticRequest(directory.path());
        saveProject({{request, {makeSystemPin(request, {.name = "copy", .command = command})}}}, file, IfExists::Fail);
        {
            const WindowFixture app;
            app.workbench().openProject(file);
            QVERIFY(app.waitUntilIdle());
            Document& document = app.session().document();
            document.unpin({0});
            document.history().undo();
            document.history().redo();
            document.history().undo();
            triggerMenuAction(app.window(), "Reload the files");
            for (const char* viewName : {"tune", "bases", "errors", "experiment", "listen", "separate"}) {
                app.showView(viewName);
                QVERIFY(app.waitUntilIdle());
            }
            VERIFY_CONTAINS(app.session().pinned().at(0).error.toStdString(), "confirm");

            clickLabeledButton(app.window(), "Review…");
            QCOMPARE(app.child<QPlainTextEdit>("commands").toPlainText(), toQString(command));
            saveScreenshot(app.child<QDialog>("commandConfirmation"), "command-confirmation");
            QTest::keyClick(&app.child<QDialog>("commandConfirmation"), Qt::Key_Return);
            QVERIFY(returnToWindow(app));
            QVERIFY(!fs::exists(marker));

            clickLabeledButton(app.window(), "Review…");
            clickLabeledButton(app.child<QDialog>("commandConfirmation"), "Run");
            QVERIFY(returnToWindow(app));
            QVERIFY(app.session().pinned().at(0).snapshot);
            QCOMPARE(readNotice(app, "confirmation"), "");
            QVERIFY(fs::remove(marker));
            app.context().projectManager.save(file);
            QVERIFY(app.waitUntilIdle());
        }
        const WindowFixture app;
        app.workbench().openProject(file);
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(readNotice(app, "confirmation"), "confirm");
        QVERIFY(!fs::exists(marker));
    }

    void confirmationShowsInvisibleCharacters() {
        QWidget parent;
        showCommandConfirmation(parent, {"a\nb" + QString(QChar(0x202E)) + "<i>"}, "study", [] {});
        QCOMPARE(parent.findChild<QPlainTextEdit*>()->toPlainText(), "a<U+000A>b<U+202E><i>");
    }

    void failedPinDoesNotStopOthersAndAllArePlayable() {
        constexpr int pinCount = 12;
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const Request request = app.session().document().request();
        const std::string command =
            makeCopyCommand(app.temporaryDirectory() / "fail.sh", "echo diagnostic >&2; exit 3");
        std::vector pins{makeSystemPin(request, {.name = "failing", .command = command})};
        while (pins.size() < pinCount) {
            pins.push_back(makeSystemPin(request, {.name = std::format("A system with a long name {}", pins.size()),
                                                   .path = request.inputs.testSpeech->path}));
        }
        app.session().confirmCommands({toQString(command)});
        app.session().document().addPins(pins, "pins");
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(readNotice(app, "pinFailure"), "diagnostic");

        QVERIFY(waitForPinTrack(app, pinCount - 1));
        for (int pinIndex = 1; pinIndex < pinCount; ++pinIndex) {
            QTest::keyClick(&app.window(), Qt::Key_BracketRight);
            QCOMPARE(app.context().playback.activeTrack(), PlaybackController::FirstPin + pinIndex);
        }
        QVERIFY(app.window().minimumSizeHint().width() <= 1280);
    }

    void runningCommandIsNotRestartedAndDoesNotDelayMethods() {
        const TemporaryDirectory directory;
        const std::string command = makeCopyCommand(
            directory / "slow.sh", std::format("cd '{}'; echo run >> runs; until [ -e release ]; do sleep 0.05; done",
                                               directory.path().string()));
        const Request request = makeSyntheticRequest(directory.path());
        Session session;
        session.confirmCommands({toQString(command)});
        session.document().addPins({makeSystemPin(request, {.name = "slow", .command = command})}, "pin");
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(directory / "runs"), 60'000);
        session.document().addPins({Pin{"method", request}}, "pin");
        QTRY_VERIFY_WITH_TIMEOUT(session.pinned().at(1).snapshot != nullptr, 60'000);
        QVERIFY(!session.isIdle());

        writeFile(directory / "release", "", IfExists::Fail);
        QVERIFY(waitUntil([&] { return session.isIdle(); }));
        QVERIFY(session.pinned().at(0).snapshot);
        QCOMPARE(readFile(directory / "runs", 100), "run\n");
    }

    void fileOfLongRecordingIsCutToSegment() {
        constexpr int rateHz = 16000;
        const TemporaryDirectory directory;
        const Signal recording = makeSyntheticNoise(maxSegmentSeconds + 1, 1);
        const Signal enhanced = 0.5F * recording;
        writeAudio(directory / "long.wav", {rateHz, recording}, IfExists::Fail);
        writeAudio(directory / "enhanced.wav", {rateHz, enhanced}, IfExists::Fail);
        Session session;
        Request request{.inputs = {.mixture = AudioFileRef{directory / "long.wav"}},
                        .system = ExternalSystem{.name = "file", .path = directory / "enhanced.wav"}};
        const auto computeSpeech = [&] { return session.compute(request, {})->separation->speech.samples; };
        QVERIFY(computeSpeech().isApprox(enhanced.head(static_cast<Index>(defaultSegmentSeconds * rateHz))));
        request.inputs.mixture->range = TimeRange{100, 102};
        QVERIFY(computeSpeech().isApprox(enhanced.segment(Index{100} * rateHz, Index{2} * rateHz)));
    }
};

SUNDER_REGISTER_TEST(SystemPinsTest)
#include "system_pins_test.moc"
