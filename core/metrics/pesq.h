#pragma once

#include "core/metrics/scores.h"

#include <vector>

namespace sunder {

/// A PESQ scale. The scales differ by more than most methods do, so every column name includes the variant.
struct PesqVariant {
    std::string_view name;  ///< "p862.1", in flags
    std::string_view key;   ///< "pesq_p862_1", in files
    std::string_view label; ///< "PESQ (P.862.1)"
    double maxScore;
};

std::span<const PesqVariant> listPesqVariants();

/// Throws an Error that lists the valid names if `name` is unknown.
const PesqVariant& findPesqVariant(std::string_view name);

inline constexpr std::string_view noPesqReason =
    "no PESQ program was given (--pesq), and PESQ's licence keeps its code out of Sunder";

/// A PESQ program that the user supplies. Thread-safe.
struct PesqProgram {
    /// A shell command, or empty. Two paths are appended: the reference and the degraded signal, as 16 kHz 16-bit WAV.
    std::string command;
    /// The variant names of the scores on the program's last output line, in order.
    std::vector<std::string> variants;

    /// Throws Error unless `command` and `variants` are both set or both empty, and the variants are known and
    /// distinct.
    void validate() const;

    /// Returns one score per variant. If the program rejects the signals, the scores are undefined and hold its
    /// message. Throws Error if the program cannot be started, times out or is terminated by a signal.
    [[nodiscard]] std::vector<Score> score(const Signal& reference, const Signal& degraded, int rateHz,
                                           const TaskContext& taskContext = {}) const;

    /// Scores `speech` against itself. Throws Error unless that gives each variant's known maximum.
    void verify(const Signal& speech, int rateHz, const TaskContext& taskContext = {}) const;
};

} // namespace sunder
