#include "core/features/experiment/run.h"
#include "tests/app/support/experiment_view_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_registry.h"

#include <format>

using namespace sunder;
using namespace sunder::test;

class ExperimentCorpusKindsTest : public QObject {
    Q_OBJECT

    /// Writes u0.wav and so on to `directory`/clean and `directory`/noisy.
    static void writePairs(const std::filesystem::path& directory, int pairCount, std::uint64_t firstSeed) {
        for (int index = 0; index < pairCount; ++index) {
            const Signal clean = makeSyntheticSpeech(1, firstSeed + index);
            const Signal noisy = clean + makeSyntheticNoise(1, firstSeed + 50 + index);
            writeSignal(directory / std::format("clean/u{}.wav", index), clean);
            writeSignal(directory / std::format("noisy/u{}.wav", index), noisy);
        }
    }

private Q_SLOTS:
    void loadedAudioIsTheDefaultAndSurvivesOpeningAnUtterance() {
        const ExperimentViewFixture app;
        app.showView("experiment");
        const auto& kind = app.findControl<QComboBox>("corpusKind");
        QCOMPARE(kind.currentText(), "Corpus directory");
        QVERIFY(app.openSyntheticProject());
        app.showView("experiment");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(kind.currentText(), "Loaded audio");
        const std::string description = app.getSplitDescription();
        VERIFY_CONTAINS(app.getSplitDescription(), "Test: test-speech.wav + test-noise.wav");
        QVERIFY(!description.contains("none"));
        QVERIFY(!app.findControl<QLineEdit>("output").text().isEmpty());
        saveScreenshot(app.window(), "experiment-form-loaded");

        app.enterFastSettings();
        app.toggleListItems("methods", {"ortho", "cre", "wiener"});
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
        const ExperimentResults results = readExperiment(app.temporaryDirectory() / "run");
        QVERIFY(results.isComplete());
        QCOMPARE(results.plan.conditions.back().key, "wiener");
        app.clickCell(0, 2);
        QVERIFY(app.openUtterance(0));
        VERIFY_NEAR(app.session().snapshot()->scores.sdr.value(),
                    results.cells.at({.condition = 2}).columns[0].values[0], 1e-4);

        app.showView("experiment");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(kind.currentText(), "The experiment's files");
        QCOMPARE(app.getSplitDescription(), description);
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");

        QVERIFY(app.openResults("run"));
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
    }

    void speechDirectoryIsSplitWithNoiseFiles() {
        const ExperimentViewFixture app;
        for (int index = 0; index < 10; ++index) {
            writeSignal(app.temporaryDirectory() / std::format("my speech/u{}.wav", index),
                        makeSyntheticSpeech(1, 200 + index));
        }
        writeSignal(app.temporaryDirectory() / "fan.wav", makeSyntheticNoise(12, 220));
        app.showView("experiment");
        app.selectCorpusKind("Speech directory and noise");
        QVERIFY(!app.findControl<QLineEdit>("corpus").isVisible());
        app.enterPath("speech", "my speech");
        QVERIFY(app.findControl<QLineEdit>("output").text().endsWith("/my speech-results"));
        app.enterFastSettings();
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "Choose at least one noise file");

        dropFiles(app.findControl<QPushButton>("noiseFiles"), {app.temporaryDirectory() / "fan.wav"});
        app.toggleListItems("methods", {"ortho", "cre"});
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(app.getSplitDescription(), " + fan.wav, 0.0 to ");
        saveScreenshot(app.window(), "experiment-form-speech");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
        QCOMPARE(app.findControl<QTableView>("table").model()->headerData(1, Qt::Vertical), "5 dB  fan");

        app.selectCorpusKind("Loaded audio");
        VERIFY_CONTAINS(app.getSplitDescription(), "No clean speech is loaded");
        QVERIFY(app.openResults("run"));
        QCOMPARE(app.findControl<QComboBox>("corpusKind").currentText(), "Speech directory and noise");
    }

    void pairedCorpusEnablesTrainedMethodsOnlyWithTrainingPairs() {
        const ExperimentViewFixture app;
        writePairs(app.temporaryDirectory() / "test", 3, 300);
        writePairs(app.temporaryDirectory() / "train", 10, 400);
        app.showView("experiment");
        app.selectCorpusKind("Clean and noisy pairs");
        app.enterPath("clean", "test/clean");
        app.enterPath("noisy", "test/noisy");
        app.enterFastSettings();
        QVERIFY(app.waitUntilIdle());
        const QListWidgetItem& standard = app.findListItem("methods", "standard");
        QVERIFY(!standard.flags().testFlag(Qt::ItemIsEnabled) && standard.checkState() == Qt::Unchecked);
        QVERIFY(app.findControl<QLabel>("disabledReason").isVisible());
        QVERIFY(!app.findControl<QLineEdit>("snrs").isVisible());
        QCOMPARE(app.getSplitDescription(), "Training: none\nValidation: none, so nothing is tuned\nTest: 3 pairs");
        saveScreenshot(app.window(), "experiment-form-paired");
        app.toggleListItems("methods", {"universal", "spectral_subtraction", "logmmse"});
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
        const QAbstractItemModel& table = *app.findControl<QTableView>("table").model();
        QVERIFY(table.rowCount() == 1 && table.columnCount() == 2);
        QCOMPARE(table.headerData(0, Qt::Vertical), "Test set");
        QCOMPARE(table.headerData(1, Qt::Horizontal), "Wiener");

        app.enterPath("trainClean", "train/clean");
        app.enterPath("output", "trained");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "Choose both training directories, or neither");
        app.enterPath("trainNoisy", "train/noisy");
        QVERIFY(standard.flags().testFlag(Qt::ItemIsEnabled) && standard.checkState() == Qt::Checked);
        QVERIFY(!app.findControl<QLabel>("disabledReason").isVisible());
        app.toggleListItems("methods", {"ortho", "cre"});
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
        QCOMPARE(table.headerData(1, Qt::Horizontal), "Standard");
        saveScreenshot(app.window(), "experiment-results-paired");
    }

    void directorySystemShowsLagAndFailuresAndOpensAsPin() {
        const ExperimentViewFixture app;
        constexpr Index delaySamples = 160;
        for (int index = 0; index < 3; ++index) {
            const Signal clean = makeSyntheticSpeech(1, 500 + index);
            const Signal noise = makeSyntheticNoise(1, 550 + index);
            const std::string name = std::format("u{}.wav", index);
            writeSignal(app.temporaryDirectory() / "clean" / name, clean);
            writeSignal(app.temporaryDirectory() / "noisy" / name, clean + noise);
            Signal delayed = Signal::Zero(clean.size() + delaySamples);
            delayed.tail(clean.size()) = clean + 0.3F * noise;
            if (index != 2) {
                writeSignal(app.temporaryDirectory() / "enhanced" / name, delayed);
            }
        }
        app.showView("experiment");
        app.selectCorpusKind("Clean and noisy pairs");
        app.enterPath("clean", "clean");
        app.enterPath("noisy", "noisy");
        app.enterFastSettings();
        app.toggleListItems("methods", {"universal", "spectral_subtraction", "wiener", "logmmse"});
        app.addSystem("Delayed", 2, formatPath(app.temporaryDirectory() / "enhanced"));
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(app.getNotice(), "");
        VERIFY_CONTAINS(app.getNotice("failures"), "Delayed");
        const QAbstractItemModel& systems = *app.findControl<QTableView>("systemTable").model();
        QCOMPARE(systems.index(0, 1).data(), "10.0");
        QCOMPARE(systems.index(0, 2).data(), "1 of 3");
        VERIFY_CONTAINS(systems.index(0, 3).data().toString().toStdString(), "u2");
        QVERIFY(app.findControl<QTableView>("table").model()->index(0, 1).data().toString().endsWith("(n = 2)"));
        saveScreenshot(app.window(), "experiment-results-failure");

        QVERIFY(app.openUtterance(1));
        const PinnedResult& pin = app.session().pinned().at(0);
        QCOMPARE(pin.name, "Delayed");
        QVERIFY2(pin.snapshot != nullptr, qPrintable(pin.error));
        VERIFY_NEAR(pin.snapshot->scores.sdr.value(),
                    readExperiment(app.temporaryDirectory() / "run").cells.at({.condition = 1}).columns[0].values[1],
                    1e-3);
    }
};

SUNDER_REGISTER_TEST(ExperimentCorpusKindsTest)
#include "experiment_corpus_kinds_test.moc"
