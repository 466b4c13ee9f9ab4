#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sunder {

/// A finite value, or the reason why the score is undefined.
using Score = std::expected<double, std::string>;

struct Scores {
    Score sdr, sir, sar, siSdr, stoi, estoi;

    /// Returns scores that are all undefined because of `reason`.
    static Scores makeUndefined(const std::string& reason);
};

/// Returns whether `score` is below `unprocessedScore` by at least one unit of the last of `decimalCount` displayed
/// decimal places. Returns false if either is NaN. This is the rule for "worse than unprocessed".
bool isWorseScore(double score, double unprocessedScore, int decimalCount);

/// Describes a score for tables, flags and plots.
struct Metric {
    std::string_view key;   ///< "si_sdr"
    std::string_view label; ///< "SI-SDR"
    std::string_view unit;  ///< "dB", or empty
    std::string_view help;
    Score Scores::* member;

    /// Returns the number of decimal places that tables show.
    [[nodiscard]] int getDecimalCount() const { return unit.empty() ? 3 : 2; }

    /// Formats this metric's value in `scores` with getDecimalCount() decimals and no unit, or as a dash if it is
    /// undefined.
    [[nodiscard]] std::string format(const Scores& scores) const;

    /// Returns whether this metric is defined in both arguments and isWorseScore() holds. SAR is never worse: a mixture
    /// has no artifacts, so any processing lowers it.
    [[nodiscard]] bool isWorse(const Scores& scores, const Scores& unprocessed) const;
};

/// Returns one Metric per member of Scores, in declaration order.
std::span<const Metric> listMetrics();

/// Returns the element of listMetrics() for `member`.
const Metric& findMetric(Score Scores::* member);

/// Selects the scores to compute. The others are returned as undefined.
enum class ScoreSet {
    SdrOnly,      ///< SDR and SI-SDR
    EnergyRatios, ///< SDR, SI-SDR, SIR and SAR
    All
};

/// Returns the cheapest set that includes `member`.
ScoreSet findCheapestScoreSet(Score Scores::* member);

/// Scores estimates of one utterance. Data that depends only on the references is computed once, on first use.
/// Thread-safe.
class Scorer {
public:
    /// Without the noise reference, SIR and SAR are undefined.
    Scorer(Signal speech, std::optional<Signal> noise, int rateHz);
    ~Scorer();
    Scorer(const Scorer&) = delete;
    Scorer& operator=(const Scorer&) = delete;

    /// `estimate` must have the length of the references.
    [[nodiscard]] Scores score(const Signal& estimate, ScoreSet scoreSet = ScoreSet::All,
                               const TaskContext& taskContext = {}) const;

private:
    struct References;
    std::unique_ptr<References> references_;
};

} // namespace sunder
