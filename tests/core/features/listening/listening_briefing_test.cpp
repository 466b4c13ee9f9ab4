#include "core/features/listening/listener_session.h"
#include "core/features/listening/report.h"
#include "core/features/listening/test_builder.h"
#include "core/features/listening/web_mushra.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

// Every rating and answer here is synthetic.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ListeningBriefingTest : public QObject {
    Q_OBJECT

    static TestPlan buildBriefedTest(const fs::path& directory) {
        const auto loadOutputs = [](int utterance, const TaskContext&) {
            const Signal speech = makeSyntheticSpeech(1, utterance + 1);
            return SystemOutputs{"talk", speech, {speech + makeSyntheticNoise(1, 9)}, {}};
        };
        const Briefing briefing{"Use <b>headphones</b>.\nThanks & enjoy", "It's voluntary.",
                                parseQuestions("Age [18..99]\nYears <i> [0 | 1+ & 'more']\nHeadphones (optional)")};
        return buildListeningTest({.systems = {"noisy"},
                                   .rateHz = 16000,
                                   .hasReference = true,
                                   .utteranceCount = 2,
                                   .loadOutputs = loadOutputs},
                                  {.training = false, .briefing = briefing}, directory);
    }

private Q_SLOTS:
    void parsesEachQuestionType() {
        const std::vector<Question> expected = {
            {.label = "Offset", .type = QuestionType::Number, .minimum = -5, .maximum = 5},
            {.label = "Age [years]", .type = QuestionType::Choice, .choices = {"18..30", "older"}, .isOptional = true},
            {.label = "Kopfhörer"}};
        QVERIFY(parseQuestions(" Offset [ -5 .. 5 ]\r\n\nAge [years] [18..30|older] (Optional)\nKopfhörer") ==
                expected);
    }

    void rejectsInvalidQuestionsWithTheirNumber() {
        const auto getError = [](const std::string& line) {
            return captureErrorMessage([&] { parseQuestions("First\n" + line); });
        };
        for (const char* line : {"Age [", "Age [1..]", "Age [1.5..3]", "Age [1..9] years", "Age [1..99999999999]"}) {
            VERIFY_CONTAINS(getError(line), "Question 2: expected [MIN..MAX]");
        }
        VERIFY_CONTAINS(getError("Age [9..1]"), "must be less than");
        VERIFY_CONTAINS(getError("[a | b]"), "the label is empty");
        VERIFY_CONTAINS(getError("Pick [a | a]"), "occurs twice");
        VERIFY_CONTAINS(getError(std::string(201, 'x')), "201 characters");
        VERIFY_CONTAINS(getError(QString("Next\n").repeated(12).toStdString()), "limit of 12 questions");
    }

    void readsTextFilesAndRejectsDocuments() {
        const TemporaryDirectory scratch;
        const auto readBytes = [&](const std::string& bytes) {
            writeFile(scratch / "text", bytes, IfExists::Replace);
            return readBriefingFile(scratch / "text").text;
        };
        QCOMPARE(readBytes("\xEF\xBB\xBFOne\r\n\r\nTwo\rThree\n"), "One\n\nTwo\nThree");
        QCOMPARE(readBytes("The listener\x92s data are stored on the server of the study."),
                 "The listener’s data are stored on the server of the study.");
        VERIFY_CONTAINS(captureErrorMessage([&] { readBytes("{\\rtf1 text}"); }), "is not plain text");
        VERIFY_CONTAINS(captureErrorMessage([&] { readBytes(" \r\n"); }), "is empty");
        VERIFY_CONTAINS(captureErrorMessage([&] { readBytes(std::string(20'001, 'x')); }), "the limit is 20000");
    }

    void planStoresBriefingAsVersion2() {
        const TemporaryDirectory scratch;
        const TestPlan plan = buildBriefedTest(scratch / "test");
        QVERIFY(readTestPlan(plan.directory).options.briefing == plan.options.briefing);
        QCOMPARE(nlohmann::json::parse(serializeTestPlan(plan))["version"].get<int>(), 2);
    }

    void sessionSavesBriefingOnceWithItsResponses() {
        const TemporaryDirectory scratch;
        const TestPlan plan = buildBriefedTest(scratch / "test");
        const Response response{.values = {100, 100, 50, 50}};
        {
            ListenerSession session(plan, "ann");
            QVERIFY(session.needsBriefing());
            VERIFY_CONTAINS(captureErrorMessage([&] { session.submitResponse(response); }), "not completed");
            VERIFY_CONTAINS(
                captureErrorMessage([&] { session.completeBriefing(std::vector<std::string>{"17", "0", ""}); }),
                "from 18 to 99");
            QVERIFY(fs::is_empty(plan.answersDirectory()));
            session.completeBriefing(std::vector<std::string>{"30,5", "0", "=HD, \"600\""});
        }
        for (int trialIndex = 0; trialIndex < 2; ++trialIndex) {
            ListenerSession resumed(plan, "ANN");
            QVERIFY(!resumed.needsBriefing() && resumed.wasCodeInUse());
            QVERIFY(resumed.submitResponse(response));
        }
        QVERIFY(ListenerSession(plan, "bo").needsBriefing());
        QCOMPARE(std::distance(fs::directory_iterator(plan.answersDirectory()), fs::directory_iterator()), 1);
        const QuestionnaireSummary summary = analyzeListeningFiles({&plan.directory, 1}).questionnaire;
        QCOMPARE(summary.consentCount, 1);
        QCOMPARE(summary.questions.at(0).mean, 30.5);
        QCOMPARE(summary.answersByListener.begin()->second->at("q03_headphones"), "=HD, \"600\"");
    }

    void exportKeepsTextLiteral() {
        const TemporaryDirectory scratch;
        const TestPlan plan = buildBriefedTest(scratch / "test");
        exportForWebMushra(plan, scratch / "web");
        const YAML::Node pages = YAML::LoadFile((scratch / "web/configs" / (plan.id + ".yaml")).string())["pages"];
        QCOMPARE(pages[0]["type"].as<std::string>(), "generic");
        VERIFY_CONTAINS(pages[0]["content"].as<std::string>(), "&lt;b&gt;headphones&lt;/b&gt;.<br>Thanks &amp; enjoy");
        QCOMPARE(pages[1]["type"].as<std::string>(), "consent");
        QVERIFY(pages[1]["mustConsent"].as<bool>());
        const YAML::Node fields = pages[pages.size() - 1]["questionnaire"];
        QCOMPARE(fields[0]["name"].as<std::string>(), "listener_code");
        QCOMPARE(fields[1]["name"].as<std::string>(), "q01_age");
        QCOMPARE(fields[1]["max"].as<int>(), 99);
        QCOMPARE(fields[2]["type"].as<std::string>(), "likert");
        QCOMPARE(fields[2]["label"].as<std::string>(), "Years &lt;i&gt;");
        QCOMPARE(fields[2]["response"][1]["value"].as<std::string>(), "1%2B %26 &#39;more&#39;");
        QVERIFY(fields[3]["optional"].as<bool>() && !fields[2]["optional"].as<bool>());
    }

    void importedQuestionnaireIsSummarized() {
        const TemporaryDirectory scratch;
        const TestPlan plan = buildBriefedTest(scratch / "test");
        const fs::path file = scratch / "mushra.csv";
        writeFile(file,
                  "session_test_id,listener_code,q01_age,q02_years_i,q03_headphones,session_uuid,trial_id,rating_"
                  "stimulus,rating_score\n"
                  ",a,20,0,<script>,u1,i,noisy,50\n,a,20,0,<script>,u1,j,noisy,50\n"
                  ",b,40,\"1+ & 'more'\",,u2,i,noisy,50\n,c,400,0,,u3,i,noisy,50\n",
                  IfExists::Fail);
        importResponses(plan, {&file, 1});
        const ListeningAnalysis analysis = analyzeListeningFiles({&plan.directory, 1});
        const auto questions = serializeAnalysis(analysis)["questionnaire"];
        QCOMPARE(questions[0]["mean"].get<double>(), 30.0);
        QCOMPARE(questions[0]["invalid"].get<int>(), 1);
        QCOMPARE(questions[1]["choices"].dump(), R"({"0":2,"1+ & 'more'":1})");
        exportListeningReport(analysis, scratch / "report");
        const std::string html = readFile(scratch / "report/report.html", 1'000'000);
        QVERIFY(html.contains("median 30, mean 30.0, from 20 to 40") && html.contains("&lt;script&gt;") &&
                !html.contains("<script"));
        // Without the plan, the range is unknown.
        QCOMPARE(analyzeListeningFiles({&file, 1}).questionnaire.questions.at(0).maximum, 400.0);
    }
};

SUNDER_REGISTER_TEST(ListeningBriefingTest)
#include "listening_briefing_test.moc"
