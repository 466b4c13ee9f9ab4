#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QFileInfo>
#include <QStandardPaths>
#include <QTest>

using namespace sunder::test;
namespace fs = std::filesystem;

class DisplayTest : public QObject {
    Q_OBJECT

    TemporaryDirectory runtimeDirectory_;

    /// An environment whose only display is the Wayland socket `socketName` in runtimeDirectory_.
    [[nodiscard]] QProcessEnvironment makeEnvironment(const QString& socketName) const {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* name : {"DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE", "DBUS_SESSION_BUS_ADDRESS"}) {
            environment.remove(name);
        }
        environment.insert("XDG_RUNTIME_DIR", runtimeDirectory_.path().c_str());
        environment.insert("WAYLAND_DISPLAY", socketName);
        return environment;
    }

    [[nodiscard]] CliRun takeScreenshot(const QProcessEnvironment& environment) const {
        QProcess window;
        window.setProcessEnvironment(environment);
        window.start(QFileInfo(getCliPath()).path() + "/sunder",
                     {"--screenshot", (runtimeDirectory_ / "window.png").c_str()});
        return finishCli(window);
    }

private Q_SLOTS:
    void unusableDisplayReportsError() {
        QProcessEnvironment missingPlugin = makeEnvironment("absent");
        missingPlugin.insert("QT_QPA_PLATFORM", "not-installed");
        for (const QProcessEnvironment& environment : {makeEnvironment("absent"), missingPlugin}) {
            const CliRun run = takeScreenshot(environment);
            QCOMPARE(run.status, 1);
            VERIFY_CONTAINS(run.errors, "WAYLAND_DISPLAY='absent'");
            VERIFY_CONTAINS(run.errors, "qt6-wayland");
        }
    }

    void windowOpensWithOnlyWayland() {
        if (QStandardPaths::findExecutable("weston").isEmpty()) {
            QSKIP("Install weston: scripts/install-dependencies tests");
        }
        QProcess compositor;
        compositor.setProcessEnvironment(makeEnvironment("display"));
        compositor.start(
            "weston", {"--backend=headless-backend.so", "--shell=kiosk-shell.so", "--no-config", "--socket=display"});
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(runtimeDirectory_ / "display"), 60'000);
        const CliRun run = takeScreenshot(makeEnvironment("display"));
        compositor.terminate();
        QVERIFY(compositor.waitForFinished());
        VERIFY_SUCCEEDS(run);
        QVERIFY(fs::exists(runtimeDirectory_ / "window.png"));
    }
};

SUNDER_REGISTER_TEST(DisplayTest)
#include "display_test.moc"
