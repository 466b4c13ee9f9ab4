#include "app/views/common/quick_abx.h"
#include "core/dsp/stft.h"
#include "core/model/mask_estimator.h"
#include "tests/app/support/lesson_driver.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_registry.h"

#include <QtWidgets>

#include <ranges>

using namespace sunder;
using namespace sunder::test;

/// Fails unless `low` < `high`, and then prints both.
#define VERIFY_BELOW(low, high) QCOMPARE_LT(static_cast<double>(low), static_cast<double>(high))

namespace {

/// Counts the separate regions of the first curve that exceed 80% of its maximum.
int countCurvePeaks(const Scene::Curves& plot) {
    const std::vector<QPointF>& points = plot.curves[0].points;
    const double level = 0.8 * std::ranges::max(points, {}, &QPointF::y).y();
    int peakCount = 0;
    for (bool above = false; const QPointF& point : points) {
        const bool wasAbove = std::exchange(above, point.y() > level);
        peakCount += above && !wasAbove ? 1 : 0;
    }
    return peakCount;
}

Eigen::Map<const Signal> getSceneSound(const LessonDriver& driver, std::size_t index) {
    const PlaybackTrack& track = driver.view().panel()->scene().sounds.at(index).track;
    return {track.samples.get(), track.length};
}

double computePearsonCorrelation(const Vector& a, const Vector& b) {
    return (a.array() - a.mean()).matrix().normalized().dot((b.array() - b.mean()).matrix().normalized());
}

} // namespace

/// Follows each lesson's instructions, and verifies the claims in its text.
class LessonClaimsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { driver_ = std::make_unique<LessonDriver>(); }
    void cleanupTestCase() { driver_.reset(); }

    void cleanup() {
        if (!QTest::currentTestFailed()) {
            QCOMPARE(driver_->view().step() + 1, std::ssize(driver_->view().lesson()->steps));
        }
    }

    void windowTradesTimeForFrequencyResolution() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(1);
        QVERIFY(driver.getItem<Scene::Heatmap>(2).data.values->minCoeff() >= 0);
        QTest::mouseClick(&driver.getPlot<Plot>(2), Qt::LeftButton, {}, driver.getPlot<Plot>(2).mapToWidget(0.3, 5000));
        driver.waitUntilIdle();
        QCOMPARE(driver.getPlot<Plot>(0).title(), "The column at 0.30 s");

        driver.goToNextStep();
        QCOMPARE(driver.getReadout("Window"), 4);
        QCOMPARE(std::pair(countCurvePeaks(driver.getItem<Scene::Curves>(0)),
                           countCurvePeaks(driver.getItem<Scene::Curves>(1))),
                 std::pair(1, 2));
        driver.selectChoice("window", "2048");
        QCOMPARE(std::pair(countCurvePeaks(driver.getItem<Scene::Curves>(0)),
                           countCurvePeaks(driver.getItem<Scene::Curves>(1))),
                 std::pair(2, 1));
        QCOMPARE(driver.getCorrectAnswer(), "The tones, but not the clicks");

        driver.goToNextStep();
        QCOMPARE(driver.getReadout("Window"), 32);
        const QSizeF before(driver.getReadout("Columns"), driver.getReadout("Rows"));
        driver.selectChoice("window", "1024");
        VERIFY_NEAR(driver.getReadout("Rows") / before.height(), 2, 0.01);
        VERIFY_NEAR(driver.getReadout("Columns") / before.width(), 0.5, 0.01);
        QCOMPARE(driver.getCorrectAnswer(), "Twice the rows, and half the columns");
    }

    void componentsAreNotesAndSumToPhrase() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(2);
        Matrix sum = -*driver.getItem<Scene::Heatmap>(1).data.values;
        const float totalNorm = sum.norm();
        for (int part = 0; const double noteHz : {523.25, 659.26, 783.99}) {
            QTest::mouseClick(&driver.getPlot<Plot>(2), Qt::LeftButton, {},
                              driver.getPlot<Plot>(2).mapToWidget(++part, 2000));
            driver.waitUntilIdle();
            const HeatmapData component = driver.getItem<Scene::Heatmap>(1).data;
            Index bin = 0;
            component.values->rowwise().sum().maxCoeff(&bin);
            VERIFY_NEAR(static_cast<double>(bin) * component.rows.step, noteHz, component.rows.step);
            sum += *component.values;
        }
        VERIFY_BELOW(sum.norm(), 1e-5 * totalNorm);

        driver.goToNextStep();
        for (const int part : {2, 3}) {
            const double before = driver.getReadout("Error");
            driver.enterValue("part", part);
            VERIFY_BELOW(driver.getReadout("Error"), before);
        }
        VERIFY_BELOW((getSceneSound(driver, 1) - getSceneSound(driver, 0)).norm(),
                     0.15 * getSceneSound(driver, 0).norm());

        driver.goToNextStep();
        std::map<int, double> errors;
        for (const int rank : {1, 2, 3, 6}) {
            driver.enterValue("rank", rank);
            errors[rank] = driver.getReadout("Error");
        }
        VERIFY_BELOW(4 * std::abs(errors[3] - errors[6]), std::min(errors[1] - errors[2], errors[2] - errors[3]));
        VERIFY_CONTAINS(driver.getCorrectAnswer(), "Steeply");
        driver.selectChoice("sound", "The speech");
        driver.enterValue("rank", 12);
        VERIFY_BELOW(errors[3], driver.getReadout("Error"));
    }

    void updatesNeverIncreaseCost() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(3);
        const double start = driver.getReadout("Cost");
        for (int term = 2; term <= 11; ++term) {
            driver.clickButton("Next term");
            const auto [toy, highlightedTerm] = driver.getItem<Scene::Update>(0);
            QCOMPARE(std::pair(toy.updatesW, highlightedTerm), std::pair(term > 5 && term < 11, (term - 1) % 5 + 1));
            const Matrix expected =
                (toy.updatesW ? toy.W : toy.H).cwiseProduct(toy.numerator.cwiseQuotient(toy.denominator));
            QVERIFY(toy.updated.isApprox(expected, 1e-5F));
            QCOMPARE(driver.getReadout("Cost") < start, term >= 5);
        }
        driver.clickButton("Previous term");
        QCOMPARE(driver.getItem<Scene::Update>(0).term, 5);

        driver.goToNextStep();
        driver.enterValue("update", 80);
        QVERIFY(std::ranges::is_sorted(driver.getItem<Scene::Curves>(1).curves[0].points | std::views::reverse, {},
                                       &QPointF::y));
        QVERIFY(driver.getItem<Scene::Update>(0).toy.ratio.isOnes(0.005F));
        QCOMPARE(driver.getCorrectAnswer(), "It never rises");

        driver.goToNextStep();
        const ToyUpdate first = driver.getItem<Scene::Update>(0).toy;
        driver.enterValue("seed", 2);
        const ToyUpdate second = driver.getItem<Scene::Update>(0).toy;
        QVERIFY(first.product.isApprox(first.V, 0.002F) && second.product.isApprox(first.V, 0.002F));
        QVERIFY(!first.W.isApprox(second.W, 0.1F) && !first.H.isApprox(second.H, 0.1F));
        VERIFY_CONTAINS(driver.getCorrectAnswer(), "with the same product");
    }

    void trainedConeContainsAllPoints() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(4);
        VERIFY_BELOW(driver.getReadout("Reached"), 15);
        auto& plot = driver.getPlot<ConePlot>(0);
        dragMouse(plot, plot.getHandlePosition(driver.getItem<Scene::Cones>(0).cones[0].bases.col(0)),
                  plot.getHandlePosition(Vector{{1, 0.2F}}));
        QTest::keyClick(&plot, Qt::Key_Return);
        for (int press = 0; press < 12; ++press) {
            QTest::keyClick(&plot, Qt::Key_Left);
        }
        driver.waitUntilIdle();
        QCOMPARE(driver.getReadout("Reached"), 40);

        driver.goToNextStep();
        for (const int bases : {2, 3}) {
            driver.enterValue("bases", bases);
            driver.clickButton("Let NMF place them");
            QCOMPARE(driver.getReadout("Reached"), 40);
            VERIFY_BELOW(driver.getReadout("Error"), 5e-5);
        }
        VERIFY_CONTAINS(driver.getCorrectAnswer(), "Nothing");

        driver.goToNextStep();
        driver.clickButton("Let NMF place them");
        VERIFY_BELOW(driver.getReadout("Reached"), 8);
        driver.enterValue("bases", 3);
        driver.clickButton("Let NMF place them");
        QCOMPARE(driver.getReadout("Reached"), 40);
        QCOMPARE(driver.getCorrectAnswer(), "Three");
    }

    void maskExponentTradesSarForSir() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(5);
        const Vector speechActivity = driver.getItem<Scene::Heatmap>(0).data.values->colwise().sum();
        const Vector noiseActivity = driver.getItem<Scene::Heatmap>(1).data.values->colwise().sum();
        const Vector speechEnvelope = computeMagnitudes(Stft(512).forward(getSceneSound(driver, 3))).colwise().sum();
        VERIFY_BELOW(0.8, computePearsonCorrelation(speechActivity, speechEnvelope));
        VERIFY_BELOW(computePearsonCorrelation(noiseActivity, speechEnvelope),
                     computePearsonCorrelation(speechActivity, speechEnvelope) - 0.2);

        driver.goToNextStep();
        const Eigen::ArrayXXf S = *driver.getItem<Scene::Heatmap>(0).data.values;
        const Eigen::ArrayXXf N = *driver.getItem<Scene::Heatmap>(1).data.values;

        driver.goToNextStep();
        QVERIFY(driver.getItem<Scene::Heatmap>(2).data.values->isApprox((S.sqrt() / (S.sqrt() + N.sqrt())).matrix(),
                                                                        1e-3F));
        QVERIFY((getSceneSound(driver, 1) + getSceneSound(driver, 2)).isApprox(getSceneSound(driver, 0), 1e-4F));
        VERIFY_BELOW(driver.getReadout("The mixture's SDR") + 2, driver.getReadout("SDR"));
        const auto [sir, sar] = std::pair(driver.getReadout("SIR"), driver.getReadout("SAR"));
        driver.enterValue("gain_exponent", 6);
        VERIFY_BELOW(sir + 1, driver.getReadout("SIR"));
        VERIFY_BELOW(driver.getReadout("SAR"), sar - 1);
        QCOMPARE(driver.getCorrectAnswer(), "Less noise, but more artefacts");
    }

    void standardDictionariesReconstructOtherSource() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(6);
        for (const Cone& cone : driver.getItem<Scene::Cones>(0).cones) {
            QCOMPARE(std::ranges::count(cone.isInside, true), 40);
        }
        constexpr double pointsOverlapDegrees = 52 - 38;
        VERIFY_BELOW(2 * pointsOverlapDegrees, driver.getReadout("Overlap"));
        VERIFY_BELOW(20, driver.getReadout("Noise points in the speech cone"));

        driver.goToNextStep();
        VERIFY_BELOW(0.8, computePearsonCorrelation(getSceneSound(driver, 2), getSceneSound(driver, 3)));
        VERIFY_BELOW(driver.getReadout("Noise by noise"), driver.getReadout("Noise by speech"));
        QCOMPARE(driver.getCorrectAnswer(), "Much like the noise");

        driver.goToNextStep();
        const auto [own, cross] =
            std::pair(driver.getReadout("Speech by speech"), driver.getReadout("Noise by speech"));
        driver.enterValue("rank", 128);
        VERIFY_BELOW(driver.getReadout("Speech by speech"), 0.7 * own);
        VERIFY_BELOW(driver.getReadout("Noise by speech"), 0.7 * cross);
        QCOMPARE(driver.getCorrectAnswer(), "They reconstruct that better too");
    }

    void creWeightSeparatesConesAndSdrPeaks() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(7);
        driver.enterValue("lambda", 0.1);
        VERIFY_BELOW(driver.getReadout("Overlap"), 0);
        for (const Cone& cone : driver.getItem<Scene::Cones>(0).cones) {
            // The points are sorted by angle, and the speech points have the smaller angles.
            QCOMPARE(cone.isInside.front(), cone.name == "Speech");
            QCOMPARE(cone.isInside.back(), cone.name == "Noise");
        }
        VERIFY_CONTAINS(driver.getCorrectAnswer(), "gives up");
        driver.enterValue("lambda", 0.25);
        VERIFY_BELOW(driver.getReadout("Speech points in it"), 20);

        driver.goToNextStep();
        const auto [sdr, sir] = std::pair(driver.getReadout("SDR"), driver.getReadout("SIR"));
        const double loudness = getSceneSound(driver, 1).dot(getSceneSound(driver, 3));
        driver.enterValue("lambda_s", 0.25);
        const double peak = driver.getReadout("SDR");
        VERIFY_BELOW(sir + 2, driver.getReadout("SIR"));
        driver.enterValue("lambda_s", 2);
        VERIFY_BELOW(std::max(sdr, driver.getReadout("SDR")) + 0.7, peak);
        VERIFY_BELOW(getSceneSound(driver, 1).dot(getSceneSound(driver, 3)), 0.7 * loudness);
        QCOMPARE(driver.getCorrectAnswer(), "It peaks, and then falls");

        driver.goToNextStep();
        const auto countEmptyBins = [&] {
            return (driver.getItem<Scene::Heatmap>(0).data.values->rowwise().maxCoeff().array() < 1e-3F).count();
        };
        const Index emptyAtZero = countEmptyBins();
        const QPointF point = driver.getItem<Scene::Curves>(1).curves[0].points.at(4);
        QTest::mouseClick(&driver.getPlot<Plot>(1), Qt::LeftButton, {},
                          driver.getPlot<Plot>(1).mapToWidget(point.x(), point.y()));
        driver.waitUntilIdle();
        QCOMPARE(driver.getReadout("SDR"), point.y());
        VERIFY_BELOW(emptyAtZero + 50, countEmptyBins());

        driver.goToNextStep();
        const auto [sirBefore, sarBefore] = std::pair(driver.getReadout("SIR"), driver.getReadout("SAR"));
        driver.enterValue("lambda_n", 0.6);
        VERIFY_BELOW(sarBefore + 0.5, driver.getReadout("SAR"));
        VERIFY_BELOW(driver.getReadout("SIR"), sirBefore - 0.5);

        driver.goToNextStep();
        VERIFY_NEAR(driver.getReadout("Ortho"), driver.getReadout("Standard"), 0.6);
        VERIFY_BELOW(driver.getReadout("Standard") + 0.8,
                     std::min(driver.getReadout("CRE"), driver.getReadout("Sparse Standard")));
    }

    void scoresIsolateDegradationsAndTestTuningIsBiased() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(8);
        const auto [sir, sar] = std::pair(driver.getReadout("SIR"), driver.getReadout("SAR"));
        driver.enterValue("interference", -10);
        VERIFY_BELOW(driver.getReadout("SIR"), sir - 20);
        VERIFY_NEAR(driver.getReadout("SAR"), sar, 1);

        driver.goToNextStep();
        driver.enterValue("holes", 50);
        VERIFY_BELOW(driver.getReadout("SAR") + 15, driver.getReadout("SIR"));
        VERIFY_NEAR(driver.getReadout("SDR"), driver.getReadout("SAR"), 0.5);
        QCOMPARE(driver.getCorrectAnswer(), "SIR");

        driver.goToNextStep();
        QCOMPARE(driver.getCorrectAnswer(), "Less, on average");
        driver.goToNextStep();
        QVERIFY(driver.getPlot<Plot>(0).title().contains("12 settings"));
        const double drop = driver.getReadout("Claimed") - driver.getReadout("Delivered");
        VERIFY_BELOW(0.2, drop);
        VERIFY_NEAR(driver.getReadout("Delivered"), driver.getReadout("By validation"), drop / 2);

        driver.goToNextStep();
        QVERIFY(driver.getPlot<QuickAbx>(0).isEnabled());
        QCOMPARE(std::pair(driver.getItem<Scene::BlindTest>(0).a.label, driver.getItem<Scene::BlindTest>(0).b.label),
                 std::pair(QString("Standard"), QString("CRE")));
        QCOMPARE(driver.getCorrectAnswer(), "9");
    }

    void refinedOutperformsOtherMethods() {
        const LessonDriver& driver = *driver_;
        driver.openLesson(9);
        QVERIFY(driver.getText().contains("beyond the paper"));

        driver.goToNextStep();
        const double cre = driver.getReadout("SDR");
        driver.selectChoice("method", "Refined (beyond the paper)");
        VERIFY_BELOW(cre + 1, driver.getReadout("SDR"));
        QCOMPARE(driver.getCorrectAnswer(), "More than a decibel better");

        driver.goToNextStep();
        VERIFY_BELOW(std::max({driver.getReadout("Standard"), driver.getReadout("Ortho"), driver.getReadout("CRE")}),
                     driver.getReadout("Refined"));
    }

    void universalNeedsNoTrainingAudioAndKeepsOtherSpeech() {
        const LessonDriver& driver = *driver_;
        const auto getHeatmapValues = [&](std::size_t index) -> Matrix {
            return *driver.getItem<Scene::Heatmap>(index).data.values;
        };
        driver.openLesson(10);
        QVERIFY(driver.getText().contains("beyond the paper"));
        const double improvement = driver.getReadout("Improvement");
        VERIFY_BELOW(3, improvement);
        QCOMPARE(driver.getCorrectAnswer(), "It improves it by 3 dB or more");

        Pipeline pipeline;
        const Settings settings = makeLessonSettings(&getPanelKind("universal"));
        const ModelPtr builtInModel = pipeline.train({}, settings);
        const std::unique_ptr<MaskEstimator> estimator = makeMaskEstimator(*builtInModel, settings);
        Matrix V = getHeatmapValues(0);
        const MaskEstimate estimate = estimator->estimateMask(V, 0, Activations::Keep, {});
        QVERIFY(getHeatmapValues(2).isApprox(estimate.mask, 1e-4F));

        driver.goToNextStep();
        QVERIFY(getHeatmapValues(0).isApprox(builtInModel->speech.bases.colwise().normalized()));
        QCOMPARE(getMethod(Method::Universal).adaptiveNoiseRank, 3);
        const float meanMask = getHeatmapValues(2).mean();
        driver.selectChoice("mute", "Adaptive noise bases");
        VERIFY_BELOW(meanMask, getHeatmapValues(2).mean());
        driver.selectChoice("mute", "All noise bases");
        VERIFY_NEAR(driver.getReadout("Improvement"), 0, 1);
        QCOMPARE(driver.getCorrectAnswer(), "Almost none of it");

        driver.goToNextStep();
        QCOMPARE(getHeatmapValues(0).rows() + getHeatmapValues(1).rows(), estimate.activations.rows());
        // Reversing the preceding frames changes a frame's context, and not the frame itself.
        const Index frame = V.cols() / 2;
        V.middleCols(frame - 20, 20).rowwise().reverseInPlace();
        QVERIFY(!estimator->estimateMask(V, 0, Activations::Keep, {})
                     .activations.col(frame)
                     .isApprox(estimate.activations.col(frame), 1e-3F));

        driver.goToNextStep();
        QCOMPARE(driver.getReadout("Improvement"), improvement);
        driver.enterValue("adaptation_steps", 30);
        VERIFY_BELOW(improvement, driver.getReadout("Improvement"));

        driver.goToNextStep();
        driver.selectChoice("interference", "Other speech");
        VERIFY_BELOW(driver.getReadout("Improvement"), 2);
        const Signal otherSpeech = getSceneSound(driver, 0) - getSceneSound(driver, 3);
        VERIFY_BELOW(0.5 * otherSpeech.squaredNorm(), getSceneSound(driver, 1).dot(otherSpeech));
        QCOMPARE(driver.getCorrectAnswer(), "Most of it stays");
    }

private:
    std::unique_ptr<LessonDriver> driver_;
};

SUNDER_REGISTER_TEST(LessonClaimsTest)
#include "lesson_claims_test.moc"
