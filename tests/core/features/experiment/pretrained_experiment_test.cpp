#include "core/features/experiment/manifest.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/store.h"
#include "core/io/files.h"
#include "core/io/model_file.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/synthetic_pairs.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class PretrainedExperimentTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void corpusAdaptsUnlessTheStepCountIsZero() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = writeSyntheticCorpus(scratch / "corpus");
        options.corpus.noises = {"hiss"};
        options.snrsDb = {0};
        options.conditions = {"universal", "universal:adaptation_steps=0"};
        options.settings.methodParameters.set("adaptation_steps", 1);
        const ExperimentPlan plan = planExperiment(options);
        QVERIFY(runExperiment(plan, {.directory = scratch / "run"}).isComplete());
        const ExperimentStore store(scratch / "run", plan);
        QVERIFY(!loadModel(store.getModelPath({.condition = 1})).noiseFiles.empty());
        QVERIFY(loadModel(store.getModelPath({.condition = 2})).noiseFiles.empty());
        const std::string tables = readFile(scratch / "run/tables.md", 1 << 26);
        QVERIFY2(tables.contains("Universal (beyond the paper), adapted") &&
                     tables.contains("adaptation steps 0, built-in"),
                 tables.c_str());

        // The results of another release's model stay readable, but a run does not resume from them.
        ExperimentPlan earlier = readPlan(scratch / "run");
        QCOMPARE(describePlanDifferences(earlier, plan), "");
        earlier.builtInModelSha256 = "another";
        QCOMPARE(describePlanDifferences(earlier, plan), "the built-in model");
        QVERIFY(ExperimentStore(scratch / "run", earlier).getModelPath({.condition = 2}) !=
                store.getModelPath({.condition = 2}));
    }

    void recordedPairsUseTheBuiltInModel() {
        const TemporaryDirectory scratch;
        ExperimentOptions options{.corpus = {.testPairs = writeSyntheticPairs(scratch.path(), 1, 1)},
                                  .conditions = {"universal"}};
        const ExperimentPlan plan = planExperiment(options);
        QCOMPARE(plan.conditions.at(1).label, "Universal (beyond the paper), built-in");
        QVERIFY(!plan.conditions.at(1).usesSeed());
        QVERIFY(runExperiment(plan, {.directory = scratch / "run"}).isComplete());

        options.conditions = {"universal:adaptation_steps=5"};
        VERIFY_CONTAINS(captureErrorMessage([&] { planExperiment(options); }), "needs training audio");
        options.conditions = {"universal"};
        options.settings.rateHz = 8000;
        VERIFY_CONTAINS(captureErrorMessage([&] { planExperiment(options); }), "works at 16000 Hz only");
    }
};

SUNDER_REGISTER_TEST(PretrainedExperimentTest)
#include "pretrained_experiment_test.moc"
