// Race conditions that occur only when two threads perform the same operation concurrently.
#include "core/audio/audio_file.h"
#include "core/audio/loudness.h"
#include "core/audio/resample.h"
#include "core/io/atomic_directory.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/npz.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <atomic>
#include <list>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

/// Replaces libstdc++'s implementation, which often returns 0 on AMD's Zen 5 (CVE-2025-62626), to reproduce that defect
/// on every CPU.
// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
std::random_device::result_type std::random_device::_M_getval() {
    return 0;
}

namespace {

/// Runs `operation` on two threads concurrently, and returns the message of any Error.
std::string captureErrorOnTwoThreads(const std::function<void(int)>& operation) {
    std::array<std::string, 2> errors;
    std::atomic<int> readyCount = 0;
    const auto runOperation = [&](int index) {
        // Spins, because a blocking barrier would wake one thread long after the other.
        for (++readyCount; readyCount < 2;) {
            std::this_thread::yield();
        }
        errors.at(index) = captureErrorMessage([&] { operation(index); });
    };
    std::jthread otherThread(runOperation, 1);
    runOperation(0);
    otherThread.join();
    return errors[0] == "no error" ? errors[1] : errors[0];
}

/// Whether `operation` succeeds on two threads of a new process in which it has never run.
bool succeedsOnConcurrentFirstUse(const std::function<void(int)>& operation) {
    const pid_t child = fork();
    if (child == 0) {
        _exit(captureErrorOnTwoThreads(operation) == "no error" ? 0 : 1);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

} // namespace

class ThreadsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void libraryInitializationIsThreadSafe() {
#ifdef __SANITIZE_THREAD__
        QSKIP("ThreadSanitizer allows no threads after a fork");
#endif
        const Signal noise = makeSyntheticNoise(0.05, 1);
        const std::map<std::string, std::function<void(int)>> operations{
            {"libzip", [](int) { npz::packArchive({{"name", "bytes"}}); }},
            {"soxr", [&](int) { resampleSignal(noise, 16000, 10000); }},
            {"libsndfile", [&](int) { encodeAudio({16000, noise}, AudioFormat::Flac16); }},
            {"libebur128", [&](int) { measureLevel(noise, 16000); }},
            {"OpenSSL", [](int) { computeSha256("abc"); }}};
        for (const auto& [library, operation] : operations) {
            int failureCount = 0;
            for (int process = 0; process < 500; ++process) {
                failureCount += succeedsOnConcurrentFirstUse(operation) ? 0 : 1;
            }
            QVERIFY2(failureCount == 0, std::format("{} failed in {} processes", library, failureCount).c_str());
        }
    }

    void concurrentWritersUseDistinctTemporaryFiles() {
        constexpr int fileCount = 200;
        const TemporaryDirectory directory;
        const auto writeHalf = [&](int half) {
            for (int i = half; i < fileCount; i += 2) {
                writeFile(directory / std::to_string(i), std::to_string(i), IfExists::Fail);
            }
        };
        QCOMPARE(captureErrorOnTwoThreads(writeHalf), "no error");
        for (int i = 0; i < fileCount; ++i) {
            QCOMPARE(readFile(directory / std::to_string(i), 100), std::to_string(i));
        }
        QCOMPARE(std::ranges::distance(fs::directory_iterator(directory.path())), fileCount);
    }

    void siblingAtomicDirectoriesUseDistinctTemporaryPaths() {
        const TemporaryDirectory parent;
        std::list<AtomicDirectory> directories;
        for (const char* name : {"a", "b"}) {
            QCOMPARE(captureErrorMessage([&] { directories.emplace_back(parent / name).writeEntry("file", name); }),
                     "no error");
        }
        std::ranges::for_each(directories, &AtomicDirectory::commit);
        QCOMPARE(readFile(parent / "a/file", 100) + readFile(parent / "b/file", 100), "ab");
    }
};

SUNDER_REGISTER_TEST(ThreadsTest)
#include "threads_test.moc"
