#include "core/features/listening/report.h"
#include "core/io/files.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

#include <format>

// Every rating here is synthetic. The expected F is that of statsmodels 0.15.0 and pingouin 0.7.0.

using namespace sunder;
using namespace sunder::test;

class ListeningReportTest : public QObject {
    Q_OBJECT

    /// 14 listeners rate s0 to s3 and the reference on 3 items. Listener "careless" fails the screening, and "partial"
    /// has rated only the reference of one item.
    static ListeningAnalysis analyzeSyntheticRatings() {
        std::string csv = "session_uuid,trial_id,rating_stimulus,rating_score\npartial,i0,reference,100\n"
                          "careless,i0,reference,10\ncareless,i0,s0,100\n";
        for (int l = 0; l < 14; ++l) {
            for (int i = 0; i < 3; ++i) {
                csv += std::format("L{},i{},reference,100\n", l, i);
                for (int c = 0; c < 4; ++c) {
                    csv += std::format("L{},i{},s{},{}\n", l, i, c,
                                       20 + 3 * c + i * c % 4 +
                                           (l * 17 + i * 29 + c * l * 11 + i * c * 5 + l * l * i * 7) % 31 +
                                           c * c * (l % 3));
                }
            }
        }
        return analyzeResponses({parseResponses(csv)});
    }

    static std::string getFirstFinding(const std::string& csv) {
        return listListeningFindings(analyzeResponses({parseResponses(csv)})).at(0);
    }

private Q_SLOTS:
    void anovaOmitsExcludedAndIncompleteListeners() {
        const auto json = serializeAnalysis(analyzeSyntheticRatings());
        QCOMPARE(json["anova"]["listeners"].get<int>(), 14);
        QCOMPARE(json["anova"]["incomplete_listeners"].get<int>(), 1);
        QCOMPARE(json["anova"]["effects"]["condition"]["df"].get<int>(), 4);
        const auto& effects = json["anova_of_systems"]["effects"];
        VERIFY_NEAR(effects["condition"]["f"].get<double>(), 24.914358913626, 1e-9);
        VERIFY_NEAR(effects["item"]["f"].get<double>(), 1.140460055550, 1e-9);
        VERIFY_NEAR(effects["interaction"]["f"].get<double>(), 1.235813550916, 1e-9);
    }

    void missingAnovaHasReason() {
        const ListeningAnalysis analysis = analyzeResponses(
            {parseResponses("session_uuid,trial_id,rating_stimulus,rating_score\nu,i,a,5\nu,i,b,9\nv,i,a,7\n")});
        VERIFY_CONTAINS(serializeAnalysis(analysis)["anova"]["reason"].get<std::string>(), "the count is 1");
        VERIFY_CONTAINS(formatAnalysisText(analysis), "There is no ANOVA: it needs 2 listeners");
        VERIFY_CONTAINS(formatAnalysisText(analysis), "Its lead over a cannot be tested");
    }

    void everyFormatOpensWithFindings() {
        const ListeningAnalysis analysis = analyzeSyntheticRatings();
        const std::vector<std::string> findings = listListeningFindings(analysis);
        VERIFY_CONTAINS(std::string(findings.at(0)), "s3 has the highest mean of the systems, 53.6");
        VERIFY_CONTAINS(std::string(findings.at(0)), "Its lead is significant over s0, s1 and s2 (paired");
        VERIFY_CONTAINS(std::string(findings.at(1)),
                        "condition is significant (p = 6.8e-09, partial η² = 0.66), item is not");
        VERIFY_CONTAINS(std::string(findings.at(2)), "drops 1 of 16 listeners");
        const TemporaryDirectory scratch;
        exportListeningReport(analysis, scratch / "report");
        const std::string html = readFile(scratch / "report/report.html", 1'000'000);
        QVERIFY(html.find(findings[0]) < html.find("<table"));
        const std::string text = formatAnalysisText(analysis);
        QVERIFY(text.find(findings[0]) < text.find('|'));
        VERIFY_CONTAINS(std::string(text), "| Training data | not recorded |");
        QCOMPARE(serializeAnalysis(analysis).begin().key(), "findings");
    }

    void tablesShowItemsAndRatingsBeforeScreening() {
        const std::string text = formatAnalysisText(analyzeSyntheticRatings());
        VERIFY_CONTAINS(std::string(text), "| reference | 44 | 43 | 100.0 | 100.0 | 98.0 | 100.0 |");
        VERIFY_CONTAINS(std::string(text), "| i1 | 35.4 | 39.3 | 49.5 | 52.7 | 100.0 |");
    }

    void findingsCoverAbxAndPreference() {
        std::string abx = "session_uuid,trial_id,choice_reference,choice_non_reference,choice_answer\n";
        std::string preference = "session_uuid,trial_id,stimuli,stimuli_rating\n";
        for (int trial = 0; trial < 10; ++trial) {
            abx += std::format("u,i#{},a,b,{}\n", trial, trial < 8 ? "correct" : "incorrect");
            preference +=
                std::format("u,i{0}#1,a | b,second\nu,i{0}#2,b | c,{1}\n", trial, trial < 6 ? "first" : "second");
        }
        QCOMPARE(
            getFirstFinding(abx),
            "X was identified in 8 of 10 trials (p = 0.0547), which does not show that a and b can be told apart.");
        QCOMPARE(getFirstFinding(preference), "b has the highest share of wins, 80%. Its lead is significant over a, "
                                              "but not over c (binomial test, corrected).");
        VERIFY_CONTAINS(formatAnalysisText(analyzeResponses({parseResponses(abx)})), "| i | 0.80 |");
    }
};

SUNDER_REGISTER_TEST(ListeningReportTest)
#include "listening_report_test.moc"
