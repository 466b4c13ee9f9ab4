#include "app/session/session.h"
#include "app/session/stem_export.h"
#include "core/audio/audio_file.h"
#include "core/io/files.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class StemExportTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Request request_ = makeSyntheticRequest(directory_.path());
    Session session_;

private Q_SLOTS:
    void testMixtureIsWrittenWithItsStems() {
        int reportedCount = 0;
        const StemExportRequest stemExport{
            .request = request_,
            .batch = {.outputDirectory = directory_ / "mixed", .onItem = [&](const BatchItem&) { ++reportedCount; }}};
        const std::vector<BatchItem> items = runStemExport(session_, stemExport, {});
        QCOMPARE(formatBatchSummary(items), "1 of 1 done.");
        QCOMPARE(reportedCount, 1);
        QVERIFY(readAudio(items.front().stems.speech).audio.samples ==
                session_.compute(request_, {})->separation->speech.samples);
        QVERIFY(fs::exists(directory_ / "mixed/test-speech.mixture.wav"));
    }

    void recordingIsExportedInFullUnlessRangeIsRequested() {
        const fs::path recording = directory_ / "recording.wav";
        writeAudio(recording, {16000, makeSyntheticSpeech(3, 5)}, IfExists::Fail);
        Request request = request_;
        request.inputs = {.speech = request_.inputs.speech,
                          .noise = request_.inputs.noise,
                          .mixture = AudioFileRef{recording, TimeRange{1, 2}}};
        for (const bool onlySelectedRange : {false, true}) {
            const StemExportRequest stemExport{
                .request = request,
                .batch = {.outputDirectory = directory_ / (onlySelectedRange ? "range" : "full")},
                .onlySelectedRange = onlySelectedRange};
            const std::vector<BatchItem> items = runStemExport(session_, stemExport, {});
            QCOMPARE(readAudio(items.at(0).stems.speech).audio.length(), onlySelectedRange ? 16000 : 48000);
        }
    }

    void oracleExportsWholeRecordingWithItsReference() {
        const Signal clean = makeSyntheticSpeech(3, 5);
        const Signal noisy = clean + makeSyntheticNoise(3, 6);
        writeAudio(directory_ / "clean.wav", {16000, clean}, IfExists::Fail);
        writeAudio(directory_ / "noisy.wav", {16000, noisy}, IfExists::Fail);
        StemExportRequest stemExport{
            .request = {.inputs = {.mixture = AudioFileRef{directory_ / "noisy.wav", TimeRange{1, 2}}},
                        .settings = {.method = Method::OracleIrm}},
            .batch = {.outputDirectory = directory_ / "oracle"}};
        VERIFY_CONTAINS(captureErrorMessage([&] { runStemExport(session_, stemExport, {}); }), "clean reference");

        stemExport.request.inputs.testSpeech = AudioFileRef{directory_ / "clean.wav"};
        const Signal speech =
            readAudio(runStemExport(session_, stemExport, {}).at(0).stems.speech).audio.samples.col(0);
        QCOMPARE(speech.size(), clean.size());
        QVERIFY((speech - clean).norm() < 0.7F * (noisy - clean).norm());
    }

    void batchInputsReplaceMixtureAndFailIndependently() {
        writeFile(directory_ / "invalid.wav", "no audio", IfExists::Fail);
        const StemExportRequest stemExport{
            .request = request_,
            .batch = {.inputs = {AudioFileRef{directory_ / "invalid.wav"}, *request_.inputs.testNoise},
                      .outputDirectory = directory_ / "batch"}};
        const std::vector<BatchItem> items = runStemExport(session_, stemExport, {});
        QCOMPARE(items.size(), 2U);
        VERIFY_CONTAINS(items[0].error, "invalid.wav");
        QVERIFY(fs::exists(items[1].stems.speech));
    }

    void summaryCountsFailuresAndWarnings() {
        const std::vector<BatchItem> items{{}, {.report = {.warnings = {"clipped"}}}, {.error = "unreadable"}};
        QCOMPARE(formatBatchSummary(items), "2 of 3 done, 1 failed, 1 with warnings.");
    }
};

SUNDER_REGISTER_TEST(StemExportTest)
#include "stem_export_test.moc"
