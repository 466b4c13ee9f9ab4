#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/audio/resample.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <array>
#include <numbers>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr std::array lossyTestFormats{AudioFormat::M4a, AudioFormat::Mp3, AudioFormat::Opus};

/// Channel c has a tone of 500 (c + 1) Hz.
Matrix makeChannelTones(Index length, int channelCount, int rateHz) {
    return Matrix::NullaryExpr(length, channelCount, [&](Index index, Index channel) {
        return static_cast<float>(
            std::sin(2 * std::numbers::pi * static_cast<double>(500 * (channel + 1) * index) / rateHz));
    });
}

/// The lag of `decoded`, up to 1200 samples, with the highest correlation.
Index findDecodedLag(const Signal& decoded, const Signal& expected) {
    constexpr Index maxLag = 1200;
    const Index length = expected.size() - 2 * maxLag;
    const Vector correlations = Vector::NullaryExpr(2 * maxLag + 1, [&](Index offset) {
        return decoded.segment(offset, length).dot(expected.segment(maxLag, length));
    });
    Index bestOffset = 0;
    correlations.maxCoeff(&bestOffset);
    return bestOffset - maxLag;
}

} // namespace

class LossyEncodingTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    DecodedAudio encodeAndDecode(const Audio& audio, AudioFormat format) {
        writeFile(directory_ / "encoded", encodeAudio(audio, format).bytes, IfExists::Replace);
        return readAudio(directory_ / "encoded");
    }

private Q_SLOTS:
    void extensionSelectsTheFormat() {
        QVERIFY(findFormatByExtension("a b/Memo.M4A") == AudioFormat::M4a);
        QVERIFY(findFormatByExtension("a.wav.Mp3") == AudioFormat::Mp3);
        QVERIFY(findFormatByExtension("a.opus") == AudioFormat::Opus);
        QVERIFY(findFormatByExtension("a.WAV") == AudioFormat::FloatWav);
        QVERIFY(findFormatByExtension("a.flac") == AudioFormat::Flac24);
        QVERIFY(!findFormatByExtension("a.ogg") && !findFormatByExtension("mp3"));
    }

    void decodingRestoresTheLength() {
        // At 1153 and 2305 samples, MP3's padding spans two frames.
        for (const AudioFormat format : lossyTestFormats) {
            for (const int rateHz : {8000, 48000}) {
                for (const Index length : {100, 960, 1024, 1153, 1199, 2305, 8001}) {
                    const DecodedAudio decoded =
                        encodeAndDecode({rateHz, makeChannelTones(length, 1, rateHz) / 2}, format);
                    QCOMPARE(decoded.audio.length(), length);
                    QCOMPARE(decoded.audio.rateHz, rateHz);
                    QCOMPARE(decoded.warning, "");
                }
            }
        }
    }

    void anyRateKeepsTheTiming() {
        // The input's rate, and then the rate of each of lossyTestFormats.
        for (const auto& rates : std::to_array<std::array<int, 4>>({{16000, 16000, 16000, 16000},
                                                                    {20000, 22050, 22050, 24000},
                                                                    {44100, 44100, 44100, 48000},
                                                                    {192000, 96000, 48000, 48000}})) {
            const Signal input = resampleSignal(makeSyntheticNoise(0.5, 1).normalized() * 5, 16000, rates[0]);
            for (std::size_t index = 0; index < lossyTestFormats.size(); ++index) {
                const Audio decoded = encodeAndDecode({rates[0], input}, lossyTestFormats.at(index)).audio;
                QCOMPARE(decoded.rateHz, rates.at(index + 1));
                const Signal expected = resampleSignal(input, rates[0], decoded.rateHz);
                QCOMPARE(decoded.length(), expected.size());
                QCOMPARE(findDecodedLag(decoded.samples, expected), 0);
                QCOMPARE_LT((decoded.samples - expected).norm(), 0.6F * expected.norm());
            }
        }
    }

    void channelsKeepTheirOrder() {
        for (const AudioFormat format : lossyTestFormats) {
            for (int channelCount = 2; channelCount <= (format == AudioFormat::Mp3 ? 2 : 8); ++channelCount) {
                const Matrix tones = makeChannelTones(12000, channelCount, 48000) * 0.3F;
                const Matrix decoded = encodeAndDecode({48000, tones}, format).audio.samples;
                QCOMPARE(decoded.cols(), channelCount);
                for (Index channel = 0; channel < channelCount; ++channel) {
                    VERIFY_NEAR(decoded.col(channel).dot(tones.col(channel)) / tones.col(channel).squaredNorm(), 1,
                                0.2);
                }
            }
        }
    }

    void surroundLayoutIsKept() {
        constexpr std::uint32_t surroundMask = 0x3F;
        constexpr Index lfeChannel = 3;
        Matrix tones = makeChannelTones(12000, 6, 48000) * 0.3F;
        tones.col(lfeChannel).setZero();
        for (const AudioFormat format : {AudioFormat::M4a, AudioFormat::Opus}) {
            AudioWriter writer(directory_ / "surround", {48000, 6, format, {}, {surroundMask}}, IfExists::Replace);
            writer.write(tones);
            writer.commit();
            QCOMPARE(AudioReader(directory_ / "surround").getMetadata().channelMask, surroundMask);
            QCOMPARE_LT((readAudio(directory_ / "surround").audio.samples - tones).norm(), 0.4F * tones.norm());
        }
    }

    void unsupportedChannelCountCreatesNoFile() {
        const auto write = [&](int channelCount, AudioFormat format) {
            return captureErrorMessage([&] {
                std::ignore =
                    writeAudio(directory_ / "many", {8000, Matrix::Zero(800, channelCount)}, format, IfExists::Fail);
            });
        };
        VERIFY_CONTAINS(write(3, AudioFormat::Mp3), "many: cannot be MP3, which supports at most 2 channels, not 3");
        VERIFY_CONTAINS(write(9, AudioFormat::M4a), "at most 8 channels, not 9");
        QVERIFY(!std::filesystem::exists(directory_ / "many"));
        QCOMPARE(write(9, AudioFormat::Opus), "no error");
    }

    void overloadSaturatesWithAWarning() {
        const Audio overloaded{48000, makeChannelTones(24000, 1, 48000) * 2};
        const Matrix saturated = overloaded.samples.cwiseMax(-1.0F).cwiseMin(1.0F);
        for (const AudioFormat format : lossyTestFormats) {
            VERIFY_CONTAINS(encodeAudio(overloaded, format).warning, "were clipped, the highest 6.0 dB");
            const Matrix error = encodeAndDecode(overloaded, format).audio.samples - saturated;
            QCOMPARE_LT(error.middleRows(2400, 19200).cwiseAbs().maxCoeff(), 0.5F);
        }
    }

    void bytesDoNotDependOnTheBlockSize() {
        const Matrix samples = makeChannelTones(9000, 2, 44100) / 2;
        for (const AudioFormat format : lossyTestFormats) {
            AudioWriter writer(directory_ / "blocks", {44100, 2, format}, IfExists::Replace);
            for (Index first = 0; first < samples.rows(); first += 300) {
                writer.write(samples.middleRows(first, 300));
            }
            writer.commit();
            QVERIFY(readFile(directory_ / "blocks", 1'000'000) == encodeAudio({44100, samples}, format).bytes);
        }
    }

    void commentCanBeOverwritten() {
        // The files exceed the 128 KiB in which the comment is searched.
        const Signal samples = makeSyntheticNoise(12, 1, 48000).normalized() * 30;
        const Tags tags{{commentTag, "first line\nsecond"}, {"TITLE", "Café"}};
        for (const AudioFormat format : lossyTestFormats) {
            AudioWriter writer(directory_ / "tagged", {48000, 2, format, {}, {0, tags}}, IfExists::Replace);
            writer.write(samples.replicate(1, 2));
            writer.finish();
            writer.overwriteCommentStart("FIRST LINE");
            writer.commit();
            const AudioReader reader(directory_ / "tagged");
            QCOMPARE(reader.getComment(), "FIRST LINE\nsecond");
            QCOMPARE(findTag(reader.getMetadata().tags, "TITLE"), "Café");
            QCOMPARE(readAudio(directory_ / "tagged").warning, "");
        }
    }
};

SUNDER_REGISTER_TEST(LossyEncodingTest)
#include "lossy_encoding_test.moc"
