#include "core/audio/audio_file.h"
#include "core/audio/resample.h"
#include "core/audio/sample_buffer.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/batch/separator.h"
#include "core/io/model_file.h"
#include "core/pipeline/pipeline.h"
#include "core/separation/block_separator.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <numbers>

using namespace sunder;
using namespace sunder::test;

namespace {

Signal makeSeparatorInput(double seconds) {
    return makeSyntheticSpeech(seconds, 11) + makeSyntheticNoise(seconds, 12);
}

/// One second of a tone at 48 kHz.
Signal makeOneSecondTone(double pitchHz) {
    return (Eigen::ArrayXd::LinSpaced(48000, 0, 47999) * (2 * std::numbers::pi * pitchHz / 48000)).sin().cast<float>();
}

double computeErrorDb(const Matrix& actual, const Matrix& expected) {
    return 20 * std::log10((actual - expected).cast<double>().norm() / expected.cast<double>().norm());
}

Matrix separateSpeechInBlocks(const Separator& separator, const Audio& audio, Index blockSamples) {
    SampleBuffer speech(audio.channelCount(), 0);
    Index position = 0;
    const auto read = [&](Index count) -> Matrix {
        count = std::min(count, audio.length() - position);
        return audio.samples.middleRows(std::exchange(position, position + count), count);
    };
    const auto write = [&](const Stems& stems) { speech.append(stems.speech); };
    separator.separate({audio.rateHz, audio.channelCount(), read, write, blockSamples});
    return speech.take();
}

/// Its mask depends on the frames at offsets of -5 and +5, and on the absolute frame index.
class ContextDependentEstimator : public MaskEstimator {
public:
    [[nodiscard]] int getContextFrameCount() const override { return 5; }
    [[nodiscard]] Matrix computeMask(const Matrix&, const Matrix&, const TaskContext&) const override { return {}; }
    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations,
                                            const TaskContext&) const override {
        return {.mask = Matrix::NullaryExpr(V.rows(), V.cols(), [&](Index bin, Index t) {
                    const float before = V(bin, std::max<Index>(t - 5, 0));
                    const float after = V(bin, std::min(t + 5, V.cols() - 1));
                    return before / (before + after + static_cast<float>((firstFrame + t) % 3 + 1));
                })};
    }
};

} // namespace

class SeparatorTest : public QObject {
    Q_OBJECT

    const Separator separator_{{getSmallModel()}};

private Q_SLOTS:
    void streamingMatchesPipeline() {
        const TemporaryDirectory directory;
        const Audio audio{16000, makeSeparatorInput(3.01)};
        saveModel(*getSmallModel(), directory / "m.npz", IfExists::Fail);
        writeAudio(directory / "a.wav", audio, IfExists::Fail);
        for (const std::vector<int>& muted : {std::vector<int>{}, {0, 3, 9}}) {
            const Settings settings{.separationIterations = 12, .gainExponent = 1.5};
            const SnapshotPtr inMemory =
                Pipeline().run({.inputs = {.model = directory / "m.npz", .mixture = AudioFileRef{directory / "a.wav"}},
                                .settings = settings,
                                .constraints = {.mutedBases = muted}});
            const Matrix streamed =
                separateSpeechInBlocks(Separator({getSmallModel(), settings, {muted}}), audio, 7000);
            QCOMPARE_LT(computeErrorDb(streamed, inMemory->separation->speech.samples), -120);
        }
        VERIFY_CONTAINS(
            captureErrorMessage([] { Separator({.model = getSmallModel(), .constraints = {.mutedBases = {16}}}); }),
            "bases 0 to 15");
    }

    void seedOfTheConfigInitializesTheActivations() {
        const Audio audio{16000, makeSeparatorInput(0.5)};
        Model reseeded = *getSmallModel();
        reseeded.settings.seed = 7;
        const Separator overridden({getSmallModel(), {.seed = 7}});
        const Separator expected({std::make_shared<Model>(reseeded), reseeded.settings});
        QVERIFY(overridden.separate(audio).speech == expected.separate(audio).speech);
        QVERIFY(overridden.separate(audio).speech != separator_.separate(audio).speech);
        QCOMPARE(overridden.id(), expected.id());
        QVERIFY(overridden.id() != separator_.id());
    }

    void stemsSumToInputForAnyShapeAndBlockSize() {
        Random random(3);
        const std::array rates{16000, 48000, 44100, 8000, 1234, 192000};
        const std::array<Index, 6> lengths{1, 2, 127, 128, 513, 9000};
        for (const int rateHz : rates) {
            for (const Index length : lengths) {
                const Audio audio{rateHz,
                                  makeRandomMatrix(length, 1 + random.nextInt(3), random.nextUint64()).array() - 0.6F};
                const Stems stems = separator_.separate(audio);
                QVERIFY(stems.speech.allFinite());
                QCOMPARE_LT((stems.speech + stems.noise - audio.samples).cwiseAbs().maxCoeff(), 2e-7F);
                const Matrix blockwiseSpeech = separateSpeechInBlocks(separator_, audio, 100 + random.nextInt(1500));
                QCOMPARE(blockwiseSpeech.rows(), length);
                QVERIFY2(blockwiseSpeech == stems.speech,
                         qPrintable(QString("%1 Hz, %2 samples").arg(rateHz).arg(length)));
            }
        }
    }

    void refinedResultIsIndependentOfBlockSize() {
        const ModelPtr model = Pipeline().train({.speech = {makeClip("speech", makeSyntheticSpeech(3, 1), 16000)},
                                                 .noise = {makeClip("noise", makeSyntheticNoise(3, 2), 16000)}},
                                                {.method = Method::Refined,
                                                 .rank = 4,
                                                 .iterations = 5,
                                                 .windowSamples = 256,
                                                 .methodParameters = {{"refinement_steps", 5}}});
        const TemporaryDirectory directory;
        saveModel(*model, directory / "m.npz", IfExists::Fail);
        const Separator loaded({std::make_shared<Model>(loadModel(directory / "m.npz"))});
        const Audio audio{44100, resampleSignal(makeSeparatorInput(1.5), 16000, 44100)};
        QVERIFY(separateSpeechInBlocks(loaded, audio, 9000) == Separator({model}).separate(audio).speech);
    }

    void resultIsIndependentOfThreadCount() {
        const Audio audio{44100, resampleSignal(makeSeparatorInput(3), 16000, 44100)};
        const Matrix parallel = separateSpeechInBlocks(separator_, audio, 60000);
        setThreadLimit(1);
        const Matrix serial = separator_.separate(audio).speech;
        setThreadLimit(0);
        QVERIFY(parallel == serial);
    }

    void contextFramesSpanBlockBoundaries() {
        const Signal input = makeSeparatorInput(1);
        const Stft stft(getSmallModel()->settings.windowSamples);
        const ComplexMatrix spectrum = stft.forward(input);
        const ContextDependentEstimator estimator;
        const Matrix mask = estimator.estimateMask(computeMagnitudes(spectrum), 0, Activations::Discard, {}).mask;
        BlockSeparator separator(estimator, {makeStftConfig(getSmallModel()->settings), 16000});
        SampleBuffer output(1, 0);
        for (Index first = 0; first < input.size(); first += 400) {
            output.append(separator.push(input.segment(first, 400), first + 400 == input.size(), {}).lowBandResidual);
        }
        QCOMPARE_LT(computeErrorDb(output.take(), stft.inverse(spectrum.array() * mask.array(), input.size())), -120);
    }

    void silentInputProducesSilentSpeech() {
        for (const int rateHz : {16000, 48000}) {
            QVERIFY(separator_.separate(Audio{rateHz, Matrix::Zero(5000, 2)}).speech.isZero(0));
        }
    }

    void resultIsIndependentOfLevelAndPolarity() {
        // Augmented speech needs more bases than getSmallModel() has.
        const Separator separator({Pipeline().train({{makeClip("speech", makeSyntheticSpeech(4, 1), 16000)},
                                                     {makeClip("noise", makeSyntheticNoise(2, 2), 16000)}},
                                                    {.rank = 32, .iterations = 20})});
        const Signal input = makeSeparatorInput(1);
        const Matrix mono = separator.separate(Audio{16000, input}).speech;
        QCOMPARE_LT(computeErrorDb(mono, makeSyntheticSpeech(1, 11)),
                    computeErrorDb(input, makeSyntheticSpeech(1, 11)) - 3);
        for (const float scale : {1e-6F, 32768.0F}) {
            QCOMPARE_LT(computeErrorDb(separator.separate(Audio{16000, scale * input}).speech / scale, mono), -50);
        }
        const Eigen::RowVector2f oppositePolarity(1, -1);
        QVERIFY(separator.separate(Audio{16000, input * oppositePolarity}).speech == mono * oppositePolarity);
    }

    void resampledInputProducesSameAlignedSpeech() {
        const Signal resampled = resampleSignal(makeSeparatorInput(1), 16000, 44100);
        const Signal expected = separator_.separate(Audio{16000, resampleSignal(resampled, 44100, 16000)}).speech;
        const Signal speech = separator_.separate(Audio{44100, resampled}).speech;
        QCOMPARE_LT(computeErrorDb(resampleSignal(speech, 44100, 16000), expected), -45);
    }

    void highBandIsRoutedByOption() {
        // Speech is a 5 kHz tone and noise is a 6 kHz tone. One second of each is mixed with a 12 kHz tone.
        Model model{.settings = {.sparsity = 0, .rank = 1, .windowSamples = 512, .protection = Protection::Off}};
        model.speech.bases = model.noise.bases = Matrix::Constant(257, 1, 1e-6F);
        model.speech.bases.middleRows(159, 3) << 0.4F, 0.8F, 0.4F;
        model.noise.bases.middleRows(191, 3) << 0.4F, 0.8F, 0.4F;
        const Signal highBandTone = 0.1F * makeOneSecondTone(12000);
        Signal input(96000);
        input << makeOneSecondTone(5000) + highBandTone, makeOneSecondTone(6000) + highBandTone;
        for (const auto& [band, gainDuringSpeech, gainDuringNoise] :
             {std::tuple{HighBand::Follow, 1, 0}, {HighBand::Speech, 1, 1}, {HighBand::Noise, 0, 0}}) {
            const Separator separator({.model = std::make_shared<Model>(model), .highBand = band});
            const Signal speech = separator.separate(Audio{48000, input}).speech;
            const Signal expected = makeOneSecondTone(5000) + gainDuringSpeech * highBandTone;
            QCOMPARE_LT((speech.segment(4000, 40000) - expected.segment(4000, 40000)).cwiseAbs().maxCoeff(), 1e-3F);
            QCOMPARE_LT((speech.segment(52000, 40000) - gainDuringNoise * highBandTone.segment(4000, 40000))
                            .cwiseAbs()
                            .maxCoeff(),
                        1e-3F);
        }
    }

    void channelsWithDifferentTalkersMatchMonoResults() {
        Matrix samples(9 * 16000, 2);
        samples << makeSeparatorInput(9), 0.1F * (makeSyntheticSpeech(9, 21) + makeSyntheticNoise(9, 22));
        for (const int rateHz : {16000, 22050}) { // 22050 Hz has a band above the model's Nyquist frequency
            const Matrix speech = separator_.separate(Audio{rateHz, samples}).speech;
            for (const Index channel : {0, 1}) {
                QVERIFY(speech.col(channel) == separator_.separate(Audio{rateHz, samples.col(channel)}).speech);
            }
        }
    }

    void stereoTalkerSharesOneMask() {
        const Signal speech = makeSyntheticSpeech(9.01, 11);
        const Index length = 9 * 16000;
        Matrix samples(length, 3);
        // Panned and delayed, in unrelated noise. The third channel is another talker's microphone.
        samples << speech.head(length) + 0.5F * makeSyntheticNoise(9, 12),
            0.6F * speech.segment(12, length) + 0.5F * makeSyntheticNoise(9, 13), makeSyntheticSpeech(9, 21);
        const Audio stereo{16000, samples.leftCols(2)};
        const Matrix linked =
            Separator({.model = getSmallModel(), .channelMode = ChannelMode::Linked}).separate(stereo).speech;
        QVERIFY(separator_.separate(stereo).speech == linked);
        QVERIFY(separator_.separate(Audio{16000, samples}).speech.leftCols(2) == linked);
        QVERIFY(
            Separator({.model = getSmallModel(), .channelMode = ChannelMode::Independent}).separate(stereo).speech !=
            linked);
    }

    void changeOfGroupingIsIndependentOfBlocksAndThreads() {
        Audio audio{22050, makeSeparatorInput(24).replicate(1, 2)};
        audio.samples.col(1).tail(18 * 16000) = makeSyntheticSpeech(18, 21) + makeSyntheticNoise(18, 22);
        const Matrix speech = separator_.separate(audio).speech;
        QVERIFY(speech.col(0).head(80000) == speech.col(1).head(80000));
        const Matrix monoSpeech = separator_.separate(Audio{22050, audio.samples.col(1)}).speech;
        QVERIFY(speech.col(1).tail(16000) == monoSpeech.bottomRows(16000));
        QVERIFY(separateSpeechInBlocks(separator_, audio, 7001) == speech);
        setThreadLimit(1);
        const Matrix serial = separateSpeechInBlocks(separator_, audio, 100'000);
        setThreadLimit(0);
        QVERIFY(serial == speech);
    }
};

SUNDER_REGISTER_TEST(SeparatorTest)
#include "separator_test.moc"
