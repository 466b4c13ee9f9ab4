#include "core/audio/audio_file.h"
#include "core/audio/audio_file_ref.h"
#include "core/audio/downmix.h"
#include "core/audio/reader.h"
#include "core/audio/resample.h"
#include "core/audio/sample_buffer.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/core/audio/sample_comparison.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cstring>
#include <numbers>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

Signal sampleSinusoid(Index count, int rateHz, const std::function<double(double)>& computePhaseCycles) {
    return Signal::NullaryExpr(count, [&](Index i) {
        return static_cast<float>(0.5 *
                                  std::sin(2 * std::numbers::pi * computePhaseCycles(static_cast<double>(i) / rateHz)));
    });
}

Signal makeSineTone(Index count, int rateHz, double pitchHz) {
    return sampleSinusoid(count, rateHz, [=](double t) { return pitchHz * t; });
}

template <class Number>
void overwriteNumber(std::string& bytes, std::size_t offset, Number value) {
    std::memcpy(bytes.data() + offset, &value, sizeof value);
}

std::string encodeSineTone(AudioFormat format) {
    return encodeAudio({16000, makeSineTone(16000, 16000, 440)}, format).bytes;
}

DecodedAudio decodeAudioBytes(const std::string& bytes) {
    const TemporaryDirectory directory;
    writeFile(directory / "input", bytes, IfExists::Fail);
    return readAudio(directory / "input");
}

} // namespace

class AudioTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void decodedFormatsMatchReferenceTable() {
        SKIP_WITHOUT_DATA_SETS();
        const fs::path directory = getDataSetDirectory() / "audio-formats";
        const QStringList lines =
            QString::fromStdString(readFile(directory / "expected.tsv", 1e6)).trimmed().split('\n');
        QVERIFY(lines.size() > 30);
        for (const QString& line : lines.mid(1)) {
            QStringList cells = line.split('\t');
            const std::string name = cells[0].toStdString();
            if (cells[1] == "-") {
                VERIFY_CONTAINS(captureErrorMessage([&] { readAudio(directory / name); }), name + ": ");
                continue;
            }
            if (name == "speech.opus") { // the values at the original rate, from the row's note
                cells = {"", "16000", "1", "58720", "0.0494822"};
            }
            const auto [audio, warning] = readAudio(directory / name);
            const Index padding = name == "speech.m4a" ? 59392 - 58720 : 0;
            const auto sampleCount = static_cast<double>(audio.length() + padding);
            QCOMPARE(audio.rateHz, cells[1].toInt());
            QCOMPARE(audio.channelCount(), cells[2].toInt());
            QCOMPARE(sampleCount, cells[3].toDouble());
            VERIFY_NEAR(audio.samples.cast<double>().rowwise().mean().norm() / std::sqrt(sampleCount),
                        cells[4].toDouble(), 1e-6);
            QVERIFY2(warning.empty() != (name.contains("truncated") || name.contains("early-eof")), name.c_str());
        }
    }

    void lossyAndVideoFormatsPreserveTiming() {
        const Signal sweep = sampleSinusoid(4 * 48000, 48000, [](double t) { return 200 * t + 100 * t * t; });
        const TemporaryDirectory directory;
        for (const char* name : {"sweep.mp3", "sweep.webm", "sweep.mp4"}) {
            fs::copy_file(getFixturePath(name), directory / "録音 é.WAV", fs::copy_options::overwrite_existing);
            const auto [audio, warning] = readAudio(directory / "録音 é.WAV");
            QCOMPARE(warning, "");
            QCOMPARE(audio.length(), sweep.size());
            QCOMPARE_LT(computeRelativeSampleError(audio.samples, sweep), 0.08);
            // A shift of one sample would give an error of 0.1.
            const Matrix segment = readMono(directory / "録音 é.WAV", 48000, TimeRange{3.25, 3.5}).audio.samples;
            QCOMPARE_LT(computeRelativeSampleError(segment, audio.samples.middleRows(156000, 12000)), 0.01);
        }
    }

    void truncationIsReported() {
        for (const std::string& intact :
             {encodeSineTone(AudioFormat::Wav16), encodeSineTone(AudioFormat::Flac16),
              readFile(getFixturePath("sweep.mp3"), 1e6), readFile(getFixturePath("sweep.webm"), 1e6)}) {
            QCOMPARE(decodeAudioBytes(intact).warning, "");
            VERIFY_CONTAINS(decodeAudioBytes(intact.substr(0, intact.size() * 2 / 3)).warning, "input: is cut off");
        }
        VERIFY_CONTAINS(
            captureErrorMessage([] { decodeAudioBytes(readFile(getFixturePath("sweep.mp4"), 1e6).substr(0, 9000)); }),
            "is truncated");
        VERIFY_CONTAINS(captureErrorMessage([] { decodeAudioBytes(encodeSineTone(AudioFormat::Wav16).substr(0, 44)); }),
                        "truncated before");
    }

    void wavWithPlaceholderSizesIsReadCompletely() {
        for (const std::uint32_t size : {0U, 0x7FFFF000U, 0xFFFFFFFFU}) {
            std::string bytes = encodeSineTone(AudioFormat::Wav16);
            overwriteNumber(bytes, 4, size);
            overwriteNumber(bytes, 40, size);
            QCOMPARE(decodeAudioBytes(bytes).audio.length(), 16000);
            QCOMPARE(decodeAudioBytes(bytes).warning, "");
        }
    }

    void errorsNameFileAndCause() {
        VERIFY_CONTAINS(captureErrorMessage([] { decodeAudioBytes(""); }), "input: is empty");
        VERIFY_CONTAINS(captureErrorMessage([] { decodeAudioBytes("some words, and no sound"); }),
                        "input: contains no audio");
        VERIFY_CONTAINS(captureErrorMessage([] { readAudio("/"); }), "is a directory");
        for (const auto& [value, cause] : {std::pair{NAN, "NaN (not a number) at 0.500 s"},
                                           {INFINITY, "an infinite value"},
                                           {1e30F, "above the limit"}}) {
            std::string bytes = encodeSineTone(AudioFormat::FloatWav);
            overwriteNumber(bytes, bytes.size() - 4 * 8000, value);
            VERIFY_CONTAINS(captureErrorMessage([&] { decodeAudioBytes(bytes); }), cause);
        }
    }

    void playlistIsNotFollowed() {
        const TemporaryDirectory directory;
        writeFile(directory / "a.wav", encodeSineTone(AudioFormat::Wav16), IfExists::Fail);
        writeFile(directory / "list", "ffconcat version 1.0\nfile a.wav\n", IfExists::Fail);
        VERIFY_CONTAINS(captureErrorMessage([&] { readAudio(directory / "list"); }), "contains no audio");
    }

    void outOfRangeHeaderValuesAreRejected() {
        std::string wav = encodeSineTone(AudioFormat::Wav16);
        overwriteNumber(wav, 24, 2'000'000'000);
        VERIFY_CONTAINS(captureErrorMessage([&] { decodeAudioBytes(wav); }), "sample rate of 2000000000 Hz");
        wav = encodeSineTone(AudioFormat::Wav16);
        overwriteNumber<std::uint16_t>(wav, 22, 1000);
        VERIFY_CONTAINS(captureErrorMessage([&] { decodeAudioBytes(wav); }), "has 1000 channels");

        std::string flac = encodeSineTone(AudioFormat::Flac16);
        overwriteNumber(flac, 22, 0xFFFFFFFFU); // the low 32 bits of the sample count: 75 hours
        VERIFY_CONTAINS(captureErrorMessage([&] { decodeAudioBytes(flac); }), "too long to load into memory");
        flac[21] |= 0x0F;
        VERIFY_CONTAINS(captureErrorMessage([&] { decodeAudioBytes(flac); }), "declares a duration of 1193 hours");
    }

    void encodingRoundsToNearestQuantizationStep() {
        const Matrix samples = makeRandomMatrix(5000, 3, 1).array() * 1.9F - 1.14F;
        for (const AudioFormatInfo& info : getAudioFormats()) {
            if (info.isLossy) {
                continue;
            }
            const EncodedAudio encoded = encodeAudio({44100, samples}, info.format);
            QCOMPARE(encoded.warning, "");
            const Audio decoded = decodeAudioBytes(encoded.bytes).audio;
            QCOMPARE(decoded.rateHz, 44100);
            const double halfStep = info.integerBits == 0 ? 0 : std::ldexp(1, -info.integerBits);
            QCOMPARE_LE((decoded.samples - samples).cwiseAbs().maxCoeff(), halfStep);
            QVERIFY(encodeAudio(decoded, info.format).bytes == encoded.bytes);
        }
        QVERIFY(!encodeSineTone(AudioFormat::FloatWav).contains("PEAK")); // that chunk contains a timestamp
    }

    void clippingIsReportedAndSaturates() {
        const Audio overloaded{16000, Eigen::Vector4f(1.2F, -2, 1, 0.5F)};
        for (const AudioFormatInfo& info : getAudioFormats()) {
            if (info.integerBits == 0) {
                continue;
            }
            const EncodedAudio encoded = encodeAudio(overloaded, info.format);
            VERIFY_CONTAINS(encoded.warning, "2 samples were clipped, the highest 6.0 dB");
            QVERIFY(decodeAudioBytes(encoded.bytes).audio.samples.isApprox(Eigen::Vector4f(1, -1, 1, 0.5F), 1e-4F));
        }
        QVERIFY(decodeAudioBytes(encodeAudio(overloaded, AudioFormat::FloatWav).bytes).audio.samples ==
                overloaded.samples);
    }

    void failedWriteCreatesNoFile() {
        const TemporaryDirectory directory;
        VERIFY_CONTAINS(captureErrorMessage(
                            [&] { writeAudio(directory / "a.wav", {8000, Eigen::Vector2f(0, NAN)}, IfExists::Fail); }),
                        "a.wav: cannot be written, because the samples contain NaN");
        VERIFY_CONTAINS(captureErrorMessage([] { encodeAudio({8000, Matrix::Zero(1, 9)}, AudioFormat::Flac16); }),
                        "8 channels");
        QVERIFY(fs::is_empty(directory.path()));
    }

    void shortWavOfUnknownLengthIsNotRf64() {
        const TemporaryDirectory directory;
        AudioWriter writer(directory / "a.wav", {.rateHz = 8000, .metadata = {.tags = {{commentTag, "hello"}}}},
                           IfExists::Fail);
        writer.write(makeSineTone(100, 8000, 440));
        writer.commit();
        QVERIFY(readFile(directory / "a.wav", 1e6).starts_with("RIFF"));
        QVERIFY(readAudio(directory / "a.wav").audio.samples == makeSineTone(100, 8000, 440));
        QCOMPARE(AudioReader(directory / "a.wav").getComment(), "hello");
    }

    void resamplingPreservesPitchLevelAndTiming() {
        for (const auto& [fromHz, toHz] : {std::pair{44100, 16000}, {16000, 48000}, {19980, 16000}}) {
            const Signal output = resampleSignal(makeSineTone(fromHz, fromHz, 7000), fromHz, toHz);
            QCOMPARE(output.size(), toHz);
            QCOMPARE_LT(computeRelativeSampleError(output.segment(1000, toHz - 2000),
                                                   makeSineTone(toHz, toHz, 7000).segment(1000, toHz - 2000)),
                        1e-3);
        }
    }

    void resamplingIsIndependentOfBlockSize() {
        Random random(5);
        for (const auto& [fromHz, toHz] : {std::pair{48000, 16000}, {1234, 48000}, {768000, 8000}, {16000, 16000}}) {
            const Signal input = makeSyntheticNoise(1, 1, 9001);
            Resampler resampler(fromHz, toHz);
            SampleBuffer output(1, 0);
            for (Index first = 0, count = 0; first < input.size(); first += count) {
                count = std::min(random.nextInt(700), input.size() - first);
                output.append(resampler.push(input.segment(first, count)));
            }
            output.append(resampler.finish());
            QCOMPARE(output.length(), std::lround(9001.0 * toHz / fromHz));
            QVERIFY(output.take() == resampleSignal(input, fromHz, toHz));
        }
    }

    void sampleBufferIsIndependentOfExpectedLength() {
        const Matrix samples = makeRandomMatrix(1000, 3, 2);
        for (const Index expected : {Index{0}, Index{333}, Index{1000}, Index{1} << 40U}) {
            SampleBuffer buffer(3, expected);
            for (Index first = 0; first < 1000; first += 50) {
                buffer.append(samples.middleRows(first, 50));
            }
            QVERIFY(buffer.take() == samples);
        }
    }

    void oppositePolarityDoesNotCancelInDownmix() {
        const Signal speech = makeSyntheticSpeech(1, 1);
        const Signal noise = makeSyntheticNoise(1, 2);
        const TemporaryDirectory directory;
        for (const auto& [right, expected] : {std::pair<Signal, Signal>{-speech, speech},
                                              {-3 * speech, 2 * speech},
                                              {0 * speech, speech / 2},
                                              {noise, (speech + noise) / 2}}) {
            Matrix stereo(speech.size(), 2);
            stereo << speech, right;
            writeAudio(directory / "a.wav", {16000, stereo}, IfExists::Replace);
            QCOMPARE_LT(computeRelativeSampleError(stereo * computeDownmixWeights(stereo), expected), 1e-6);
            QCOMPARE_LT(computeRelativeSampleError(readMono(directory / "a.wav", 16000).audio.samples, expected), 1e-6);
        }
    }

    void timeRangeIsSampleExactOrRejected() {
        const TemporaryDirectory directory;
        const fs::path file = directory / "a.flac";
        QCOMPARE(writeAudio(file, {16000, makeSyntheticNoise(5, 1)}, AudioFormat::Flac24, IfExists::Fail), "");
        const Matrix allSamples = readAudio(file).audio.samples;
        QVERIFY(readMono(file, 16000, TimeRange{3.5, 4}).audio.samples == allSamples.middleRows(56000, 8000));
        const DecodedAudio clampedRange = readMono(file, 16000, TimeRange{4, 1e300});
        QVERIFY(clampedRange.audio.samples == allSamples.bottomRows(16000));
        VERIFY_CONTAINS(clampedRange.warning, "ends at 5.000 s");
        VERIFY_CONTAINS(captureErrorMessage([&] { readMono(file, 16000, TimeRange{5, 6}); }),
                        "starts after the end of the file");
        VERIFY_CONTAINS(captureErrorMessage([&] { readMono(file, 16000, TimeRange{2, 1}); }), "is empty");
    }

    void audioFileRefRoundTripsThroughText() {
        for (const AudioFileRef& source : {AudioFileRef{"me@home.wav"}, AudioFileRef{"a@1-2.wav"},
                                           AudioFileRef{"a@b.wav", TimeRange{1e-7, 1.0 / 3}}}) {
            QVERIFY(parseAudioFileRef(formatAudioFileRef(source)) == source);
        }
        QCOMPARE(formatAudioFileRef({"a.wav", TimeRange{0, 2.5}}), "a.wav@0-2.5");
        const TemporaryDirectory directory;
        writeFile(directory / "real@1-2", "", IfExists::Fail);
        QVERIFY(!parseAudioFileRef((directory / "real@1-2").string()).range);
    }

    void directoryScanReturnsSortedAudioFiles() {
        const TemporaryDirectory directory;
        createDirectory(directory / "sub");
        createDirectory(directory / "none");
        fs::create_directory_symlink(directory.path(), directory / "sub/loop");
        for (const char* name : {"b.WAV", "a.m4a", "._a.m4a", "notes.txt", "sub/c.flac"}) {
            writeFile(directory / name, "", IfExists::Fail);
        }
        QVERIFY(
            listAudioFiles(std::array{directory.path(), directory / "notes.txt"}) ==
            (std::vector{directory / "a.m4a", directory / "b.WAV", directory / "sub/c.flac", directory / "notes.txt"}));
        VERIFY_CONTAINS(captureErrorMessage([&] { listAudioFiles(std::array{directory / "none"}); }),
                        "none: contains no audio files");
        VERIFY_CONTAINS(captureErrorMessage([&] { listAudioFiles(std::array{directory / "missing"}); }),
                        "missing: cannot be read");
    }
};

SUNDER_REGISTER_TEST(AudioTest)
#include "audio_test.moc"
