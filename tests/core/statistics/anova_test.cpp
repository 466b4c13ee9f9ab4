#include "core/statistics/anova.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <array>

// Every rating here is synthetic. F and the uncorrected p are those of statsmodels 0.15.0 (AnovaRM) and of pingouin
// 0.7.0 (rm_anova). Partial eta squared, both epsilons and the Greenhouse-Geisser p are pingouin's. The Huynh-Feldt p
// is SciPy's F distribution at pingouin's epsilon.

using namespace sunder;

namespace {

std::vector<std::vector<double>> makeAnovaRatings(int listenerCount, int conditionCount, int itemCount) {
    std::vector<std::vector<double>> ratings(listenerCount);
    for (int l = 0; l < listenerCount; ++l) {
        for (int c = 0; c < conditionCount; ++c) {
            for (int i = 0; i < itemCount; ++i) {
                ratings[l].push_back(20 + 3 * c + i * c % 4 +
                                     (l * 17 + i * 29 + c * l * 11 + i * c * 5 + l * l * i * 7) % 31 + c * c * (l % 3));
            }
        }
    }
    return ratings;
}

/// `expected` has F, p, partial eta squared, then epsilon and p of Greenhouse-Geisser and of Huynh-Feldt.
void verifyAnovaEffect(const AnovaEffect& e, const std::array<double, 7>& expected) {
    const std::array actual = {e.f,
                               e.p,
                               e.partialEtaSquared,
                               e.greenhouseGeisser.epsilon,
                               e.greenhouseGeisser.p,
                               e.huynhFeldt.epsilon,
                               e.huynhFeldt.p};
    for (std::size_t index = 0; index < actual.size(); ++index) {
        VERIFY_NEAR(actual[index], expected[index], 1e-11 + 1e-8 * expected[index]);
    }
}

} // namespace

class AnovaTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void twoFactorsMatchPingouinAndStatsmodels() {
        const std::vector<AnovaEffect> effects = computeRepeatedMeasuresAnova(makeAnovaRatings(14, 4, 3), 4, 3);
        QCOMPARE(effects.size(), 3U);
        QCOMPARE(effects[2].degreesOfFreedom, 6);
        QCOMPARE(effects[2].errorDegreesOfFreedom, 78);
        VERIFY_NEAR(effects[0].sumOfSquares, 7609.636904761907, 1e-7);
        VERIFY_NEAR(effects[1].sumOfSquares, 209.440476190477, 1e-7);
        verifyAnovaEffect(effects[0], {24.914358913626, 3.591e-9, 0.657121988278, 0.779448638298, 1.38544e-7,
                                       0.960977929665, 6.842592338e-9});
        verifyAnovaEffect(effects[1], {1.140460055550, 0.335148722805, 0.080652259620, 0.858861924634, 0.329979015594,
                                       0.977113731094, 0.334416752934});
        verifyAnovaEffect(effects[2], {1.235813550916, 0.297292946248, 0.086810180991, 0.705964907088, 0.306244255234,
                                       1, 0.297292946248});
    }

    void singularCovarianceMatchesPingouin() {
        verifyAnovaEffect(computeRepeatedMeasuresAnova(makeAnovaRatings(5, 4, 3), 4, 3).at(2),
                          {2.501907734998, 0.050456933951, 0.384795945585, 0.345047923323, 0.140477733744,
                           0.721302428256, 0.076882088268});
    }

    void oneFactorMatchesPingouinAndStatsmodels() {
        const std::vector<AnovaEffect> effects = computeRepeatedMeasuresAnova(makeAnovaRatings(8, 4, 1), 4, 1);
        QCOMPARE(effects.size(), 1U);
        verifyAnovaEffect(effects[0], {7.688254342067, 0.001186224569, 0.523428731762, 0.589522010019, 0.008038919075,
                                       0.774072546217, 0.003375340007});
    }

    void largeInteractionHasEpsilonWithinItsBounds() {
        const AnovaEffect effect = computeRepeatedMeasuresAnova(makeAnovaRatings(20, 100, 100), 100, 100).at(2);
        QCOMPARE(effect.degreesOfFreedom, 9801);
        // The covariance matrix of 20 subjects has a rank of at most 19.
        QVERIFY(effect.greenhouseGeisser.epsilon > 1.0 / 9801 && effect.greenhouseGeisser.epsilon <= 19.0 / 9801);
    }

    void degenerateDesignsHaveDefinedResults() {
        VERIFY_NEAR(computeRepeatedMeasuresAnova(makeAnovaRatings(2, 3, 2), 3, 2).at(0).huynhFeldt.epsilon, 0.5, 1e-12);
        const std::vector<std::vector<double>> shifted = {{0.1, 0.7, 0.2}, {1.1, 1.7, 1.2}, {7.1, 7.7, 7.2}};
        QVERIFY(std::isnan(computeRepeatedMeasuresAnova(shifted, 3, 1).at(0).f));
        VERIFY_CONTAINS(test::captureErrorMessage([&] { computeRepeatedMeasuresAnova(shifted, 2, 2); }),
                        "has 3 values");
        VERIFY_CONTAINS(
            test::captureErrorMessage([] { computeRepeatedMeasuresAnova(makeAnovaRatings(1, 2, 2), 2, 2); }),
            "at least 2 subjects");
    }
};

SUNDER_REGISTER_TEST(AnovaTest)
#include "anova_test.moc"
