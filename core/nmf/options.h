#pragma once

#include <cstdint>
#include <vector>

namespace sunder {

enum class Source { Speech, Noise };

enum class Solver {
    Full,     ///< one W update per pass over the frames, as in the paper
    MiniBatch ///< one W update per batch of shuffled frames
};

/// The precision of the operands of matrix products. Sums, dictionaries and activations are always float32.
enum class Precision {
    Fastest, ///< bfloat16 if the CPU has the bfloat16 dot product instruction, otherwise float32
    Float32
};

/// Returns whether `precision` selects bfloat16 on this CPU.
bool usesBfloat16(Precision precision);

struct TrainingOptions {
    int rank = 128;
    int iterations = 100;
    double sparsity = 0;
    std::uint32_t seed = 1;
    Solver solver = Solver::Full;
    Precision precision = Precision::Float32;
};

struct InferenceOptions {
    int iterations = 30;
    double sparsity = 0;
    std::uint32_t seed = 1;
    Precision precision = Precision::Float32;
    std::vector<float> basisPenalties; ///< one sparsity weight per basis; overrides `sparsity` unless empty
};

} // namespace sunder
