#include "app/session/test_items.h"

#include "core/features/project/project.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <format>

using namespace sunder;
using namespace sunder::test;

class TestItemsTest : public QObject {
    Q_OBJECT

    using Files = std::vector<AudioFileRef>;

    /// The reference of each recording, joined by semicolons.
    static std::string matchReferences(const Files& recordings, const Files& references) {
        std::string text;
        for (const TestItem& item : assignTestReferences(makeRecordingTestItems(recordings, {}), references)) {
            text += (item.testSpeech ? item.testSpeech->path.string() : "none") + ';';
        }
        return text;
    }

private Q_SLOTS:
    void referencesAreMatchedByName() {
        QCOMPARE(matchReferences({{"/n/a b.wav"}, {"/n/c.wav"}, {"/n/d.wav"}}, {{"/c/D.flac"}, {"/c/A B.WAV"}}),
                 "/c/A B.WAV;none;/c/D.flac;");
        QCOMPARE(matchReferences({{"/n/ann/1.wav"}, {"/n/bob/1.wav"}}, {{"/c/bob/1.wav"}}), "none;/c/bob/1.wav;");
        QCOMPARE(matchReferences({{"/n/noisy.wav"}}, {{"/c/clean.wav"}}), "/c/clean.wav;");
    }

    void ambiguousOrUnmatchedReferencesAreRefused() {
        const Files recordings{{"/n/a.wav"}, {"/n/b.wav"}};
        VERIFY_CONTAINS(captureErrorMessage([&] { matchReferences(recordings, {{"/c/a.wav"}, {"/c/a.mp3"}}); }),
                        "ambiguous");
        VERIFY_CONTAINS(captureErrorMessage([&] { matchReferences(recordings, {{"/c/z.wav"}}); }), "/c/z.wav");
    }

    void shownItemFollowsEdits() {
        Inputs inputs;
        setTestItems(inputs, makeSpeechTestItems(Files{{"/a.wav"}, {"/b.wav"}, {"/a.wav"}, {"/c.wav"}}));
        QCOMPARE(inputs.testItems.size(), 3U);
        inputs.showTestItem(inputs.testItems[2]);
        QCOMPARE(inputs.testNoiseOffsetSeconds, 3.0);
        setTestItems(inputs, makeSpeechTestItems(Files{{"/b.wav"}, {"/c.wav"}}));
        QCOMPARE(inputs.getShownTestItem(), inputs.testItems[1]);
        setTestItems(inputs, makeSpeechTestItems(Files{{"/b.wav"}}));
        QCOMPARE(inputs, Inputs{.testSpeech = AudioFileRef{"/b.wav"}});
    }

    void oversizedSetIsRefused() {
        Files files;
        while (files.size() < Project::maxTestItems) {
            files.push_back({std::format("/{}.wav", files.size())});
        }
        QCOMPARE(makeSpeechTestItems(files).size(), Project::maxTestItems);
        files.push_back({"/extra.wav"});
        VERIFY_CONTAINS(captureErrorMessage([&] { makeSpeechTestItems(files); }), "at most 2000");
        VERIFY_CONTAINS(captureErrorMessage([&] { makeRecordingTestItems(files, {}); }), "at most 2000");
    }
};

SUNDER_REGISTER_TEST(TestItemsTest)
#include "test_items_test.moc"
