#include "app/session/application_context.h"
#include "core/features/project/project_file.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"

#include <QAbstractButton>
#include <QApplication>
#include <QSignalSpy>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

void setSeed(ApplicationContext& appContext, int seed) {
    appContext.session.document().setParameter(getParameter("seed"), seed);
}

int readSeed(const fs::path& file) {
    return static_cast<int>(loadProject(file).project.request.settings.seed);
}

[[nodiscard]] bool waitUntilContextIdle(const ApplicationContext& appContext) {
    return waitUntil([&] { return appContext.isIdle(); });
}

/// Calls `startSave`, and clicks `answer` in the conflict dialog. Fails if the dialog does not appear.
void answerConflict(const WindowFixture& app, const std::function<void()>& startSave,
                    QMessageBox::StandardButton answer, const fs::path& otherFile = {}) {
    bool wasAsked = false;
    QTimer timer;
    QObject::connect(&timer, &QTimer::timeout, &timer, [&] {
        auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
        if (question != nullptr && question->text().contains("changed by another window")) {
            wasAsked = true;
            saveScreenshot(*question, "project-conflict");
            if (!otherFile.empty()) {
                scheduleFileSelection(otherFile);
            }
            question->button(answer)->click();
        }
    });
    timer.start(5);
    startSave();
    QVERIFY(waitUntil([&] { return wasAsked || !app.context().projectManager.isModified(); }));
    QVERIFY(wasAsked);
    QVERIFY(app.waitUntilIdle());
}

} // namespace

class ProjectConflictTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    fs::path file_ = directory_ / "study.sunder";

    void openProject(ApplicationContext& appContext) const {
        appContext.projectManager.open(file_);
        QVERIFY(waitUntilContextIdle(appContext));
    }

    /// Keeps the size and the modification time, so that only the contents differ.
    void editFileExternally(int seed) const {
        const auto time = fs::last_write_time(file_);
        LinkedProject linked = loadProject(file_);
        linked.project.request.settings.seed = seed;
        saveProject(linked, file_, IfExists::Replace);
        fs::last_write_time(file_, time);
    }

private Q_SLOTS:
    void init() { saveProject({}, file_, IfExists::Replace); }

    void saveFromOtherWindowIsOverwrittenOnlyAfterConfirmation() {
        ApplicationContext other(directory_ / "state");
        const WindowFixture app;
        const auto save = [&] { triggerMenuAction(app.window(), "Save project"); };
        openProject(other);
        openProject(app.context());
        setSeed(other, 2);
        other.projectManager.save(file_);
        QVERIFY(waitUntilContextIdle(other));

        setSeed(app.context(), 3);
        answerConflict(app, save, QMessageBox::Cancel);
        QCOMPARE(readSeed(file_), 2);
        QVERIFY(app.window().isWindowModified());
        answerConflict(app, save, QMessageBox::Yes);
        QCOMPARE(readSeed(file_), 3);
        QVERIFY(!app.window().isWindowModified());
    }

    void saveAsPreservesExternalEdit() {
        const WindowFixture app;
        openProject(app.context());
        editFileExternally(4);
        setSeed(app.context(), 5);
        answerConflict(
            app, [&] { triggerMenuAction(app.window(), "Save project"); }, QMessageBox::Save,
            directory_ / "copy.sunder");
        QCOMPARE(readSeed(file_), 4);
        QCOMPARE(readSeed(directory_ / "copy.sunder"), 5);
    }

    void cancellingTheConflictKeepsTheWindowOpen() {
        const WindowFixture app;
        openProject(app.context());
        editFileExternally(4);
        setSeed(app.context(), 5);
        scheduleMessageBoxAnswer(QMessageBox::Save);
        answerConflict(app, [&] { app.window().close(); }, QMessageBox::Cancel);
        answerConflict(app, [&] { triggerMenuAction(app.window(), "Save project"); }, QMessageBox::Yes);
        QCoreApplication::processEvents();
        QVERIFY(app.window().isVisible());
    }

    void ownSavesAndDeletedFileCauseNoConflict() {
        ApplicationContext appContext(directory_ / "state");
        const QSignalSpy conflicts(&appContext.projectManager, &ProjectFileManager::saveConflicted);
        openProject(appContext);
        for (const int seed : {2, 3}) { // the second save starts before the first one's callback runs
            setSeed(appContext, seed);
            appContext.projectManager.save(file_);
            for (const QDeadlineTimer deadline(60'000); readSeed(file_) != seed; QThread::msleep(5)) {
                QVERIFY(!deadline.hasExpired());
            }
        }
        QVERIFY(waitUntilContextIdle(appContext));
        fs::remove(file_);
        appContext.projectManager.save(file_);
        QVERIFY(waitUntilContextIdle(appContext));
        QCOMPARE(readSeed(file_), 3);
        QCOMPARE(conflicts.size(), 0);
    }

    void recoveredProjectConflictsOnlyWithLaterEdit() {
        for (const bool isEdited : {false, true}) {
            const fs::path crashStateDirectory = directory_ / (isEdited ? "edited" : "unedited");
            {
                ApplicationContext appContext(directory_ / "state");
                openProject(appContext);
                setSeed(appContext, isEdited ? 7 : 6);
                QVERIFY(waitUntil([&] { return appContext.projectManager.isAutosaved(); }));
                fs::copy(directory_ / "state", crashStateDirectory, fs::copy_options::recursive);
            }
            for (const fs::path& file : fs::directory_iterator(crashStateDirectory / "recovery")) {
                if (file.extension() == ".lock") {
                    fs::remove(file); // it holds the ID of this running process
                }
            }
            if (isEdited) {
                editFileExternally(8);
            }
            ApplicationContext appContext(crashStateDirectory);
            const QSignalSpy found(&appContext.projectManager, &ProjectFileManager::recoveryFileFound);
            const QSignalSpy conflicts(&appContext.projectManager, &ProjectFileManager::saveConflicted);
            appContext.projectManager.findRecoveryFile();
            QVERIFY(waitUntil([&] { return !found.isEmpty(); }));
            appContext.projectManager.restoreRecoveryFile();
            QVERIFY(waitUntilContextIdle(appContext));
            appContext.projectManager.save(appContext.projectManager.file());
            QVERIFY(waitUntilContextIdle(appContext));
            QCOMPARE(conflicts.size(), isEdited ? 1 : 0);
            QCOMPARE(readSeed(file_), isEdited ? 8 : 6);
        }
    }
};

SUNDER_REGISTER_TEST(ProjectConflictTest)
#include "project_conflict_test.moc"
