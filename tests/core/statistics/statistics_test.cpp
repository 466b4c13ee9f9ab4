#include "core/base/random.h"
#include "core/statistics/statistics.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <vector>

using namespace sunder;
using namespace sunder::test;

class StatisticsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void quantilesMatchNumpy() {
        const std::vector<double> values{7, 1, 4, 10, 2};
        QCOMPARE(computeQuantile(values, 0), 1.0);
        QCOMPARE(computeQuantile(values, 0.3), 2.4);
        QCOMPARE(computeMedian(values), 4.0);
        QCOMPARE(computeQuantile(values, 1), 10.0);
        QVERIFY(std::isnan(computeMean({})) && std::isnan(computeBootstrapInterval(std::vector<double>{1}, 1).low));
    }

    void bootstrapApproximatesNormalInterval() {
        std::vector<double> values(400, 1);
        std::ranges::fill_n(values.begin(), 200, -1); // a standard error of exactly 0.05
        const Interval interval = computeBootstrapInterval(values, 1);
        QCOMPARE(interval.value, 0.0);
        VERIFY_NEAR(interval.low, -0.098, 0.008);
        VERIFY_NEAR(interval.high, 0.098, 0.008);
    }

    void crossedIntervalMatchesScipy() {
        // scipy.stats.ttest_1samp(row, 0).confidence_interval()
        const std::vector<std::vector<double>> oneRow{{7, 1, 4, 10, 2}};
        VERIFY_NEAR(computeCrossedMeanInterval(oneRow).low, 0.2041655886, 1e-8);
        VERIFY_NEAR(computeCrossedMeanInterval(oneRow).high, 9.3958344114, 1e-8);
        VERIFY_NEAR(computeCrossedMeanInterval(oneRow, 0.999).high, 19.0525851586, 1e-7);
        // numpy.hypot of the half widths of scipy.stats.t.interval for the row means and the column means
        const std::vector<std::vector<double>> threeRows{{7, 1, 4, 10}, {8, 3, 4, 12}, {6, 1, 2, 9}};
        VERIFY_NEAR(computeCrossedMeanInterval(threeRows).low, -1.1841373114, 1e-8);
        VERIFY_NEAR(computeCrossedMeanInterval(threeRows).high, 12.3508039781, 1e-8);

        const Interval oneColumn = computeCrossedMeanInterval(std::vector<std::vector<double>>{{1.0}, {4.0}});
        QCOMPARE(oneColumn.value, 2.5);
        QVERIFY(std::isnan(oneColumn.low) && std::isnan(oneColumn.high));
        QVERIFY(std::isnan(computeCrossedMeanInterval({}).value));
    }

    void crossedIntervalCoversTheMean() {
        struct Design {
            std::size_t rowCount, columnCount;
            double rowDeviation, columnDeviation, maxCoverage;
        };
        constexpr int trialCount = 4000; // the coverage has a standard error of 0.0034
        Random random(1);
        for (const Design design : {Design{1, 2, 0, 1, 0.965}, Design{1, 8, 0, 1, 0.965}, Design{2, 2, 1, 1, 0.999},
                                    Design{3, 8, 3, 0, 0.967}, Design{5, 5, 1, 1, 0.99}}) {
            int coveredCount = 0;
            for (int trial = 0; trial < trialCount; ++trial) {
                std::vector<double> columnEffects(design.columnCount);
                std::ranges::generate(columnEffects, [&] { return design.columnDeviation * random.nextNormal(); });
                std::vector rows(design.rowCount, columnEffects);
                for (std::vector<double>& row : rows) {
                    const double rowEffect = design.rowDeviation * random.nextNormal();
                    std::ranges::for_each(row, [&](double& value) { value += rowEffect + 0.5 * random.nextNormal(); });
                }
                const Interval interval = computeCrossedMeanInterval(rows);
                coveredCount += interval.low <= 0 && interval.high >= 0 ? 1 : 0;
            }
            QCOMPARE_GE(static_cast<double>(coveredCount) / trialCount, 0.935);
            QCOMPARE_LE(static_cast<double>(coveredCount) / trialCount, design.maxCoverage);
        }
    }
};

SUNDER_REGISTER_TEST(StatisticsTest)
#include "statistics_test.moc"
