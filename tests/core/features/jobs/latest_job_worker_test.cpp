#include "core/features/jobs/latest_job_worker.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <atomic>
#include <latch>
#include <semaphore>

using namespace sunder;

class LatestJobWorkerTest : public QObject {
    Q_OBJECT

    using Callback = LatestJobWorker::Callback;
    using PostFunction = LatestJobWorker::PostFunction;
    using Policy = LatestJobWorker::SupersedePolicy;

    /// Owns a worker, and replaces the event loop with a semaphore.
    struct Owner {
        explicit Owner(Policy policy)
            : worker(std::make_unique<LatestJobWorker>(
                  policy,
                  LatestJobWorker::Handlers{
                      .requestDispatch = [this] { dispatchRequests.release(); },
                      .onFailure = [this](const std::string& message) { events.push_back(message); },
                      .onBusyChanged = [this](bool isBusy) { events.emplace_back(isBusy ? "busy" : "idle"); }})) {}

        /// Starts a job whose completion callback appends `name` to `events`.
        void startNamedJob(const std::string& name) {
            worker->start([this, name](const TaskContext&, const PostFunction&) {
                return [this, name] { events.push_back(name); };
            });
        }

        [[nodiscard]] bool waitForDispatchRequest() {
            return dispatchRequests.try_acquire_for(std::chrono::minutes(1));
        }

        /// Returns false on a timeout.
        [[nodiscard]] bool dispatchUntilIdle() {
            while (worker && worker->isBusy()) {
                if (!waitForDispatchRequest()) {
                    return false;
                }
                worker->dispatchCallbacks();
            }
            return true;
        }

        std::counting_semaphore<> dispatchRequests{0};
        std::vector<std::string> events;
        std::unique_ptr<LatestJobWorker> worker;
    };

private Q_SLOTS:
    void finishRunningPolicyDeliversRunningAndLatestJob() {
        std::latch started(1);
        std::latch resumed(1);
        Owner owner(Policy::FinishRunning);
        owner.worker->start([&](const TaskContext& context, const PostFunction&) {
            started.count_down();
            resumed.wait();
            context.throwIfCancelled();
            return [&] { owner.events.emplace_back(owner.worker->isBusy() ? "running" : "idle too early"); };
        });
        started.wait();
        owner.startNamedJob("replaced");
        owner.startNamedJob("latest");
        resumed.count_down();
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, (std::vector<std::string>{"busy", "running", "latest", "idle"}));
    }

    void staysBusyWhenCompletionStartsAnotherJob() {
        Owner owner(Policy::CancelRunning);
        owner.worker->start(
            [&](const TaskContext&, const PostFunction&) { return [&] { owner.startNamedJob("second"); }; });
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, (std::vector<std::string>{"busy", "second", "idle"}));
    }

    void reportsAllocationFailure() {
        Owner owner(Policy::CancelRunning);
        owner.worker->start([](const TaskContext&, const PostFunction&) -> Callback { throw std::bad_alloc(); });
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, (std::vector<std::string>{"busy", "There is not enough memory for this job.", "idle"}));
    }

    void completionMayDestroyWorker() {
        Owner owner(Policy::CancelRunning);
        owner.worker->start([&](const TaskContext&, const PostFunction&) { return [&] { owner.worker.reset(); }; });
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, std::vector<std::string>{"busy"});
    }

    void cancelAndWaitDiscardsResultAndAllowsRestart() {
        std::latch started(1);
        std::atomic<bool> hasReturned = false;
        Owner owner(Policy::FinishRunning);
        owner.worker->start([&](const TaskContext& context, const PostFunction&) {
            started.count_down();
            while (!context.stopToken.stop_requested()) {
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
            hasReturned = true;
            return [&] { owner.events.emplace_back("canceled"); };
        });
        started.wait();
        owner.worker->cancelAndWait();
        QVERIFY(hasReturned);
        owner.startNamedJob("next");
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, (std::vector<std::string>{"busy", "idle", "busy", "next", "idle"}));
    }

    void restartsThreadAfterIdleTimeout() {
        Owner owner(Policy::CancelRunning);
        owner.startNamedJob("first");
        QVERIFY(owner.dispatchUntilIdle());
        QVERIFY(owner.waitForDispatchRequest()); // sent by the exiting thread
        owner.worker->dispatchCallbacks();
        owner.startNamedJob("second");
        QVERIFY(owner.dispatchUntilIdle());
        QCOMPARE(owner.events, (std::vector<std::string>{"busy", "first", "idle", "busy", "second", "idle"}));
    }
};

SUNDER_REGISTER_TEST(LatestJobWorkerTest)
#include "latest_job_worker_test.moc"
