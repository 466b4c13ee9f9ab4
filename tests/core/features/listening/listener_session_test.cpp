#include "core/features/listening/listener_session.h"
#include "core/features/listening/test_builder.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <set>

// Every rating here is synthetic.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ListenerSessionTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory testDirectory_;
    TestPlan plan_; ///< MUSHRA with 2 items and 5 conditions

private Q_SLOTS:
    void initTestCase() {
        const auto loadOutputs = [](int utterance, const TaskContext&) {
            const Signal speech = makeSyntheticSpeech(1, utterance + 1);
            return SystemOutputs{"talk", speech, {speech, speech + makeSyntheticNoise(1, 9)}, {}};
        };
        plan_ = buildListeningTest({.systems = {"clean", "noisy"},
                                    .rateHz = 16000,
                                    .hasReference = true,
                                    .utteranceCount = 2,
                                    .loadOutputs = loadOutputs},
                                   {}, testDirectory_ / "test");
    }

    void trialOrderIsDeterministicPerListenerAndUniform() {
        QVERIFY(makeListenerTrials(plan_, "ann") == makeListenerTrials(readTestPlan(plan_.directory), "ANN"));
        TestPlan reseeded = plan_;
        reseeded.options.seed = 2;
        QVERIFY(makeListenerTrials(plan_, "ann") != makeListenerTrials(reseeded, "ann"));
        TestPlan abx = plan_;
        abx.options = {.kind = TestKind::Abx, .abxTrials = 1};
        int referenceFirstCount = 0;
        int secondItemFirstCount = 0;
        int xIsACount = 0;
        for (int listener = 0; listener < 1000; ++listener) {
            const Trial trial = makeListenerTrials(plan_, std::to_string(listener)).at(3);
            QCOMPARE(std::set(trial.conditionIndices.begin() + 1, trial.conditionIndices.end()).size(), 5U);
            referenceFirstCount += trial.conditionIndices[1] == trial.conditionIndices[0] ? 1 : 0;
            secondItemFirstCount += trial.item;
            xIsACount +=
                isAbxCorrect(makeListenerTrials(abx, std::to_string(listener)).back().conditionIndices, {.values = {0}})
                    ? 1
                    : 0;
        }
        VERIFY_NEAR(referenceFirstCount, 200, 45);
        VERIFY_NEAR(secondItemFirstCount, 500, 55);
        VERIFY_NEAR(xIsACount, 500, 55);
    }

    void concurrentSessionsWithSameCodeLoseNoResponse() {
        for (const bool startsAfterFirstAnswer : {false, true}) {
            const TemporaryDirectory scratch;
            fs::copy(plan_.directory, scratch / "test", fs::copy_options::recursive);
            TestPlan plan = readTestPlan(scratch / "test");
            plan.options.training = false;
            const auto rateAll = [](ListenerSession& session, int score) {
                return session.submitResponse({.values = std::vector(5, score)});
            };
            ListenerSession first(plan, "ann");
            QVERIFY(!first.wasCodeInUse() && !ListenerSession(plan, "bo").wasCodeInUse());
            QVERIFY(!startsAfterFirstAnswer || rateAll(first, 95));
            ListenerSession second(plan, "ANN");
            QVERIFY(second.wasCodeInUse());
            while (!first.isFinished()) {
                QVERIFY(rateAll(first, 95));
            }
            QVERIFY(!rateAll(second, 10));
            QVERIFY(second.isFinished());
            QCOMPARE(listResponseFiles(plan.answersDirectory()).size(), 1U);
            const std::vector<ResponseRecord> saved =
                readResponses(listResponseFiles(plan.answersDirectory()).front()).records;
            QCOMPARE(std::ranges::count(saved, 95, [](const ResponseRecord& record) { return record.values[0]; }), 10);
            QVERIFY(!ListenerSession(plan, "bo").wasCodeInUse());
        }
    }
};

SUNDER_REGISTER_TEST(ListenerSessionTest)
#include "listener_session_test.moc"
