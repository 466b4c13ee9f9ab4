#include "core/audio/audio_file.h"
#include "core/io/files.h"
#include "core/io/model_file.h"
#include "core/io/npz.h"
#include "core/model/attenuation_limit.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>
#include <nlohmann/json.hpp>

using namespace sunder;
using namespace sunder::test;

class AttenuationLimitTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Request request_;

    [[nodiscard]] AudioFileRef writeInput(const std::string& name, const Signal& samples) const {
        writeAudio(directory_ / name, {16000, samples}, IfExists::Fail);
        return {directory_ / name};
    }

private Q_SLOTS:
    void initTestCase() {
        request_ = {.inputs = {.speech = {writeInput("speech.wav", makeSyntheticSpeech(2, 1))},
                               .noise = {writeInput("noise.wav", makeSyntheticNoise(2, 1))},
                               .testSpeech = writeInput("test.wav", makeSyntheticSpeech(1, 2)),
                               .testNoise = writeInput("hiss.wav", makeSyntheticNoise(1, 2))},
                    .settings = {.rank = 4,
                                 .iterations = 5,
                                 .methodParameters = {{"refinement_steps", 2}, {"adaptation_steps", 0}}}};
    }

    void minimumGainFollowsTheDecibels() {
        QCOMPARE(computeMinimumGain(0), 1.0F);
        VERIFY_NEAR(computeMinimumGain(20), 0.1, 1e-7);
        QVERIFY(computeMinimumGain(unlimitedAttenuationDb) == 0);
    }

    void limitedSpeechIsSpeechPlusScaledNoiseForEveryMethod() {
        Pipeline pipeline;
        for (const MethodDescriptor& method : getMethods()) {
            Request request = request_;
            request.settings.method = method.method;
            if (method.hasDictionaries()) {
                request.constraints.mutedBases = {1};
            }
            const SeparationPtr unlimited = pipeline.run(request)->separation;
            request.settings.methodParameters.set(maxAttenuationKey, 20);
            const SnapshotPtr limited = pipeline.run(request);
            QCOMPARE(limited->unlimitedSeparation, unlimited); // it came from the cache
            const Signal expected = unlimited->speech.samples + 0.1F * unlimited->noise.samples;
            VERIFY_NEAR((limited->separation->speech.samples - expected).norm() / expected.norm(), 0, 1e-5);

            // Batches, tuning and experiments get the limit from the estimator.
            const auto estimator = makeMaskEstimator(*limited->model, request.settings);
            const MaskEstimate estimate = estimateMixtureMask(*estimator, *limited->spectra, Activations::Keep);
            const Matrix mask = method.hasDictionaries()
                                    ? computeConstrainedMask(*estimator, limited->spectra->magnitudes,
                                                             estimate.activations, request.constraints, {})
                                    : estimate.mask;
            QVERIFY2(mask.isApprox(limited->separation->estimate.mask, 1e-6F), std::string(method.key).c_str());
            QCOMPARE_GE(estimate.mask.minCoeff(), 0.0999F);
        }
    }

    void modelFileNeitherStoresNorImposesTheLimit() {
        Request request = request_;
        request.settings.methodParameters.set(maxAttenuationKey, 6);
        const std::filesystem::path file = directory_ / "model.npz";
        saveModel(*Pipeline().run(request)->model, file, IfExists::Fail);
        npz::Members members = npz::unpackArchive(readFile(file, npz::maxBytes));
        nlohmann::json metadata = nlohmann::json::parse(members.at("meta.json"));
        QVERIFY(!metadata["settings"].contains("max_attenuation"));

        metadata["settings"]["max_attenuation"] = 6;
        members["meta.json"] = metadata.dump();
        QCOMPARE(parseModel(npz::packArchive(members), file).settings.methodParameters.get(maxAttenuationKey),
                 unlimitedAttenuationDb);
    }
};

SUNDER_REGISTER_TEST(AttenuationLimitTest)
#include "attenuation_limit_test.moc"
