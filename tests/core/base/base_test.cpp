#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/task_context.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>

using namespace sunder;
using namespace sunder::test;

class BaseTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void parallelForRethrowsExceptionOfLowestIndex() {
        const auto throwFromIndexTen = [](std::ptrdiff_t i) {
            if (i >= 10) {
                throw Error(std::to_string(i));
            }
        };
        QCOMPARE(captureErrorMessage([&] { parallelFor(1000, throwFromIndexTen); }), "10");
    }

    void nestedLoopsCallEachIndexOnce() {
        std::array<std::atomic<int>, 600> callCounts{};
        parallelFor(3, [&](std::ptrdiff_t i) {
            parallelFor(5, [&](std::ptrdiff_t j) {
                parallelFor(40, [&](std::ptrdiff_t k) { ++callCounts.at((i * 5 + j) * 40 + k); });
            });
        });
        QVERIFY(std::ranges::all_of(callCounts, [](const std::atomic<int>& count) { return count == 1; }));
    }

    void parallelForFlushesDenormals() {
        std::atomic<int> flushedCount = 0;
        parallelFor(64, [&](std::ptrdiff_t) {
            const volatile float smallestNormal = std::numeric_limits<float>::min();
            flushedCount += smallestNormal / 4 == 0 ? 1 : 0;
        });
        QCOMPARE(flushedCount.load(), 64);
    }

    void progressIsMeanOfSubtaskProgress() {
        double reportedFraction = 0;
        const TaskContext taskContext{
            .onProgress = [&](std::string_view, double fraction) { reportedFraction = fraction; }};
        const auto subtasks = taskContext.makeSubrange(0.5, 1).makeSubtasks(2);
        subtasks[0].reportProgress("", 1);
        subtasks[1].reportProgress("", 0.5);
        QCOMPARE(reportedFraction, 0.875);
    }

    void randomStreamIsSplitMix64() {
        QCOMPARE(Random(0).nextUint64(), 0xe220a8397b1dcdafULL);
        QVERIFY(Random(1).fork(0).nextUint64() != Random(1).fork(1).nextUint64());
    }
};

SUNDER_REGISTER_TEST(BaseTest)
#include "base_test.moc"
