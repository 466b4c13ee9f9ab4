#include "core/dataset/mixture.h"
#include "core/dataset/speech_detector.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>

using namespace sunder;
using namespace sunder::test;

class SpeechDetectorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void detectsRealSpeechButNotRealNoise() const {
        SKIP_WITHOUT_DATA_SETS();
        const std::filesystem::path corpus = getDataSetDirectory() / "corpus";
        Pipeline pipeline;
        const Clips speech = pipeline.loadClips(std::array{AudioFileRef{corpus / "speech/valid"}}, 16000);
        for (const char* name : {"babble", "chainsaw", "helicopter", "machinegun"}) {
            const ClipPtr noise = pipeline.loadClip({corpus / "noise" / name / "train.flac"}, 16000);
            QVERIFY2(!findSpeech(noise->samples, 16000), name);
            QCOMPARE_GE(
                std::ranges::count_if(speech,
                                      [&](const ClipPtr& clip) {
                                          return findSpeech(mixAtSnr(*clip, *noise, 10)->samples, 16000).has_value();
                                      }),
                6);
        }
    }
};

SUNDER_REGISTER_TEST(SpeechDetectorTest)
#include "speech_detector_test.moc"
