// Mutated files must be rejected with an Error, or be usable. docs/limits.md says how to run this for longer.
#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/batch/separator.h"
#include "core/features/lessons/lesson.h"
#include "core/features/listening/report.h"
#include "core/features/project/project_file.h"
#include "core/io/model_file.h"
#include "core/io/npz.h"
#include "core/model/parameters.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

#include <fstream>

using namespace sunder;
using namespace sunder::test;
using namespace std::string_view_literals;

namespace {

constexpr std::array fuzzValues{
    "0"sv,     "-1"sv,     "0.5"sv,   "1,5"sv,        "2147483648"sv, "18446744073709551616"sv,
    "1e308"sv, "1e-320"sv, "nan"sv,   "null"sv,       "true"sv,       R"("")"sv,
    "[]"sv,    "{}"sv,     "[[1]]"sv, R"("\u0000")"sv};

constexpr std::array fuzzFragments{"\r\n"sv,     "\n"sv,   "\n\n"sv, "\0"sv,       "\xEF\xBB\xBF"sv,
                                   "\xFF\xFE"sv, "\xC3"sv, "é"sv,    "\""sv,       "'"sv,
                                   ","sv,        ";"sv,    "\t"sv,   "{"sv,        "}"sv,
                                   "["sv,        "("sv,    "\\"sv,   "$"sv,        "$$"sv,
                                   "^"sv,        "_"sv,    "> "sv,   "- "sv,       "# "sv,
                                   "```"sv,      "*"sv,    "<b>"sv,  R"(\frac)"sv, R"(\left()"sv,
                                   "&a "sv,      ": "sv};

const auto& pickRandomElement(const auto& items, Random& random) {
    return items[random.nextInt(std::ssize(items))];
}

/// Replaces the next number or quoted word, which keeps most files well-formed and so reaches their deeper checks.
void replaceNextValue(std::string& bytes, std::size_t from, Random& random) {
    const std::size_t first = bytes.find_first_of("0123456789\"", from);
    if (first == std::string::npos) {
        return;
    }
    const std::size_t end =
        bytes[first] == '"' ? bytes.find('"', first + 1) + 1 : bytes.find_first_not_of("0123456789.", first);
    bytes.replace(first, end - first, pickRandomElement(fuzzValues, random));
}

std::string mutateBytes(std::string bytes, Random& random) {
    for (auto remaining = 1 + random.nextInt(1 + random.nextInt(5)); remaining > 0 && !bytes.empty(); --remaining) {
        // A quarter of the mutations target the first 128 bytes, where the headers are.
        const std::size_t offset =
            random.nextInt(std::min<Index>(std::ssize(bytes), random.nextInt(4) == 0 ? 128 : 1 << 30));
        const std::size_t length = 1 + random.nextInt(1 + random.nextInt(200));
        const std::size_t lineStart = bytes.rfind('\n', offset) + 1;
        const std::size_t lineLength = std::min(bytes.find('\n', lineStart), bytes.size() - 1) + 1 - lineStart;
        const std::array<std::function<void()>, 10> mutations{
            [&] { bytes[offset] = static_cast<char>(bytes[offset] ^ (1 << random.nextInt(8))); },
            [&] { bytes.erase(offset, length); },
            [&] { bytes.resize(offset); },
            [&] { bytes.insert(offset, bytes.substr(random.nextInt(std::ssize(bytes)), length)); },
            [&] { bytes.insert(offset, pickRandomElement(fuzzFragments, random)); },
            [&] {
                bytes.insert(offset, QByteArray::fromStdString(std::string(pickRandomElement(fuzzFragments, random)))
                                         .repeated(20 * length)
                                         .toStdString());
            },
            [&] { bytes.erase(lineStart, lineLength); },
            [&] { bytes.insert(lineStart, bytes.substr(lineStart, lineLength)); },
            [&] { replaceNextValue(bytes, offset, random); },
            [&] { replaceNextValue(bytes, random.nextInt(std::ssize(bytes)), random); }};
        pickRandomElement(mutations, random)();
    }
    return bytes;
}

int getFuzzSetting(const char* name, int defaultValue) {
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : defaultValue;
}

/// Throws std::logic_error unless `condition` is true. An Error would count as a rejected input and not fail the test.
void requireInvariant(bool condition, const char* description) {
    if (!condition) {
        throw std::logic_error(description);
    }
}

/// Passes the results of `generateInput` to `processInput`, and expects both accepted and rejected inputs.
void runFuzzRounds(const std::function<std::string(Random&)>& generateInput,
                   const std::function<void(const std::string&)>& processInput) {
    const int roundCount = getFuzzSetting("SUNDER_FUZZ_ROUNDS", 500);
    const Random seeds(getFuzzSetting("SUNDER_FUZZ_SEED", 1));
    int rejectedCount = 0;
    for (int round = 0; round < roundCount; ++round) {
        Random random = seeds.fork(round);
        const std::string bytes = generateInput(random);
        try {
            processInput(bytes);
        } catch (const Error&) {
            ++rejectedCount;
        } catch (const std::exception& error) {
            const std::string failingInputFile = std::string("fuzz-") + QTest::currentTestFunction();
            writeFile(failingInputFile, bytes, IfExists::Replace);
            QFAIL(qPrintable(
                QString("Round %1, input saved as %2: %3").arg(round).arg(failingInputFile.c_str(), error.what())));
        }
    }
    qInfo("%d of %d rejected", rejectedCount, roundCount);
    QVERIFY(rejectedCount > 0 && rejectedCount < roundCount);
}

void runFuzzRounds(const std::vector<std::string>& samples,
                   const std::function<void(const std::string&)>& processInput) {
    for (const std::string& sample : samples) {
        processInput(sample);
    }
    runFuzzRounds([&](Random& random) { return mutateBytes(pickRandomElement(samples, random), random); },
                  processInput);
}

/// Synthetic ratings by three listeners.
std::string makeRatingsCsv(TestKind kind) {
    Random random(1);
    ResponseTable set{.kind = kind};
    const auto& scales = getTestKindInfo(kind).scales;
    const std::vector<std::string> conditions = scales.empty()
                                                    ? std::vector<std::string>{"cre"}
                                                    : std::vector<std::string>{"reference", "anchor70", "cre", "a, b"};
    for (const char* listener : {"one", "two", "three"}) {
        for (const char* trial : {"item1", "item2"}) {
            for (const std::string& condition : conditions) {
                ResponseRecord answer{.test = "t", .listener = listener, .trial = trial, .condition = condition};
                answer.otherCondition = scales.empty() ? "standard" : "";
                answer.milliseconds = 5000;
                for (double& value : answer.values) {
                    value = static_cast<double>(scales.empty()             ? random.nextInt(2)
                                                : condition == "reference" ? scales[0].high
                                                                           : scales[0].low + random.nextInt(5));
                }
                set.records.push_back(answer);
            }
        }
    }
    return formatResponsesCsv(set);
}

} // namespace

class FuzzTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void mutatedModelIsRejectedOrUsable() {
        const TemporaryDirectory directory;
        const auto file = directory / "m.npz";
        Model model;
        model.settings = {.rank = 2, .windowSamples = 64};
        model.speech.bases = makeRandomMatrix(33, 2, 1);
        model.noise.bases = makeRandomMatrix(33, 2, 2);
        model.speech.history = {{1, 2}};
        model.refinement = {{1, 2, 3}};
        model.speechFiles.emplace_back("a.wav", "00", TimeRange{1, 2});
        saveModel(model, file, IfExists::Fail);
        const std::array samples{readFile(file, 1e6), readFile(getFixturePath("from-numpy.npz"), 1e6)};
        const auto generateInput = [&](Random& random) {
            const std::string& sample = pickRandomElement(samples, random);
            if (random.nextInt(4) == 0) {
                return mutateBytes(sample, random);
            }
            // Repacking recomputes the checksums, so that the mutation reaches the member's parser.
            npz::Members members = npz::unpackArchive(sample);
            std::string& member = std::next(members.begin(), random.nextInt(std::ssize(members)))->second;
            member = mutateBytes(member, random);
            return npz::packArchive(members);
        };
        const Audio audio{16000, makeSyntheticNoise(0.02, 1)};
        runFuzzRounds(generateInput, [&](const std::string& bytes) {
            std::ofstream(file, std::ios::binary) << bytes;
            const Separator separator({std::make_shared<Model>(loadModel(file)), {.separationIterations = 3}});
            requireInvariant(separator.separate(audio).speech.allFinite(), "a model that loads gives finite stems");
        });
    }

    void mutatedAudioIsRejectedOrUsable() {
        std::vector<std::string> samples;
        for (const auto& file : listAudioFiles(std::array{getFixturePath("containers")})) {
            samples.push_back(readFile(file, 1e6));
        }
        for (const AudioFormatInfo& info : getAudioFormats()) {
            const std::string bytes =
                encodeAudio({16000, makeSyntheticNoise(0.5, 1).replicate(1, 2)}, info.format).bytes;
            samples.append_range(std::array{bytes, bytes + bytes});
        }
        const TemporaryDirectory directory;
        runFuzzRounds(samples, [&](const std::string& bytes) {
            std::ofstream(directory / "input", std::ios::binary) << bytes;
            AudioReader reader(directory / "input");
            reader.skip(100);
            requireInvariant(reader.read(100'000).allFinite(), "decoded samples are finite");
            std::ignore = reader.getWarning();
        });
    }

    void mutatedProjectIsRejectedOrUsable() {
        const Request request{.inputs = {.speech = {{"/p/speech"}, {"/q/é.wav", TimeRange{1, 2.5}}},
                                         .noise = {{"/p/noise.wav"}},
                                         .model = "/p/m.npz",
                                         .mixture = AudioFileRef{"/p/a.wav", TimeRange{0, 4}},
                                         .testNoiseOffsetSeconds = 1.5},
                              .constraints = {.mutedBases = {1, 200}}};
        const LinkedProject linked{{request, {{"pin", request}}}, {{"/p/noise.wav", std::string(64, 'a')}}};
        runFuzzRounds({serializeProject(linked, "/p")}, [](const std::string& text) {
            const LinkedProject parsed = parseProject(text, "/p");
            requireInvariant(captureErrorMessage([&] { validate(parsed.project.request.settings); }) == "no error",
                             "settings are valid");
            requireInvariant(parseProject(serializeProject(parsed, "/p"), "/p") == parsed,
                             "a project round-trips through text");
        });
    }

    void mutatedRatingsAreRejectedOrUsable() {
        std::vector<std::string> samples;
        for (const TestKindInfo& info : listTestKinds()) {
            samples.push_back(makeRatingsCsv(info.kind));
        }
        runFuzzRounds(samples, [](const std::string& text) {
            const ListeningAnalysis analysis = analyzeResponses({parseResponses(text)});
            requireInvariant(!formatAnalysisText(analysis).empty() && serializeAnalysis(analysis).is_object(),
                             "ratings give a report");
        });
    }

    void mutatedListeningTestIsRejectedOrUsable() {
        const TestPlan plan{.id = "test-1",
                            .rateHz = 16000,
                            .conditions = {"cre", "reference"},
                            .items = {{"one", 4, {{"00", -1, 5, 0.8}, {"11"}}}},
                            .notes = {"a note"}};
        runFuzzRounds({serializeTestPlan(plan)}, [](const std::string& text) {
            const TestPlan parsed = parseTestPlan(text);
            std::ignore = parsed.listProtocolDeviations();
            requireInvariant(serializeTestPlan(parseTestPlan(serializeTestPlan(parsed))) == serializeTestPlan(parsed),
                             "a test plan round-trips through JSON");
        });
    }

    void mutatedLessonIsRejectedOrUsable() {
        std::vector<std::string> samples;
        for (const auto& file : listBuiltInLessonFiles()) {
            samples.push_back(readFile(file, 1e6));
        }
        runFuzzRounds(samples, [](const std::string& text) {
            const Lesson lesson = parseLesson(text, "lesson.md");
            requireInvariant(!lesson.steps.empty(), "a lesson has a step");
            for (const LessonStep& step : lesson.steps) {
                requireInvariant(!step.panel || *step.panel < std::ssize(lesson.panels), "a step's panel exists");
            }
        });
    }
};

SUNDER_REGISTER_TEST(FuzzTest)
#include "fuzz_test.moc"
