#pragma once

#include "core/base/task_context.h"
#include "core/methods/universal/segment_source.h"
#include "core/model/model.h"

namespace sunder::universal {

/// Named arrays, as an .npz file stores them.
using Arrays = std::map<std::string, Matrix>;

struct PretrainingOptions {
    int stepCount = 14000; ///< the length of the learning rate schedule
    std::uint32_t seed = 1;
};

/// Trains a Universal model from the start. The result depends only on the sources, the options and the instruction
/// set, and neither on the thread count nor on interruptions.
class Pretrainer {
public:
    /// Starts from sparse NMF if `checkpoint` is empty, and otherwise continues from a result of makeCheckpoint().
    /// Throws an Error that names an invalid array. The sources must outlive this object.
    Pretrainer(const SegmentSource& training, const SegmentSource& validation, const PretrainingOptions& options,
               const Arrays& checkpoint, const TaskContext& taskContext);
    Pretrainer(const Pretrainer&) = delete;
    Pretrainer& operator=(const Pretrainer&) = delete;
    ~Pretrainer();

    [[nodiscard]] int getCompletedStepCount() const;

    /// Runs one optimizer step, and returns the batch's mean loss.
    double runStep();

    /// The mean loss on the same validation mixtures in every call.
    double computeValidationLoss();

    /// The weights, the optimizer's state and the completed step count.
    [[nodiscard]] Arrays makeCheckpoint() const;

    /// A valid model with the current weights, which saveModel() accepts.
    [[nodiscard]] Model makeModel() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace sunder::universal
