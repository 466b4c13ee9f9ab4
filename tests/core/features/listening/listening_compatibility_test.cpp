#include "core/features/listening/listener_session.h"
#include "core/features/listening/report.h"
#include "core/io/files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

// Every rating here is synthetic. The fixture's README.md lists the scores.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ListeningCompatibilityTest : public QObject {
    Q_OBJECT

    const fs::path fixtureDirectory_ = getFixturePath("listening-0.1.1");

private Q_SLOTS:
    void loadsPlanAndAllStimuli() {
        const TestPlan plan = readTestPlan(fixtureDirectory_);
        QCOMPARE(plan.conditions, (std::vector<std::string>{"cre", "Ann's mix", "reference", "anchor35", "anchor70"}));
        QCOMPARE(plan.items.size(), 2U);
        const auto stored = nlohmann::json::parse(readFile(fixtureDirectory_ / planFileName, 1'000'000));
        QCOMPARE(nlohmann::json::parse(serializeTestPlan(plan)).dump(), stored.dump());
        for (int itemIndex = 0; itemIndex < 2; ++itemIndex) {
            for (int conditionIndex = 0; conditionIndex < 5; ++conditionIndex) {
                QCOMPARE(loadStimulus(plan, itemIndex, conditionIndex).size(), 8000);
            }
        }
    }

    void loadsAllResponses() {
        const ListeningAnalysis analysis = analyzeListeningFiles({&fixtureDirectory_, 1});
        QCOMPARE(analysis.listenerCount, 3);
        QCOMPARE(analysis.responses.records.size(), 25U);
        QCOMPARE(std::ranges::count(analysis.responses.records, "synthetic, \"quoted\"", &ResponseRecord::comment), 10);
        const auto conditions = serializeAnalysis(analysis)["conditions"];
        VERIFY_NEAR(conditions["cre"]["mean"].get<double>(), 60.8, 1e-9);
        VERIFY_NEAR(conditions["Ann's mix"]["mean"].get<double>(), 30.8, 1e-9);
    }

    void setupIsReportedAsNotRecorded() {
        const auto setup = serializeAnalysis(analyzeListeningFiles({&fixtureDirectory_, 1}))["setup"];
        for (const char* key : {"noise", "snr", "loudness", "training_data"}) {
            VERIFY_CONTAINS(setup[key].get<std::string>(), "not recorded");
        }
    }

    void importRestoresTruncatedConditionNames() {
        const auto paths = std::array{fixtureDirectory_, fixtureDirectory_ / "remote/mushra.csv"};
        const auto conditions = serializeAnalysis(analyzeListeningFiles(paths))["conditions"];
        QCOMPARE(conditions.size(), 5U);
        VERIFY_NEAR(conditions["cre"]["mean"].get<double>(), 408.0 / 7, 1e-9);
        VERIFY_NEAR(conditions["Ann's mix"]["mean"].get<double>(), 198.0 / 7, 1e-9);
    }

    void reportRemovesAbsolutePathsFromNotes() {
        TestPlan plan = readTestPlan(fixtureDirectory_);
        plan.notes = {"/home/Ann Smith/my takes/one.wav: is cut off"};
        const TemporaryDirectory scratch;
        exportListeningReport(analyzeResponses({}, plan), scratch / "report");
        VERIFY_CONTAINS(readFile(scratch / "report/report.html", 1'000'000), "<li>one.wav: is cut off");
    }

    void unfinishedSessionResumes() {
        const TemporaryDirectory scratch;
        fs::copy(fixtureDirectory_, scratch / "test", fs::copy_options::recursive);
        const TestPlan plan = readTestPlan(scratch / "test");
        QVERIFY(ListenerSession(plan, "synthetic-1").isFinished());
        QCOMPARE(ListenerSession(plan, "synthetic-3").trial().id, "item02 two");
    }
};

SUNDER_REGISTER_TEST(ListeningCompatibilityTest)
#include "listening_compatibility_test.moc"
