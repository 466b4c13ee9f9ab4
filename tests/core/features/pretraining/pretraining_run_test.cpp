#include "core/base/error.h"
#include "core/features/pretraining/pretraining_run.h"
#include "core/io/hash.h"
#include "core/io/model_file.h"
#include "tests/support/pretraining_data.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;

class PretrainingRunTest : public QObject {
    Q_OBJECT

    test::TemporaryDirectory directory_;

    [[nodiscard]] pretraining::RunOptions makeOptions(const std::string& outputName) const {
        return {.corpusDirectory = directory_ / "data",
                .outputDirectory = directory_ / outputName,
                .training = {.stepCount = 4},
                .checkpointIntervalSteps = 2};
    }

    static std::string captureRunError(const pretraining::RunOptions& options) {
        return test::captureErrorMessage([&] { pretraining::runPretraining(options); });
    }

    [[nodiscard]] std::string hashResults(const std::string& outputName) const {
        return computeFileSha256(directory_ / outputName / "universal.npz") +
               readFile(directory_ / outputName / "losses.csv", 1000);
    }

private Q_SLOTS:
    void initTestCase() {
        test::writePretrainingData(directory_ / "data");
        const auto result = pretraining::runPretraining(makeOptions("uninterrupted"));
        QCOMPARE(std::ssize(result.losses), 2);
        QVERIFY(loadModel(result.modelFile).speech.bases.size() > 0);
        QVERIFY(std::filesystem::exists(directory_ / "uninterrupted/model-000002.npz"));
        VERIFY_CONTAINS(hashResults("uninterrupted"), "step,training_loss,validation_loss\n2,");
    }

    void cancelledRunResumesToIdenticalResult() {
        std::stop_source stopSource;
        const auto cancelDuringThirdStep = [&](std::string_view activity, double fraction) {
            if (activity == "Training" && fraction > 0.4) {
                stopSource.request_stop();
            }
        };
        const TaskContext taskContext{.stopToken = stopSource.get_token(), .onProgress = cancelDuringThirdStep};
        QVERIFY_THROWS_EXCEPTION(Cancelled, pretraining::runPretraining(makeOptions("cancelled"), {}, taskContext));
        QVERIFY(!std::filesystem::exists(directory_ / "cancelled/universal.npz"));
        QCOMPARE(pretraining::runPretraining(makeOptions("cancelled")).resumedStepCount, 3);
        QCOMPARE(hashResults("cancelled"), hashResults("uninterrupted"));
    }

    void damagedCheckpointIsSkipped() {
        std::filesystem::copy(directory_ / "uninterrupted", directory_ / "damaged");
        std::filesystem::resize_file(directory_ / "damaged/checkpoint-000004.npz", 1000);
        std::string warnings;
        const pretraining::RunObserver observer{.onWarning = [&](std::string_view message) { warnings += message; }};
        QCOMPARE(pretraining::runPretraining(makeOptions("damaged"), observer).resumedStepCount, 2);
        QVERIFY2(warnings.contains("checkpoint-000004.npz"), warnings.c_str());
        QCOMPARE(hashResults("damaged"), hashResults("uninterrupted"));
    }

    void stepCountCanIncrease() {
        std::filesystem::copy(directory_ / "uninterrupted", directory_ / "extended");
        auto options = makeOptions("extended");
        options.training.stepCount = 5;
        const auto result = pretraining::runPretraining(options);
        QCOMPARE(result.resumedStepCount, 4);
        QCOMPARE(result.losses.back().step, 5);
    }

    void incompatibleRunIsRefused() {
        auto options = makeOptions("uninterrupted");
        options.training = {.stepCount = 3};
        VERIFY_CONTAINS(captureRunError(options), "has completed 4 steps");
        options.training = {.stepCount = 4, .seed = 2};
        VERIFY_CONTAINS(captureRunError(options), "seed 1, not 2");

        options = makeOptions("uninterrupted");
        options.corpusDirectory = directory_ / "other-data";
        test::writePretrainingData(options.corpusDirectory);
        QCOMPARE(captureRunError(options), std::string("no error"));
        test::writePretrainingFile(options.corpusDirectory / "train/noise/fan/long.wav",
                                   test::makeSyntheticNoise(1, 1));
        VERIFY_CONTAINS(captureRunError(options), "file names or lengths differ");
    }

    void modelWithoutCheckpointIsNotReplaced() {
        createDirectory(directory_ / "existing");
        writeFile(directory_ / "existing/universal.npz", "model", IfExists::Fail);
        VERIFY_CONTAINS(captureRunError(makeOptions("existing")), "contains universal.npz but no checkpoint");
    }
};

SUNDER_REGISTER_TEST(PretrainingRunTest)
#include "pretraining_run_test.moc"
