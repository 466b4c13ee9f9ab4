#include "core/audio/audio_file.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class SystemStagesTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    Signal speech_ = makeSyntheticSpeech(4, 1);
    Inputs inputs_{.mixture = AudioFileRef{directory_ / "noisy.wav"},
                   .testSpeech = AudioFileRef{directory_ / "clean.wav"}};

private Q_SLOTS:
    void initTestCase() {
        const Signal noise = makeSyntheticNoise(4, 2);
        writeAudio(directory_ / "clean.wav", {16000, speech_}, IfExists::Fail);
        writeAudio(directory_ / "noisy.wav", {16000, speech_ + noise * (0.5F * speech_.norm() / noise.norm())},
                   IfExists::Fail);
        Signal delayed = Signal::Zero(speech_.size() + 300);
        delayed.tail(speech_.size()) = speech_;
        writeAudio(directory_ / "output.wav", {16000, delayed}, IfExists::Fail);
    }

    void fileIsAlignedAndCutToTheTimeRange() {
        Request request{.inputs = inputs_, .system = ExternalSystem{"ideal", directory_ / "output.wav"}};
        request.inputs.mixture->range = request.inputs.testSpeech->range = TimeRange{1, 3};
        const SnapshotPtr snapshot = Pipeline().run(request);
        QVERIFY(!snapshot->model);
        QCOMPARE(snapshot->separation->lagSamples, 300);
        QVERIFY(snapshot->separation->speech.samples == speech_.segment(16000, 32000));
        QCOMPARE_LE(snapshot->separation->estimate.mask.maxCoeff(), 1.0F);
        QCOMPARE_GT(*snapshot->scores.stoi, 0.999);
    }

    void commandRunsOnceAndOnlyAfterConfirmation() {
        const std::filesystem::path log = directory_ / "runs.txt";
        const std::string command = "sh -c 'echo >> " + log.string() + R"(; cp "$0" "$1"' {input} {output})";
        const Request request{.inputs = inputs_, .system = ExternalSystem{.name = "copy", .command = command}};
        Pipeline pipeline;
        QVERIFY_THROWS_EXCEPTION(UnconfirmedCommandError, pipeline.run(request));
        QVERIFY(!std::filesystem::exists(log));
        pipeline.systemRunner().confirmCommand(command);
        pipeline.run(request);
        const SnapshotPtr snapshot = pipeline.run(request);
        QCOMPARE(std::filesystem::file_size(log), 1U);
        VERIFY_NEAR(*snapshot->scores.siSdr, *snapshot->mixtureScores.siSdr, 0.01);
    }
};

SUNDER_REGISTER_TEST(SystemStagesTest)
#include "system_stages_test.moc"
