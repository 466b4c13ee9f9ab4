#include "core/features/listening/report.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QStringEncoder>
#include <QTest>

#include <nlohmann/json.hpp>

#include <format>

// Every rating here is synthetic.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view ratingsCsvHeader =
    "session_test_id,session_uuid,trial_id,rating_stimulus,rating_score,rating_time,rating_comment\n";

/// Returns the ratings of three listeners, whose mean for `condition` is 60.
std::string makeRatingsCsv(std::string_view condition, std::string_view comment = {}) {
    std::string csv(ratingsCsvHeader);
    for (int listener = 0; listener < 3; ++listener) {
        csv += std::format("t,u{0},i,reference,100,900,\nt,u{0},i,{1},{2},900,{3}\n", listener, condition,
                           64 - 4 * listener, comment);
    }
    return csv;
}

nlohmann::ordered_json analyzeRatingsCsv(const std::string& csv) {
    return serializeAnalysis(analyzeResponses({parseResponses(csv)}));
}

std::string formatConditionSummary(const nlohmann::ordered_json& analysis, const std::string& condition) {
    const nlohmann::ordered_json summary = analysis["conditions"].value(condition, nlohmann::ordered_json::object());
    return std::format("n {}, mean {:g}", summary.value("n", 0), summary.value("mean", 0.0));
}

std::string getRatingsParseError(const std::string& csv) {
    return captureErrorMessage([&] { parseResponses(csv); });
}

} // namespace

class RatingsFileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesAreIndependentOfEncoding() {
        const QString text = QString::fromStdString(makeRatingsCsv("débruité"));
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE,
                                    QStringEncoder::Utf32LE, QStringEncoder::Latin1}) {
            const QByteArray bytes = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom).encode(text);
            const nlohmann::ordered_json analysis = analyzeRatingsCsv(bytes.toStdString());
            QCOMPARE(formatConditionSummary(analysis, "débruité"), "n 3, mean 60");
            QCOMPARE(analysis["notes"].dump().contains("decoded as windows-1252"), encoding == QStringEncoder::Latin1);
        }
        QCOMPARE(formatConditionSummary(analyzeRatingsCsv(makeRatingsCsv("Ann\x92s \x80")), "Ann’s €"), "n 3, mean 60");
        VERIFY_CONTAINS(getRatingsParseError(std::string(100, '\0')), "is not a text file");
    }

    void mostlyAsciiUtf8IsDetectedAsUtf8() {
        const std::string comment = "the second one is more natural than the rest and there is nothing in the end";
        QCOMPARE(formatConditionSummary(analyzeRatingsCsv(makeRatingsCsv("très", comment)), "très"), "n 3, mean 60");
    }

    void questionnaireIdentifiesListenersWithoutSessionUuid() {
        const std::string oldHeader = "session_test_id,name,trial_id,rating_stimulus,rating_score,rating_time\n";
        // Sorted by stimulus, and two listeners agree in every score and time.
        const nlohmann::ordered_json sorted =
            analyzeRatingsCsv(oldHeader + "t,a,i,cre,50,9\nt,b,i,cre,50,9\nt,c,i,cre,80,9\n"
                                          "t,a,i,reference,100,9\nt,b,i,reference,100,9\n"
                                          "t,c,i,reference,10,9\n");
        QCOMPARE(sorted["listeners"].get<int>(), 3);
        QCOMPARE(formatConditionSummary(sorted, "cre"), "n 2, mean 50"); // post-screening drops c

        const std::string firstSession = oldHeader + "t,,i,cre,50,9\nt,,j,cre,60,8\n";
        const std::string bothSessions = firstSession + "t,,j,cre,70,7\nt,,i,cre,60,6\n";
        const nlohmann::ordered_json merged =
            serializeAnalysis(analyzeResponses({parseResponses(firstSession), parseResponses(bothSessions)}));
        QCOMPARE(merged["listeners"].get<int>(), 2);
        QCOMPARE(formatConditionSummary(merged, "cre"), "n 4, mean 60");
    }

    void emptySessionUuidColumnCountsAsAbsent() {
        const nlohmann::ordered_json analysis =
            analyzeRatingsCsv("name,session_uuid,trial_id,rating_stimulus,rating_score\n"
                              "a,,i,cre,50\nb,,j,cre,70\n");
        QCOMPARE(analysis["listeners"].get<int>(), 2);
    }

    void sessionIdsMatchRelease011() {
        // Earlier imports are stored under these ids, so a new id would count the same file twice.
        const ResponseTable responses =
            parseResponses("session_test_id,listener_code,trial_id,choice_reference,"
                           "choice_non_reference,choice_answer,choice_time\nt,ann,p,a,b,correct,9\n");
        QCOMPARE(responses.records.at(0).listener, "sitting-73a71425c27f");
    }

    void truncatedLastRowNeverYieldsWrongScore() {
        const std::string completeCsv = makeRatingsCsv("cre");
        const std::size_t scoreEnd = completeCsv.rfind(",900,");
        for (std::size_t size = completeCsv.rfind("t,u2") + 1; size <= completeCsv.size(); ++size) {
            const nlohmann::ordered_json analysis = analyzeRatingsCsv(completeCsv.substr(0, size));
            const bool isScoreComplete = size > scoreEnd;
            QCOMPARE(formatConditionSummary(analysis, "cre"), isScoreComplete ? "n 3, mean 60" : "n 2, mean 62");
            QCOMPARE(analysis["notes"].dump().contains("row 7 is truncated"), !isScoreComplete);
        }
    }

    void truncatedRowIsDetectedInMiddleOfFile() {
        const nlohmann::ordered_json analysis =
            analyzeRatingsCsv(makeRatingsCsv("cre") + "t,u3,i,cre,5\nt,u4,i,cre,60,900,\n");
        QCOMPARE(formatConditionSummary(analysis, "cre"), "n 4, mean 60");
        VERIFY_CONTAINS(analysis["notes"].dump(), "row 8 is truncated");
        VERIFY_CONTAINS(getRatingsParseError(makeRatingsCsv("cre") + "t,u3,i\nt,u4,i,cre,60,900,\n"), "row 8 has no");
    }

    void rowsAreAcceptedIfAllOmitOptionalColumns() {
        QCOMPARE(formatConditionSummary(
                     analyzeRatingsCsv(std::string(ratingsCsvHeader) + "t,a,i,cre,50\nt,b,i,cre,70\n"), "cre"),
                 "n 2, mean 60");
    }

    void strayQuotesAreRejectedWithRowNumber() {
        for (const char* rows : {"t,a,i,cre,64,9,\"harsh\nt,b,i,cre,60,9,like a 5\"\n",
                                 "t,a,i,cre,64,9,\"harsh\r\nt,b,i,cre,60,9,so, so\r\nt,c,i,cre,60,9,\"\r\n",
                                 "t,\"a,i,cre,64,9,\nt,b\",i,cre,60,9,\n"}) {
            VERIFY_CONTAINS(getRatingsParseError(makeRatingsCsv("cre") + rows), "row 8 has a stray quote");
        }
        const std::string comment = "\"hiss, hum, clicks, pops, 5, 6, 7\nand, then, more, of, the, same, again\"";
        QCOMPARE(formatConditionSummary(analyzeRatingsCsv(makeRatingsCsv("cre", comment)), "cre"), "n 3, mean 60");
    }

    void everyScaleIsAnalyzed() {
        for (const int scaleCount : {2, 4, 12}) {
            std::string columns;
            std::string scores;
            for (int scale = 1; scale <= scaleCount; ++scale) {
                columns += std::format("stimuli_rating{},", scale);
                scores += std::format("{},", scale - 2);
            }
            const std::string csv = std::format("trial_id,{}stimuli\ni,{}cre\n", columns, scores);
            const ListeningAnalysis analysis = analyzeResponses({parseResponses(csv)});
            const nlohmann::ordered_json scales = serializeAnalysis(analysis)["scales"];
            QCOMPARE(std::ssize(scales), scaleCount);
            for (int scale = 1; scale <= scaleCount; ++scale) {
                QCOMPARE(formatConditionSummary(scales[std::format("scale{}", scale)], "cre"),
                         std::format("n 1, mean {}", scale - 2));
            }
            const TemporaryDirectory scratch;
            exportListeningReport(analysis, scratch / "report");
            QCOMPARE(analyzeRatingsCsv(readFile(scratch / "report/answers.csv", 10'000))["scales"].dump(),
                     scales.dump());
            const ResponseTable fiveScales{.kind = TestKind::MultiScale, .scaleCount = 5};
            VERIFY_CONTAINS(captureErrorMessage([&] { mergeResponses({parseResponses(csv), fiveScales}); }),
                            "has 5 rating scales");
        }
    }

    void regressionFilesYieldExpectedResults() {
        SKIP_WITHOUT_DATA_SETS();
        const auto analyzeFile = [](const char* name) {
            const fs::path file = getDataSetDirectory() / "regressions" / name;
            return serializeAnalysis(analyzeListeningFiles({&file, 1}));
        };
        QCOMPARE(analyzeFile("no-session-uuid.csv")["listeners"].get<int>(), 3);
        QCOMPARE(formatConditionSummary(analyzeFile("no-session-uuid.csv"), "cre"), "n 3, mean 60");
        QCOMPARE(formatConditionSummary(analyzeFile("excel-1252.csv"), "débruité"), "n 3, mean 60");
        QCOMPARE(formatConditionSummary(analyzeFile("excel-utf16.csv"), "débruité"), "n 3, mean 60");
        QCOMPARE(formatConditionSummary(analyzeFile("truncated-row.csv"), "cre"), "n 2, mean 62");
        VERIFY_CONTAINS(analyzeFile("truncated-row.csv")["notes"].dump(), "\"truncated-row.csv: row 7 is truncated");
        VERIFY_CONTAINS(captureErrorMessage([&] { analyzeFile("stray-quote.csv"); }), "row 3 has a stray quote");
        const nlohmann::ordered_json scales = analyzeFile("four-scales.csv")["scales"];
        QVERIFY(scales.size() == 4 && !scales.contains("overall"));
        QCOMPARE(formatConditionSummary(scales["scale4"], "cre"), "n 2, mean 4.5");
    }
};

SUNDER_REGISTER_TEST(RatingsFileTest)
#include "ratings_file_test.moc"
