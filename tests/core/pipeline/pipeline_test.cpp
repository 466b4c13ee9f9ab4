#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/model/parameters.h"
#include "core/model/presets.h"
#include "core/pipeline/tuning.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <ranges>

using namespace sunder;
using namespace sunder::test;

class PipelineTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    AudioFileRef writeInput(const std::string& name, const Signal& samples) const {
        writeAudio(directory_ / name, {16000, samples}, IfExists::Replace);
        return {directory_ / name};
    }

    [[nodiscard]] Request makeRequest(float level = 1) const {
        return {.inputs = {.speech = {writeInput("speech.wav", level * makeSyntheticSpeech(4, 1))},
                           .noise = {writeInput("noise.wav", makeSyntheticNoise(4, 1) / level)},
                           .testSpeech = writeInput("test.wav", level * makeSyntheticSpeech(1, 2)),
                           .testNoise = writeInput("hiss.wav", makeSyntheticNoise(1, 2))},
                .settings = {.rank = 12, .iterations = 15, .separationIterations = 10}};
    }

private Q_SLOTS:
    void separationImprovesSdrAndStemsSumToMixture() const {
        const SnapshotPtr result = Pipeline().run(makeRequest());
        const Mixture& mixture = *result->spectra->mixture;
        VERIFY_NEAR(20 * std::log10(mixture.speech->norm() / mixture.noise->norm()), 0, 1e-4);
        QVERIFY(*result->scores.sdr > *result->mixtureScores.sdr + 3);
        VERIFY_NEAR((result->separation->speech.samples + result->separation->noise.samples - mixture.samples).norm(),
                    0, 1e-5);
    }

    void resultIsIndependentOfInputLevel() const {
        Request request = makeRequest();
        request.settings.precision = Precision::Float32;
        const SnapshotPtr unscaled = Pipeline().run(request);
        for (const float level : {1e-6F, 32768.0F}) {
            request.inputs = makeRequest(level).inputs;
            const SnapshotPtr scaled = Pipeline().run(request);
            VERIFY_NEAR((scaled->separation->estimate.mask - unscaled->separation->estimate.mask).cwiseAbs().maxCoeff(),
                        0, 2e-3);
            VERIFY_NEAR(*scaled->scores.sdr, *unscaled->scores.sdr, 1e-3);
        }
    }

    void creWithZeroLambdasEqualsStandard() const {
        Request request = makeRequest();
        request.settings.method = Method::Standard;
        const ModelPtr standard = Pipeline().run(request)->model;
        request.settings.method = Method::Cre;
        request.settings.lambdaS = request.settings.lambdaN = 0;
        const ModelPtr cre = Pipeline().run(request)->model;
        QVERIFY(cre->speech.bases == standard->speech.bases && cre->noise.bases == standard->noise.bases);
    }

    void changingOneLambdaRetrainsOneDictionary() const {
        Pipeline pipeline;
        Request request = makeRequest();
        const SnapshotPtr first = pipeline.run(request);
        request.settings.lambdaS = 0.8;
        QVERIFY(!pipeline.hasCachedModel(request));
        const SnapshotPtr updated = pipeline.run(request);
        QCOMPARE(pipeline.getTrainedDictionaryCount(), 3);
        QVERIFY(updated->separation->speech.samples == Pipeline(0).run(request)->separation->speech.samples);
        QVERIFY(pipeline.hasCachedModel(first->request));
        QCOMPARE(pipeline.run(first->request)->separation, first->separation);
    }

    void onlyUsedParametersAffectResult() const {
        Pipeline pipeline;
        Request base = makeRequest();
        base.inputs.speech = {writeInput("long.wav", makeSyntheticSpeech(9, 1))};
        base.settings.rank = 4;
        base.settings.iterations = 2;
        base.settings.methodParameters.set("refinement_steps", 2);
        base.settings.methodParameters.set("adaptation_steps", 0);
        base.settings.precision = Precision::Float32;
        base.settings.windowSamples = 256;
        for (const MethodDescriptor& method : getMethods()) {
            base.settings.method = method.method;
            const Signal before = pipeline.run(base)->separation->speech.samples;
            for (const Parameter& entry : getParameters().subspan(1)) {
                if (method.isPretrained() && (entry.key == "adaptation_steps" || entry.key == "seed")) {
                    continue; // a short adaptation may keep the initial weights
                }
                Request changed = base;
                const double value = entry.get(base.settings);
                const auto other =
                    std::ranges::find_if(entry.choices, [&](const Choice& c) { return c.value != value; });
                entry.set(changed.settings,
                          entry.choices.empty() ? value + (value + 1 <= entry.maximum ? 1 : -0.5) : other->value);
                const Signal after = pipeline.run(changed)->separation->speech.samples;
                const bool isUsed =
                    method.usesParameter(entry.key) && (entry.key != "precision" || usesBfloat16(Precision::Fastest));
                QVERIFY2((after.size() != before.size() || after != before) == isUsed,
                         (std::string(method.key) + ' ' + std::string(entry.key)).c_str());
            }
        }
    }

    void modifiedFileIsReloaded() const {
        Pipeline pipeline;
        const AudioFileRef source = writeInput("changing.wav", makeSyntheticNoise(1, 1));
        const auto modified = std::filesystem::last_write_time(source.path);
        const ClipPtr before = pipeline.loadClip(source, 16000);
        writeInput("changing.wav", makeSyntheticNoise(1, 2));
        std::filesystem::last_write_time(source.path, modified);
        QVERIFY(pipeline.loadClip(source, 16000)->samples != before->samples);
    }

    void mutingEverySpeechBasisLeavesNoSpeech() const {
        Request request = makeRequest();
        request.settings.protection = Protection::Off; // its limiter attenuates by at most 36 dB
        request.constraints.mutedBases = std::ranges::to<std::vector>(std::views::iota(0, request.settings.rank));
        VERIFY_NEAR(Pipeline().run(request)->separation->speech.samples.norm(), 0, 1e-9);
    }

    void errorNamesInvalidInput() const {
        Request request = makeRequest();
        request.inputs.noise = {writeInput("quiet.wav", Signal::Zero(4000))};
        VERIFY_CONTAINS(captureErrorMessage([&] { Pipeline().run(request); }), "quiet.wav: is silent");
        request.settings.rank = 0;
        VERIFY_CONTAINS(captureErrorMessage([&] { Pipeline().run(request); }), "rank cannot be '0'");
    }

    void sevenBySevenGridTrainsFourteenDictionaries() const {
        Pipeline pipeline;
        Request request = makeRequest();
        request.settings = applyPaperPreset(request.settings);
        request.inputs.testSpeech = {directory_ / "never read.wav"};
        const TuningSet set = loadTuningSet(pipeline, request.inputs, request.settings);
        QVERIFY(set.usesHeldOutAudio);
        const Sweep grid = runGridSearch(pipeline, set, {request.settings, getMethod(Method::Cre).tuningAxes});
        QCOMPARE(grid.points.size(), 49U);
        QCOMPARE(pipeline.getTrainedDictionaryCount(), 14);
        // Raising λS leaves less noise, and raising λN distorts the speech less.
        QVERIFY(grid.points[42].tradeOff->residualNoiseDb < grid.points[0].tradeOff->residualNoiseDb);
        QVERIFY(grid.points[6].tradeOff->speechDistortionDb < grid.points[0].tradeOff->speechDistortionDb);
        QVERIFY(grid.getBoundaryWarnings(grid.points[0]).empty());
        VERIFY_CONTAINS(grid.getBoundaryWarnings(grid.points[42]).at(0), "λS, 1, is at the edge");
    }
};

SUNDER_REGISTER_TEST(PipelineTest)
#include "pipeline_test.moc"
