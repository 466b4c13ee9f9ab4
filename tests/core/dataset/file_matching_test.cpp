#include "core/dataset/file_matching.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;

class FileMatchingTest : public QObject {
    Q_OBJECT

    /// Creates the files, and returns "NAME=SECOND" for each pair, then "<FIRST" and ">SECOND" for unmatched files.
    static std::string describeMatches(const std::vector<std::string>& firstNames,
                                       const std::vector<std::string>& secondNames,
                                       Source secondSource = Source::Speech) {
        const TemporaryDirectory first;
        const TemporaryDirectory second;
        for (const auto& [directory, names] : {std::pair{first.path(), firstNames}, {second.path(), secondNames}}) {
            for (const std::string& name : names) {
                createDirectory((directory / name).parent_path());
                writeFile(directory / name, "", IfExists::Fail);
            }
        }
        const MatchedFiles matched = matchFilesByName(first / "", second.path(), secondSource);
        std::string text;
        for (const FilePair& pair : matched.pairs) {
            text += pair.name + '=' + pair.second.lexically_relative(second.path()).string() + ' ';
        }
        for (const std::filesystem::path& file : matched.onlyInFirst) {
            text += '<' + file.filename().string();
        }
        for (const std::filesystem::path& file : matched.onlyInSecond) {
            text += '>' + file.filename().string();
        }
        return text;
    }

private Q_SLOTS:
    void extensionAndLetterCaseAreIgnored() {
        QCOMPARE(describeMatches({"b.1.wav", "A.flac", "c.wav", "._A.flac", "d.txt"}, {"a.WAV", "b.1.mp3", "d.wav"}),
                 "A=a.WAV b.1=b.1.mp3 <c.wav>d.wav");
    }

    void stemsMatchTheirInput() {
        QCOMPARE(describeMatches({"a.wav"}, {"a.speech.wav", "a.noise.wav"}), "a=a.speech.wav ");
        QCOMPARE(describeMatches({"a.wav"}, {"a.speech.wav", "a.noise.wav"}, Source::Noise), "a=a.noise.wav ");
        QCOMPARE(describeMatches({"car.noise.wav"}, {"car.noise.wav"}), "car.noise=car.noise.wav ");
    }

    void subdirectoriesMatchOrAreOmitted() {
        QCOMPARE(describeMatches({"x/a.wav", "y/a.wav"}, {"y/a.wav", "x/a.wav"}), "x/a=x/a.wav y/a=y/a.wav ");
        QCOMPARE(describeMatches({"x/a.wav", "b.wav"}, {"a.wav", "y/b.wav"}), "b=y/b.wav x/a=a.wav ");
        QCOMPARE(describeMatches({"x/a.wav"}, {"y/a.wav"}), "<a.wav>a.wav");
    }

    void ambiguousMatchesAreErrors() {
        const std::string message = captureErrorMessage([] { describeMatches({"a.wav"}, {"a.wav", "a.flac"}); });
        QVERIFY2(message.contains("/a.wav") && message.contains("/a.flac"), message.c_str());
        VERIFY_CONTAINS(captureErrorMessage([] { describeMatches({"x/a.wav", "y/a.wav"}, {"a.wav"}); }), "ambiguous");
        VERIFY_CONTAINS(captureErrorMessage([] { describeMatches({"a.wav"}, {}); }), "contains no audio files");
    }
};

SUNDER_REGISTER_TEST(FileMatchingTest)
#include "file_matching_test.moc"
