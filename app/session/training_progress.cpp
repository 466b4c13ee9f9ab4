#include "app/session/training_progress.h"

#include "app/session/throttle.h"

#include <memory>
#include <mutex>

namespace sunder {
namespace {

struct ProgressAccumulator {
    std::function<void(TrainingProgress)> publish;
    std::mutex mutex;
    TrainingProgress training;
    Throttle throttle{std::chrono::milliseconds(100)};

    void record(const std::function<void(TrainingProgress&)>& update) {
        const std::scoped_lock lock(mutex);
        update(training);
        if (throttle.isDue()) {
            publish(training);
        }
    }
};

} // namespace

TrainingObserver makeProgressObserver(std::function<void(TrainingProgress)> publish) {
    const auto accumulator = std::make_shared<ProgressAccumulator>();
    accumulator->publish = std::move(publish);
    const auto onIteration = [accumulator](Source source, int iteration, const ReconstructionErrors& errors,
                                           const Matrix& bases) {
        accumulator->record([&](TrainingProgress& training) {
            TrainedDictionary& dictionary = source == Source::Speech ? training.speech : training.noise;
            dictionary.bases = bases;
            dictionary.history.resize(iteration, errors);
            dictionary.history.back() = errors;
        });
    };
    const auto onRefinement = [accumulator](const RefinementLoss& loss) {
        accumulator->record([&](TrainingProgress& training) { training.refinement.push_back(loss); });
    };
    return {.onIteration = onIteration, .onRefinement = onRefinement};
}

} // namespace sunder
