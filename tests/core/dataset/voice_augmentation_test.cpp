#include "core/dataset/voice_augmentation.h"
#include "core/features/demo/demo.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <map>
#include <numbers>

using namespace sunder;
using namespace sunder::test;

class VoiceAugmentationTest : public QObject {
    Q_OBJECT

    static constexpr int rateHz = 16000;

private Q_SLOTS:
    void singleLowVoiceGetsLargerPitchRatio() {
        SKIP_WITHOUT_DATA_SETS();
        VERIFY_NEAR(chooseVoiceAugmentation(loadCorpusClips("speech/train")).maxPitchRatio, 1.9, 0.2);
        QCOMPARE_GT(
            chooseVoiceAugmentation(Pipeline().loadClips(makeDemoRequest().inputs.speech, rateHz)).maxPitchRatio, 2.4);
    }

    void augmentationMultipliesThePitch() {
        const Signal tone = (Eigen::ArrayXd::LinSpaced(rateHz, 0, rateHz - 1) * (2 * std::numbers::pi * 500 / rateHz))
                                .sin()
                                .cast<float>();
        Vector frame(513);
        std::map<Index, int> countByPeakHz;
        for (std::uint64_t seed = 0; seed < 200; ++seed) {
            VoiceAugmentation{1.5, 1.5}.analyzeFrame(tone, rateHz / 2, 1024, Random(seed), frame.data());
            ++countByPeakHz[(std::ranges::max_element(frame) - frame.begin()) * rateHz / 1024];
        }
        QCOMPARE(countByPeakHz[500] + countByPeakHz[750], 200);
        VERIFY_NEAR(countByPeakHz[750], 150, 20);
    }
};

SUNDER_REGISTER_TEST(VoiceAugmentationTest)
#include "voice_augmentation_test.moc"
