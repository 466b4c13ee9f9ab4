#include "core/audio/audio_file.h"
#include "core/base/random.h"
#include "core/model/presets.h"
#include "core/pipeline/tuning_comparison.h"
#include "core/pipeline/tuning_summary.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <vector>

using namespace sunder;
using namespace sunder::test;

namespace {

using SiSdrBySeed = std::vector<std::vector<double>>;

Scores makeSiSdrScores(double siSdr) {
    Scores scores = Scores::makeUndefined("undefined");
    if (!std::isnan(siSdr)) {
        scores.siSdr = siSdr;
    }
    return scores;
}

/// A sweep over λS = 0, 0.25, ... in which point i leaves 3.1 i dB less noise and distorts 1.2 i dB more than point 0.
Sweep makeSweepWithScores(const std::vector<SiSdrBySeed>& scoresByPoint) {
    Sweep sweep{.axes = {{"lambda_s", {}}}};
    for (int index = 0; index < std::ssize(scoresByPoint); ++index) {
        sweep.axes[0].values.push_back(0.25 * index);
        SweepPoint point{.settings = {.lambdaS = 0.25 * index},
                         .position = {index},
                         .tradeOff = DistortionMetrics{-12 + 1.2 * index, -8 - 3.1 * index}};
        std::vector<double> definedValues;
        for (const std::vector<double>& row : scoresByPoint[index]) {
            std::ranges::transform(row, std::back_inserter(point.mixtureScores.emplace_back()), makeSiSdrScores);
            std::ranges::copy_if(row, std::back_inserter(definedValues),
                                 [](double value) { return !std::isnan(value); });
        }
        point.scores = makeSiSdrScores(computeMean(definedValues));
        sweep.points.push_back(std::move(point));
    }
    return sweep;
}

} // namespace

class TuningTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    const Metric& siSdr_ = findMetric(&Scores::siSdr);
    Request request_;

private Q_SLOTS:
    void initTestCase() {
        const auto writeInput = [&](const std::string& name, const Signal& samples) {
            writeAudio(directory_ / name, {16000, samples}, IfExists::Fail);
            return AudioFileRef{directory_ / name};
        };
        request_.inputs = {.speech = {writeInput("speech.wav", makeSyntheticSpeech(3, 1))},
                           .noise = {writeInput("noise.wav", makeSyntheticNoise(3, 2))},
                           .validationSpeech = {writeInput("valid1.wav", makeSyntheticSpeech(1, 3)),
                                                writeInput("valid2.wav", makeSyntheticSpeech(1, 4))},
                           .validationNoise = {writeInput("valid-noise.wav", makeSyntheticNoise(3, 5))},
                           .testSpeech = AudioFileRef{directory_ / "never read.wav"},
                           .testNoise = AudioFileRef{directory_ / "never read.wav"}};
        request_.settings = {.rank = 4, .iterations = 5, .separationIterations = 5};
    }

    /// The expected values are from scipy.stats.ttest_rel(best, other).confidence_interval().
    void tiesArePaired() {
        const Sweep sweep = makeSweepWithScores({SiSdrBySeed{{4.0, 9.1, 1.2, 6.0}}, SiSdrBySeed{{5.0, 10.0, 2.0, 7.0}},
                                                 SiSdrBySeed{{4.7, 9.5, 1.9, 6.5}}, SiSdrBySeed{{5.2, 9.5, 2.1, 6.6}}});
        const SweepSummary summary = summarizeSweep(sweep, siSdr_);
        QCOMPARE(summary.bestIndex, 1U);
        QCOMPARE(formatTuningEstimate(summary.bestScore, siSdr_), "6.00 [0.64, 11.36], n = 4");
        // Point 0 differs although the unpaired intervals overlap. Point 2 has a p of 0.035.
        QCOMPARE(summary.isTied, (std::vector{false, true, false, true}));
        VERIFY_NEAR(summary.improvement.interval.low, 0.7726519819, 1e-8);
        VERIFY_NEAR(summary.improvement.interval.high, 1.0773480181, 1e-8);
        VERIFY_CONTAINS(summary.uncertaintyText, "1 of the 3 other settings");
        VERIFY_CONTAINS(summary.uncertaintyText, "Seed variation is not included");
        QVERIFY(summary.tradeOffText.starts_with(
            "Against λS 0, the best setting leaves 3.1 dB less noise and distorts the speech 1.2 dB more, for +0.9"));
        QVERIFY(summary.tradeOffText.ends_with(" dB SI-SDR [0.77, 1.08]."));
    }

    void seedVariationIsNotReducedByMixtureCount() {
        const auto makeRows = [](const std::vector<double>& seedEffects) {
            SiSdrBySeed rows;
            for (const double effect : seedEffects) {
                rows.emplace_back(200, effect);
            }
            return rows;
        };
        const SweepSummary summary =
            summarizeSweep(makeSweepWithScores({makeRows({0, 0, 0}), makeRows({-0.5, 0.5, 1.5})}), siSdr_);
        QCOMPARE(summary.isTied, (std::vector{true, true}));
        VERIFY_NEAR(summary.improvement.interval.high, 0.5 + 4.302652730 / std::sqrt(3), 1e-6);
        QVERIFY(summary.uncertaintyText.contains("3 seeds") && !summary.uncertaintyText.contains("not included"));
    }

    void equalSettingsAreTiedInNineteenOfTwentyTrials() {
        constexpr int trialCount = 2000;
        Random random(2);
        int tiedCount = 0;
        for (int trial = 0; trial < trialCount; ++trial) {
            std::vector scoresByPoint(2, SiSdrBySeed(1, std::vector<double>(6)));
            for (SiSdrBySeed& rows : scoresByPoint) {
                std::ranges::generate(rows[0], [&] { return random.nextNormal(); });
            }
            tiedCount += summarizeSweep(makeSweepWithScores(scoresByPoint), siSdr_).tiedCount.value();
        }
        VERIFY_NEAR(static_cast<double>(tiedCount) / trialCount, 0.95, 0.015);
    }

    void oneMixtureHasNoInterval() {
        Sweep sweep = makeSweepWithScores({SiSdrBySeed{{5.0}}, SiSdrBySeed{{4.0}}});
        sweep.unprocessedMixtureScores = {makeSiSdrScores(0.5)};
        const SweepSummary summary = summarizeSweep(sweep, siSdr_);
        QVERIFY(summary.isTied.empty() && !summary.tiedCount && !summary.referenceIndex);
        QCOMPARE(formatTuningEstimate(summary.bestScore, siSdr_), "5.00, n = 1");
        VERIFY_CONTAINS(summary.uncertaintyText, "No interval exists");
        QCOMPARE(summary.tradeOffText, "Against no processing, the best setting leaves 8.0 dB less noise with -12.0 dB "
                                       "speech distortion, for +4.50 dB SI-SDR.");
    }

    void undefinedScoresAreExcluded() {
        constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
        const Sweep sweep = makeSweepWithScores(
            {SiSdrBySeed{{1, undefined, 2}}, SiSdrBySeed{{3, 9, 4}}, SiSdrBySeed{{undefined, undefined, undefined}}});
        const SweepSummary summary = summarizeSweep(sweep, siSdr_);
        QCOMPARE(summary.improvement.mixtureCount, 2);
        QCOMPARE(summary.improvement.interval.value, 2.0);
        QCOMPARE(summary.isTied, (std::vector{false, true, false}));
    }

    void seedsRefineACompleteGrid() {
        Pipeline pipeline;
        const TuningSet set = loadTuningSet(pipeline, request_.inputs, request_.settings);
        SweepRequest request{.settings = request_.settings, .axes = {{"lambda_s", {0, 0.2}}}, .seedCount = 2};
        request.settings.seed = std::numeric_limits<std::int32_t>::max();
        std::vector<std::size_t> reportedSeedCounts;
        request.onPoint = [&](const SweepPoint& point) { reportedSeedCounts.push_back(point.mixtureScores.size()); };
        const SweepPoint point = runGridSearch(pipeline, set, request).points[1];
        QCOMPARE(reportedSeedCounts, (std::vector<std::size_t>{1, 1, 2, 2}));
        QCOMPARE(point.settings.seed, request.settings.seed);

        Settings settings = point.settings;
        const double firstScore = *runGridSearch(pipeline, set, {settings}).points[0].scores.siSdr;
        settings.seed = 0; // the seed after the largest
        const double secondScore = *runGridSearch(pipeline, set, {settings}).points[0].scores.siSdr;
        QVERIFY(firstScore != secondScore);
        VERIFY_NEAR((*point.mixtureScores[1][0].siSdr + *point.mixtureScores[1][1].siSdr) / 2, secondScore, 1e-6);
        VERIFY_NEAR(*point.scores.siSdr, (firstScore + secondScore) / 2, 1e-6);

        request.seedCount = 0;
        VERIFY_CONTAINS(captureErrorMessage([&] { runGridSearch(pipeline, set, request); }), "from 1 to 20");
    }

    void untrainedMethodsTuneOnValidationAudioAlone() {
        Inputs inputs = request_.inputs;
        inputs.speech = inputs.noise = {{directory_ / "never read.wav"}};
        for (const Method method : {Method::SpectralSubtraction, Method::OracleIbm}) {
            Pipeline pipeline;
            const Settings settings = selectMethod({}, method);
            const Sweep sweep =
                runGridSearch(pipeline, loadTuningSet(pipeline, selectTuningInputs(inputs, method), settings),
                              {.settings = settings, .axes = getSweepAxes(settings), .seedCount = 3});
            const SweepSummary summary = summarizeSweep(sweep, siSdr_);
            QCOMPARE(summary.bestScore.seedCount, 1);
            QCOMPARE(summary.bestScore.mixtureCount, 2);
            QCOMPARE_GT(summary.bestScore.interval.value, *sweep.unprocessed.siSdr);
            QVERIFY(!summary.uncertaintyText.contains("Seed"));
        }
        QCOMPARE(findMissingTuningSources({}), "speech and noise");
        QCOMPARE(findMissingTuningSources({.noise = inputs.noise}), "speech");
        QCOMPARE(findMissingTuningSources({.speech = inputs.speech, .validationNoise = inputs.noise}), "");
    }

    void comparisonPlanIgnoresCurrentWeights() {
        const ComparisonPlan plan = planMethodComparison(request_);
        QCOMPARE(plan.requests.size(), getMethods().size());
        QCOMPARE(plan.requests.front().settings.method, Method::SpectralSubtraction);
        QCOMPARE(plan.requests.at(plan.requests.size() - 2).settings.method, Method::Refined);
        QCOMPARE(plan.requests.back().settings.method, Method::Universal);
        QCOMPARE(plan.requests.back().settings.rank, 4);

        Request edited = request_;
        edited.settings.method = Method::Ortho;
        edited.settings.lambdaS = 0.9;
        edited.settings.sparsity = 17;
        edited.settings.methodParameters = {{"mu", 3}, {"snr_floor", -5}, {"ratio_exponent", 2}};
        edited.constraints.mutedBases = {1};
        QVERIFY(planMethodComparison(edited) == plan);

        const ComparisonPlan recordingPlan = planMethodComparison({{.mixture = request_.inputs.testSpeech}});
        QCOMPARE(recordingPlan.requests.size(), 4U);
        QCOMPARE(recordingPlan.requests.front().settings.method, Method::Universal);
        QCOMPARE(recordingPlan.skipped.front().reason, "needs training speech and noise");
        QCOMPARE(recordingPlan.skipped.back().reason, "needs the recording's clean speech");
    }

    void comparedMethodIsTunedWithoutTestAudio() {
        Pipeline pipeline;
        Request request = request_;
        request.settings = selectMethod(request.settings, Method::Wiener);
        const Sweep expected =
            runGridSearch(pipeline, loadTuningSet(pipeline, request.inputs, request.settings),
                          {request.settings, getMethod(Method::Wiener).tuningAxes, ScoreSet::EnergyRatios});
        const TunedRequest tuned = tuneComparedMethod(pipeline, request, {.metric = &Scores::sir});
        QCOMPARE(tuned.request.settings, expected.findBestPoint(&Scores::sir).settings);
        QCOMPARE(tuned.untunedReason, "");

        request.inputs = {.mixture = request_.inputs.testSpeech};
        const TunedRequest untuned = tuneComparedMethod(pipeline, request, {});
        QCOMPARE(untuned.request, request);
        VERIFY_CONTAINS(untuned.untunedReason, "no validation or training speech and noise");
    }
};

SUNDER_REGISTER_TEST(TuningTest)
#include "tuning_test.moc"
