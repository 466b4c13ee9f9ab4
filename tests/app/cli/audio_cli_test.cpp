// Tracks, channel modes, metadata and scoring, through the command line.
#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/io/model_file.h"
#include "tests/support/fixtures.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class AudioCliTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory directory_;
    const fs::path model_ = directory_ / "model.npz";
    const Signal speech_ = makeSyntheticSpeech(3, 5);
    const Signal noise_ = makeSyntheticNoise(3, 6).normalized() * speech_.norm();

    [[nodiscard]] fs::path writeSignal(const char* name, const Signal& samples) const {
        writeAudio(directory_ / name, {16000, samples}, IfExists::Replace);
        return directory_ / name;
    }

    [[nodiscard]] CliRun runScore(const Signal& estimate, const std::vector<std::string>& options) const {
        std::vector<std::string> arguments{"score", writeSignal("estimate.wav", estimate), "--reference",
                                           writeSignal("clean.wav", speech_)};
        arguments.append_range(options);
        return runCli(arguments);
    }

private Q_SLOTS:
    void initTestCase() { saveModel(*getSmallModel(), model_, IfExists::Fail); }

    void tracksAreListedAndSelected() {
        const fs::path file = getFixturePath("containers/tracks.mkv");
        const nlohmann::json tracks = runCli({"info", file, "--json"}).json()["tracks"];
        QCOMPARE(tracks.size(), 2);
        QVERIFY(tracks[0]["default"] == false && tracks[1]["default"] == true && tracks[1]["language"] == "deu");
        VERIFY_CONTAINS(runCli({"info", file}).output, "track 2   opus, 48000 Hz, 1 channel, deu, default");

        const TemporaryDirectory output;
        VERIFY_SUCCEEDS(runCli({"separate", model_, file, "-o", output.path(), "--track", "1"}));
        QVERIFY(readAudio(output / "tracks.noise.wav").audio.samples.isZero(1e-3F));
        VERIFY_CONTAINS(runCli({"separate", model_, file, "-o", output.path()}).errors, "already exists");
        QCOMPARE(runCli({"separate", model_, file, "-o", output.path(), "--track", "0"}).status, 2);
    }

    void stemsKeepTagsLayoutAndTimeReference() {
        const AudioMetadata metadata{0x107,
                                     {{"TITLE", "Prise é"},
                                      {commentTag, "windy"},
                                      {timeReferenceTag, "5000000000"},
                                      {"ORIGINATOR", "recorder"},
                                      {ixmlTag, "<BWFXML><SCENE>12</SCENE></BWFXML>"}}};
        const TemporaryDirectory output;
        const fs::path input = output / "take.wav";
        AudioWriter writer(input, {16000, 4, AudioFormat::Wav24, speech_.size(), metadata}, IfExists::Fail);
        writer.write(speech_.replicate(1, 4));
        writer.commit();
        for (const std::string format : {"float", "flac16"}) {
            const std::string extension = format == "float" ? ".wav" : ".flac";
            VERIFY_SUCCEEDS(runCli(
                {"separate", model_, input, input.string() + "@1-2", "-o", output / format, "--format", format}));
            const CliRun piped = runCli({"separate", model_, "-", "-o", "-", "--format", format}, readFile(input, 1e7));
            writeFile(output / format / "piped", piped.output, IfExists::Fail);
            for (const std::string& name :
                 {"take.speech" + extension, "take.noise" + extension, std::string("piped")}) {
                const AudioMetadata stemMetadata = AudioReader(output / format / name).getMetadata();
                QCOMPARE(stemMetadata.channelMask, metadata.channelMask);
                for (const auto& [key, value] : metadata.tags) {
                    VERIFY_CONTAINS(findTag(stemMetadata.tags, key), value);
                }
            }
            const Tags rangeTags = AudioReader(output / format / ("take@1-2.speech" + extension)).getMetadata().tags;
            QCOMPARE(findTag(rangeTags, timeReferenceTag), "5000016000");
        }
    }

    void regressionFilesKeepTheirMetadata() {
        SKIP_WITHOUT_DATA_SETS();
        const TemporaryDirectory output;
        const fs::path inputs = getDataSetDirectory() / "regressions";
        VERIFY_SUCCEEDS(runCli(
            {"separate", model_, inputs / "broadcast.wav", inputs / "center-dialogue.ogg", "-o", output.path()}));
        const nlohmann::json broadcast = runCli({"info", output / "broadcast.speech.wav", "--json"}).json();
        QVERIFY(broadcast["layout"] == "4.0");
        QVERIFY(broadcast["tags"]["title"] == "Take1" && broadcast["tags"]["time_reference"] == "576000000");
        const fs::path dialogue = output / "center-dialogue.speech.wav";
        QVERIFY(runCli({"info", dialogue, "--json"}).json()["layout"] == "5.1");
        Index loudestChannel = 0;
        readAudio(dialogue).audio.samples.colwise().norm().maxCoeff(&loudestChannel);
        QCOMPARE(loudestChannel, 2);
    }

    void twoTalkersAreSeparatedIndependentlyByDefault() {
        SKIP_WITHOUT_DATA_SETS();
        const auto runSeparate = [&](const std::vector<std::string>& options) {
            std::vector<std::string> arguments{"separate", model_,
                                               getDataSetDirectory() / "regressions/two-talkers.flac", "-o", "-"};
            arguments.append_range(options);
            const std::string bytes = runCli(arguments).output;
            return bytes.substr(bytes.find("data"));
        };
        QVERIFY(runSeparate({}) == runSeparate({"--channels", "independent"}));
        QVERIFY(runSeparate({}) != runSeparate({"--channels", "linked"}));
    }

    void lagIsCompensatedAndReported() {
        const Signal noisy = speech_ + 0.1F * noise_;
        for (const Index lag : {0, 7, 640, -300, 9000}) {
            Signal shifted = Signal::Zero(noisy.size() + lag);
            shifted.tail(std::min(shifted.size(), noisy.size())) = noisy.tail(std::min(shifted.size(), noisy.size()));
            const nlohmann::json aligned = runScore(shifted, {"--json"}).json();
            QCOMPARE(aligned["lag_samples"].get<Index>(), lag);
            VERIFY_NEAR(aligned["si_sdr"].get<double>(), 20, 0.5);
            VERIFY_NEAR(aligned["sdr"].get<double>(), 20, 0.5);
            const nlohmann::json unaligned = runScore(shifted, {"--json", "--no-align", "--trim"}).json();
            QVERIFY(unaligned["lag_samples"] == 0);
            QCOMPARE(unaligned["si_sdr"].get<double>() < 10, lag != 0);
        }
        QVERIFY(runScore(noise_, {"--json"}).json()["lag_samples"] == 0);
        QVERIFY(runScore(speech_, {"--json"}).json()["lag_samples"] == 0);
    }

    void regressionLagIsFoundAndFilteredSdrIsUnchanged() {
        SKIP_WITHOUT_DATA_SETS();
        const auto scoreDataSetFiles = [](const char* estimate, const char* reference) {
            return runCli({"score", getDataSetDirectory() / estimate, "--reference", getDataSetDirectory() / reference,
                           "--json"})
                .json();
        };
        const nlohmann::json delayedScores =
            scoreDataSetFiles("regressions/lag-640.flac", "regressions/lag-reference.flac");
        QVERIFY(delayedScores["lag_samples"] == 640);
        VERIFY_NEAR(delayedScores["si_sdr"].get<double>(), 20, 1.5);
        VERIFY_NEAR(scoreDataSetFiles("metric-pairs/filtered.estimate.flac", "metric-pairs/filtered.speech.flac")["sdr"]
                        .get<double>(),
                    12.0089, 0.001);
    }

    void estimateIsComparedWithTheUnprocessedMixture() {
        QVERIFY(!runScore(speech_ + noise_, {"--json"}).json().contains("unprocessed"));
        const std::string noise = writeSignal("noise.wav", 0.1F * noise_);
        const std::string mixture = writeSignal("mixture.wav", speech_ + 0.1F * noise_);
        for (const auto& [flag, file] : {std::pair{"--noise-reference", noise}, {"--mixture", mixture}}) {
            const nlohmann::json better = runScore(speech_ + 0.01F * noise_, {flag, file, "--json"}).json();
            VERIFY_NEAR(better["unprocessed"]["si_sdr"].get<double>(), 20, 0.1);
            QVERIFY(better["worse_than_unprocessed"].empty());
            const nlohmann::json worse = runScore(speech_ + noise_, {flag, file, "--json"}).json();
            VERIFY_CONTAINS(worse["worse_than_unprocessed"].dump(), R"("si_sdr","stoi","estoi")");
            VERIFY_CONTAINS(runScore(speech_ + noise_, {flag, file}).output, "worse than unprocessed");
        }
    }
};

SUNDER_REGISTER_TEST(AudioCliTest)
#include "audio_cli_test.moc"
