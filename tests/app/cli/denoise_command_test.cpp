#include "core/audio/audio_file.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

namespace {

/// Speech and noise at 5 dB, at a level that does not clip.
Signal makeDenoiseInput(double seconds, int rateHz) {
    const Signal mixture = makeSyntheticSpeech(seconds, 1, rateHz).normalized() +
                           0.56F * makeSyntheticNoise(seconds, 2, rateHz).normalized();
    return 0.5F * mixture / mixture.cwiseAbs().maxCoeff();
}

} // namespace

class DenoiseCommandTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    std::string memo_ = directory_ / "in" / "memo.wav";
    Signal input_;  ///< 3 s of noise, and then 3 s with speech
    Matrix output_; ///< with the default options

    static Matrix readSamples(const std::filesystem::path& file) { return readAudio(file).audio.samples; }

    /// Throws if the command fails.
    Audio denoiseAudio(const Audio& audio) {
        writeAudio(directory_ / "audio.wav", audio, IfExists::Replace);
        const CliRun run = runCli({"denoise", directory_ / "audio.wav", "-o", directory_ / "denoised.wav", "--force"});
        if (run.status != 0) {
            throw std::runtime_error(run.errors);
        }
        return readAudio(directory_ / "denoised.wav").audio;
    }

private Q_SLOTS:
    void initTestCase() {
        input_ = makeSyntheticNoise(6, 2).normalized() * 6;
        input_.tail(48000) += makeSyntheticSpeech(3, 1).normalized() * 12;
        createDirectory(directory_ / "in");
        writeAudio(memo_, {16000, input_}, IfExists::Fail);
        output_ = denoiseAudio({16000, input_}).samples;
    }

    void noiseIsAttenuated() {
        QCOMPARE(output_.rows(), input_.size());
        QCOMPARE_LT(output_.topRows(32000).norm(), 0.3F * input_.head(32000).norm());
    }

    void separateGivesTheSameSpeech() {
        const std::filesystem::path stems = directory_ / "stems";
        VERIFY_SUCCEEDS(runCli({"separate", "--method", "universal", memo_, "-o", stems}));
        QVERIFY(readSamples(stems / "memo.speech.wav") == output_);
        VERIFY_SUCCEEDS(
            runCli({"separate", "--method", "universal", memo_, "-o", stems, "-f", "--max-attenuation", "20"}));
        QVERIFY(readSamples(stems / "memo.speech.wav").isApprox(output_ + 0.1F * (input_ - output_), 1e-4F));
    }

    void extensionSelectsTheFormat() {
        for (const auto& [name, signature] : {std::pair{"Clean Memo.M4A", "ftypM4A"},
                                              {"clean.mp3", "ID3"},
                                              {"clean.opus", "OpusHead"},
                                              {"clean.flac", "fLaC"}}) {
            VERIFY_SUCCEEDS(runCli({"denoise", memo_, "-o", directory_ / name}));
            QVERIFY(readFile(directory_ / name, 1'000'000).substr(0, 40).contains(signature));
            const Matrix decoded = readSamples(directory_ / name);
            QCOMPARE(decoded.rows(), output_.rows());
            QCOMPARE_LT((decoded - output_).norm(), 0.6F * output_.norm());

            VERIFY_SUCCEEDS(runCli({"mix", memo_, memo_, "--snr", "20", "-o", directory_ / "mixed" / name}));
            QVERIFY(readFile(directory_ / "mixed" / name, 1'000'000).substr(0, 40).contains(signature));
        }
    }

    void pipesGiveTheSameSamplesAsFiles() {
        for (const AudioFormatInfo& info : getAudioFormats().last(4)) {
            const std::string key(info.key);
            const CliRun piped = runCli({"denoise", "-", "-o", "-", "--format", key}, readFile(memo_, 1'000'000));
            VERIFY_SUCCEEDS(piped);
            writeFile(directory_ / "piped", piped.output, IfExists::Replace);
            const std::vector<std::string> arguments{"denoise",  memo_, "-o",    directory_ / key,
                                                     "--format", key,   "--json"};
            const std::string file = runCli(arguments).json()["items"][0]["speech"];
            const Matrix samples = readSamples(directory_ / "piped");
            QCOMPARE(samples.rows(), input_.size());
            QVERIFY(samples == readSamples(file));
            QVERIFY(runCli(arguments).json()["skipped"] == 1);
        }
    }

    void directoryReceivesOnlyTheSpeech() {
        VERIFY_SUCCEEDS(runCli({"denoise", directory_ / "in", "-o", directory_ / "out"}));
        QVERIFY(readSamples(directory_ / "out" / "memo.speech.wav") == output_);
        QVERIFY(!std::filesystem::exists(directory_ / "out" / "memo.noise.wav"));
    }

    void defaultOutputIsBesideTheInput() {
        std::filesystem::copy_file(memo_, directory_ / "copy.wav");
        VERIFY_SUCCEEDS(runCli({"denoise", directory_ / "copy.wav", "--write-noise"}));
        QVERIFY(readSamples(directory_ / "copy.speech.wav") == output_);
        QVERIFY(readSamples(directory_ / "copy.noise.wav") == input_ - output_);
    }

    void snrEstimateIgnoresTheAttenuationLimit() {
        const double expectedDb = 20 * std::log10(output_.norm() / (input_ - output_).norm());
        for (const char* limit : {"100", "6"}) {
            const CliRun run = runCli({"denoise", memo_, "-o", directory_ / "snr.wav", "-f", "--json", "--write-noise",
                                       "--max-attenuation", limit});
            VERIFY_SUCCEEDS(run);
            VERIFY_NEAR(run.json()["items"][0]["estimated_snr_db"].get<double>(), std::clamp(expectedDb, -20.0, 40.0),
                        0.01);
        }
        QVERIFY(readSamples(directory_ / "snr.noise.wav")
                    .isApprox((1 - std::pow(10.0F, -0.3F)) * (input_ - output_), 1e-4F));
    }

    void existingFilesAreKept() {
        const std::string existing = directory_ / "existing.wav";
        writeFile(existing, "kept", IfExists::Fail);
        VERIFY_CONTAINS(runCli({"denoise", memo_, "-o", existing}).errors, "already exists; --force replaces it");
        VERIFY_CONTAINS(runCli({"denoise", memo_, "-o", existing, "-f", "--noise", existing}).errors, "is an input");
        QCOMPARE(readFile(existing, 100), "kept");
        VERIFY_CONTAINS(runCli({"denoise", memo_, "-o", memo_, "-f"}).errors, "is an input");
        QVERIFY(readSamples(memo_) == input_);

        const std::string noise = directory_ / "memo.noise.wav";
        std::filesystem::copy_file(memo_, noise);
        VERIFY_CONTAINS(runCli({"denoise", memo_, "-o", directory_.path(), "-f", "--write-noise", "--adaptation-steps",
                                "0", "--noise", noise})
                            .errors,
                        "is an input");
        QVERIFY(readSamples(noise) == input_);
    }

    void usageErrorsNameTheCause() {
        const auto getUsageError = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.begin(), "denoise");
            const CliRun run = runCli(arguments);
            return run.status == 2 ? run.errors : "not a usage error";
        };
        const std::string file = directory_ / "unused.wav";
        VERIFY_CONTAINS(getUsageError({"-o", file}), "input is required");
        VERIFY_CONTAINS(getUsageError({directory_ / "in"}), "is required for several inputs");
        VERIFY_CONTAINS(getUsageError({directory_ / "in", "-o", file}), "must be a directory");
        VERIFY_CONTAINS(getUsageError({memo_, "-o", directory_ / "unused.ogg"}), "cannot write .ogg files");
        VERIFY_CONTAINS(getUsageError({memo_, "-o", file, "--format", "mp3"}), "mp3 writes a .mp3 file");
        VERIFY_CONTAINS(getUsageError({memo_, "-o", file, "--noise-range", "2-1"}), "cannot be '2-1'");
        VERIFY_CONTAINS(getUsageError({"-", "-o", file, "--noise-range", "0-1"}), "takes one input file");
        VERIFY_CONTAINS(getUsageError({memo_, "-o", "-", "--write-noise"}), "--stem noise");
        QVERIFY(!std::filesystem::exists(file));
    }

    void pausesAreRangesForAdaptation() {
        const CliRun search = runCli({"denoise", memo_ + "@0.5-6", "--find-pauses", "--json"});
        VERIFY_SUCCEEDS(search);
        const nlohmann::json result = search.json();
        QVERIFY(!result["pauses"].empty());
        VERIFY_NEAR(result["pauses"][0]["start"].get<double>(), 0.8, 0.3001);
        VERIFY_NEAR(result["pauses"][0]["end"].get<double>(), 2.7, 0.5);
        VERIFY_SUCCEEDS(runCli({"denoise", "--noise-range", result["noise_range"].get<std::string>(), memo_, "-o",
                                directory_ / "pauses.wav", "--adaptation-steps", "1"}));
    }

    void noiseRangeEqualsTheNoiseFile() {
        const auto adapt = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.begin(), {"denoise", memo_, "-o", "-", "--adaptation-steps", "2"});
            return runCli(arguments);
        };
        const CliRun fromRanges = adapt({"--noise-range", "0-1,1.5-3"});
        VERIFY_SUCCEEDS(fromRanges);
        QVERIFY(fromRanges.output == adapt({"--noise", memo_ + "@0-1", memo_ + "@1.5-3"}).output);
        VERIFY_SUCCEEDS(adapt({"--noise-range", "0-3", "--track", "1"}));
        VERIFY_CONTAINS(adapt({"--noise-range", "10-11"}).errors, "memo.wav");
    }

    void ratesChannelsAndShortClipsKeepTheirShape() {
        Matrix stereo = makeDenoiseInput(1, 44100).replicate(1, 2);
        stereo.col(1) *= 0.5F;
        for (const Audio& audio : {Audio{16000, makeDenoiseInput(0.5, 16000)}, Audio{8000, makeDenoiseInput(2, 8000)},
                                   Audio{44100, stereo}}) {
            const Audio denoised = denoiseAudio(audio);
            QCOMPARE(denoised.rateHz, audio.rateHz);
            QCOMPARE(denoised.length(), audio.length());
            QCOMPARE(denoised.channelCount(), audio.channelCount());
            QCOMPARE_LT(denoised.samples.norm(), audio.samples.norm());
            QCOMPARE_GT(denoised.samples.norm(), 0.1F * audio.samples.norm());
        }
        const Matrix denoisedStereo = readSamples(directory_ / "denoised.wav");
        QVERIFY(denoisedStereo.col(1).isApprox(0.5F * denoisedStereo.col(0), 1e-3F));
    }

    void silenceGivesSilence() {
        writeAudio(directory_ / "zero.wav", {48000, Matrix::Zero(48000, 2)}, IfExists::Fail);
        const CliRun run = runCli({"denoise", directory_ / "zero.wav", "--json"});
        VERIFY_SUCCEEDS(run);
        QVERIFY(run.json()["items"][0].at("estimated_snr_db").is_null());
        QVERIFY(readSamples(directory_ / "zero.speech.wav").isZero(0));
    }

    void emptyFileIsAnError() {
        writeFile(directory_ / "empty.wav", "", IfExists::Fail);
        const CliRun run = runCli({"denoise", directory_ / "empty.wav", "-o", directory_ / "empty.m4a"});
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.errors, "empty.wav");
        QVERIFY(!std::filesystem::exists(directory_ / "empty.m4a"));
    }

    void surroundingSilenceDoesNoHarm() {
        constexpr Index paddingLength = 125 * Index{256}; // whole hops, so that the frames are the same
        Signal padded = Signal::Zero(input_.size() + 2 * paddingLength);
        padded.segment(paddingLength, input_.size()) = input_;
        const Matrix denoised = denoiseAudio({16000, padded}).samples;
        QVERIFY(denoised.topRows(paddingLength - 1024).isZero(0));
        QVERIFY(denoised.bottomRows(paddingLength - 1024).isZero(0));
        QCOMPARE_LT((denoised.middleRows(paddingLength, input_.size()) - output_).norm(), 0.1F * input_.norm());
    }
};

SUNDER_REGISTER_TEST(DenoiseCommandTest)
#include "denoise_command_test.moc"
