#include "core/features/listening/abx_session.h"
#include "core/features/listening/trials.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;

class AbxSessionTest : public QObject {
    Q_OBJECT

    const Signal speech_ = test::makeSyntheticSpeech(1, 1);
    const TrackSet trackPair_{16000,
                              {makePlaybackTrack(speech_), makePlaybackTrack(test::makeSyntheticNoise(1, 2))},
                              SwitchMode::ThroughSilence};

    static bool isXSameAsA(const AbxSession& session) {
        const std::vector<PlaybackTrack> tracks = session.makeTrialTracks().tracks;
        return tracks.at(2).samples == tracks.at(0).samples;
    }

    static void submitTrial(AbxSession& session, bool isCorrect) {
        session.submitResponse({.values = {isXSameAsA(session) == isCorrect ? 0 : 1}});
    }

private Q_SLOTS:
    void matchedTracksHaveEqualLengthAndLoudness() {
        const Signal attenuated = 0.1F * speech_.head(12000);
        const TrackSet matched =
            matchTrackLoudness({makePlaybackTrack(speech_, 7), makePlaybackTrack(attenuated)}, 16000);
        QCOMPARE(matched.rateHz, 16000);
        QCOMPARE(matched.switchMode, SwitchMode::ThroughSilence);
        QCOMPARE(matched.tracks.at(0).length, 12000);
        QCOMPARE(matched.tracks.at(1).length, 12000);
        VERIFY_NEAR(matched.tracks[1].gain / matched.tracks[0].gain, 10, 1e-2);
    }

    void pValueIsExactBinomialTail_data() {
        QTest::addColumn<int>("trialCount");
        QTest::addColumn<int>("correctCount");
        QTest::addColumn<double>("expectedPValue");
        QTest::addColumn<bool>("isSignificant");
        QTest::newRow("0 of 10") << 10 << 0 << 1.0 << false;
        QTest::newRow("8 of 10") << 10 << 8 << 56.0 / 1024 << false;
        QTest::newRow("9 of 10") << 10 << 9 << 11.0 / 1024 << true;
        QTest::newRow("11 of 16") << 16 << 11 << 6885.0 / 65536 << false;
        QTest::newRow("12 of 16") << 16 << 12 << 2517.0 / 65536 << true;
    }

    void pValueIsExactBinomialTail() {
        QFETCH(const int, trialCount);
        QFETCH(const int, correctCount);
        QFETCH(const double, expectedPValue);
        QFETCH(const bool, isSignificant);
        AbxSession session(trackPair_, trialCount, 1);
        for (int index = 0; index < trialCount; ++index) {
            QVERIFY(!session.isFinished());
            QCOMPARE(session.responseCount(), index);
            submitTrial(session, index < correctCount);
        }
        QVERIFY(session.isFinished());
        QCOMPARE(session.correctCount(), correctCount);
        VERIFY_NEAR(session.computePValue(), expectedPValue, 1e-12);
        QCOMPARE(session.isSignificant(), isSignificant);
    }

    void trackOrderAndXAreUniform() {
        AbxSession session(trackPair_, 1000, 1);
        int originalOrderCount = 0;
        int xIsACount = 0;
        while (!session.isFinished()) {
            const std::vector<PlaybackTrack> tracks = session.makeTrialTracks().tracks;
            QVERIFY(tracks.at(0).samples != tracks.at(1).samples);
            originalOrderCount += tracks[0].samples == trackPair_.tracks[0].samples ? 1 : 0;
            xIsACount += isXSameAsA(session) ? 1 : 0;
            submitTrial(session, true);
        }
        VERIFY_NEAR(originalOrderCount, 500, 65);
        VERIFY_NEAR(xIsACount, 500, 65);
    }

    void trialCountIsAtLeastOneAndExtraResponsesAreIgnored() {
        AbxSession session(trackPair_, 0, 1);
        QCOMPARE(session.trialCount(), 1);
        submitTrial(session, true);
        submitTrial(session, true);
        QCOMPARE(session.responseCount(), 1);
        QCOMPARE(session.correctCount(), 1);
    }
};

SUNDER_REGISTER_TEST(AbxSessionTest)
#include "abx_session_test.moc"
