#include "core/audio/audio_file.h"
#include "core/features/analysis/bases.h"
#include "core/features/analysis/basis_component.h"
#include "core/io/built_in_model.h"
#include "core/io/files.h"
#include "core/io/hash.h"
#include "core/io/model_file.h"
#include "core/methods/universal/adaptation.h"
#include "core/methods/universal/dimensions.h"
#include "core/model/parameters.h"
#include "core/pipeline/adaptation_audio.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class PretrainedMethodTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Request request_; ///< a recording and nothing else

    [[nodiscard]] AudioFileRef writeInput(const std::string& name, const Signal& samples) const {
        writeAudio(directory_ / name, {16000, samples}, IfExists::Replace);
        return {directory_ / name};
    }

private Q_SLOTS:
    void initTestCase() {
        request_ = {
            .inputs = {.mixture = writeInput("noisy.wav", makeSyntheticSpeech(1, 1) + 0.3F * makeSyntheticNoise(1, 1))},
            .settings = {.method = Method::Universal, .methodParameters = {{"adaptation_steps", 2}}}};
    }

    void embeddedModelIsTheInstalledFile() {
        QCOMPARE(getBuiltInModelSha256(), computeFileSha256(getDataDirectory() / "models/universal.npz"));
        const ModelPtr model = loadBuiltInModel();
        QCOMPARE(model->settings.method, Method::Universal);
        QVERIFY(model->noiseFiles.empty()); // those mark a model as adapted
        QCOMPARE(getParameter("adaptation_steps").defaultValue, double{universal::defaultAdaptationSteps});
    }

    void recordingAloneUsesTheBuiltInModelAtItsOwnRate() {
        Request request = request_;
        request.settings.rateHz = 48000;
        request.settings.windowSamples = 256;
        request.settings.rank = 3;
        Pipeline pipeline;
        QVERIFY(request.canSeparate() && !request.usesTrainingAudio() && pipeline.hasCachedModel(request));
        const SnapshotPtr result = pipeline.run(request);
        QVERIFY(result->model->methodArrays == loadBuiltInModel()->methodArrays);
        QCOMPARE(result->spectra->mixture->rateHz, universal::rateHz);
        QCOMPARE(result->separation->estimate.mask.rows(), universal::binCount);
        QVERIFY(result->separation->speech.samples == Pipeline().run(request_)->separation->speech.samples);
    }

    void previewAndZeroStepsReadNoNoise() {
        Request request = request_;
        request.inputs.noise = {{directory_ / "absent.wav"}};
        request.quality = Quality::Preview;
        QVERIFY(Pipeline().run(request)->model->noiseFiles.empty());
        request.quality = Quality::Full;
        request.settings.methodParameters.set("adaptation_steps", 0);
        QVERIFY(Pipeline().run(request)->model->noiseFiles.empty());
    }

    void oneSecondOfNoiseGivesACachedSelfContainedModel() {
        Request request = request_;
        request.inputs.noise = {writeInput("fan.wav", makeSyntheticNoise(1, 2))};
        Pipeline pipeline;
        QVERIFY(request.usesTrainingAudio() && !pipeline.hasCachedModel(request));
        const SnapshotPtr adapted = pipeline.run(request);
        QVERIFY(pipeline.hasCachedModel(request));
        QCOMPARE(adapted->model->refinement.at(0).step, 0);
        QCOMPARE(adapted->model->refinement.back().step, 2);
        QCOMPARE(adapted->model->noiseFiles.at(0).name, "fan.wav");
        QVERIFY(adapted->model->speechFiles.empty());

        Request fromFile = request_;
        fromFile.inputs.model = directory_ / "adapted.npz";
        saveModel(*adapted->model, *fromFile.inputs.model, IfExists::Fail);
        QVERIFY(Pipeline().run(fromFile)->separation->speech.samples == adapted->separation->speech.samples);

        request.inputs.speech = {writeInput("talk.wav", makeSyntheticSpeech(2, 3))};
        const ModelPtr withOwnSpeech = pipeline.run(request)->model;
        QCOMPARE(withOwnSpeech->speechFiles.at(0).name, "talk.wav");
        QVERIFY(withOwnSpeech->refinement.at(0).validation != adapted->model->refinement.at(0).validation);
    }

    void shortNoiseIsRefusedWithBothDurations() {
        Request request = request_;
        request.inputs.noise = {writeInput("click.wav", makeSyntheticNoise(0.5, 2))};
        VERIFY_CONTAINS(captureErrorMessage([&] { Pipeline().run(request); }),
                        "click.wav: the training noise is too short: it has 0.50 s of sound, and at least 1 s");
    }

    void splitHoldsOutAFifthAndDropsDigitalSilence() {
        const JoinedSplit split = splitAdaptationAudio({makeClip("noise", makeSyntheticNoise(10, 1), 16000)}, 0.2);
        VERIFY_NEAR(split.training->seconds(), 8, 0.01);
        VERIFY_NEAR(split.validation->seconds(), 2, 0.01);

        Signal padded = Signal::Zero(160000);
        padded.head(16000) = makeSyntheticNoise(1, 1);
        const JoinedSplit paddedSplit = splitAdaptationAudio({makeClip("padded", padded, 16000)}, 0.2);
        QVERIFY(paddedSplit.training->samples == padded.head(16000));
        QVERIFY(!paddedSplit.validation->samples.isZero(0));
    }

    void modelWithAnotherRateIsInvalid() {
        Model model = *loadBuiltInModel();
        model.settings.rateHz = 8000;
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(model); }),
                        "rate is 8000, but the method universal requires 16000");
    }

    void adaptiveBasesSortLastAndComponentsSumToTheMixture() {
        const SnapshotPtr result = Pipeline().run(request_);
        const auto statistics = computeBasisStatistics(*result->model, {});
        QCOMPARE(std::ranges::count(statistics.noise, true, &BasisStatistics::isAdaptive), universal::adaptiveRank);
        QCOMPARE(Index{sortBases(statistics.noise, BasisOrder::Centroid).at(universal::fixedNoiseRank)},
                 universal::fixedNoiseRank);
        QCOMPARE(formatCollapseWarning(result->model->settings, statistics), "");

        const Signal& mixture = result->spectra->mixture->samples;
        Signal sum = Signal::Zero(mixture.size());
        for (int row = 0; row < result->model->getBasisLayout().getBasisCount(); ++row) {
            sum += extractBasisComponent(*result, row).samples;
        }
        VERIFY_NEAR((sum - mixture).norm() / mixture.norm(), 0, 0.02);
    }
};

SUNDER_REGISTER_TEST(PretrainedMethodTest)
#include "pretrained_method_test.moc"
