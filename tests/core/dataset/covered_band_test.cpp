#include "core/dataset/covered_band.h"
#include "core/dataset/mixture.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class CoveredBandTest : public QObject {
    Q_OBJECT

    static constexpr int rateHz = 16000;

private Q_SLOTS:
    void detectsLowPassedAndTelephoneSpeech() {
        SKIP_WITHOUT_DATA_SETS();
        const Clips noise = loadCorpusClips("noise/chainsaw/valid.flac");
        const Signal speech = joinClips(loadCorpusClips("speech/valid"))->samples;
        QVERIFY(!measureCoveredBand({{makeClip("", speech, rateHz)}, noise}));

        Signal lowPassed = speech;
        for (int pole = 0; pole < 4; ++pole) { // each at about 1.8 kHz
            for (Index i = 1; i < lowPassed.size(); ++i) {
                lowPassed[i] = 0.5F * (lowPassed[i] + lowPassed[i - 1]);
            }
        }
        const FrequencyBand lowPassedBand = measureCoveredBand({{makeClip("", lowPassed, rateHz)}, noise}).value();
        QVERIFY(lowPassedBand.lowHz == 0 && lowPassedBand.highHz < 4500);

        const ClipPtr telephone = filterToBand(*makeClip("", speech, rateHz), {300, 3400}, makeStftConfig({}));
        const FrequencyBand telephoneBand = measureCoveredBand({{telephone}, noise}).value();
        VERIFY_NEAR(telephoneBand.lowHz, 320, 60);
        VERIFY_NEAR(telephoneBand.highHz, 3300, 150);
    }
};

SUNDER_REGISTER_TEST(CoveredBandTest)
#include "covered_band_test.moc"
