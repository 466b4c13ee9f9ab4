#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace sunder {

enum class AnovaTerm { FirstFactor, SecondFactor, Interaction };

/// A correction for non-sphericity, which multiplies both degrees of freedom by `epsilon`.
struct SphericityCorrection {
    double epsilon = NAN;
    double p = NAN;
};

/// One within-subject effect, tested against its interaction with the subjects. If that has no variance, `f` and the
/// members after it are NaN.
struct AnovaEffect {
    AnovaTerm term = AnovaTerm::FirstFactor;
    int degreesOfFreedom = 0;
    int errorDegreesOfFreedom = 0;
    double sumOfSquares = 0;
    double errorSumOfSquares = 0;
    double f = NAN;
    double p = NAN; ///< assumes sphericity
    double partialEtaSquared = NAN;
    SphericityCorrection greenhouseGeisser;
    SphericityCorrection huynhFeldt; ///< `epsilon` is at most 1
};

/// The univariate ANOVA of a complete design with two crossed within-subject factors. Each of `subjects` has one finite
/// value per cell, at index `firstLevel * secondLevelCount + secondLevel`. Returns the effects with at least one degree
/// of freedom. For n subjects and c cells it takes O(n c min(n, c)) time and O(n c) memory.
/// Throws Error for fewer than two subjects, or if a subject has another number of values.
std::vector<AnovaEffect> computeRepeatedMeasuresAnova(std::span<const std::vector<double>> subjects,
                                                      int firstLevelCount, int secondLevelCount);

} // namespace sunder
