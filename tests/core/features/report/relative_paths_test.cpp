#include "core/features/report/relative_paths.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;

class RelativePathsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void absolutePathsAreReducedToFileNames() {
        QCOMPARE(removeAbsolutePaths("/home/a b/x.wav: is 1/2 cut / off"), "x.wav: is 1/2 cut / off");
        QCOMPARE(removeAbsolutePaths("/usr/bin/python '/home/a b/p.py' --data=/srv/d/ 2>/dev/null"),
                 "python 'p.py' --data=d 2>/dev/null");
        QCOMPARE(removeAbsolutePaths("'/opt/python /home/p.py': see https://a.example/b and ./c/d"),
                 "'python p.py': see https://a.example/b and ./c/d");
    }
};

SUNDER_REGISTER_TEST(RelativePathsTest)
#include "relative_paths_test.moc"
