#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "core/features/analysis/bases.h"
#include "core/features/analysis/error_curves.h"
#include "core/features/analysis/plot_data.h"
#include "core/features/analysis/pooling.h"
#include "core/model/config.h"
#include "core/model/presets.h"
#include "core/nmf/factorization.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <numbers>
#include <numeric>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr int analysisRateHz = 16000;
const Settings smallAnalysisSettings = [] {
    Settings settings = applyPaperPreset({.rank = 10, .iterations = 20, .precision = Precision::Float32});
    settings.windowSamples = 128;
    return settings;
}();

TrainingSet makeAnalysisAudio(std::uint64_t seed) {
    return {{makeClip("speech", makeSyntheticSpeech(1, seed), analysisRateHz)},
            {makeClip("noise", makeSyntheticNoise(1, seed), analysisRateHz)}};
}

double computeReferenceRelativeError(const Matrix& V, const Matrix& Y) {
    double divergence = 0;
    double sum = 0;
    for (Index i = 0; i < V.size(); ++i) {
        const double v = V(i);
        divergence += (v > 0 ? v * std::log(v / Y(i)) : 0) - v + Y(i);
        sum += v;
    }
    return divergence / sum;
}

std::vector<CellSpan> makeUniformCellSpans(double from, double to, int pixels, Index cells) {
    std::vector<double> edges(pixels + 1);
    for (int edge = 0; edge <= pixels; ++edge) {
        edges[edge] = std::lerp(from, to, 1.0 * edge / pixels);
    }
    return computeCellSpans(edges, cells);
}

double findReferenceExtreme(const Matrix& values, CellSpan rows, CellSpan columns) {
    double extreme = 0;
    for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index column = columns.begin; column < columns.end; ++column) {
            extreme = std::abs(values(row, column)) > std::abs(extreme) ? values(row, column) : extreme;
        }
    }
    return extreme;
}

Signal makeAnalysisTone(double frequencyHz, double amplitude) {
    Signal samples(analysisRateHz / 2);
    for (Index n = 0; n < samples.size(); ++n) {
        samples[n] = static_cast<float>(amplitude * std::sin(2 * std::numbers::pi * frequencyHz * n / analysisRateHz));
    }
    return samples;
}

/// The spectrum of a tone at the center of `bin`, with a Hann window of 128 samples.
Vector makeToneBasis(Index bin) {
    Vector basis = Vector::Constant(65, 1e-6F);
    basis.segment(bin - 1, 3) << 0.5F, 1, 0.5F;
    return basis.normalized();
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void spansCoverEveryCellInViewAtAnyZoom() {
        Random random(1);
        for (int trial = 0; trial < 300; ++trial) {
            const Index cells = 1 + random.nextInt(400);
            const double from = random.nextUniform(0, static_cast<double>(cells));
            const double to = random.nextUniform(from, static_cast<double>(cells));
            Index covered = static_cast<Index>(from);
            for (const CellSpan& span :
                 makeUniformCellSpans(from, to, 1 + static_cast<int>(random.nextInt(200)), cells)) {
                QVERIFY(0 <= span.begin && span.begin <= covered && span.begin < span.end && span.end <= cells);
                covered = std::max(covered, span.end);
            }
            QCOMPARE(covered, static_cast<Index>(std::ceil(to)));
        }
    }

    void poolingMatchesReferenceImplementation() {
        Random random(2);
        for (const bool isSigned : {false, true}) {
            // Heavy-tailed values, so that a single missed cell changes the result.
            Matrix values = makeRandomMatrix(7, 20001, 3).array().inverse().square();
            for (float& value : values.reshaped()) {
                value *= static_cast<float>(random.nextUniform(isSigned ? -1 : 0, 1));
            }
            const PoolingPyramid pyramid(std::make_shared<const Matrix>(values),
                                         isSigned ? PoolingPyramid::Mode::MaximumMagnitude
                                                  : PoolingPyramid::Mode::Maximum);
            QCOMPARE(pyramid.peak(), values.cwiseAbs().maxCoeff());
            const LevelScale scale = isSigned ? LevelScale{-100, 100} : LevelScale{0, 35, 2.0};
            for (const double length : {20001.0, 3000.0, 11.5}) {
                const double from = random.nextUniform(0, 20001 - length);
                const auto rows = makeUniformCellSpans(0, 7, length > 100 ? 3 : 20, 7);
                const auto columns = makeUniformCellSpans(from, from + length, 90, 20001);
                const auto levels = pyramid.computeLevels(rows, columns, scale);
                for (std::size_t pixel = 0; pixel < levels.size(); ++pixel) {
                    const double extreme =
                        findReferenceExtreme(values, rows[rows.size() - 1 - pixel / 90], columns[pixel % 90]);
                    const double scaledValue = isSigned ? extreme : 20 * std::log10(extreme / 2);
                    VERIFY_NEAR(levels[pixel],
                                255 * std::clamp((scaledValue - scale.low) / (scale.high - scale.low), 0.0, 1.0),
                                0.501);
                }
            }
        }
    }

    void differencesAreInDecibelsAboveAFloor() {
        const Matrix difference = computeDifferenceDb(Matrix{{10, 1, 0, 0}}, Matrix{{1, 2, 1e-6F, 1}});
        QVERIFY(difference.isApprox(Matrix{{20, -6.0206F, 0, -60}}, 1e-5F));
        VERIFY_CONTAINS(captureErrorMessage([] { computeDifferenceDb(Matrix(2, 2), Matrix(2, 3)); }), "same window");
        QCOMPARE(downsampleByMaximum(Vector{{1, 5, 2, 0, 0, 7}}, 2),
                 (std::vector<std::pair<Index, float>>{{1, 5}, {5, 7}}));
    }

    void sampledMagnitudesAreStftFramesOfClips() {
        const TrainingSet clips{{makeAnalysisAudio(1).speech[0], makeAnalysisAudio(2).speech[0]}, {}};
        const Stft stft(128);
        const Matrix second = computeMagnitudes(stft.forward(clips.speech[1]->samples));
        const PerSource<Matrix> all = sampleMagnitudes(clips, 128, 100000);
        QCOMPARE(all.speech.cols(), 2 * second.cols());
        QVERIFY(all.speech.rightCols(second.cols()).isApprox(second));
        QCOMPARE(all.noise.cols(), 0);
        QVERIFY(sampleMagnitudes(clips, 128, 2).speech.col(1).isApprox(second.col(second.cols() / 2)));
    }

    void reconstructionErrorsMatchReferenceImplementation() {
        const ModelPtr model = Pipeline().train(makeAnalysisAudio(1), smallAnalysisSettings);
        const PerSource sounds{makeSyntheticSpeech(0.5, 2), makeSyntheticNoise(0.4, 2)};
        const CrossReconstruction cells = computeCrossReconstruction(*model, sounds, {});
        for (const Source sound : bothSources) {
            const Matrix V = computeMagnitudes(Stft(128).forward(sounds[sound]));
            for (const Source dictionary : bothSources) {
                const Reconstruction& cell = cells.reconstructions[sound][dictionary];
                VERIFY_NEAR(cell.error / computeReferenceRelativeError(V, cell.track.magnitudes), 1, 1e-3);
                QCOMPARE(cell.track.samples.size(), sounds[sound].size());
                QVERIFY(cell.errors.maxCoeff() <= cells.findLargestErrorMap().maxCoeff());
            }
            QVERIFY(cells.reconstructions[sound][sound].error <
                    cells.reconstructions[sound][getOtherSource(sound)].error);
        }
        const auto silent =
            computeCrossReconstruction(*model, {Signal::Zero(2000), sounds.noise}, {}).reconstructions.speech.noise;
        QVERIFY(std::isnan(silent.error) && silent.errors.allFinite() && silent.track.samples.isZero());
    }

    void componentsSumToSignal() {
        const Signal sound = makeSyntheticSpeech(0.3, 1);
        const ComplexMatrix spectrum = Stft(128).forward(sound);
        const Matrix W = makeRandomMatrix(65, 3, 1);
        const Matrix H = makeRandomMatrix(3, spectrum.cols(), 2);
        const Track first = extractComponent(spectrum, sound.size(), W, H, std::array{1});
        VERIFY_NEAR(first.magnitudes(4, 50) / std::abs(spectrum(4, 50)), W(4, 1) * H(1, 50) / W.row(4).dot(H.col(50)),
                    1e-5);
        QVERIFY((first.samples + extractComponent(spectrum, sound.size(), W, H, std::array{0, 2}).samples)
                    .isApprox(sound, 1e-4F));
        QVERIFY(resynthesizeWithPhase(spectrum, sound.size(), 2 * computeMagnitudes(spectrum))
                    .samples.isApprox(2 * sound, 1e-4F));
    }

    void basisStatisticsMatchKnownFractionsAndSortOrder() {
        Model model{.settings = smallAnalysisSettings};
        model.speech.bases.resize(65, 4);
        model.speech.bases << makeToneBasis(24), makeToneBasis(8), makeToneBasis(40), makeToneBasis(56);
        model.noise.bases.resize(65, 4);
        model.noise.bases << makeToneBasis(48), Vector::Unit(65, 32), makeToneBasis(56), makeToneBasis(60);
        // The bins are 125 Hz apart. The speech basis at 5 kHz matches only the noise.
        const TrainingSet tones{
            {makeClip("speech", makeAnalysisTone(1000, 0.3) + makeAnalysisTone(3000, 0.1), analysisRateHz)},
            {makeClip("noise", makeAnalysisTone(6000, 0.3) + makeAnalysisTone(5000, 0.1) + makeAnalysisTone(4000, 0.1),
                      analysisRateHz)}};
        const auto statistics = computeBasisStatistics(model, tones);
        VERIFY_NEAR(statistics.speech[0].centroidHz, 3000, 1);
        VERIFY_NEAR(statistics.speech[0].ownFraction, 0.25, 0.02);
        VERIFY_NEAR(statistics.speech[1].ownFraction, 0.75, 0.02);
        VERIFY_NEAR(statistics.speech[2].otherFraction, 0.2, 0.05);
        QCOMPARE(statistics.speech[1].status, BasisStatus::Active);
        QCOMPARE(statistics.speech[3].status, BasisStatus::Dead);
        QCOMPARE(statistics.noise[1].status, BasisStatus::Collapsed);
        QCOMPARE(sortBases(statistics.speech, BasisOrder::Centroid), (std::vector{1, 0, 2, 3}));
        QCOMPARE(sortBases(statistics.speech, BasisOrder::Energy).front(), 1);
        QCOMPARE(sortBases(statistics.speech, BasisOrder::OtherSourceUsage).front(), 2);
        QCOMPARE(sortBases(computeBasisStatistics(model, {}).speech, BasisOrder::Energy), (std::vector{0, 1, 2, 3}));

        const ArrangedBases arranged = arrangeBases(model, {{3, 0, 1, 2}, {0, 1, 2, 3}});
        VERIFY_NEAR(arranged.coherence(2, 0), 1, 1e-5);
        VERIFY_NEAR(arranged.meanCoherence, 1.0 / 16, 1e-4);
    }

    void collapseWarningRequiresLargeWeight() {
        Pipeline pipeline;
        const auto computeWarning = [&](double lambdaN) {
            Settings settings = smallAnalysisSettings;
            settings.lambdaS = 0;
            settings.lambdaN = lambdaN;
            settings.iterations = 100;
            return formatCollapseWarning(
                settings,
                computeBasisStatistics(*pipeline.train(makeAnalysisAudio(1), settings), makeAnalysisAudio(1)));
        };
        QCOMPARE(computeWarning(0.1), "");
        VERIFY_CONTAINS(computeWarning(10), "The noise dictionary has collapsed");
        VERIFY_CONTAINS(computeWarning(10), "Lower λN or the rank.");
    }

    void errorCurvesMatchTrainedDictionaries() {
        Pipeline pipeline;
        const ErrorCurveInput study{makeAnalysisAudio(1), makeAnalysisAudio(2), smallAnalysisSettings};
        const ErrorCurves byWeight = computeErrorsByWeight(pipeline, study);
        QCOMPARE(pipeline.getTrainedDictionaryCount(), 14);
        QVERIFY(byWeight.speech[3].training.crossError > byWeight.speech[0].training.crossError);
        QVERIFY(byWeight.speech[3].training.selfError > byWeight.speech[0].training.selfError);

        const ErrorCurves byIteration = computeErrorsByIteration(pipeline, study);
        QCOMPARE(byIteration.noise.front().x, 1);
        for (const ErrorPoint& point : {byIteration.noise.back(), byWeight.noise[3]}) {
            const Matrix W = pipeline.train(study.training, smallAnalysisSettings)->noise.bases;
            const Matrix V = sampleMagnitudes(study.heldOut, 128, 256).speech;
            VERIFY_NEAR(point.heldOut->crossError /
                            computeReferenceRelativeError(
                                V, W * inferActivations(V, W, makeSeparationConfig(smallAnalysisSettings).inference)),
                        1, 1e-3);
        }
        QVERIFY(!computeErrorsByIteration(pipeline, {makeAnalysisAudio(1), {}, smallAnalysisSettings})
                     .speech.back()
                     .heldOut);
    }
};

SUNDER_REGISTER_TEST(AnalysisTest)
#include "analysis_test.moc"
