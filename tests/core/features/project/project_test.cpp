#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/dataset/train_validation_split.h"
#include "core/dsp/stft.h"
#include "core/features/project/command.h"
#include "core/features/project/overview.h"
#include "core/features/project/project_file.h"
#include "core/features/project/segments.h"
#include "core/model/presets.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

LinkedProject makeExampleProject(const fs::path& directory) {
    Request request{.inputs = {.speech = {{directory / "talks"}, {directory.parent_path() / "речь 1.wav"}},
                               .noise = {{directory / "memo.m4a", TimeRange{0.1, 2.25}}},
                               .validationNoise = {{directory / "fan.wav"}},
                               .mixture = AudioFileRef{directory / "memo.m4a"},
                               .testNoiseOffsetSeconds = 1.5},
                    .settings = {.lambdaS = 0.35, .rank = 40},
                    .constraints = {.mutedBases = {2, 41}}};
    Request standard = request;
    standard.settings.method = Method::Standard;
    return {{request, {{"\"Plain\"", standard}, {"Old", {.inputs = {.model = directory / "old.npz"}}}}},
            {{directory / "memo.m4a", "abc"}}};
}

fs::path writeProjectNoiseFile(const fs::path& file, double seconds, std::uint64_t seed) {
    createDirectory(file.parent_path());
    writeAudio(file, {16000, makeSyntheticNoise(seconds, seed)}, IfExists::Replace);
    return file;
}

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void pathsAreRelativeToProjectDirectory() {
        const std::string text = serializeProject(makeExampleProject("/first/study"), "/first/study");
        QVERIFY(!text.contains("first"));
        VERIFY_CONTAINS(std::string(text), "\"../речь 1.wav\"");
        VERIFY_CONTAINS(std::string(text), "\"lambda_s\": 0.35");
        QCOMPARE(parseProject(text, "/second/work"), makeExampleProject("/second/work"));

        const std::string fromWindows =
            "\xEF\xBB\xBF" + QString::fromStdString(text).replace('\n', "\r\n").toStdString();
        QCOMPARE(parseProject(fromWindows, "/second/work"), makeExampleProject("/second/work"));
    }

    void pathsResolveThroughSymlinkedDirectory() {
        const TemporaryDirectory temporaryDirectory;
        const fs::path root = fs::canonical(temporaryDirectory.path());
        createDirectory(root / "deep/real");
        fs::create_directory_symlink(root / "deep/real", root / "link");
        const LinkedProject linked{
            {{.inputs = {.speech = {{root / "outside.wav"}}, .noise = {{root / "link/in.wav"}}}}}};
        saveProject(linked, root / "link/a.sunder", IfExists::Fail);
        QCOMPARE(loadProject(root / "link/a.sunder"), linked);
        const Inputs direct = loadProject(root / "deep/real/a.sunder").project.request.inputs;
        QCOMPARE(direct.speech[0].path, root / "outside.wav");
        QCOMPARE(direct.noise[0].path, root / "deep/real/in.wav");
    }

    void invalidFileIsRejectedWithCause() {
        const TemporaryDirectory temporaryDirectory;
        const std::string prefix = R"({"format": "sunder-project", "format_version": 1, )";
        const std::vector<std::pair<std::string, std::string>> cases{
            {"", "not valid JSON"},
            {prefix + "\n\n,}", "line 3"},
            {"[1]", "not a Sunder project"},
            {R"({"format": "sunder-project", "format_version": 3, "new": 1})", "newer Sunder"},
            {prefix + R"("settings": {"rank": 0}})", "rank"},
            {prefix + R"("inputs": {"speach": []}})", "speach"},
            {prefix + R"("inputs": {"noise": [{"path": "a", "seconds": [2, 1]}]}})", "seconds"},
            {prefix + R"("muted_bases": [-1]})", "muted_bases"},
            {prefix + R"("pins": [{}]})", "name"},
            {prefix + R"("system": {"name": "a", "path": "a.wav"}})", "system"},
            {prefix + R"("pins": [{"name": "a", "system": {}}]})", "either a command or a path"},
            {prefix + R"("pins": [{"name": "a", "system": {"path": "a", "timeout_seconds": -1}}]})", "timeout_seconds"},
            {prefix + R"("inputs": {"test_set": 0}})", "test_set"},
            {prefix + R"("test_sets": [[]]})", "1 to 2000 items"},
            {prefix + R"("test_sets": [[{"test_noise_offset": 1}]]})", "test_speech"},
            {std::string(100'000, '[') + std::string(100'000, ']'), "nested"}};
        for (const auto& [text, cause] : cases) {
            writeFile(temporaryDirectory / "bad.sunder", text, IfExists::Replace);
            const std::string message = captureErrorMessage([&] { loadProject(temporaryDirectory / "bad.sunder"); });
            VERIFY_CONTAINS(std::string(message), "bad.sunder");
            VERIFY_CONTAINS(std::string(message), cause);
        }
    }

    void corruptedTextIsRejectedOrRoundTrips() {
        const std::string text = serializeProject(makeExampleProject("/a/b"), "/a/b");
        const std::string_view replacementCharacters = "{}[]\",:-0.9e/n";
        Random random(1);
        int accepted = 0;
        for (int trial = 0; trial < 1500; ++trial) {
            std::string corrupted = text;
            corrupted.replace(random.nextInt(std::ssize(text)), random.nextInt(4), 1,
                              replacementCharacters[random.nextInt(std::ssize(replacementCharacters))]);
            LinkedProject parsed;
            if (captureErrorMessage([&] { parsed = parseProject(corrupted, "/a/b"); }) == "no error") {
                QCOMPARE(parseProject(serializeProject(parsed, "/a/b"), "/a/b"), parsed);
                ++accepted;
            }
        }
        QVERIFY(accepted > 20);
    }

    void movedAndChangedAudioIsDetectedAndRelinked() {
        const TemporaryDirectory temporaryDirectory;
        Pipeline pipeline;
        const fs::path oldDirectory = temporaryDirectory / "old";
        writeProjectNoiseFile(oldDirectory / "talks/1.wav", 0.1, 1);
        LinkedProject linked{{{.inputs = {.speech = {{oldDirectory / "talks"}},
                                          .noise = {{writeProjectNoiseFile(oldDirectory / "a/fan.wav", 0.1, 2)}}}}}};
        linked.fingerprints = computeCurrentFingerprints(linked, pipeline);
        QVERIFY(findBrokenLinks(linked, pipeline).empty());

        const fs::path newDirectory = temporaryDirectory / "now";
        fs::rename(oldDirectory, newDirectory);
        QCOMPARE(findBrokenLinks(linked, pipeline).size(), 2U);
        QCOMPARE(computeCurrentFingerprints(linked, pipeline), linked.fingerprints);
        const LinkedProject relinked = relinkPath(linked, oldDirectory / "a/fan.wav", newDirectory / "a/fan.wav");
        QCOMPARE(listProjectPaths(relinked.project), (std::set{newDirectory / "a/fan.wav", newDirectory / "talks"}));
        QCOMPARE(relinkFromDirectories(linked, {newDirectory, newDirectory / "a"}, pipeline), relinked);

        writeProjectNoiseFile(newDirectory / "talks/2.wav", 0.1, 3);
        QCOMPARE(findBrokenLinks(relinked, pipeline),
                 (std::vector<BrokenLink>{{newDirectory / "talks", BrokenLink::Cause::Changed}}));
        QCOMPARE(relinkFromDirectories(linked, {newDirectory}, pipeline), linked);
    }

    void heldOutTestAudioIsRemovedFromTraining() {
        const TemporaryDirectory temporaryDirectory;
        Pipeline pipeline;
        for (int talk = 1; talk <= 6; ++talk) {
            writeProjectNoiseFile(temporaryDirectory / "talks" / (std::to_string(talk) + ".wav"), 1, talk);
        }
        const Inputs given{.speech = {{temporaryDirectory / "talks"}},
                           .noise = {{writeProjectNoiseFile(temporaryDirectory / "fan.wav", 6, 9), TimeRange{1, 6}}}};
        const Inputs inputs = holdOutTestAudio(given, 16000, pipeline);
        QCOMPARE(inputs.speech.size(), 5U);
        QCOMPARE(inputs.testSpeech, AudioFileRef{temporaryDirectory / "talks/6.wav"});
        QCOMPARE(inputs.noise[0].range, (TimeRange{1, 5}));
        QCOMPARE(inputs.testNoise->range, (TimeRange{5, 6}));
        QVERIFY(
            !areOverlapping(*pipeline.loadClip(inputs.noise[0], 16000), *pipeline.loadClip(*inputs.testNoise, 16000)));
        VERIFY_CONTAINS(captureErrorMessage([&] {
                            holdOutTestAudio({.speech = {{temporaryDirectory / "talks/1.wav"}}}, 16000, pipeline);
                        }),
                        "too little training speech");
    }

    void timeRangesMergeInAnyOrder() {
        std::array<TimeRange, 4> ranges{{{1, 2}, {1.5, 3.5}, {3, 4}, {6, 7}}};
        Random random(2);
        for (int trial = 0; trial < 20; ++trial) {
            random.shuffle(ranges);
            std::vector<AudioFileRef> sources{{"other.wav", TimeRange{0, 9}}};
            for (const TimeRange range : ranges) {
                sources = addTimeRange(sources, "memo.wav", range);
            }
            QCOMPARE(listTimeRanges(sources, "memo.wav"), (std::vector<TimeRange>{{1, 4}, {6, 7}}));
            QCOMPARE(sources.size(), 3U);
        }
    }

    void overviewIsMaxPooledSpectrogram() {
        const TemporaryDirectory temporaryDirectory;
        const Signal samples = makeSyntheticSpeech(9.01, 1) + makeSyntheticNoise(9.01, 2);
        writeAudio(temporaryDirectory / "long.wav", {16000, samples}, IfExists::Fail);
        const Overview overview = makeOverview(temporaryDirectory / "long.wav", temporaryDirectory / "cache", {}, 100);
        QVERIFY(Eigen::Map<const Signal>(overview.samples.get(), overview.length) == samples);
        QVERIFY(fs::is_empty(temporaryDirectory / "cache"));

        const Matrix frames = computeMagnitudes(Stft(512).forward(samples));
        QCOMPARE(overview.framesPerColumn, 16);
        QCOMPARE(overview.magnitudes.cols(), (frames.cols() + 15) / 16);
        for (Index column = 0; column < overview.magnitudes.cols(); ++column) {
            const Index count = std::min<Index>(16, frames.cols() - 16 * column);
            QVERIFY(
                overview.magnitudes.col(column).isApprox(frames.middleCols(16 * column, count).rowwise().maxCoeff()));
        }
    }

    void systemsAndTestSetsAreStoredOnceWithRelativePaths() {
        const auto makeProject = [](const fs::path& directory) {
            Request request;
            for (std::size_t index = 0; index < Project::maxTestItems; ++index) {
                const std::string name = "item" + std::to_string(index) + ".wav";
                request.inputs.testItems.push_back(
                    {AudioFileRef{directory / "noisy" / name}, AudioFileRef{directory / "clean" / name}, 0.5});
            }
            request.inputs.showTestItem(request.inputs.testItems[0]);
            Project project{request, {{"Renamed", request}, {"Command", request}}};
            project.pins[0].request.system = ExternalSystem{.name = "files", .path = directory / "enhanced"};
            project.pins[1].request.system =
                ExternalSystem{.name = "copy", .command = "cp {input} {output}", .timeoutSeconds = 7};
            project.pins[1].request.inputs.showTestItem(request.inputs.testItems[1]);
            return LinkedProject{project};
        };
        const std::string text = serializeProject(makeProject("/first"), "/first");
        QVERIFY(!text.contains("first"));
        QCOMPARE(QString::fromStdString(text).count("noisy/item1999.wav"), 1);
        QVERIFY(parseProject(text, "/second") == makeProject("/second"));

        LinkedProject oversized = makeProject("/first");
        oversized.project.request.inputs.testItems.push_back({AudioFileRef{"/first/extra.wav"}});
        VERIFY_CONTAINS(captureErrorMessage([&] { serializeProject(oversized, "/first"); }), "2001 items");
    }

    void firstTestItemIsShownByDefault() {
        const Inputs inputs = parseProject(R"({"format": "sunder-project", "format_version": 2,
            "inputs": {"test_set": 0}, "test_sets": [[{"mixture": "a.wav"}, {"mixture": "b.wav"}]]})",
                                           "/study")
                                  .project.request.inputs;
        QCOMPARE(inputs.mixture, AudioFileRef{"/study/a.wav"});
        QCOMPARE(inputs.testItems.size(), 2U);
    }

    void testItemsAndSystemFilesAreHashedAndRelinked() {
        const TemporaryDirectory temporaryDirectory;
        Pipeline pipeline;
        const auto makeProject = [](const fs::path& directory) {
            Request request{.inputs = {.mixture = AudioFileRef{directory / "a.wav"},
                                       .testItems = {TestItem{AudioFileRef{directory / "a.wav"}},
                                                     TestItem{AudioFileRef{directory / "b.wav"}}}}};
            Project project{request};
            request.system = ExternalSystem{.name = "files", .path = directory / "enhanced"};
            project.pins.push_back({"files", request});
            return project;
        };
        for (const char* name : {"a.wav", "b.wav", "enhanced/a.wav"}) {
            writeProjectNoiseFile(temporaryDirectory / "old" / name, 0.1, 1);
        }
        LinkedProject linked{makeProject(temporaryDirectory / "old")};
        linked.fingerprints = computeCurrentFingerprints(linked, pipeline);
        fs::rename(temporaryDirectory / "old", temporaryDirectory / "new");
        QCOMPARE(findBrokenLinks(linked, pipeline).size(), 3U);

        linked = relinkPath(linked, temporaryDirectory / "old/a.wav", temporaryDirectory / "new/a.wav");
        QCOMPARE(linked.project, makeProject(temporaryDirectory / "new"));
        writeProjectNoiseFile(temporaryDirectory / "new/b.wav", 0.1, 2);
        QCOMPARE(findBrokenLinks(linked, pipeline),
                 (std::vector<BrokenLink>{{temporaryDirectory / "new/b.wav", BrokenLink::Cause::Changed}}));
    }

    void cliCommandOfUntrainedMethodHasNoModel() {
        Request request{.inputs = {.speech = {{"/s"}}, .mixture = AudioFileRef{"/m.wav"}},
                        .settings = {.method = Method::Wiener, .methodParameters = {{"snr_floor", -10}}},
                        .constraints = {.mutedBases = {1}}};
        QCOMPARE(formatCliCommand(request),
                 "sunder-cli separate --method wiener /m.wav -o stems --snr-smoothing 0.98 --snr-floor -10");
        request.settings = {.method = Method::OracleIbm};
        QCOMPARE(formatCliCommand(request), "");
        request.inputs.testSpeech = AudioFileRef{"/clean.wav"};
        QCOMPARE(formatCliCommand(request),
                 "sunder-cli separate --method oracle_ibm /m.wav -o stems --reference /clean.wav");
    }

    void windowModeIsStoredAndDefaultsToWorkbench() {
        LinkedProject linked = makeExampleProject("/study");
        QVERIFY(!serializeProject(linked, "/study").contains("\"mode\""));
        linked.project.mode = WindowMode::Denoise;
        QCOMPARE(parseProject(serializeProject(linked, "/study"), "/study"), linked);
        const std::string header = R"({"format": "sunder-project", "format_version": 1)";
        QCOMPARE(parseProject(header + "}", "/study").project.mode, WindowMode::Workbench);
        VERIFY_CONTAINS(captureErrorMessage([&] { parseProject(header + R"(, "mode": 1})", "/study"); }),
                        "\"mode\" must be");
    }

    void cliCommandTrainsUniversalOnlyToAdaptIt() {
        Request request{.inputs = {.mixture = AudioFileRef{"/m.wav"}}, .settings = {.method = Method::Universal}};
        getParameter("max_attenuation").set(request.settings, 12);
        getParameter("adaptation_steps").set(request.settings, 5);
        QCOMPARE(formatCliCommand(request),
                 "sunder-cli separate --method universal /m.wav -o stems --max-attenuation 12");
        request.inputs.noise = {{"/fan.wav"}};
        QCOMPARE(formatCliCommand(request),
                 "sunder-cli train --noise /fan.wav -o model.npz --method universal --adaptation-steps 5 && "
                 "sunder-cli separate model.npz /m.wav -o stems --max-attenuation 12");
    }

    void cliCommandListsOnlyRelevantFlags() {
        QCOMPARE(formatCliCommand(
                     {.inputs = {.speech = {{"/my talks"}}, .noise = {{"/fan.wav"}}, .mixture = AudioFileRef{"/m.wav"}},
                      .settings = {.rank = 40, .methodParameters = {{"mu", 3}}}}),
                 "sunder-cli train --speech '/my talks' --noise /fan.wav -o model.npz --method cre --lambda-s 0.02 "
                 "--lambda-n 0.2 --rank 40 && sunder-cli separate model.npz /m.wav -o stems");
        QCOMPARE(formatCliCommand(
                     {.inputs = {.speech = {{"/s"}}, .noise = {{"/n"}}}, .settings = applyPaperPreset({.seed = 2})}),
                 "sunder-cli train --speech /s --noise /n -o model.npz --method cre --preset paper --lambda-s 0.5 "
                 "--lambda-n 0.1 --seed 2");
    }
};

SUNDER_REGISTER_TEST(ProjectTest)
#include "project_test.moc"
