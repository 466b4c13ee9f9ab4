#include "core/audio/audio_file.h"
#include "core/batch/separator.h"
#include "core/features/experiment/results.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/store.h"
#include "core/features/project/project_file.h"
#include "core/io/model_file.h"
#include "core/io/settings_json.h"
#include "core/model/presets.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

using namespace sunder;
using namespace sunder::test;

/// Checks that files written by release 0.1.1 produce the results of that release.
class CompatibilityTest : public QObject {
    Q_OBJECT

    const std::filesystem::path directory_ = getFixturePath("release-0.1.1");

    [[nodiscard]] double measureRelativeError(const Matrix& speech, const std::string& name) const {
        const Matrix expected = readAudio(directory_ / (name + ".speech.flac")).audio.samples;
        return (speech - expected).norm() / expected.norm();
    }

private Q_SLOTS:
    void modelsProduceSameStems() const {
        const Audio mixture = readAudio(directory_ / "mixture.wav").audio;
        for (const std::string method : {"standard", "ortho", "cre", "refined"}) {
            const auto model = std::make_shared<const Model>(loadModel(directory_ / (method + ".npz")));
            QVERIFY(model->settings.protection == Protection::Off);
            VERIFY_NEAR(measureRelativeError(Separator({model, model->settings}).separate(mixture).speech, method), 0,
                        1e-4);
        }
    }

    void projectWithOmittedSettingsProducesSameResult() const {
        const Project project = loadProject(directory_ / "minimal.sunder").project;
        VERIFY_NEAR(measureRelativeError(Pipeline().run(project.request)->separation->speech.samples, "minimal"), 0,
                    1e-4);
        const Settings& settings = project.pins.at(0).request.settings;
        QVERIFY(settings.lambdaS == 0.5 && settings.lambdaN == 0.1 && settings.sparsity == 0 &&
                settings.frameStride == 1);
        QCOMPARE(resolveWindowSamples(settings), 512);
    }

    void modelWithOmittedSettingsHasThePaperValues() const {
        const Settings settings = loadModel(getFixturePath("from-numpy.npz")).settings;
        QVERIFY(settings.sparsity == 0 && settings.protection == Protection::Off);
    }

    void storedSettingsMayNameAPreset() const {
        QVERIFY(parseSettings({{"preset", "recommended"}, {"rank", 7}}) == Settings{.rank = 7});
        VERIFY_CONTAINS(captureErrorMessage([] { parseSettings({{"preset", 1}}); }), "no preset");
    }

    void experimentLoadsAllCells() const {
        const ExperimentResults results = readExperiment(directory_ / "experiment");
        QVERIFY(results.isComplete());
        QCOMPARE(results.cells.size(), 3U);
        const auto getSdr = [&](int condition) {
            return results.cells.at({.condition = condition}).columns[0].values[0];
        };
        VERIFY_NEAR(getSdr(2) - getSdr(0), 4.50, 0.006); // the value that release 0.1.1 printed
        QVERIFY(loadModel(ExperimentStore(directory_ / "experiment", results.plan).getModelPath({.condition = 2}))
                    .settings.method == Method::Cre);
    }
};

SUNDER_REGISTER_TEST(CompatibilityTest)
#include "compatibility_test.moc"
