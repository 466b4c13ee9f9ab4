#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/metrics/pesq.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <fstream>
#include <numbers>
#include <thread>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr int bssEvalTapCount = 512;

/// The sum over t of a(t) * b(t - delay).
double computeLaggedProduct(const Signal& a, const Signal& b, int delay) {
    double sum = 0;
    const float* x = a.data();
    const float* y = b.data();
    for (Index t = std::max(delay, 0); t < a.size() + std::min(delay, 0); ++t) {
        sum += static_cast<double>(x[t]) * y[t - delay];
    }
    return sum;
}

/// Solves a symmetric system by Gaussian elimination on the upper triangle.
std::vector<double> solveSymmetricSystem(std::vector<std::vector<double>> matrix, std::vector<double> right) {
    const std::size_t size = right.size();
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        for (std::size_t row = pivot + 1; row < size; ++row) {
            const double factor = matrix[pivot][row] / matrix[pivot][pivot];
            const double* pivotRow = matrix[pivot].data();
            double* targetRow = matrix[row].data();
            for (std::size_t column = row; column < size; ++column) {
                targetRow[column] -= factor * pivotRow[column];
            }
            right[row] -= factor * right[pivot];
        }
    }
    for (std::size_t row = size; row-- > 0;) {
        for (std::size_t column = row + 1; column < size; ++column) {
            right[row] -= matrix[row][column] * right[column];
        }
        right[row] /= matrix[row][row];
    }
    return right;
}

/// Computes BSS Eval's projection by its definition: solves the normal equations, then filters the sources.
Eigen::VectorXd computeBssProjection(const Signal& estimate, const std::vector<Signal>& sources) {
    const int size = static_cast<int>(sources.size()) * bssEvalTapCount;
    std::vector gram(size, std::vector<double>(size));
    std::vector<double> right(size);
    for (int i = 0; i < size; ++i) {
        right[i] = computeLaggedProduct(estimate, sources[i / bssEvalTapCount], i % bssEvalTapCount);
        for (int j = 0; j < size; ++j) {
            const bool onEdge = i % bssEvalTapCount == 0 || j % bssEvalTapCount == 0;
            gram[i][j] = onEdge ? computeLaggedProduct(sources[i / bssEvalTapCount], sources[j / bssEvalTapCount],
                                                       j % bssEvalTapCount - i % bssEvalTapCount)
                                : gram[i - 1][j - 1];
        }
    }
    const std::vector<double> filters = solveSymmetricSystem(std::move(gram), std::move(right));
    Eigen::VectorXd result = Eigen::VectorXd::Zero(estimate.size() + bssEvalTapCount - 1);
    for (int i = 0; i < size; ++i) {
        result.segment(i % bssEvalTapCount, estimate.size()) +=
            filters[i] * sources[i / bssEvalTapCount].cast<double>();
    }
    return result;
}

double computeEnergyRatioDb(const Eigen::VectorXd& signal, const Eigen::VectorXd& error) {
    return 10 * std::log10(signal.squaredNorm() / error.squaredNorm());
}

/// Attenuates the highest frequencies by about 100 dB, which makes the Gram matrix nearly singular.
Signal attenuateHighFrequencies(Signal signal) {
    for (int pass = 0; pass < 6; ++pass) {
        signal.tail(signal.size() - 1) += signal.head(signal.size() - 1).eval();
    }
    return signal / 64;
}

/// Returns 2 s of speech-like and noise-like signals, in closed form so that other programs can reproduce them.
std::pair<Signal, Signal> makeClosedFormSignals(int rateHz) {
    constexpr double twoPi = 2 * std::numbers::pi;
    Signal speech(2 * rateHz);
    Signal noise(2 * rateHz);
    for (Index i = 0; i < speech.size(); ++i) {
        const double t = static_cast<double>(i) / rateHz;
        double s = 0;
        double n = 0;
        for (int h = 1; h < 24; ++h) {
            s += std::sin(twoPi * h * (130 * t + 4 * std::sin(twoPi * 1.3 * t))) *
                 (1.1 + std::sin(twoPi * (2 + 0.37 * h) * t)) / h;
            n += h < 23 ? std::sin(twoPi * (170 * h * t + 9 * std::sin(twoPi * (0.7 + 0.1 * h) * t))) *
                              (1 + std::cos(twoPi * (3 + 0.23 * h) * t))
                        : 0;
        }
        speech[i] = static_cast<float>(s * std::max(std::sin(twoPi * 1.5 * t) + 0.6, 0.0));
        noise[i] = static_cast<float>(0.15 * n);
    }
    return {speech, noise};
}

std::string getUndefinedReason(const Score& score) {
    return score ? "defined" : score.error();
}

} // namespace

class ScoresTest : public QObject {
    Q_OBJECT

    const Signal speech_ = makeSyntheticSpeech(1, 1);
    const Signal noise_ = makeSyntheticNoise(1, 2);
    const Signal estimate_ = speech_ + 0.3F * noise_ + 0.1F * makeSyntheticNoise(1, 3);

private Q_SLOTS:
    void matchesPublishedImplementations() {
        SKIP_WITHOUT_DATA_SETS();
        const auto directory = getDataSetDirectory() / "metric-pairs";
        std::ifstream table(directory / "expected.tsv");
        std::string name;
        int caseCount = 0;
        for (; std::getline(table, name) && table >> name; ++caseCount) {
            const auto load = [&](const char* suffix) -> Signal {
                return readAudio(directory / (name + suffix)).audio.samples;
            };
            const Scores scores =
                Scorer(load(".speech.flac"), load(".noise.flac"), 16000).score(load(".estimate.flac"));
            for (const Metric& metric : listMetrics()) {
                double expected = 0;
                table >> expected;
                VERIFY_NEAR((scores.*metric.member).value(), expected, metric.unit.empty() ? 0.0002 : 0.001);
            }
        }
        QCOMPARE(caseCount, 4);
    }

    void energyRatiosMatchNormalEquations_data() {
        QTest::addColumn<int>("length");
        QTest::addColumn<bool>("bandLimited");
        QTest::addColumn<float>("artifactGain");
        QTest::newRow("one block") << 3000 << false << 0.1F;
        QTest::newRow("a sample into the second block, SAR near 80 dB") << 7682 << false << 1e-4F;
        QTest::newRow("band-limited") << 9000 << true << 0.01F;
    }

    void energyRatiosMatchNormalEquations() {
        QFETCH(int, length);
        QFETCH(bool, bandLimited);
        QFETCH(float, artifactGain);
        Signal speech = (speech_ + 0.01F * makeSyntheticNoise(1, 4)).head(length);
        Signal noise = noise_.head(length);
        speech.tail(60).setZero();
        noise.tail(60).setZero();
        if (bandLimited) {
            speech = attenuateHighFrequencies(speech);
            noise = attenuateHighFrequencies(noise);
        }
        Signal estimate = 0.7F * speech + 0.2F * noise + artifactGain * makeSyntheticNoise(1, 5).head(length);
        estimate.tail(length - 40) += 0.4F * speech.head(length - 40);

        Eigen::VectorXd padded = Eigen::VectorXd::Zero(length + bssEvalTapCount - 1);
        padded.head(length) = estimate.cast<double>();
        const Eigen::VectorXd target = computeBssProjection(estimate, {speech});
        const Eigen::VectorXd sources = computeBssProjection(estimate, {speech, noise});
        const Scorer scorer(speech, noise, 16000);
        const Scores scores = scorer.score(estimate, ScoreSet::EnergyRatios);
        VERIFY_NEAR(scores.sdr.value(), computeEnergyRatioDb(target, padded - target), 0.005);
        VERIFY_NEAR(scores.sir.value(), computeEnergyRatioDb(target, sources - target), 0.005);
        VERIFY_NEAR(scores.sar.value(), computeEnergyRatioDb(sources, padded - sources), 0.005);
        QCOMPARE(scorer.score(estimate, ScoreSet::SdrOnly).sdr.value(), scores.sdr.value());
    }

    void siSdrMatchesTorchmetrics() {
        const Scores scores = Scorer(Eigen::Vector4f(3, -0.5, 2, 7), {}, 16000).score(Eigen::Vector4f(2.5, 0, 2, 8));
        VERIFY_NEAR(scores.siSdr.value(), 18.4030, 1e-4);
        VERIFY_CONTAINS(getUndefinedReason(scores.sir), "no noise reference");
        VERIFY_CONTAINS(getUndefinedReason(scores.stoi), "too little speech");
    }

    void intelligibilityMatchesPystoiAtEveryRate() {
        for (const auto& [rateHz, stoi, estoi] : {std::tuple{8000, 0.83981, 0.53735},
                                                  {10000, 0.83989, 0.53530},
                                                  {16000, 0.83987, 0.53529},
                                                  {44100, 0.83988, 0.53531}}) {
            const auto [speech, noise] = makeClosedFormSignals(rateHz);
            const Scores scores = Scorer(speech, {}, rateHz).score(speech + noise);
            VERIFY_NEAR(scores.stoi.value(), stoi, 0.001);
            VERIFY_NEAR(scores.estoi.value(), estoi, 0.001);
        }
    }

    void scoresAreIndependentOfLevel() {
        const Scores expected = Scorer(speech_, noise_, 16000).score(estimate_);
        Random random(1);
        const auto drawGain = [&] { return static_cast<float>(std::pow(10, random.nextUniform(-25, 12))); };
        for (int trial = 0; trial < 5; ++trial) {
            const Scores scores =
                Scorer(speech_ * drawGain(), noise_ * drawGain(), 16000).score(estimate_ * drawGain());
            for (const Metric& metric : listMetrics()) {
                VERIFY_NEAR((scores.*metric.member).value(), (expected.*metric.member).value(), 0.001);
            }
        }
    }

    void scorerIsThreadSafe() {
        const Scores expected = Scorer(speech_, noise_, 16000).score(estimate_);
        const Scorer scorer(speech_, noise_, 16000);
        std::vector<Scores> results(8);
        parallelFor(std::ssize(results), [&](Index i) { results[i] = scorer.score(estimate_); });
        for (const Scores& scores : results) {
            QVERIFY(scores.sar == expected.sar && scores.estoi == expected.estoi);
        }
    }

    void sdrIsDefinedForSingularReferences() {
        const Signal tone = Signal::LinSpaced(16000, 0, 2000).array().sin();
        const Scores scores =
            Scorer(tone, tone, 16000).score(tone + 0.1F * Signal(makeSyntheticNoise(1, 6).normalized() * tone.norm()));
        VERIFY_NEAR(scores.sdr.value(), 20, 0.3);
        QCOMPARE_GT(scores.sir.value_or(100), 70); // the second reference spans the same subspace

        const Scores equal = Scorer(estimate_, estimate_, 16000).score(estimate_ + noise_, ScoreSet::EnergyRatios);
        VERIFY_NEAR(equal.sar.value(), equal.sdr.value(), 0.001);
    }

    void undefinedScoresReportReason() {
        const Signal silence = Signal::Zero(speech_.size());
        const Scorer scorer(speech_, noise_, 16000);
        VERIFY_CONTAINS(getUndefinedReason(Scorer(silence, noise_, 16000).score(estimate_).stoi),
                        "speech reference is silent");
        VERIFY_CONTAINS(getUndefinedReason(Scorer(speech_, silence, 16000).score(estimate_).sar),
                        "noise reference is silent");
        VERIFY_CONTAINS(getUndefinedReason(scorer.score(silence).sdr), "estimate is silent");
        VERIFY_CONTAINS(getUndefinedReason(scorer.score(estimate_ / 0.0F).sdr), "NaN");
        VERIFY_CONTAINS(getUndefinedReason(scorer.score(speech_ + noise_).sar), "no artefacts");
        VERIFY_CONTAINS(getUndefinedReason(scorer.score(speech_).siSdr), "no distortion");
        VERIFY_NEAR(scorer.score(speech_).estoi.value(), 1, 1e-9);
        VERIFY_CONTAINS(captureErrorMessage([&] { std::ignore = scorer.score(speech_.head(10)); }), "differ in length");
    }

    void scorerIsUsableAfterCancellation() {
        const Scorer scorer(speech_, noise_, 16000);
        const std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = scorer.score(estimate_, ScoreSet::All, {stop.get_token()}));
        QVERIFY(scorer.score(estimate_).sir == Scorer(speech_, noise_, 16000).score(estimate_).sir);
    }

    // A mock PESQ command ends in "#" to ignore the two file arguments.
    void pesqProgramReceivesWavFilesAndLastLineIsParsed() {
        const TemporaryDirectory directory;
        const PesqProgram copyingProgram{
            "f() { cp \"$1\" \"$2\" '" + directory.path().string() +
                "'; echo 'Level 12'; echo 'P.862 Prediction (Raw MOS, MOS-LQO):  = 1.969\t1.607'; }; f",
            {"p862", "p862.1"}};
        QVERIFY(copyingProgram.score(speech_ * 1e6F, estimate_, 8000) == (std::vector<Score>{1.969, 1.607}));
        const Audio reference = readAudio(directory / "reference.wav").audio;
        QCOMPARE(reference.rateHz, 16000);
        QCOMPARE(reference.length(), 2 * speech_.size());
        VERIFY_NEAR(reference.samples.cwiseAbs().maxCoeff(), 0.9, 1e-3);
        QVERIFY(readAudio(directory / "degraded.wav").audio.samples != reference.samples);
    }

    void pesqFailuresAreReported() {
        const auto run = [&](const std::string& command) {
            return getUndefinedReason(PesqProgram{command, {"p862"}}.score(speech_, estimate_, 16000).front());
        };
        QCOMPARE(run("f() { echo \"no speech in $1\" >&2; exit 3; }; f"),
                 "the PESQ program ended with status 3: no speech in reference.wav");
        VERIFY_CONTAINS(run("echo 1.9 1.6 #"), "does not hold 1 score");
        VERIFY_CONTAINS(run("echo nan #"), "does not hold 1 score");
        VERIFY_CONTAINS(captureErrorMessage([&] { run("./no-such-pesq-program"); }), "status 127");
        VERIFY_CONTAINS(captureErrorMessage([&] { run("kill -TERM $$ #"); }), "status 143");
        VERIFY_CONTAINS(captureErrorMessage([&] { PesqProgram{"echo 4.549 #", {"p862"}}.verify(speech_, 16000); }),
                        "does not print p862");
        QCOMPARE(captureErrorMessage([&] { PesqProgram{"echo 4.549 #", {"p862.1"}}.verify(speech_, 16000); }),
                 "no error");
    }

    void cancellationTerminatesPesqProgram() {
        const TemporaryDirectory directory;
        const std::stop_source stop;
        const std::jthread cancelThread([&](const std::stop_token& done) {
            while (!std::filesystem::exists(directory / "started") && !done.stop_requested()) {
                QTest::qSleep(5);
            }
            stop.request_stop();
        });
        const PesqProgram blockingProgram{"touch '" + (directory / "started").string() + "'; sleep 1000 #", {"p862"}};
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 std::ignore = blockingProgram.score(speech_, estimate_, 16000, {stop.get_token()}));
    }
};

SUNDER_REGISTER_TEST(ScoresTest)
#include "scores_test.moc"
