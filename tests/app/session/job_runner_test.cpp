#include "app/session/job_runner.h"
#include "core/base/error.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"

#include <atomic>
#include <thread>

using namespace sunder;
using namespace sunder::test;

class JobRunnerTest : public QObject {
    Q_OBJECT

    [[noreturn]] static void reportUntilCanceled(const TaskContext& context) {
        while (true) {
            context.reportProgress("Waiting", 0.5);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

private Q_SLOTS:
    void deliversOnlyLatestJobResult() {
        JobRunner runner;
        std::vector<int> delivered;
        std::atomic<bool> finished = false;
        // The first job's callback is already queued for the GUI thread when the second job starts.
        runner.start(
            [&](const TaskContext&, const JobRunner::Post& post) {
                post([&] { delivered.push_back(0); });
                finished = true;
                finished.notify_one();
                return 1;
            },
            [&](int value) { delivered.push_back(value); });
        finished.wait(false);
        runner.start([](const TaskContext& context) { reportUntilCanceled(context); }, [&] { delivered.push_back(2); });
        runner.start([](const TaskContext&) { return 3; }, [&](int value) { delivered.push_back(value); });
        QVERIFY(waitUntil([&] { return !runner.isBusy(); }));
        QCOMPARE(delivered, std::vector{3});
    }

    void reportsProgressAndFailure() {
        JobRunner runner;
        QString activity;
        QString failure;
        connect(&runner, &JobRunner::progressed, this, [&](const QString& text) { activity = text; });
        connect(&runner, &JobRunner::failed, this, [&](const QString& text) { failure = text; });
        runner.start([](const TaskContext& context) { reportUntilCanceled(context); }, [] {});
        QVERIFY(waitUntil([&] { return activity == "Waiting"; }));
        runner.start([](const TaskContext&) { throw Error("a.wav", "is empty"); },
                     [] { QFAIL("`done` was called for a failed job"); });
        QVERIFY(waitUntil([&] { return !runner.isBusy(); }));
        QCOMPARE(failure, "a.wav: is empty");
        // The runner is destroyed with this job unfinished.
        runner.start([](const TaskContext& context) { reportUntilCanceled(context); }, [] {});
    }
};

SUNDER_REGISTER_TEST(JobRunnerTest)
#include "job_runner_test.moc"
