// Committing files and directories on limited file systems, and with concurrent writers. This program defines the C
// library's rename and link functions, to simulate those conditions.
#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/batch/stem_files.h"
#include "core/io/atomic_directory.h"
#include "core/io/files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <fcntl.h>
#include <future>
#include <sys/syscall.h>
#include <unistd.h>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

/// No RENAME_NOREPLACE, no links, and no rename onto a directory, as in a VirtualBox shared directory.
thread_local bool isLimitedFileSystem = false;

/// Called before each rename of this thread. Returns an errno value to fail with, or 0.
thread_local std::function<int(const fs::path& target)> beforeRename;

int failWithErrorCode(int code) {
    errno = code;
    return -1;
}

Index countDirectoryEntries(const fs::path& directory) {
    return std::ranges::distance(fs::directory_iterator(directory));
}

void commitFilePair(const fs::path& directory, const std::string& text) {
    AtomicFile first(directory / "first", IfExists::Replace);
    AtomicFile second(directory / "second", IfExists::Replace);
    first.write(text);
    second.write(text);
    AtomicFile::commitTogether(std::array{&first, &second});
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int renameat2(int fromDirectory, const char* from, int toDirectory, const char* to,
                         unsigned flags) noexcept {
    if (isLimitedFileSystem && (flags != 0 || fs::is_directory(to))) {
        return failWithErrorCode(flags != 0 ? EINVAL : EEXIST);
    }
    if (const int code = beforeRename ? beforeRename(to) : 0; code != 0) {
        return failWithErrorCode(code);
    }
    return static_cast<int>(syscall(SYS_renameat2, fromDirectory, from, toDirectory, to, flags));
}

extern "C" int rename(const char* from, const char* to) noexcept {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

extern "C" int linkat(int fromDirectory, const char* from, int toDirectory, const char* to, int flags) noexcept {
    return isLimitedFileSystem ? failWithErrorCode(EPERM)
                               : static_cast<int>(syscall(SYS_linkat, fromDirectory, from, toDirectory, to, flags));
}

extern "C" int link(const char* from, const char* to) noexcept {
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

class CommitTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() {
        isLimitedFileSystem = false;
        beforeRename = {};
    }

    void fileCommitOnLimitedFileSystemDoesNotOverwrite() {
        const TemporaryDirectory directory;
        isLimitedFileSystem = true;
        {
            AtomicFile lateWriter(directory / "a", IfExists::Fail);
            lateWriter.write("late");
            writeFile(directory / "a", "first", IfExists::Fail);
            VERIFY_CONTAINS(captureErrorMessage([&] { lateWriter.commit(); }), "a: already exists");
        }
        QCOMPARE(readFile(directory / "a", 100), "first");
        writeFile(directory / "a", "second", IfExists::Replace);
        QCOMPARE(readFile(directory / "a", 100), "second");
        beforeRename = [](const fs::path&) { return EIO; };
        VERIFY_CONTAINS(captureErrorMessage([&] { writeFile(directory / "b", "text", IfExists::Fail); }),
                        "b: cannot be written");
        QCOMPARE(countDirectoryEntries(directory.path()), 1);
    }

    void directoryCommitOnLimitedFileSystemDoesNotOverwrite() {
        const TemporaryDirectory directory;
        createDirectory(directory / "result");
        isLimitedFileSystem = true;
        AtomicDirectory first(directory / "result");
        AtomicDirectory lateWriter(directory / "result");
        first.writeEntry("sub/a", "first");
        lateWriter.writeEntry("sub/a", "late");
        first.commit();
        VERIFY_CONTAINS(captureErrorMessage([&] { lateWriter.commit(); }), "result: cannot be created");
        QCOMPARE(readFile(directory / "result/sub/a", 100), "first");
    }

    void groupCommitNeverMixesVersionsAndRollsBackOnFailure() {
        for (int failingIndex = 0; failingIndex <= 4; ++failingIndex) {
            const TemporaryDirectory directory;
            beforeRename = {};
            commitFilePair(directory.path(), "old");
            const auto readPair = [&] {
                std::string text;
                for (const char* name : {"first", "second"}) {
                    text += fs::exists(directory / name) ? readFile(directory / name, 100) : "";
                }
                return text;
            };
            bool wasMixed = false; // the state that a kill before this rename would leave
            beforeRename = [&, index = 0](const fs::path&) mutable {
                wasMixed = wasMixed || (readPair().contains("old") && readPair().contains("new"));
                return index++ == failingIndex ? EIO : 0;
            };
            const bool succeeded = captureErrorMessage([&] { commitFilePair(directory.path(), "new"); }) == "no error";
            QCOMPARE(succeeded, failingIndex == 4);
            QVERIFY(!wasMixed);
            QCOMPARE(readPair(), succeeded ? "newnew" : "oldold");
            QCOMPARE(countDirectoryEntries(directory.path()), 2);
        }
    }

    void concurrentForcedRunsLeaveStemsOfOneModel() {
        const TemporaryDirectory directory;
        const Signal input = makeSyntheticSpeech(1, 1) + makeSyntheticNoise(1, 2);
        writeAudio(directory / "in.wav", {16000, input}, IfExists::Fail);
        const StemPaths stems = makeStemPaths(directory.path(), "in", AudioFormat::FloatWav);
        const auto runSeparation = [&](double gainExponent) {
            separateFile(Separator({getSmallModel(), {.gainExponent = gainExponent}}), {directory / "in.wav"}, stems,
                         {.ifExists = IfExists::Replace});
        };
        // The other run starts between this run's two renames. It either finishes there, or waits for this run.
        std::future<void> otherRun;
        beforeRename = [&](const fs::path& target) {
            if (target == stems.noise && !otherRun.valid()) {
                otherRun = std::async(std::launch::async, runSeparation, 1);
                otherRun.wait_for(std::chrono::seconds(2));
            }
            return 0;
        };
        runSeparation(2);
        otherRun.get();
        const Matrix sum = readAudio(stems.speech).audio.samples + readAudio(stems.noise).audio.samples;
        QCOMPARE_LT((sum - input).cwiseAbs().maxCoeff(), 1e-6F);
    }
};

SUNDER_REGISTER_TEST(CommitTest)
#include "commit_test.moc"
