#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/batch/batch.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <unistd.h>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

void writeShortRecording(const fs::path& file, std::uint64_t seed) {
    createDirectory(file.parent_path());
    writeAudio(file, {16000, makeSyntheticNoise(0.1, seed)}, IfExists::Replace);
}

QString formatBatchStatuses(const std::vector<BatchItem>& items) {
    QString text;
    for (const BatchItem& item : items) {
        text += !item.error.empty() ? "failed " : item.report.skipped ? "skipped " : "done ";
    }
    return text;
}

} // namespace

class BatchTest : public QObject {
    Q_OBJECT

    const Separator separator_{{getSmallModel()}};

private Q_SLOTS:
    void unreadableSubdirectoryFailsOnlyItself() {
        const TemporaryDirectory directory;
        writeShortRecording(directory / "a/x.wav", 1);
        writeShortRecording(directory / "locked/y.wav", 2);
        writeShortRecording(directory / "z.wav", 3);
        fs::permissions(directory.path(), fs::perms::all);
        fs::permissions(directory / "a", fs::perms::all);
        fs::permissions(directory / "locked", fs::perms::none);
        const uid_t user = geteuid();
        constexpr uid_t nobody = 65534; // permissions do not apply to root
        QCOMPARE(seteuid(user == 0 ? nobody : user), 0);
        const std::vector<BatchItem> items =
            planBatch({.inputs = {{directory.path()}}, .outputDirectory = directory / "out"});
        QCOMPARE(seteuid(user), 0);
        fs::permissions(directory / "locked", fs::perms::owner_all);
        QCOMPARE(formatBatchStatuses(items), "done failed done ");
        VERIFY_CONTAINS(items[1].error, "locked: cannot be read");
    }

    void skippedItemRepeatsItsWarnings() {
        for (const AudioFormat format : {AudioFormat::Wav16, AudioFormat::Flac16}) {
            const TemporaryDirectory directory;
            writeAudio(directory / "a.wav", {16000, 100 * (makeSyntheticSpeech(1, 11) + makeSyntheticNoise(1, 12))},
                       IfExists::Fail);
            fs::resize_file(directory / "a.wav", 50'000);
            const BatchRequest request{{{directory / "a.wav"}}, directory / "out", {.format = format}};
            const StemReport first = separateBatch(separator_, request).front().report;
            QCOMPARE(first.warnings.size(), 3); // the truncation, and each stem's clipping
            const StemReport second = separateBatch(separator_, request).front().report;
            QVERIFY(second.skipped);
            QVERIFY(second.warnings == first.warnings);
        }
    }

    void invalidFileDoesNotStopBatch() {
        const TemporaryDirectory directory;
        writeShortRecording(directory / "in/a.wav", 1);
        writeFile(directory / "in/b.wav", "words", IfExists::Fail);
        writeShortRecording(directory / "in/sub/c.wav", 2);
        std::size_t callbackCount = 0;
        const auto items = separateBatch(separator_, {.inputs = {{directory / "in"}, {directory / "gone"}},
                                                      .outputDirectory = directory / "out",
                                                      .onItem = [&](const BatchItem&) { ++callbackCount; }});
        QCOMPARE(formatBatchStatuses(items), "done failed done failed ");
        QCOMPARE(callbackCount, items.size());
        VERIFY_CONTAINS(items[1].error, "b.wav: contains no audio");
        QCOMPARE(listAudioFiles(std::array{directory / "out"}).size(), 4);
        QVERIFY(fs::exists(directory / "out/sub/c.noise.wav"));
    }

    void collidingStemNamesAreDisambiguated() {
        const TemporaryDirectory directory;
        BatchRequest request;
        for (const char* name :
             {"x.wav", "x.mp3", "a/y.wav", "b/Y.wav", "c/d/z.wav", "e/d/z.wav", "lone.wav", "x.wav"}) {
            writeShortRecording(directory / name, 1);
            request.inputs.push_back({directory / name});
        }
        request.inputs.push_back({directory / "lone.wav", TimeRange{0, 0.05}});
        std::string names;
        for (const BatchItem& item : planBatch(request)) {
            names += item.stems.speech.stem().stem().string() + " ";
        }
        QCOMPARE(names, "x.wav x.mp3 a-y b-Y z z-2 lone lone@0-0.05 ");
    }

    void rerunSkipsOnlyUpToDateStems() {
        for (const AudioFormat format : {AudioFormat::FloatWav, AudioFormat::Flac16}) {
            const TemporaryDirectory directory;
            for (const char* name : {"a.wav", "b.wav", "c.wav", "d.wav"}) {
                writeShortRecording(directory / name, 1);
            }
            BatchRequest request{
                .inputs = {{directory.path()}}, .outputDirectory = directory.path(), .options = {.format = format}};
            const auto first = separateBatch(separator_, request);
            QCOMPARE(formatBatchStatuses(separateBatch(separator_, request)), "skipped skipped skipped skipped ");

            fs::remove(first[1].stems.noise); // simulates a kill between the commits of the two stems
            writeShortRecording(directory / "c.wav", 2);
            const std::string originalBytes = readFile(first[2].stems.speech, 1e6);
            QCOMPARE(formatBatchStatuses(separateBatch(separator_, request)), "skipped done failed skipped ");
            QVERIFY(readFile(first[2].stems.speech, 1e6) == originalBytes);

            const Separator other({getSmallModel(), {.gainExponent = 1}});
            QCOMPARE(formatBatchStatuses(separateBatch(other, request)), "failed failed failed failed ");
            request.options.ifExists = IfExists::Replace;
            fs::resize_file(first[3].stems.speech, fs::file_size(first[3].stems.speech) - 100);
            QCOMPARE(formatBatchStatuses(separateBatch(separator_, request)), "skipped skipped done done ");
        }
    }

    void inputIsNeverReplaced() {
        const TemporaryDirectory directory;
        writeShortRecording(directory / "a.wav", 1);
        writeShortRecording(directory / "a.speech.wav", 2);
        const StemOptions force{.ifExists = IfExists::Replace};
        const auto items = separateBatch(separator_, {{{directory.path()}}, directory.path(), force});
        QCOMPARE(formatBatchStatuses(items), "done failed ");
        VERIFY_CONTAINS(captureErrorMessage(
                            [&] { separateFile(separator_, {directory / "a.wav"}, {directory / "./a.wav"}, force); }),
                        "is the input");
        QVERIFY(readAudio(directory / "a.speech.wav").audio.samples == makeSyntheticNoise(0.1, 2));
    }

    void cancellationLeavesNoFiles() {
        const TemporaryDirectory directory;
        writeAudio(directory / "a.wav", {16000, makeSyntheticNoise(10, 1)}, IfExists::Fail);
        std::stop_source stop;
        const TaskContext taskContext{stop.get_token(), [&](std::string_view, double fraction) {
                                          if (fraction > 0.5) {
                                              stop.request_stop();
                                          }
                                      }};
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 separateBatch(separator_, {{{directory / "a.wav"}}, directory / "out"}, taskContext));
        QVERIFY(fs::is_empty(directory / "out"));
    }
};

SUNDER_REGISTER_TEST(BatchTest)
#include "batch_test.moc"
