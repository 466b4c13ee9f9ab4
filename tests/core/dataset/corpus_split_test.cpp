#include "core/dataset/corpus.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <format>
#include <ranges>
#include <set>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class CorpusSplitTest : public QObject {
    Q_OBJECT

    /// Splitting reads only names and durations, so the contents are constant.
    static void writeFileOfDuration(const fs::path& file, double seconds) {
        writeSignal(file, Signal::Constant(static_cast<Index>(seconds * 8000), 0.1F), 8000);
    }

    /// Each name contains its speaker as "p" and two digits.
    static std::set<std::string> extractSpeakers(const std::vector<Recording>& recordings) {
        std::set<std::string> speakers;
        for (const Recording& recording : recordings) {
            speakers.insert(recording.name.substr(recording.name.find('p'), 3));
        }
        return speakers;
    }

private Q_SLOTS:
    void plainDirectoryIsSplitBySpeaker() {
        for (const std::string_view pattern : {"p{0}_{1}.wav", "all/p{0}/{1}.wav", "{2}_p{0}-{1}.wav"}) {
            const TemporaryDirectory scratch;
            for (int speaker = 10; speaker < 20; ++speaker) {
                const char gender = speaker % 2 == 0 ? 'f' : 'm';
                for (int i = 0; i < 3; ++i) {
                    writeFileOfDuration(
                        scratch / "voices" / std::vformat(pattern, std::make_format_args(speaker, i, gender)), 1);
                }
            }
            writeFileOfDuration(scratch / "voices/F16.wav", 23.5);
            const Corpus corpus = findCorpus({.directory = scratch / "voices",
                                              .extraNoises = {{scratch / "voices/F16.wav"}},
                                              .trainingSeconds = 14});
            std::set<std::string> allSpeakers;
            for (const auto& [part, speakerCount, fileCount] : {std::tuple{&corpus.speech.train, 7UZ, 14UZ},
                                                                {&corpus.speech.valid, 1, 3},
                                                                {&corpus.speech.test, 2, 6}}) {
                QCOMPARE(part->size(), fileCount);
                QCOMPARE(extractSpeakers(*part).size(), speakerCount);
                allSpeakers.insert_range(extractSpeakers(*part));
            }
            QCOMPARE(allSpeakers.size(), 10U);
            QCOMPARE(corpus.noises.size(), 1U);
            QCOMPARE(corpus.noises[0].name, "f16");
            VERIFY_NEAR(corpus.noises[0].train.at(0).source.range.value().endSeconds, 12, 0.011);
            VERIFY_NEAR(corpus.noises[0].test.at(0).source.range.value().startSeconds, 15, 0.011);
        }
    }

    void singleFilesAreCutByTimeWithinTheirRanges() {
        const TemporaryDirectory scratch;
        writeFileOfDuration(scratch / "talk.wav", 20);
        writeFileOfDuration(scratch / "fan.wav", 30);
        const Corpus corpus = findCorpus({.speechFiles = {.train = {{scratch / "talk.wav"}}},
                                          .noiseFiles = {.train = {{scratch / "fan.wav", TimeRange{10, 30}}}}});
        QCOMPARE(corpus.noises.at(0).name, "fan");
        for (const auto& [splits, startSeconds] : {std::pair{&corpus.speech, 0.0}, {&corpus.noises.at(0), 10.0}}) {
            const TimeRange train = splits->train.at(0).source.range.value();
            const TimeRange valid = splits->valid.at(0).source.range.value();
            const TimeRange test = splits->test.at(0).source.range.value();
            QCOMPARE(train.startSeconds, startSeconds);
            QVERIFY(train.endSeconds < valid.startSeconds && valid.endSeconds < test.startSeconds);
            VERIFY_NEAR(test.startSeconds, startSeconds + 16, 0.011);
            VERIFY_NEAR(test.endSeconds, startSeconds + 20, 0.011);
        }
    }

    void extraNoisesFollowThoseOfTheCorpus() {
        const TemporaryDirectory scratch;
        CorpusRequest request = writeSyntheticCorpus(scratch / "corpus").corpus;
        writeFileOfDuration(scratch / "long/hiss.wav", 12);
        writeFileOfDuration(scratch / "long/wind.wav", 12);
        for (int i = 0; i < 10; ++i) {
            writeFileOfDuration(scratch / std::format("dogs/{}.wav", i), 1);
        }
        request.extraNoises = {{scratch / "long"}, {scratch / "dogs/"}};
        const Corpus corpus = findCorpus(request);
        const std::vector<std::string> names(std::from_range, corpus.noises | std::views::transform(&Splits::name));
        QVERIFY(names == (std::vector<std::string>{"hiss", "rumble", "long-hiss", "wind", "dogs"}));
        QVERIFY(corpus.noises[4].train.size() == 7 && corpus.noises[4].test.size() == 2);

        request.noises = {"wind"};
        request.extraNoises = {{scratch / "long/wind.wav"}};
        QCOMPARE(findCorpus(request).noises.size(), 1U);
    }

    void trainingPairsAreSampledOverSpeakers() {
        const TemporaryDirectory scratch;
        for (const std::string kind : {"clean", "noisy"}) {
            for (int i = 0; i < 35; ++i) {
                writeFileOfDuration(scratch / ("train_" + kind) / std::format("p{}_{}.wav", 10 + i / 5, i % 5), 1);
            }
            writeFileOfDuration(scratch / kind / (kind == "clean" ? "p90_1.wav" : "P90_1.WAV"), 1);
        }
        writeFileOfDuration(scratch / "clean/p90_2.wav", 1);
        const Corpus corpus = findCorpus({.testPairs = {scratch / "clean", scratch / "noisy"},
                                          .trainingPairs = {scratch / "train_clean", scratch / "train_noisy"},
                                          .trainingSeconds = 6});
        QCOMPARE(corpus.speech.train.size(), 6U);
        QCOMPARE(extractSpeakers(corpus.speech.train).size(), 6U);
        QVERIFY(extractSpeakers(corpus.speech.valid) == std::set<std::string>{"p13"});
        QVERIFY(!extractSpeakers(corpus.speech.train).contains("p13"));
        for (const auto& [clean, noisy] : std::views::zip(corpus.speech.train, corpus.noises.at(0).train)) {
            QVERIFY(noisy.source.path == scratch / "train_noisy" / clean.source.path.filename());
        }
        QCOMPARE(corpus.speech.test.size(), 1U);
        VERIFY_CONTAINS(corpus.warnings.at(0), "p90_2.wav: has no noisy file");
    }

    void contradictoryRequestsNameTheirFlags() {
        const PairedDirectories pairs{"clean", "noisy"};
        const std::vector<std::pair<CorpusRequest, std::string>> cases{
            {{.testPairs = {.clean = "clean"}}, "(--noisy)"},
            {{.directory = "corpus", .testPairs = pairs}, "exclude a corpus directory"},
            {{.directory = "corpus", .trainingPairs = pairs}, "need the test pairs"},
            {{.testPairs = pairs, .trainingSeconds = 0}, "--train-seconds"},
            {{.speechFiles = {.train = {{"a.wav"}}}}, "--train-noise"},
            {{.testMixtures = {{"a.wav"}}}, "there are 1 and 0"}};
        for (const auto& [request, expectedText] : cases) {
            VERIFY_CONTAINS(captureErrorMessage([&] { request.validate(); }), expectedText);
        }
    }
};

SUNDER_REGISTER_TEST(CorpusSplitTest)
#include "corpus_split_test.moc"
