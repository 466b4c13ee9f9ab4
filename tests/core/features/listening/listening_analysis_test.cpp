#include "core/base/error.h"
#include "core/features/listening/listening_figures.h"
#include "core/features/listening/report.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

// Every rating here is synthetic. The expected statistics are those of SciPy 1.17.

using namespace sunder;
using test::captureErrorMessage;

namespace {

const QString mushraHeader =
    "session_test_id,session_uuid,trial_id,rating_stimulus,rating_score,rating_time,rating_comment\n";

/// `computeScore` takes the indices of the listener, the item and the condition.
QString makeMushraCsv(int listenerCount, int itemCount, const QStringList& conditions,
                      const std::function<int(int, int, int)>& computeScore) {
    QString csv = mushraHeader;
    for (int listener = 0; listener < listenerCount; ++listener) {
        for (int item = 0; item < itemCount; ++item) {
            for (int condition = 0; condition < conditions.size(); ++condition) {
                csv += QString("synthetic,L%1,i%2,%3,%4,1000,\n")
                           .arg(listener)
                           .arg(item)
                           .arg(conditions[condition])
                           .arg(computeScore(listener, item, condition));
            }
        }
    }
    return csv;
}

QString makeThreeSystemCsv() {
    return makeMushraCsv(6, 3, {"a", "b", "c"}, [](int l, int i, int c) {
        return 30 + 6 * c * c + (l * 17 + i * 29 + c * l * 11 + i * c * 5) % 31;
    });
}

ListeningAnalysis analyzeCsvFiles(const QStringList& files) {
    std::vector<ResponseTable> tables;
    for (const QString& file : files) {
        tables.push_back(parseResponses(file.toStdString()));
        tables.back().source = "file" + std::to_string(tables.size());
    }
    return analyzeResponses(std::move(tables));
}

std::string getAnalysisError(const QString& file) {
    return captureErrorMessage([&] { analyzeCsvFiles({file}); });
}

} // namespace

class ListeningAnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void summariesAndComparisonsMatchScipy() {
        const ScaleAnalysis scale = analyzeCsvFiles({makeThreeSystemCsv()}).scales.at(0);
        const ConditionSummary& b = scale.conditions.at(1);
        QCOMPARE(std::tuple(b.name, b.count, b.box.median, b.box.lowerQuartile, b.box.upperQuartile),
                 std::tuple(std::string("b"), 18, 56.5, 39.0, 61.0));
        VERIFY_NEAR(b.mean.value, 52.166666666666664, 1e-9);
        VERIFY_NEAR(b.mean.low, 46.76405983508454, 1e-9);
        VERIFY_NEAR(b.mean.high, 57.56927349824879, 1e-9);
        VERIFY_NEAR(b.listenerMean.low, 45.83, 0.4);
        VERIFY_NEAR(b.listenerMean.high, 57.56, 0.4);
        VERIFY_NEAR(scale.comparisons.at(0).permutation.raw, 0.0902, 0.01);
        VERIFY_NEAR(scale.comparisons[0].pairedT.corrected, 0.17358834021116376, 1e-10);
        VERIFY_NEAR(scale.comparisons[1].pairedT.corrected, 3 * 0.00028629221943637624, 1e-10);
        VERIFY_NEAR(scale.comparisons[2].pairedT.corrected, 2 * 0.008628978726751798, 1e-10);
    }

    void statisticalTestsMatchScipy() {
        using Values = std::vector<double>;
        // The expected values are from SciPy's exhaustive permutation test.
        VERIFY_NEAR(runMedianPermutationTest(Values{12, 40, 41, 55, 60, 61, 90}, Values{35, 62, 70, 70, 75, 80, 88, 95},
                                             Random(1)),
                    0.147009, 0.012);
        VERIFY_NEAR(runMedianPermutationTest(Values{1, 2, 2}, Values{2, 3, 3, 4, 5, 5, 5, 5, 5, 1}, Random(1)),
                    0.265734, 0.015);
        VERIFY_NEAR(runMedianPermutationTest(Values{7}, Values{1, 2, 3, 4}, Random(1)), 0.2, 0.015);
        VERIFY_NEAR(computeBinomialTail(9, 10), 0.0107421875, 1e-12);
        VERIFY_NEAR(computeBinomialTail(12, 16), 0.0384063720703125, 1e-12);
        VERIFY_NEAR(computeBinomialTail(60, 100), 0.028443966820490444, 1e-12);
        VERIFY_NEAR(runSignTest(3, 14), 0.012725830078125, 1e-12);
        QCOMPARE(runSignTest(5, 5), 1.0);
        QCOMPARE(runSignTest(0, 0), 1.0);
        const Values x = {1, 2, 2, 4, 7, 9};
        const Values y = {3, 1, 5, 5, 8, 20};
        VERIFY_NEAR(computePearson(x, y), 0.8878365513885247, 1e-12);
        VERIFY_NEAR(computeSpearman(x, y), 0.8676470588235294, 1e-12);
        const Values strengths = fitBradleyTerry({{0, 7, 9}, {3, 0, 6}, {1, 2, 0}}).value();
        VERIFY_NEAR(strengths[0], 0.65312398, 1e-6);
        VERIFY_NEAR(strengths[2], 0.08181157, 1e-6);
        QVERIFY(!fitBradleyTerry({{0, 7, 9}, {0, 0, 6}, {0, 2, 0}}));
    }

    void quartilesAndCorrectionFollowTheirDefinitions() {
        const RatingBox box = computeRatingBox({100, 1, 2, 3, 4, 5, 6});
        QCOMPARE(std::tuple(box.lowerQuartile, box.upperQuartile, box.highWhisker), std::tuple(2.5, 5.5, 6.0));
        QCOMPARE(box.outliers, std::vector<double>{100});
        // Holm's rule would give 0.06 to the last two.
        const auto adjusted = adjustPValuesHochberg(std::array<double, 4>{0.01, NAN, 0.04, 0.03});
        QVERIFY(qFuzzyCompare(adjusted[0], 0.03) && std::isnan(adjusted[1]) && adjusted[2] == 0.04 &&
                adjusted[3] == 0.04);
    }

    void screeningThresholdsAreExclusive() {
        const auto computeScore = [](int listener, int item, int condition) {
            if (condition == 0) { // listener 0 fails on exactly 15% of the items, and listener 1 on more
                return listener < 2 && item < 3 + listener ? 89 : 90;
            }
            const bool exemptItem = item < 5 && listener >= 5;       // 3 of 8 listeners
            const bool borderline = item >= 16 && listener / 2 == 1; // exactly 25%
            return exemptItem || borderline ? 91 : 90;
        };
        const auto json =
            serializeAnalysis(analyzeCsvFiles({makeMushraCsv(8, 20, {"reference", "anchor70"}, computeScore)}));
        QCOMPARE(json["excluded"].dump(), R"(["L1","L2","L3"])");
        QCOMPARE(json["anchor_rule_exempt_items"].size(), 5U);
        VERIFY_CONTAINS(json["exclusion_reasons"]["L1"].dump(), "hidden reference below 90 on 4 of 20");
        VERIFY_CONTAINS(json["exclusion_reasons"]["L2"].dump(), "anchor above 90 on 4 of 20");
        QCOMPARE(json["conditions"]["reference"]["n"].get<int>(), 100);
    }

    void exemptItemsCountInAnchorRuleTotal() {
        // Items 0 to 4 are exempt. Listener 0 fails on 3 of all 20 items, which would be 20% of the other 15.
        const auto computeScore = [](int listener, int item, int) {
            return item < 5 || (listener == 0 && item < 8) ? 95 : 50;
        };
        const auto json = serializeAnalysis(analyzeCsvFiles({makeMushraCsv(8, 20, {"anchor70"}, computeScore)}));
        QCOMPARE(json["anchor_rule_exempt_items"].size(), 5U);
        QCOMPARE(json["excluded"].dump(), "[]");
    }

    void resultIsIndependentOfCsvDialect() {
        const QString clean = makeThreeSystemCsv();
        const auto expected = serializeAnalysis(analyzeCsvFiles({clean}));
        const auto replaceText = [&](const QString& from, const QString& to) {
            return QString(clean).replace(from, to);
        };
        const QString byteOrderMark = QChar(0xFEFF);
        for (const QString& variant : std::initializer_list<QString>{
                 byteOrderMark + replaceText(",", ";").replace("\n", "\r\n"), replaceText(",", "\t"),
                 replaceText("\n", "\r"), "Synthetic ratings, \"March\";2\n\n" + replaceText("\n", "\n,,,,,,\n\n"),
                 "sep=;\n" + replaceText(",", ";").replace(";1000", ",0;1000"),
                 replaceText(mushraHeader, mushraHeader.toUpper().replace('_', ' ')), replaceText(",", " , ").trimmed(),
                 '"' + replaceText(",", "\",\"").replace("\n", "\"\n\"").chopped(1),
                 replaceText("synthetic,L3,i0,a", byteOrderMark + mushraHeader + "synthetic,L3,i0,a")}) {
            QVERIFY2(serializeAnalysis(analyzeCsvFiles({variant})) == expected, qPrintable(variant.left(200)));
        }
    }

    void invalidRowsAreRejectedWithRowNumber() {
        const QString start = "Title\r\n" + mushraHeader + "t,u,i,a,50,1,\"two\nlines\"\r\n\r\n";
        for (const char* score : {"101", "-1", "nan", "inf", "8o", "5 0", "0x10"}) {
            VERIFY_CONTAINS(getAnalysisError(start + "t,u,i,b," + score + ",1,\n"),
                            std::string("row 5 has the rating_score \"") + score);
        }
        VERIFY_CONTAINS(getAnalysisError(start + "t,u,i,b,,1,\n"), "row 5 has no rating_score");
        VERIFY_CONTAINS(getAnalysisError(start + "t,,i,b,5,1,\n"), "row 5 has no session_uuid");
        VERIFY_CONTAINS(getAnalysisError(start + "t,u,i,b,85,5,1000,\n"), "row 5 has more cells");
        VERIFY_CONTAINS(getAnalysisError(start + "t,u,i,b,5,1,\"oh\nt,u,i,c,5,1,\n"), "row 5 opens a quote");
        VERIFY_CONTAINS(getAnalysisError(mushraHeader), "no complete ratings");
        VERIFY_CONTAINS(getAnalysisError("a,b\n1,2\n"), "no header row");
    }

    void mergeDropsDuplicateRowsAndSessions() {
        const QString fullCsv = makeThreeSystemCsv();
        const QString partialCsv = fullCsv.left(fullCsv.indexOf("synthetic,L2,i1"));
        const QString training = mushraHeader + "synthetic,L0,Training 1,a,0,1,\n";
        QVERIFY(serializeAnalysis(analyzeCsvFiles({partialCsv, training, fullCsv, fullCsv}))["conditions"] ==
                serializeAnalysis(analyzeCsvFiles({fullCsv}))["conditions"]);
        VERIFY_CONTAINS(
            captureErrorMessage([&] { analyzeCsvFiles({fullCsv, mushraHeader + "synthetic,L0,i0,b,1,1,\n"}); }),
            "file2: row 2 contradicts row 3 of file1");

        const QString codeHeader = "listener_code," + mushraHeader;
        const ListeningAnalysis twoSessions = analyzeCsvFiles(
            {codeHeader + "ann,t,u1,i,a,10,1,\n", codeHeader + "Ann,t,u2,i,a,70,1,\nAnn,t,u2,j,a,80,1,\n"});
        QCOMPARE(twoSessions.listenerCount, 1);
        QCOMPARE(twoSessions.scales[0].conditions[0].box.median, 75.0);
        VERIFY_CONTAINS(std::string(twoSessions.notes.at(0)), "u1 is left out");
    }

    void sessionsWithoutIdAreDistinguished() {
        const QString abxHeader =
            "session_test_id,age,trial_id,choice_reference,choice_non_reference,choice_answer,choice_"
            "time,choice_comment\n";
        const QString first = "t,30,p1,reference,x,correct,900,\nt,30,p2,reference,x,correct,800,\n";
        const QString second = "t,30,p2,reference,x,incorrect,700,\nt,30,p1,reference,x,undecided,600,\n";
        const ListeningAnalysis analysis = analyzeCsvFiles({abxHeader + first, abxHeader + first + second});
        QCOMPARE(analysis.listenerCount, 2);
        const AbxResult& pooled = analysis.abxResults.at(0);
        QCOMPARE(std::tuple(pooled.correctCount, pooled.trialCount, pooled.p.raw), std::tuple(2, 3, 0.5));
    }

    void ratingFigureHasOneBoxPerCondition() {
        const ListeningFigures figures = makeListeningFigures(analyzeCsvFiles({makeThreeSystemCsv()}));
        QCOMPARE(figures.ratings.size(), 1U);
        QCOMPARE(figures.ratings[0].boxes.size(), 3U);
        QCOMPARE(figures.ratings[0].boxes[1].median, 56.5);
        QVERIFY(figures.proportions.groups.empty() && figures.correlations.empty());
    }

    void abxFigureShowsListenersForOnePairAndPairsOtherwise() {
        const QString onePair = "listener_code,trial_id,choice_reference,choice_non_reference,choice_answer\n"
                                "ann,p1,a,b,correct\nann,p2,a,b,incorrect\n";
        const BarFigure byListener = makeListeningFigures(analyzeCsvFiles({onePair})).proportions;
        QCOMPARE(byListener.groups, (std::vector<std::string>{"All listeners", "ann"}));
        QCOMPARE(byListener.series.at(0).bars.at(1).value, 0.5);
        const BarFigure byPair = makeListeningFigures(analyzeCsvFiles({onePair + "ann,p3,a,c,correct\n"})).proportions;
        QCOMPARE(byPair.groups, (std::vector<std::string>{"a and b", "a and c"}));
    }

    void reportEscapesCommentsAndNames() {
        const test::TemporaryDirectory scratch;
        const ListeningAnalysis analysis =
            analyzeCsvFiles({mushraHeader + "t,u,i,-5 dB <b>,50,1,\"=1+1, <script>alert(\"\"x\"\")</script>\"\n"});
        exportListeningReport(analysis, scratch / "report");
        const auto readReportFile = [&](const char* name) { return readFile(scratch / "report" / name, 1'000'000); };
        VERIFY_CONTAINS(readReportFile("report.html"), "&lt;script&gt;alert(&quot;x&quot;)");
        QVERIFY(!readReportFile("report.html").contains("<script") && !readReportFile("quality.svg").contains("<b>"));
        VERIFY_CONTAINS(readReportFile("comments.csv"), "\"'=1+1");
        VERIFY_CONTAINS(readReportFile("answers.csv"), "\"'=1+1");
        const ResponseRecord reread = readResponses(scratch / "report" / "answers.csv").records.at(0);
        QCOMPARE(reread.condition, "-5 dB <b>");
        QCOMPARE(reread.comment, analysis.responses.records[0].comment);
        VERIFY_CONTAINS(captureErrorMessage([&] { exportListeningReport(analysis, scratch / "report"); }),
                        "already exists");
    }

    void corruptFilesYieldResultOrError() {
        const std::array<std::string, 2> clean = {
            makeMushraCsv(2, 2, {"reference"}, [](int l, int i, int) { return 95 + l + i; }).toStdString(),
            "trial_id,stimuli_rating,stimuli\ni#1,first,a | b\ni#2,neither,b | c\ni#3,second,a | c\ni#1,second,a | "
            "b\n"};
        Random random(1);
        int successCount = 0;
        for (int iteration = 0; iteration < 600; ++iteration) {
            std::string text = clean.at(iteration % 2);
            for (auto editCount = 1 + random.nextInt(3); editCount > 0; --editCount) {
                text.replace(random.nextInt(std::ssize(text)), random.nextInt(4), 1,
                             std::string_view(",;\"\n\r0-e |#\xC3")[random.nextInt(12)]);
            }
            const std::string message =
                captureErrorMessage([&] { formatAnalysisText(analyzeResponses({parseResponses(text)})); });
            successCount += message == "no error" ? 1 : 0;
        }
        QVERIFY(successCount > 20 && successCount < 580);
    }
};

SUNDER_REGISTER_TEST(ListeningAnalysisTest)
#include "listening_analysis_test.moc"
