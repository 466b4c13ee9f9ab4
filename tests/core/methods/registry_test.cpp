#include "core/methods/common/dictionary_method.h"
#include "core/model/mask_estimator.h"
#include "core/model/parameters.h"
#include "core/nmf/training.h"
#include "core/pipeline/model_cache.h"
#include "core/separation/constraints.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class RegistryTest : public QObject {
    Q_OBJECT

    /// Small settings, resolved for `method`, which need not be in the registry.
    static ResolvedSettings resolveWithMethod(const MethodDescriptor& method) {
        ResolvedSettings resolved = resolveSettings({.rank = 6, .iterations = 10});
        resolved.training.method = resolved.separation.method = &method;
        return resolved;
    }

private Q_SLOTS:
    void descriptorsAreConsistent() {
        for (const MethodDescriptor& method : getMethods()) {
            QCOMPARE(&getMethod(method.method), &method);
            QCOMPARE(std::ranges::count(getMethods(), method.key, &MethodDescriptor::key), 1);
            QVERIFY(method.makeEstimator != nullptr);
            for (const std::string_view key : method.parameterKeys) {
                QVERIFY(std::ranges::contains(getParameters(), key, &Parameter::key));
            }
            for (const TuningAxis& axis :
                 method.tuningAxes.empty() ? std::vector{method.fallbackAxis} : method.tuningAxes) {
                QVERIFY(method.usesParameter(axis.key) && std::ranges::is_sorted(axis.values));
            }
            for (const std::string_view key : getMethod(method.getInitialMethod()).parameterKeys) {
                QVERIFY(getParameter(key).stage != Stage::Training || method.usesParameter(key));
            }
        }
        QCOMPARE(getMethod(Method::Refined).getInitialMethod(), Method::Cre);
        QCOMPARE(getMethod(Method::Ortho).getInitialMethod(), Method::Ortho);
    }

    void sourceWeightsAreThoseOfTheInitialMethod() {
        for (const auto& [method, speechWeight, noiseWeight] : {std::tuple{Method::Standard, 0.0, 0.0},
                                                                {Method::Ortho, 0, 0},
                                                                {Method::Cre, 0.3, 0.1},
                                                                {Method::Refined, 0.3, 0.1}}) {
            const TrainingConfig config = makeTrainingConfig({.method = method, .lambdaS = 0.3, .lambdaN = 0.1});
            QCOMPARE(config.getSourceWeight(Source::Speech), speechWeight);
            QCOMPARE(config.getSourceWeight(Source::Noise), noiseWeight);
        }
    }

    void methodWithoutTrainerNeedsNoAudio() {
        const MethodDescriptor method{.key = "untrained"};
        const ResolvedSettings resolved = resolveWithMethod(method);
        Cache cache(1'000'000);
        ModelCache models(cache);
        QVERIFY(models.contains({}, resolved.training));
        QCOMPARE(models.getModel({}, resolved).getBasisLayout().getBasisCount(), 0);
        QCOMPARE(models.getTrainedDictionaryCount(), 0);
    }

    void sourcesOfUnequalRankTrainSeparateAndMute() {
        const auto trainWithSmallNoiseRank = [](const SourceFrames& frames, Source source, double weight,
                                                const TrainingRun& run) {
            TrainingRun resized = run;
            resized.options.rank = source == Source::Speech ? 6 : 2;
            return trainCre(frames, source, weight, resized);
        };
        const MethodDescriptor method = completeDictionaryMethod(
            {.key = "unequal", .trainer = IndependentTrainer{.train = trainWithSmallNoiseRank}});
        const ResolvedSettings resolved = resolveWithMethod(method);
        Cache cache(0);
        const Model model = ModelCache(cache).getModel({{makeClip("speech", makeSyntheticSpeech(2, 1), 16000)},
                                                        {makeClip("noise", makeSyntheticNoise(2, 2), 16000)}},
                                                       resolved);
        QCOMPARE(model.getBasisLayout().getRow(Source::Noise, 1), 7);

        const auto estimator = makeMaskEstimator(model, resolved.separation);
        const Matrix V = makeRandomMatrix(513, 20, 3);
        QCOMPARE(estimator->estimateMask(V, 0, Activations::Keep, {}).activations.rows(), 8);
        QCOMPARE_GT(estimateConstrainedMask(*estimator, V, 0, {.mutedBases = {6, 7}}, {}).minCoeff(), 0.999F);
        QCOMPARE_LT(estimateConstrainedMask(*estimator, V, 0, {.mutedBases = {0, 1, 2, 3, 4, 5}}, {}).maxCoeff(),
                    0.05F); // the suppression limiter passes a little
    }
};

SUNDER_REGISTER_TEST(RegistryTest)
#include "registry_test.moc"
