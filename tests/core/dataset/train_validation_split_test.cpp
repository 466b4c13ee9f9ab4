#include "core/dataset/train_validation_split.h"
#include "core/pipeline/tuning.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <ranges>

using namespace sunder;
using namespace sunder::test;

class TrainValidationSplitTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void validationAudioIsDisjointFromTrainingAudio() {
        for (const int count : {1, 3, 7, 20}) {
            Clips clips;
            for (int i = 0; i < count; ++i) {
                clips.push_back(makeClip("clip", makeSyntheticNoise(1, i), 16000));
            }
            const auto [training, validation] = splitTrainValidation(clips, 0.15);
            QCOMPARE(joinClips(training)->samples.size() + joinClips(validation)->samples.size(), count * 16000);
            VERIFY_NEAR(joinClips(validation)->seconds() / count, 0.15, 0.01);
            for (const auto& [a, b] : std::views::cartesian_product(training, validation)) {
                QVERIFY(!areOverlapping(*a, *b));
            }
            VERIFY_CONTAINS(captureErrorMessage([&] { makeTuningSet({clips, clips}, {validation, validation}, 0); }),
                            "also trained on");
        }
    }
};

SUNDER_REGISTER_TEST(TrainValidationSplitTest)
#include "train_validation_split_test.moc"
