#include "core/dataset/pause_finder.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cmath>
#include <limits>
#include <ranges>

using namespace sunder;
using namespace sunder::test;

namespace {

/// The stems of a separation whose speech stem retains a tenth of the noise's amplitude.
class LeakyStems {
public:
    explicit LeakyStems(double seconds, int rateHz = 16000)
        : noise(makeSyntheticNoise(seconds, 1, rateHz)), speech(0.1F * noise), rateHz_(rateHz) {}

    /// Makes the speech stem `snrDb` above the noise stem in `range`.
    void addSpeech(TimeRange range, double snrDb = 0) {
        speech(getSamples(range)) = static_cast<float>(std::pow(10, snrDb / 20)) * noise(getSamples(range));
    }

    void scaleRange(TimeRange range, float gain) {
        speech(getSamples(range)) *= gain;
        noise(getSamples(range)) *= gain;
    }

    [[nodiscard]] std::vector<TimeRange> findPauses() const { return sunder::findPauses(speech, noise, rateHz_); }

    Signal noise;
    Signal speech;

private:
    [[nodiscard]] Eigen::ArithmeticSequence<Index, Index> getSamples(TimeRange range) const {
        const Index first = std::lround(range.startSeconds * rateHz_);
        return {first, std::lround(range.endSeconds * rateHz_) - first};
    }

    int rateHz_;
};

} // namespace

class PauseFinderTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void keepsMarginFromSpeechAtAnyRate() const {
        for (const int rateHz : {8000, 16000, 22050, 48000}) {
            LeakyStems stems(6, rateHz);
            stems.addSpeech({1, 2});
            stems.addSpeech({3.5, 5}, -6);
            const std::vector<TimeRange> pauses = stems.findPauses();
            QCOMPARE(pauses.size(), 3U);
            QCOMPARE(pauses[0].startSeconds, 0);
            VERIFY_NEAR(pauses[0].endSeconds, 0.885, 0.03);
            VERIFY_NEAR(pauses[1].startSeconds, 2.215, 0.03);
            VERIFY_NEAR(pauses[1].endSeconds, 3.395, 0.03);
            VERIFY_NEAR(pauses[2].startSeconds, 5.205, 0.03);
            VERIFY_NEAR(pauses[2].endSeconds, 5.995, 0.006);
        }
    }

    void ignoresGapsBetweenWords() const {
        LeakyStems stems(4.25);
        stems.addSpeech({0, 1});
        stems.addSpeech({1.55, 2.5}); // about 0.2 s remain between the margins
        stems.addSpeech({3.25, 4.25});
        const std::vector<TimeRange> pauses = stems.findPauses();
        QCOMPARE(pauses.size(), 1U);
        QCOMPARE_GT(pauses[0].startSeconds, 2.5);
        QCOMPARE_GE(pauses[0].endSeconds - pauses[0].startSeconds, minimumPauseSeconds);
    }

    void detectsQuietSpeechNextToLoudSpeech() const {
        LeakyStems stems(4);
        stems.addSpeech({0, 1}, 40);
        stems.addSpeech({1, 3}, -6);
        const std::vector<TimeRange> pauses = stems.findPauses();
        QCOMPARE(pauses.size(), 1U);
        QCOMPARE_GT(pauses[0].startSeconds, 3.1);
    }

    void excludesDigitalSilenceAndDither() const {
        for (const float silenceGain : {0.0F, 1e-4F}) {
            LeakyStems stems(5);
            for (const TimeRange range : {TimeRange{0, 1.004}, TimeRange{2, 2.05}, TimeRange{3.996, 5}}) {
                stems.scaleRange(range, silenceGain);
            }
            const std::vector<TimeRange> pauses = stems.findPauses();
            QCOMPARE(pauses.size(), 2U);
            VERIFY_NEAR(pauses[0].startSeconds, 1.02, 0.015);
            VERIFY_NEAR(pauses[0].endSeconds, 1.985, 0.015);
            VERIFY_NEAR(pauses[1].startSeconds, 2.065, 0.015);
            VERIFY_NEAR(pauses[1].endSeconds, 3.98, 0.015);
        }
    }

    void returnsLongestPausesInTimeOrder() const {
        constexpr int gapCount = 40;
        static_assert(maximumPauseCount == gapCount * 4 / 5);
        LeakyStems stems(2 * gapCount, 8000);
        for (int gap = 0; gap < gapCount; ++gap) {
            stems.addSpeech({2.0 * gap, 2.0 * gap + (gap % 5 == 2 ? 1.2 : 0.5)});
        }
        const std::vector<TimeRange> pauses = stems.findPauses();
        QCOMPARE(pauses.size(), maximumPauseCount);
        for (const TimeRange& pause : pauses) {
            QCOMPARE_GT(pause.endSeconds - pause.startSeconds, 1);
        }
        for (const auto& [earlier, later] : pauses | std::views::pairwise) {
            QCOMPARE_LT(earlier.endSeconds, later.startSeconds);
        }
    }

    void isIndependentOfLevel() const {
        LeakyStems stems(4);
        stems.addSpeech({1, 2});
        stems.scaleRange({3, 4}, 0);
        const std::vector<TimeRange> expected = stems.findPauses();
        QCOMPARE(expected.size(), 2U);
        for (const float gain : {1e-25F, 1e25F}) {
            QVERIFY(findPauses(gain * stems.speech, gain * stems.noise, 16000) == expected);
        }
    }

    void returnsNothingWithoutUsableNoise() const {
        const Signal silence = Signal::Zero(16000);
        QVERIFY(findPauses(Signal(), Signal(), 16000).empty());
        QVERIFY(findPauses(silence, silence, 16000).empty());
        QVERIFY(findPauses(makeSyntheticSpeech(1, 1), silence, 16000).empty());
        QVERIFY(LeakyStems(0.29).findPauses().empty());

        LeakyStems stems(1);
        QVERIFY(stems.findPauses() == std::vector(1, TimeRange{0, 1}));
        stems.noise[8000] = std::numeric_limits<float>::quiet_NaN();
        QVERIFY(stems.findPauses().empty());
    }

    void rejectsInvalidArguments() const {
        const Signal stem = Signal::Ones(10);
        VERIFY_CONTAINS(captureErrorMessage([&] { findPauses(stem, stem.head(9), 16000); }), "10 and 9 samples");
        VERIFY_CONTAINS(captureErrorMessage([&] { findPauses(stem, stem, 0); }), "at 0 Hz");
    }
};

SUNDER_REGISTER_TEST(PauseFinderTest)
#include "pause_finder_test.moc"
