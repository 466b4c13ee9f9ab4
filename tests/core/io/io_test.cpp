#include "core/io/escaping.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class IoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void uncommittedFileLeavesDirectoryUnchanged() {
        const TemporaryDirectory directory;
        writeFile(directory / "target", "old", IfExists::Fail);
        {
            AtomicFile file(directory / "target", IfExists::Replace);
            file.write("new");
        }
        QCOMPARE(readFile(directory / "target", 100), "old");
        QCOMPARE(std::ranges::distance(std::filesystem::directory_iterator(directory.path())), 1);
    }

    void concurrentlyCreatedFileIsNotOverwritten() {
        const TemporaryDirectory directory;
        AtomicFile lateWriter(directory / "a", IfExists::Fail);
        writeFile(directory / "a", "first", IfExists::Fail);
        VERIFY_CONTAINS(captureErrorMessage([&] { lateWriter.commit(); }), "a: already exists");
        QCOMPARE(readFile(directory / "a", 100), "first");
        writeFile(directory / "a", "second", IfExists::Replace);
        QCOMPARE(readFile(directory / "a", 100), "second");
    }

    void readErrorsNameTheFile() {
        const TemporaryDirectory directory;
        writeFile(directory / "long", "12345", IfExists::Fail);
        VERIFY_CONTAINS(captureErrorMessage([&] { readFile(directory / "long", 4); }),
                        "long: is larger than the limit");
        VERIFY_CONTAINS(captureErrorMessage([&] { readFile(directory / "missing", 4); }), "missing: cannot be read");
        VERIFY_CONTAINS(captureErrorMessage([&] { computeFileSha256(directory / "missing"); }),
                        "missing: cannot be read");
    }

    void sha256MatchesFipsTestVector() {
        const TemporaryDirectory directory;
        writeFile(directory / "abc", "abc", IfExists::Fail);
        QCOMPARE(computeSha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        QCOMPARE(computeFileSha256(directory / "abc"), computeSha256("abc"));
    }

    void escapesCsvHtmlAndShell() {
        QCOMPARE(escapeCsv("=1+1"), "'=1+1");
        QCOMPARE(escapeCsv("a,\"b\""), "\"a,\"\"b\"\"\"");
        QCOMPARE(formatCsvNumber(-0.25), "-0.25");
        QCOMPARE(escapeHtml("<b a='&'>"), "&lt;b a=&#39;&amp;&#39;&gt;");
        QCOMPARE(quoteShellArgument("it's $HOME"), "'it'\\''s $HOME'");
    }
};

SUNDER_REGISTER_TEST(IoTest)
#include "io_test.moc"
