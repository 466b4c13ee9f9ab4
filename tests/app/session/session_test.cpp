#include "app/session/tuner.h"
#include "core/base/random.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"

#include <QSlider>

using namespace sunder;
using namespace sunder::test;

namespace {

bool waitUntilSessionIdle(const Session& session) {
    return waitUntil([&] { return session.isIdle(); });
}

} // namespace

class SessionTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Request request_ = makeSyntheticRequest(directory_.path());
    const Parameter& lambdaS_ = getParameter("lambda_s");

private Q_SLOTS:
    void previewPrecedesFullResultUnlessModelIsCached() {
        Session session;
        std::vector<Quality> qualities;
        connect(&session, &Session::snapshotChanged, this,
                [&] { qualities.push_back(session.snapshot()->request.quality); });
        session.document().reset({request_});
        QVERIFY(waitUntilSessionIdle(session));
        QCOMPARE(qualities, (std::vector{Quality::Preview, Quality::Full}));
        const ModelPtr first = session.snapshot()->model;

        const int trainedCount = session.pipeline().getTrainedDictionaryCount();
        session.document().setParameter(lambdaS_, 0.2);
        QVERIFY(waitUntilSessionIdle(session));
        QCOMPARE(session.pipeline().getTrainedDictionaryCount(),
                 trainedCount + 2); // the speech dictionary's preview and full training
        QVERIFY(session.snapshot()->model->noise.bases == first->noise.bases);

        qualities.clear();
        session.document().history().undo();
        QVERIFY(waitUntilSessionIdle(session));
        QCOMPARE(qualities, std::vector{Quality::Full});
        QCOMPARE(session.pipeline().getTrainedDictionaryCount(), trainedCount + 2);
    }

    void previewsCompleteDuringContinuousDrag() {
        Session session;
        session.document().reset({request_});
        QVERIFY(waitUntilSessionIdle(session));
        int previewCount = 0;
        connect(&session, &Session::snapshotChanged, this, [&] { ++previewCount; });
        session.document().beginGesture();
        // The value changes before each event loop iteration, so every preview is stale when it arrives.
        int moveCount = 0;
        QVERIFY(waitUntil([&] {
            session.document().setParameter(lambdaS_, ++moveCount * 1e-5);
            return previewCount >= 3;
        }));
        session.document().endGesture();
        QVERIFY(waitUntilSessionIdle(session));
        QCOMPARE(session.snapshot()->request, session.document().request());
    }

    void gridSearchTrainsFourteenDictionariesWithoutReadingTestAudio() {
        Session session;
        Request request = request_;
        request.inputs.testSpeech = AudioFileRef{directory_ / "absent.wav"};
        session.document().reset({request});
        QVERIFY(waitUntilSessionIdle(session));
        const int trainedCount = session.pipeline().getTrainedDictionaryCount();
        Tuner tuner(session);
        tuner.setActive(true);
        QVERIFY(waitUntil([&] { return !tuner.isBusy(); }));
        QCOMPARE(tuner.sweep().points.size(), 49U);
        QCOMPARE(session.pipeline().getTrainedDictionaryCount(), trainedCount + 14);

        session.document().setParameter(lambdaS_, 0.05);
        QCOMPARE(tuner.state(), Tuner::State::Finished);
        QCOMPARE(tuner.currentPoint()->position, (std::vector{2, 4}));
        session.document().setParameter(getParameter("snr"), 5);
        QVERIFY(tuner.sweep().points.empty());
    }

    /// Also a ThreadSanitizer stress test: previews, trainings, the grid search, pins and plots run concurrently.
    void rapidEditsEndWithResultOfLastRequest() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        Random random(7);
        for (int gesture = 0; gesture < 12; ++gesture) {
            app.showView(gesture % 4 < 2 ? "separate" : "tune");
            auto& slider =
                app.child<QSlider>(std::array{"lambda_s.slider", "lambda_n.slider", "snr.slider"}[gesture % 3]);
            QTest::mousePress(&slider, Qt::LeftButton, {}, getSliderPoint(slider, random.nextUniform()));
            for (int move = 0; move < 15; ++move) {
                dragMouseTo(slider, getSliderPoint(slider, random.nextUniform()));
                QTest::qWait(static_cast<int>(random.nextInt(6)));
            }
            QTest::mouseRelease(&slider, Qt::LeftButton, {}, getSliderPoint(slider, random.nextUniform()));
            if (gesture % 5 == 0) {
                QTest::keyClick(&slider, Qt::Key_P);
                QTest::keyClick(&slider, Qt::Key_Escape);
            }
        }
        app.showView("separate");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().pinned().size(), 3U);
        const SnapshotPtr expected = Pipeline().run(app.session().document().request());
        QVERIFY(app.session().snapshot()->separation->speech.samples == expected->separation->speech.samples);
    }
};

SUNDER_REGISTER_TEST(SessionTest)
#include "session_test.moc"
