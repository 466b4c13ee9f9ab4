#include "app/session/application_context.h"
#include "core/audio/audio_file.h"
#include "core/io/model_file.h"
#include "tests/app/support/analysis_view_fixture.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>

using namespace sunder;
using namespace sunder::test;

class UntrainedMethodsWindowTest : public QObject {
    Q_OBJECT

    static bool openRecordingAlone(const WindowFixture& app) {
        const std::filesystem::path file = app.temporaryDirectory() / "memo.wav";
        const Signal samples = makeSyntheticSpeech(2, 1) + makeSyntheticNoise(2, 2);
        writeAudio(file, {16000, samples}, IfExists::Fail);
        app.workbench().openRequest({.inputs = {.mixture = AudioFileRef{file}}});
        return app.waitUntilIdle();
    }

    static bool chooseMethod(const AnalysisViewFixture& app, Method method) {
        return app.setParameter("method", static_cast<double>(method));
    }

    static std::string readNextStep(const WindowFixture& app) {
        return app.child<NoticeBar>("documentNotices").text("nextStep").toStdString();
    }

private Q_SLOTS:
    void baselineNeedsOnlyRecording() {
        bool hasPreview = false;
        const AnalysisViewFixture app;
        QVERIFY(openRecordingAlone(app));
        VERIFY_CONTAINS(readNextStep(app), "speech to train on");
        connect(&app.session(), &Session::snapshotChanged, this,
                [&] { hasPreview |= app.session().snapshot()->request.quality == Quality::Preview; });
        QVERIFY(chooseMethod(app, Method::Wiener));
        QVERIFY(app.session().snapshot()->separation);
        QVERIFY(!hasPreview);
        QCOMPARE(readNextStep(app), "");

        QTest::keyClick(&app.window(), Qt::Key_P);
        QVERIFY(app.waitUntilIdle());
        QVERIFY(waitUntil([&] { return app.context().playback.hasTrack(PlaybackController::FirstPin); }));
        triggerMenuAction(app.window(), "Copy as command");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("sunder-cli separate --method wiener "));
        scheduleFileSelection(app.temporaryDirectory() / "wiener.npz");
        triggerMenuAction(app.window(), "Save model…");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(loadModel(app.temporaryDirectory() / "wiener.npz").settings.method, Method::Wiener);
    }

    void oracleAsksForCleanReference() {
        const AnalysisViewFixture app;
        QVERIFY(openRecordingAlone(app));
        QVERIFY(chooseMethod(app, Method::OracleIbm));
        QVERIFY(!app.session().snapshot()->separation);
        VERIFY_CONTAINS(readNextStep(app), "clean reference");
    }

    void dictionaryViewsShowPlaceholder() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        for (const QString& viewName : QStringList{"bases", "errors"}) {
            const auto* placeholder = app.showView(viewName).findChild<QLabel*>("dictionaryPlaceholder");
            const auto& tabs = app.child<QTabWidget>(viewName + ".tabs");
            QVERIFY(app.showTab(viewName + ".tabs", 1));
            for (const Method method : {Method::Wiener, Method::OracleIrm, Method::Sparse}) {
                QVERIFY(chooseMethod(app, method));
                QCOMPARE(placeholder->isVisible(), method != Method::Sparse);
                QCOMPARE(tabs.isVisible(), method == Method::Sparse);
            }
        }
        QCOMPARE(app.child<NoticeBar>("notices").text("error"), QString());
    }
};

SUNDER_REGISTER_TEST(UntrainedMethodsWindowTest)
#include "untrained_methods_window_test.moc"
