#include "core/dataset/train_validation_split.h"
#include "core/features/demo/demo.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class DemoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void creOutperformsStandardOnUnseenAudio() {
        Pipeline pipeline;
        Request request = makeDemoRequest();
        const SnapshotPtr cre = pipeline.run(request);
        request.settings.method = Method::Standard;
        QVERIFY(*cre->scores.sdr > *pipeline.run(request)->scores.sdr + 1);
        for (const auto& [source, test] :
             {std::pair{Source::Speech, request.inputs.testSpeech}, {Source::Noise, request.inputs.testNoise}}) {
            for (const ClipPtr& clip : cre->training.getClips(source)) {
                QVERIFY(!areOverlapping(*clip, *pipeline.loadClip(*test, 16000)));
            }
        }
    }
};

SUNDER_REGISTER_TEST(DemoTest)
#include "demo_test.moc"
