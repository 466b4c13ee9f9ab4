#include "core/base/error.h"
#include "core/pipeline/cache.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QScopeGuard>
#include <QTest>

#include <latch>
#include <sys/resource.h>
#include <thread>

using namespace sunder;

namespace {

constexpr auto getFixedEntrySize = [](int) { return 100; };

} // namespace

class CacheTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void evictsLeastRecentlyUsedEntry() {
        Cache cache(25000);
        const auto insertEntry = [&](const std::string& key) {
            cache.get<int>(key, [] { return 1; }, [](int) { return 10000; });
        };
        for (const char* key : {"a", "b", "a", "c"}) {
            insertEntry(key);
        }
        QVERIFY(cache.find<int>("a") && !cache.find<int>("b") && cache.find<int>("c"));
    }

    void limitFollowsTheProcessMemoryLimit() {
        constexpr std::size_t limitBytes = std::size_t{700} << 20U;
        rlimit original{};
        QCOMPARE(getrlimit(RLIMIT_DATA, &original), 0);
        auto restore = qScopeGuard([&] { setrlimit(RLIMIT_DATA, &original); });
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer's shadow memory exceeds any RLIMIT_DATA.");
#endif
        const rlimit lowered{.rlim_cur = limitBytes, .rlim_max = original.rlim_max};
        QCOMPARE(setrlimit(RLIMIT_DATA, &lowered), 0);
        Cache cache(std::size_t{1} << 30U);
        for (int key = 0; key < 100; ++key) {
            cache.get<int>(std::to_string(key), [] { return 0; }, [](int) { return 10'000'000; });
        }
        QVERIFY(cache.getStoredBytes() > 0 && cache.getStoredBytes() <= limitBytes / 4);
    }

    void failedAllocationEmptiesTheCacheAndRetries() {
        Cache cache(10'000);
        cache.get<int>("old", [] { return 1; }, getFixedEntrySize);
        const auto computeIfEmpty = [&] { return cache.getStoredBytes() > 0 ? throw std::bad_alloc() : 2; };
        QCOMPARE(*cache.get<int>("new", computeIfEmpty, getFixedEntrySize), 2);
        QVERIFY(!cache.find<int>("old"));
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc,
                                 cache.get<int>("large", [] -> int { throw std::bad_alloc(); }, getFixedEntrySize));
    }

    void waitingThreadIsCancelledOrSharesResult() {
        Cache cache(10'000);
        std::latch started(1);
        std::latch released(1);
        const std::jthread owner([&] {
            cache.getOnce<int>("key",
                               [&] {
                                   started.count_down();
                                   released.wait();
                                   return 1;
                               },
                               getFixedEntrySize, {});
        });
        started.wait();
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, cache.getOnce<int>("key", [] { return 2; }, getFixedEntrySize, {.stopToken = stop.get_token()}));
        const std::jthread releaser([&] {
            QTest::qSleep(50);
            released.count_down();
        });
        QCOMPARE(*cache.getOnce<int>("key", [] { return 3; }, getFixedEntrySize, {}), 1);
    }
};

SUNDER_REGISTER_TEST(CacheTest)
#include "cache_test.moc"
