#include "core/audio/audio_file.h"
#include "core/dataset/mixture.h"
#include "core/dsp/stft.h"
#include "core/io/built_in_model.h"
#include "core/methods/universal/adaptation.h"
#include "core/methods/universal/dimensions.h"
#include "core/model/arrays.h"
#include "core/model/mask_estimator.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <array>
#include <ranges>

namespace sunder::universal {

using namespace sunder::test;

namespace {

Signal denoiseSignal(const Model& model, const Signal& mixture) {
    const Stft stft(windowSamples);
    ComplexMatrix spectrum = stft.forward(mixture);
    spectrum.array() *= makeMaskEstimator(model, model.settings)
                            ->estimateMask(computeMagnitudes(spectrum), 0, Activations::Discard, {})
                            .mask.array();
    return stft.inverse(spectrum, mixture.size());
}

double computeSiSdrDb(const Signal& estimate, const Signal& speech) {
    const Signal target = speech * (estimate.dot(speech) / speech.squaredNorm());
    return 20 * std::log10(target.norm() / (estimate - target).norm());
}

std::vector<Signal> readCorpusSignals(const std::string& directory) {
    std::vector<Signal> recordings;
    for (const auto& file : listAudioFiles(std::array{getDataSetDirectory() / "corpus" / directory})) {
        recordings.emplace_back(readMono(file, rateHz).audio.samples.col(0));
    }
    return recordings;
}

Signal readCorpusNoise(const std::string& path) {
    return readMono(getDataSetDirectory() / "corpus/noise" / path, rateHz).audio.samples.col(0);
}

/// The mean SI-SDR over the validation utterances, each mixed with `noise` and passed to `process`.
double computeMeanSiSdrDb(const Signal& noise, double snrDb, const std::function<Signal(const Signal&)>& process) {
    const std::vector<Signal> utterances = readCorpusSignals("speech/valid");
    double sum = 0;
    for (const auto& [index, speech] : std::views::enumerate(utterances)) {
        const MixturePtr mixture = mixAtSnr(*makeClip("speech", speech, rateHz), *makeClip("noise", noise, rateHz),
                                            snrDb, computeNoiseOffsetSeconds(index));
        sum += computeSiSdrDb(process(mixture->samples), *mixture->speech);
    }
    return sum / static_cast<double>(utterances.size());
}

} // namespace

class UniversalModelTest : public QObject {
    Q_OBJECT

    const ModelPtr model_ = loadBuiltInModel();
    const std::unique_ptr<MaskEstimator> estimator_ = makeMaskEstimator(*model_, model_->settings);
    const Matrix V_ =
        computeMagnitudes(Stft(windowSamples).forward(makeSyntheticSpeech(14, 1) + 0.3F * makeSyntheticNoise(14, 1)));
    const std::function<Signal(const Signal&)> denoise_ = [this](const Signal& mixture) {
        return denoiseSignal(*model_, mixture);
    };

    [[nodiscard]] Matrix estimateMask(const Matrix& V) const {
        return estimator_->estimateMask(V, 0, Activations::Discard, {}).mask;
    }

private Q_SLOTS:
    void maskDependsOnlyOnTheStatedContext() const {
        // Long enough to be split into chunks, with digital silence.
        Matrix V = V_.replicate(1, 10);
        V.middleCols(4300, 100).setZero();
        const Matrix whole = estimateMask(V);
        const Index context = estimator_->getContextFrameCount();
        for (const Index first : {context + 1, Index{4221}}) {
            const Matrix part = estimateMask(V.middleCols(first - context, 2 * context + 300));
            QVERIFY(part.middleCols(context, 300) == whole.middleCols(first, 300));
        }
        QVERIFY(estimateMask(V.rightCols(context + 100)).rightCols(100) == whole.rightCols(100));
    }

    void maskIsIndependentOfLevel() const {
        const Matrix expected = estimateMask(V_);
        QVERIFY(expected.minCoeff() >= 0 && expected.minCoeff() < 0.1 && expected.maxCoeff() <= 1);
        for (const float gain : {1e-9F, 1e9F}) {
            VERIFY_NEAR((estimateMask(gain * V_) - expected).cwiseAbs().maxCoeff(), 0, 1e-3);
        }
    }

    void degenerateInputGivesAFiniteMask() const {
        Matrix impulse = Matrix::Zero(binCount, 70);
        impulse(40, 64) = 1;
        for (const Matrix& V : {Matrix(binCount, 0), Matrix(V_.leftCols(1)), Matrix(0 * V_), impulse}) {
            const Matrix mask = estimateMask(V);
            QCOMPARE(mask.cols(), V.cols());
            QVERIFY(mask.allFinite());
        }
    }

    void activationsHaveTheMixturesLevelAndDetermineTheMask() const {
        const auto [activations, mask] = estimator_->estimateMask(V_, 0, Activations::Keep, {});
        VERIFY_NEAR((concatenateDictionaries(*model_) * activations).sum() / V_.sum(), 1, 1e-3);
        VERIFY_NEAR((estimator_->computeMask(V_, activations, {}) - mask).cwiseAbs().maxCoeff(), 0, 1e-3);
        for (const Source source : {Source::Speech, Source::Noise}) {
            Matrix muted = activations;
            muted(model_->getBasisLayout().getRows(source), Eigen::all).setZero();
            VERIFY_NEAR(estimator_->computeMask(V_, muted, {}).mean(), source == Source::Speech ? 0 : 1, 0.01);
        }
    }

    void invalidArrayIsNamed() const {
        Model model = *model_;
        model.methodArrays.at("prior2_mix").conservativeResize(3, 4);
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(model); }), "prior2_mix is 3 x 4");
        model.methodArrays.erase("prior2_mix");
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(model); }), "needs the array prior2_mix");
    }

    void unseenNoiseIsRemovedAndCleanSpeechIsKept() const {
        SKIP_WITHOUT_DATA_SETS();
        const Signal noise = readCorpusNoise("helicopter/valid.flac");
        QCOMPARE_GT(computeMeanSiSdrDb(noise, 0, denoise_), 7);
        QCOMPARE_GT(computeMeanSiSdrDb(noise, 20, denoise_), 21);
        QCOMPARE_GT(computeMeanSiSdrDb(noise, 100, denoise_), 25);
    }

    void surroundingSilenceDoesNoHarm() const {
        SKIP_WITHOUT_DATA_SETS();
        const Signal noise = readCorpusNoise("helicopter/valid.flac");
        const double unpadded = computeMeanSiSdrDb(noise, 0, denoise_);
        for (const float ditherRange : {0.0F, 0x1p-14F}) {
            const double padded = computeMeanSiSdrDb(noise, 0, [&](const Signal& mixture) -> Signal {
                constexpr Index silenceSamples = Index{50} * windowSamples;
                Signal signal =
                    ditherRange * (makeRandomMatrix(mixture.size() + 2 * silenceSamples, 1, 1).array() - 0.6F);
                signal.segment(silenceSamples, mixture.size()) = mixture;
                return denoise_(signal).segment(silenceSamples, mixture.size());
            });
            VERIFY_NEAR(padded, unpadded, 0.4);
        }
    }

    void clipsOfHalfASecondImprove() const {
        SKIP_WITHOUT_DATA_SETS();
        const auto denoiseClips = [&](Signal signal) {
            for (Index first = 0; first < signal.size(); first += rateHz / 2) {
                auto clip = signal.segment(first, std::min<Index>(rateHz / 2, signal.size() - first));
                clip = denoise_(clip);
            }
            return signal;
        };
        const Signal noise = readCorpusNoise("helicopter/valid.flac");
        QCOMPARE_GT(computeMeanSiSdrDb(noise, 0, denoiseClips), 5);
        QCOMPARE_GT(computeMeanSiSdrDb(noise, 100, denoiseClips), 20);
    }

    void adaptationKeepsTheWeightsThatValidateBest() const {
        const Signal speech = makeSyntheticSpeech(6, 1);
        const Signal noise = makeSyntheticNoise(6, 1);
        Model model = *model_;
        adaptModel(model, {speech, noise, speech, noise}, 6, {}, {}, {});
        QCOMPARE_LT(model.refinement.back().validation, model.refinement.front().validation);
        QVERIFY(model.methodArrays != model_->methodArrays);

        // Swapped sources teach the opposite of what is validated.
        const Model adapted = model;
        adaptModel(model, {noise, speech, speech, noise}, 6, {}, {}, {});
        QCOMPARE_GT(model.refinement.back().validation, model.refinement.front().validation);
        QVERIFY(model.methodArrays == adapted.methodArrays);
    }
};

SUNDER_REGISTER_TEST(UniversalModelTest)

} // namespace sunder::universal

#include "universal_model_test.moc"
