#include "core/model/presets.h"
#include "core/pipeline/tuning.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

/// The paper's settings on the test corpus, against the mean SDRs of an independent implementation.
class ReferenceScoresTest : public QObject {
    Q_OBJECT

    Pipeline pipeline_;

private Q_SLOTS:
    void meanSdrReachesTheReference_data() {
        QTest::addColumn<bool>("isCre");
        QTest::addColumn<double>("snrDb");
        QTest::addColumn<double>("reference");
        QTest::newRow("Standard, 0 dB") << false << 0.0 << 3.80;
        QTest::newRow("CRE, 0 dB") << true << 0.0 << 4.75;
        QTest::newRow("Standard, 5 dB") << false << 5.0 << 8.15;
        QTest::newRow("CRE, 5 dB") << true << 5.0 << 8.17;
    }

    void meanSdrReachesTheReference() {
        SKIP_WITHOUT_DATA_SETS();
        QFETCH(bool, isCre);
        QFETCH(double, snrDb);
        QFETCH(double, reference);
        const std::filesystem::path corpus = getDataSetDirectory() / "corpus";
        double meanSdr = 0;
        for (const auto& [noise, lambdaS, lambdaN] : {std::tuple{"babble", 0.7, 0.1},
                                                      {"chainsaw", 0.5, 0.1},
                                                      {"helicopter", 0.85, 0.2},
                                                      {"machinegun", 0.3, 0.1}}) {
            Settings settings = applyPaperPreset({.method = isCre ? Method::Cre : Method::Standard, .snrDb = snrDb});
            settings.lambdaS = lambdaS;
            settings.lambdaN = lambdaN;
            // A grid search with one point selects nothing, so it may score the test split.
            const Inputs inputs{.speech = {{corpus / "speech/train"}},
                                .noise = {{corpus / "noise" / noise / "train.flac"}},
                                .validationSpeech = {{corpus / "speech/test"}},
                                .validationNoise = {{corpus / "noise" / noise / "test.flac"}}};
            meanSdr += *runGridSearch(pipeline_, loadTuningSet(pipeline_, inputs, settings), {settings})
                            .findBestPoint()
                            .scores.sdr /
                       4;
        }
        qInfo("mean SDR %.2f dB; the reference is %.2f dB", meanSdr, reference);
        QCOMPARE_GT(meanSdr, reference - 0.3);
    }
};

SUNDER_REGISTER_TEST(ReferenceScoresTest)
#include "reference_scores_test.moc"
