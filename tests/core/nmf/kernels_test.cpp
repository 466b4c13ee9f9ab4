#include "core/nmf/factorization.h"
#include "core/nmf/kernels/dictionary_update.h"
#include "core/nmf/kernels/elementwise.h"
#include "core/nmf/tiles.h"
#include "tests/support/plain_nmf.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <hwy/targets.h>

using namespace sunder;
using namespace sunder::test;

namespace {

OwnedTile makeFirstTile(const Matrix& matrix) {
    OwnedTile tile(matrix.rows());
    tile.read(matrix, 0);
    return tile;
}

/// Random operands whose shape depends on `seed`. Seed 0 gives the paper's shape, and seed 1 the smallest.
struct KernelOperands {
    explicit KernelOperands(int seed) {
        Random random(seed);
        const Index bins = seed == 0 ? 257 : (seed == 1 ? 1 : 1 + random.nextInt(70));
        const Index rank = seed == 0 ? 128 : (seed == 1 ? 1 : 1 + random.nextInt(140));
        const Index frames = seed == 0 ? tileFrames : 1 + random.nextInt(tileFrames);
        V = makeRandomMatrix(bins, frames, random.nextUint64());
        W = makeRandomMatrix(bins, rank, random.nextUint64());
        H = makeRandomMatrix(rank, frames, random.nextUint64()) / static_cast<float>(rank);
    }

    Matrix V, W, H;
};

constexpr int kernelShapeCount = 24;

} // namespace

/// Every test runs once for each instruction set and precision that this CPU supports.
class KernelsTest : public QObject {
    Q_OBJECT

    bool bfloat16_ = false;
    double tolerance_ = 0;

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<qint64>("target");
        QTest::addColumn<bool>("bfloat16");
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            if (kernels::getDispatchTarget() != target) {
                continue; // the kernels are not compiled for this target
            }
            QTest::addRow("%s", hwy::TargetName(target)) << qint64{target} << false;
            if (kernels::hasBfloat16()) {
                QTest::addRow("%s with bfloat16", hwy::TargetName(target)) << qint64{target} << true;
            }
        }
    }

    void init() {
        QFETCH_GLOBAL(qint64, target);
        QFETCH_GLOBAL(bool, bfloat16);
        hwy::SetSupportedTargetsForTest(target);
        bfloat16_ = bfloat16;
        // bfloat16 rounds at most four operands by 2^-8 each. A float32 sum of 257 positive terms is within 257 *
        // 2^-24.
        tolerance_ = bfloat16 ? 4 * 0x1p-8 : 2e-5;
    }

    void cleanupTestCase() { hwy::SetSupportedTargetsForTest(0); }

    void activationUpdateMatchesReference() const {
        for (int seed = 0; seed < kernelShapeCount; ++seed) {
            const auto [V, W, H] = KernelOperands(seed);
            const Matrix scale = makeRandomMatrix(H.rows(), 1, seed);
            PackedDictionary packed;
            packed.pack(W, seed % 2 * 3, bfloat16_);
            OwnedTile tile = makeFirstTile(H);
            kernels::updateActivations(*packed, makeFirstTile(V).data(), tile.data(), scale.data());
            Matrix actual(H.rows(), H.cols());
            tile.write(actual, 0);
            const plain::DoubleMatrix scaled = (scale.col(0).asDiagonal() * H).cast<double>();
            const plain::DoubleMatrix expected =
                plain::updateActivations(V.cast<double>(), W.cast<double>(), scaled, seed % 2 * 3);
            VERIFY_NEAR(plain::computeMaxRelativeError(actual, expected), 0, tolerance_);
        }
    }

    void sumsAndDivergenceMatchReference() const {
        for (int seed = 0; seed < kernelShapeCount; ++seed) {
            const auto [V, W, H] = KernelOperands(seed);
            kernels::PackedMatrix packed;
            kernels::pack(makeMatrixView(W), bfloat16_, packed);
            OuterProductAccumulator sums(W.rows(), W.cols());
            kernels::accumulateSums(packed, makeFirstTile(V).data(), makeFirstTile(H).data(), sums.data());
            const float divergence =
                kernels::accumulateSums(packed, makeFirstTile(V).data(), makeFirstTile(H).data(), sums.data());

            plain::DoubleMatrix expected(W.rows() + 1, W.cols());
            expected << plain::multiplyRatioByH(V.cast<double>(), W.cast<double>(), H.cast<double>()),
                plain::multiplyOnesByH(1, H.cast<double>());
            VERIFY_NEAR(plain::computeMaxRelativeError(sums.topRows(W.rows() + 1), 2 * expected), 0, tolerance_);
            VERIFY_NEAR(
                divergence,
                plain::computeDivergence(V.cast<double>(), plain::multiplyMatrices(W.cast<double>(), H.cast<double>())),
                tolerance_ * V.sum());
        }
    }

    void productsMatchReference() const {
        for (int seed = 0; seed < kernelShapeCount; ++seed) {
            const auto [V, W, H] = KernelOperands(seed);
            kernels::PackedMatrix packed;
            kernels::pack(makeMatrixView(W), bfloat16_, packed);
            OwnedTile product(W.rows());
            kernels::multiply(packed, makeFirstTile(H).data(), product.data());
            VERIFY_NEAR(plain::computeMaxRelativeError((*product).leftCols(H.cols()),
                                                       plain::multiplyMatrices(W.cast<double>(), H.cast<double>())),
                        0, tolerance_);

            OuterProductAccumulator sums(V.rows(), H.rows());
            kernels::accumulateOuterProduct({makeFirstTile(V).data(), V.rows()}, {makeFirstTile(H).data(), H.rows()},
                                            bfloat16_, sums.data());
            VERIFY_NEAR(
                plain::computeMaxRelativeError(sums.topRows(V.rows()),
                                               plain::multiplyMatrices(V.cast<double>(), H.transpose().cast<double>())),
                0, tolerance_);
        }
    }

    void tileRoundTripPreservesFrames() const {
        for (int seed = 0; seed < kernelShapeCount; ++seed) {
            const Matrix V = KernelOperands(seed).V;
            const OwnedTile tile = makeFirstTile(V);
            QVERIFY((*tile).leftCols(V.cols()).matrix() == V);
            QVERIFY((*tile).rightCols(tileFrames - V.cols()).isZero(0));
            Matrix roundTrip = Matrix::Zero(V.rows(), V.cols());
            tile.write(roundTrip, 0);
            QVERIFY(roundTrip == V);
        }
    }

    void logAndExpMatchStandardLibrary() const {
        const Eigen::ArrayXf exponents = Eigen::ArrayXf::LinSpaced(4096, -40, 40);
        Eigen::ArrayXf values(exponents.size());
        Eigen::ArrayXf logs(exponents.size());
        kernels::computeExponentials(exponents.data(), exponents.size(), values.data());
        kernels::computeLogarithms(values.data(), values.size(), logs.data());
        for (Index i = 0; i < exponents.size(); ++i) {
            VERIFY_NEAR(values[i] / std::exp(double{exponents[i]}), 1, 1e-6);
            VERIFY_NEAR(logs[i], std::log(double{values[i]}), 1e-5);
        }
    }

    void dictionaryUpdateMatchesReference() const {
        for (int seed = 0; seed < kernelShapeCount; ++seed) {
            const Matrix W = KernelOperands(seed).W;
            const Index bins = W.rows();
            const Index stride = kernels::getAccumulatorStride(W.cols());
            const RowMatrix selfSums = makeRandomMatrix(bins + 1, stride, 1);
            const RowMatrix crossSums = makeRandomMatrix(bins + 1, stride, 2);
            const Matrix penalty = makeRandomMatrix(bins, 1, 3);
            RowMatrix updated = W;
            RowVector norms(W.cols());
            kernels::updateDictionary({selfSums.data(), crossSums.data(), 0.5F, penalty.data(), 2},
                                      {updated.data(), bins, W.cols()});
            kernels::normalizeColumns({updated.data(), bins, W.cols()}, norms.data());

            plain::DoubleMatrix expected(bins, W.cols());
            for (Index j = 0; j < W.cols(); ++j) {
                for (Index i = 0; i < bins; ++i) {
                    expected(i, j) = W(i, j) * (selfSums(i, j) + 0.5 * crossSums(bins, j)) /
                                     (selfSums(bins, j) + 0.5 * crossSums(i, j) + 2.0 * penalty(i));
                }
                VERIFY_NEAR(norms[j] / expected.col(j).norm(), 1, 2e-5);
            }
            VERIFY_NEAR(plain::computeMaxRelativeError(updated, expected.colwise().normalized()), 0, 2e-5);
        }
    }

    void matrixUpdatesMatchReferenceAtAnyLevel() {
        for (const float level : {1e-9F, 1.0F, 1e9F}) {
            const Matrix V = level * makeRandomMatrix(9, 150, 1);
            const Matrix W = makeRandomMatrix(9, 3, 2);
            const Matrix H = level * makeRandomMatrix(3, 150, 3);
            const plain::DoubleMatrix v = V.cast<double>();
            const plain::DoubleMatrix w = W.cast<double>();
            const plain::DoubleMatrix h = H.cast<double>();
            VERIFY_NEAR(plain::computeMaxRelativeError(updateActivations(V, W, H), plain::updateActivations(v, w, h)),
                        0, 2e-5);
            const plain::DoubleMatrix updated =
                w.cwiseProduct(plain::multiplyRatioByH(v, w, h)).cwiseQuotient(plain::multiplyOnesByH(9, h));
            VERIFY_NEAR(plain::computeMaxRelativeError(updateDictionary(V, W, H), updated), 0, 2e-5);
            VERIFY_NEAR(plain::computeMaxRelativeError(reconstructSpectrogram(W, H), plain::multiplyMatrices(w, h)), 0,
                        2e-5);
            VERIFY_NEAR(computeDivergenceMap(V, reconstructSpectrogram(W, H)).sum() /
                            plain::computeDivergence(v, plain::multiplyMatrices(w, h)),
                        1, 1e-4);
        }
    }
};

SUNDER_REGISTER_TEST(KernelsTest)
#include "kernels_test.moc"
