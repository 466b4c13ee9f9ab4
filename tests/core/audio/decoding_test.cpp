// Decoding a malformed or concatenated file must preserve all of its samples and their timing.
#include "core/audio/audio_file.h"
#include "core/audio/sample_buffer.h"
#include "core/audio/segment_reader.h"
#include "core/audio/timeline.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/core/audio/sample_comparison.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <csignal>
#include <fstream>
#include <numbers>
#include <sys/stat.h>
#include <thread>

using namespace sunder;
using namespace sunder::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

constexpr int decodingRateHz = 16000;
const std::string wavTitleChunk = "LIST\x10\0\0\0INFOINAM\4\0\0\0abc\0"s;

std::string readContainerFixture(const std::string& name) {
    return readFile(getFixturePath("containers/" + name), 1e7);
}

/// The signal in tests/data/containers.
Signal makeContainerSweep() {
    return Signal::NullaryExpr(3 * decodingRateHz, [](Index i) {
        const double t = static_cast<double>(i) / decodingRateHz;
        return static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * (200 * t + 100 * t * t)));
    });
}

std::string encodeSyntheticNoise(double seconds, AudioFormat format, std::uint64_t seed = 1) {
    return encodeAudio({decodingRateHz, makeSyntheticNoise(seconds, seed)}, format).bytes;
}

bool areSamplesIdentical(const Matrix& a, const Matrix& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() && a == b;
}

std::string setWavSizes(std::string bytes, std::uint32_t dataBytes) {
    const std::uint32_t riffBytes = dataBytes + 36;
    bytes.replace(4, 4, reinterpret_cast<const char*>(&riffBytes), 4);
    return bytes.replace(40, 4, reinterpret_cast<const char*>(&dataBytes), 4);
}

std::string repeatBytes(const std::string& bytes, int count) {
    return QByteArray::fromStdString(bytes).repeated(count).toStdString();
}

std::string overwriteWithZeros(std::string bytes, std::size_t count) {
    return bytes.replace(bytes.size() * 2 / 3, count, count, '\0');
}

DecodedAudio readAudioSegment(const fs::path& file, SegmentReader::Options options) {
    SegmentReader reader(file, std::move(options), {});
    SampleBuffer samples(reader.channelCount(), 0);
    for (Matrix block; (block = reader.read(1000)).rows() > 0;) {
        samples.append(block);
    }
    return {{reader.rateHz(), samples.take()}, reader.getWarning()};
}

/// Calls `consume` with a named pipe that `produce` writes to.
auto readThroughPipe(const std::function<void(std::ostream&)>& produce, const auto& consume) {
    const TemporaryDirectory directory;
    const fs::path pipe = directory / "input";
    mkfifo(pipe.c_str(), 0600);
    const std::jthread writer([&] {
        std::ofstream stream(pipe, std::ios::binary);
        produce(stream);
    });
    return consume(pipe);
}

/// Decodes `bytes` as a file. Fails the test unless a pipe and time ranges give the same samples.
DecodedAudio decodeAndCompareModes(const std::string& bytes) {
    const TemporaryDirectory directory;
    writeFile(directory / "input", bytes, IfExists::Fail);
    DecodedAudio fromFile = readAudio(directory / "input");
    [&] {
        const DecodedAudio fromPipe = readThroughPipe([&](std::ostream& stream) { stream << bytes; },
                                                      [](const fs::path& pipe) { return readAudio(pipe); });
        QVERIFY(areSamplesIdentical(fromPipe.audio.samples, fromFile.audio.samples));
        QCOMPARE(fromPipe.warning.substr(fromPipe.warning.find(':') + 1),
                 fromFile.warning.substr(fromFile.warning.find(':') + 1));
        const Index length = fromFile.audio.length() / 10;
        for (const Index first : {3 * length, 6 * length, 9 * length}) {
            const TimeRange range{static_cast<double>(first) / fromFile.audio.rateHz,
                                  static_cast<double>(first + length) / fromFile.audio.rateHz};
            QVERIFY(areSamplesIdentical(readAudioSegment(directory / "input", {range}).audio.samples,
                                        fromFile.audio.samples.middleRows(first, length)));
        }
    }();
    return fromFile;
}

/// The total gap that a Timeline inserts among 20 ms blocks, whose timestamps are late by `computeOffset(index)`.
Index sumTimelineGaps(const std::function<double(int)>& computeOffset) {
    Timeline timeline({.resolutionSeconds = 0.001, .maxGapSeconds = 60});
    Index total = 0;
    for (int index = 0; index < 500; ++index) {
        timeline.push({.format = {decodingRateHz, 1}, .samples = std::vector<float>(320)},
                      0.02 * index + computeOffset(index));
        total += timeline.needsInput() ? 0 : timeline.pop()->gapLength;
    }
    timeline.finish();
    while (const auto block = timeline.pop()) {
        total += block->gapLength;
    }
    return total;
}

} // namespace

class DecodingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { std::signal(SIGPIPE, SIG_IGN); }

    void regressionFilesHaveTheirFullLength() {
        SKIP_WITHOUT_DATA_SETS();
        for (const auto& [name, seconds, warning] : {std::tuple{"chained.ogg", 6.0, ""},
                                                     {"chained.flac", 6, ""},
                                                     {"stale-header.wav", 3, "wrong size in its header"},
                                                     {"bit-error.flac", 3, "damaged from 0.792 to 0.864 s"},
                                                     {"fragmented.m4a", 3.064, ""},
                                                     {"timestamp-gap.mkv", 3, "from 1.080 to 1.592 s"},
                                                     {"late-start.mkv", 3.5, ""},
                                                     {"two-tracks.mkv", 3, "has 2 audio tracks, and track 1 is used"},
                                                     {"center-dialogue.ogg", 3, ""}}) {
            const DecodedAudio decoded =
                decodeAndCompareModes(readFile(getDataSetDirectory() / "regressions" / name, 1e7));
            VERIFY_NEAR(decoded.audio.seconds(), seconds, 1e-9);
            VERIFY_CONTAINS(decoded.warning, warning);
            QCOMPARE(decoded.warning.empty(), *warning == '\0');
        }
    }

    void everyContainerDecodesIdenticallyInAllModes() {
        const std::vector<fs::path> files = listAudioFiles(std::array{getFixturePath("containers")});
        QCOMPARE(std::ssize(files) + 1, std::ranges::distance(fs::directory_iterator(getFixturePath("containers"))));
        for (const fs::path& file : files) {
            QCOMPARE_GE(decodeAndCompareModes(readFile(file, 1e7)).audio.seconds(),
                        file.stem() == "surround" ? 0.5 : 3);
        }
        for (const char* name : {"sweep.mp3", "sweep.mp4", "sweep.webm"}) {
            QCOMPARE(decodeAndCompareModes(readFile(getFixturePath(name), 1e7)).audio.seconds(), 4);
        }
    }

    void chainedStreamsAreJoinedExactly() {
        for (const std::string& bytes :
             {encodeSyntheticNoise(20, AudioFormat::Flac24),
              encodeSyntheticNoise(1, AudioFormat::Wav16) + wavTitleChunk, readContainerFixture("sweep.ogg"),
              readContainerFixture("sweep.opus"), readContainerFixture("sweep.spx"),
              readFile(getFixturePath("sweep.mp3"), 1e7)}) {
            const auto [audio, warning] = decodeAndCompareModes(repeatBytes(bytes, 3));
            QCOMPARE(warning, "");
            QVERIFY(areSamplesIdentical(audio.samples, decodeAndCompareModes(bytes).audio.samples.replicate(3, 1)));
        }
    }

    void longMp3GivesTheSameSamplesAfterSkipping() {
        const std::string bytes = repeatBytes(readContainerFixture("bare.mp3"), 40);
        QCOMPARE(decodeAndCompareModes(bytes).audio.length(),
                 40 * decodeAndCompareModes(readContainerFixture("bare.mp3")).audio.length());
        VERIFY_CONTAINS(decodeAndCompareModes(overwriteWithZeros(bytes, 20'000)).warning, "is damaged from");
    }

    void longVorbisGivesTheSameSamplesAfterSkipping() {
        QCOMPARE(decodeAndCompareModes(readContainerFixture("long.ogg")).audio.seconds(), 40);
    }

    void chainedStreamOfAnotherFormatIsConverted() {
        const Signal sweep = makeContainerSweep();
        const std::string stereo = encodeAudio({8000, Matrix::Constant(8000, 2, 0.25F)}, AudioFormat::Flac16).bytes;
        const std::string mono = encodeAudio({decodingRateHz, sweep}, AudioFormat::Flac24).bytes;
        const auto [audio, warning] = decodeAndCompareModes(mono + stereo + mono);
        QCOMPARE(audio.length(), 7 * decodingRateHz);
        VERIFY_NEAR(audio.samples(56000, 0), 0.25, 1e-3);
        QCOMPARE_LT(computeRelativeSampleError(audio.samples.bottomRows(sweep.size()), sweep), 1e-6);
        VERIFY_CONTAINS(warning, "changes its rate or channel count at 3.000 s, at 4.000 s");
        VERIFY_NEAR(decodeAndCompareModes(stereo + mono).audio.samples.bottomRows(8000).maxCoeff(), 0.5, 0.01);
    }

    void streamAfterATruncatedOneIsRead() {
        for (const std::string& bytes :
             {encodeSyntheticNoise(3, AudioFormat::Flac16), readContainerFixture("sweep.ogg")}) {
            const auto [audio, warning] = decodeAndCompareModes(bytes.substr(0, bytes.size() * 3 / 4) + bytes);
            QVERIFY(audio.samples.bottomRows(3 * decodingRateHz) == decodeAndCompareModes(bytes).audio.samples);
            VERIFY_CONTAINS(warning, "has a stream that is cut off at");
        }
    }

    void onlyTheDamagedFlacFrameIsSilent() {
        const std::string intact = encodeSyntheticNoise(3, AudioFormat::Flac16);
        const Matrix expected = decodeAndCompareModes(intact).audio.samples;
        for (std::size_t offset = 200; offset < intact.size(); offset += 997) {
            std::string bytes = intact;
            bytes[offset] ^= 0x10;
            const auto [audio, warning] = decodeAndCompareModes(bytes);
            VERIFY_CONTAINS(warning, "damaged");
            QCOMPARE(audio.length(), expected.rows());
            const auto differs = audio.samples.array() != expected.array();
            QCOMPARE_LE(differs.count(), 4096);
            QVERIFY((!differs || audio.samples.array() == 0).all());
        }
    }

    void audioAfterDamagePreservesTiming() {
        for (const auto& [intact, damagedBytes] : {std::pair{encodeSyntheticNoise(30, AudioFormat::Flac24), 300'000},
                                                   {readContainerFixture("sweep.ogg"), 10},
                                                   {readContainerFixture("sweep.opus"), 1500},
                                                   {readContainerFixture("bare.mp3"), 1000},
                                                   {readContainerFixture("sweep.eac3"), 1000},
                                                   {readContainerFixture("sweep.ts"), 600}}) {
            const Matrix expected = decodeAndCompareModes(intact).audio.samples;
            const auto [audio, warning] = decodeAndCompareModes(overwriteWithZeros(intact, damagedBytes));
            VERIFY_CONTAINS(warning, "silence");
            QCOMPARE(audio.length(), expected.rows());
            QCOMPARE_LT(computeRelativeSampleError(audio.samples.bottomRows(4000), expected.bottomRows(4000)), 0.02);
        }
    }

    void wavIsReadPastAStaleSize() {
        const std::string intact = encodeSyntheticNoise(5, AudioFormat::Wav16);
        const Matrix expected = decodeAndCompareModes(intact).audio.samples;
        for (const std::string& trailer : {""s, wavTitleChunk}) {
            for (const std::uint32_t size : {2U, 32000U, 159'000U, 0U, 0x7FFFFFFFU, 0xFFFFFFFFU}) {
                const auto [audio, warning] = decodeAndCompareModes(setWavSizes(intact, size) + trailer);
                QVERIFY(areSamplesIdentical(audio.samples, expected));
                QCOMPARE(warning.contains("wrong size in its header"), size > 0 && size < 160'000);
            }
        }
    }

    void trailingBytesOfACorrectWavAreNotAudio() {
        const std::string intact = encodeSyntheticNoise(1, AudioFormat::Wav16);
        for (const std::string& trailer :
             {wavTitleChunk, "abcd\3\0\0\0xyz\0"s + wavTitleChunk, "abcd\3\0\0\0xyz"s + wavTitleChunk,
              "TAG" + std::string(125, 'x'), std::string(468, '\0'), "ID3\3\0\0\0\0\0\x10"s + std::string(16, 'x')}) {
            const auto [audio, warning] = decodeAndCompareModes(intact + trailer);
            QCOMPARE(audio.length(), decodingRateHz);
            QCOMPARE(warning, "");
        }
    }

    void wavIsReadPastFourGibibytes() {
        constexpr std::int64_t dataBytes = (std::int64_t{1} << 32U) + 64'000;
        const std::string tail = encodeSyntheticNoise(1, AudioFormat::Wav16);
        const Matrix expected = decodeAndCompareModes(tail).audio.samples;
        const auto readTail = [](const fs::path& file) {
            AudioReader reader(file);
            reader.skip(dataBytes / 2 - decodingRateHz);
            return reader.read(2 * decodingRateHz);
        };
        const TemporaryDirectory directory;
        for (const std::uint32_t size : {0U, 64'000U, 0x7FFFF000U, 0x80000000U, 0xFFFFFFFFU}) {
            std::ofstream file(directory / "sparse.wav", std::ios::binary);
            file << setWavSizes(tail.substr(0, 44), size);
            file.seekp(44 + dataBytes - 2 * decodingRateHz) << tail.substr(44) << wavTitleChunk << std::flush;
            QVERIFY(areSamplesIdentical(readTail(directory / "sparse.wav"), expected));
        }
        const auto writeLongWav = [&](std::ostream& stream) {
            stream << setWavSizes(tail.substr(0, 44), 0x7FFFF000U);
            const std::string zeros(1U << 20U, '\0');
            for (int i = 0; i < 4096; ++i) {
                stream << zeros;
            }
            stream << zeros.substr(0, 2 * decodingRateHz) << tail.substr(44);
        };
        QVERIFY(areSamplesIdentical(readThroughPipe(writeLongWav, readTail), expected));
    }

    void unboundedPipeIsDecodedIncrementally() {
        const std::string wav = encodeSyntheticNoise(1, AudioFormat::Wav16);
        for (const auto& [header, body] : {std::pair{setWavSizes(wav.substr(0, 44), 0), wav.substr(44)},
                                           {"", encodeSyntheticNoise(1, AudioFormat::Flac16)},
                                           {"", readContainerFixture("sweep.ogg")},
                                           {"", readContainerFixture("bare.mp3")},
                                           {"", readContainerFixture("sweep.ts")}}) {
            constexpr int maxRepeatCount = 5000;
            int repeatCount = 0;
            const auto produce = [&](std::ostream& stream) {
                for (stream << header; stream << body && ++repeatCount < maxRepeatCount;) {
                }
            };
            QCOMPARE(
                readThroughPipe(produce, [](const fs::path& pipe) { return AudioReader(pipe).read(99'000).rows(); }),
                99'000);
            QCOMPARE_LT(repeatCount, maxRepeatCount);
        }
    }

    void timestampsPositionTheAudio() {
        const Signal sweep = makeContainerSweep();
        for (const char* name : {"late.mkv", "late.mov"}) {
            const Matrix late = decodeAndCompareModes(readContainerFixture(name)).audio.samples;
            QCOMPARE(late.rows(), 56000);
            QVERIFY(late.topRows(8000).isZero(0));
            QCOMPARE_LT(computeRelativeSampleError(late.bottomRows(48000), sweep), 1e-3);
        }
        Signal expected = sweep;
        expected.segment(16384, 8192).setZero();
        const auto [audio, warning] = decodeAndCompareModes(readContainerFixture("gap.mkv"));
        QCOMPARE(audio.length(), expected.size());
        QCOMPARE_LT(computeRelativeSampleError(audio.samples, expected), 0.02);
        VERIFY_CONTAINS(warning, "gap in its timestamps from 1.024 to 1.536 s");
        QCOMPARE(readAudioSegment(getFixturePath("containers/gap.mkv"), {TimeRange{2, 3}}).warning, "");
    }

    void onlyPersistentTimestampOffsetsAreGaps() {
        Random random(1);
        QCOMPARE(sumTimelineGaps(
                     [&](int index) { return index == 0 ? 0 : static_cast<double>(random.nextInt(60) - 20) / 1000; }),
                 0);
        QCOMPARE(sumTimelineGaps([](int index) { return index == 100 ? 30 : 0; }), 0);
        QCOMPARE(sumTimelineGaps([](int index) { return index == 100 ? -30 : 0; }), 0);
        QCOMPARE(sumTimelineGaps([](int index) { return index * 1e-4; }), 0);
        QCOMPARE(sumTimelineGaps([](int index) { return index >= 100 ? 5000 : 0; }), 0);
        QCOMPARE(sumTimelineGaps([](int index) { return index >= 100 ? 0.0204 : 0; }), 320);
        QCOMPARE(sumTimelineGaps([](int index) { return index >= 105 ? 1 : index >= 100 ? 0.5 : 0; }), decodingRateHz);
        QCOMPARE(sumTimelineGaps([](int index) { return index >= 300 ? -1 : index >= 100 ? -2 : 0; }), decodingRateHz);
    }

    void defaultTrackIsUsedUnlessAnotherIsRequested() {
        const fs::path file = getFixturePath("containers/tracks.mkv");
        const auto [audio, warning] = readAudio(file);
        QCOMPARE_GT(audio.samples.maxCoeff(), 0.4F);
        VERIFY_CONTAINS(warning, "has 2 audio tracks, and track 2 is used");
        const DecodedAudio first = readAudioSegment(file, {.trackNumber = 1});
        QVERIFY(first.audio.samples.isZero(1e-3F));
        QCOMPARE(first.warning, "");
        VERIFY_CONTAINS(captureErrorMessage([&] { readAudioSegment(file, {.trackNumber = 3}); }),
                        "so track 3 does not exist");
        VERIFY_CONTAINS(
            captureErrorMessage([] { readAudioSegment(getFixturePath("containers/sweep.ogg"), {.trackNumber = 2}); }),
            "has 1 audio track");
    }

    void oggChannelsAreInWavOrder() {
        for (const char* name : {"containers/surround.ogg", "containers/surround.opus"}) {
            const Eigen::RowVectorXf levels = readAudio(getFixturePath(name)).audio.samples.colwise().norm();
            QCOMPARE_LT(computeRelativeSampleError(levels / levels[2], Eigen::RowVectorXf{{0, 0, 1, 0, 0.5F, 0}}), 0.1);
            QCOMPARE(formatChannelMask(AudioReader(getFixturePath(name)).getMetadata().channelMask), "5.1");
        }
    }

    void polarityInversionIsReported() {
        const Signal speech = makeSyntheticSpeech(1, 1);
        const TemporaryDirectory directory;
        writeAudio(directory / "a.wav", {decodingRateHz, speech * Eigen::RowVector3f(1, 0.5F, -1)}, IfExists::Fail);
        VERIFY_CONTAINS(readMono(directory / "a.wav", decodingRateHz).warning, "polarity of channel 3 was inverted");
        const auto readWarning = [](const fs::path& pipe) { return readMono(pipe, decodingRateHz).warning; };
        VERIFY_CONTAINS(
            readThroughPipe([&](std::ostream& stream) { stream << readFile(directory / "a.wav", 1e7); }, readWarning),
            "polarity of channel 3 was inverted");
        writeAudio(directory / "b.wav", {decodingRateHz, speech.replicate(1, 2)}, IfExists::Fail);
        QCOMPARE(readMono(directory / "b.wav", decodingRateHz).warning, "");
    }
};

SUNDER_REGISTER_TEST(DecodingTest)
#include "decoding_test.moc"
