#include "core/features/pretraining/pretraining_run.h"

#include "core/base/error.h"
#include "core/features/pretraining/corpus_source.h"
#include "core/io/model_file.h"

#include <chrono>
#include <cmath>
#include <format>
#include <optional>

namespace sunder::pretraining {
namespace {

constexpr const char* finalModelFileName = "universal.npz";
constexpr const char* lossesFileName = "losses.csv";

/// Returns nullopt if `directory` has no checkpoint files, and throws Error if none of them is readable.
std::optional<Checkpoint> loadNewestCheckpoint(const std::filesystem::path& directory, const RunObserver& observer) {
    const std::vector<std::filesystem::path> files = listCheckpointFiles(directory);
    for (const std::filesystem::path& file : files) {
        try {
            return loadCheckpoint(file);
        } catch (const Error& error) {
            observer.onWarning(error.what());
        }
    }
    if (!files.empty()) {
        throw Error(directory, "has no readable checkpoint; use another output directory");
    }
    return std::nullopt;
}

void validateResumeOptions(const RunState& state, const RunOptions& options) {
    if (state.options.seed != options.training.seed) {
        throw Error(options.outputDirectory,
                    std::format("was trained with seed {}, not {}; use that seed or another output directory",
                                state.options.seed, options.training.seed));
    }
    if (state.completedStepCount > options.training.stepCount) {
        throw Error(options.outputDirectory, std::format("has completed {} steps, so the step count cannot be {}",
                                                         state.completedStepCount, options.training.stepCount));
    }
}

/// Fails before the computation if the directory is not writable, or if a new run would replace existing results.
void prepareRunDirectory(const std::filesystem::path& directory, bool isResuming) {
    createDirectory(directory);
    for (const char* name : {finalModelFileName, lossesFileName}) {
        if (!isResuming && std::filesystem::exists(directory / name)) {
            throw Error(directory, std::format("contains {} but no checkpoint; use another output directory", name));
        }
        const AtomicFile uncommittedFile(directory / name, IfExists::Replace);
    }
}

void writeLossesCsv(const std::filesystem::path& directory, const std::vector<LossRecord>& losses) {
    std::string csv = "step,training_loss,validation_loss\n";
    for (const LossRecord& record : losses) {
        csv += std::format("{},{:.8g},{:.8g}\n", record.step, record.trainingLoss, record.validationLoss);
    }
    writeFile(directory / lossesFileName, csv, IfExists::Replace);
}

double requireFiniteLoss(double loss, std::string_view lossName, int step) {
    if (!std::isfinite(loss)) {
        throw Error(std::format("training diverged: the {} loss is {} at step {}", lossName, loss, step));
    }
    return loss;
}

/// The trainer sees a stop request only during initialization and validation. A step therefore always completes, and
/// the trainer's state is valid for a checkpoint whenever Cancelled is thrown.
class TrainingLoop {
public:
    TrainingLoop(const PretrainingCorpus& corpus, const RunOptions& options, const RunObserver& observer,
                 const TaskContext& taskContext)
        : options_(options), observer_(observer), taskContext_(taskContext),
          trainingSource_(makeSegmentSource(corpus.training)), validationSource_(makeSegmentSource(corpus.validation)) {
    }

    RunResult runFromCheckpoint(const Checkpoint& checkpoint) {
        state_ = checkpoint.state;
        savedStepCount_ = state_.completedStepCount;
        initializeTrainer(checkpoint.arrays);
        try {
            runSteps();
        } catch (const Cancelled&) {
            if (state_.completedStepCount > savedStepCount_) {
                writeCheckpoint();
                observer_.onNote(
                    std::format("Wrote a checkpoint at step {}. Run the same command to resume.", savedStepCount_));
            }
            throw;
        }
        const std::filesystem::path modelFile = options_.outputDirectory / finalModelFileName;
        writeLossesCsv(options_.outputDirectory, state_.losses);
        saveModel(trainer_->makeModel(), modelFile, IfExists::Replace);
        return {
            .modelFile = modelFile, .resumedStepCount = checkpoint.state.completedStepCount, .losses = state_.losses};
    }

private:
    [[nodiscard]] auto forwardStopRequests() {
        return std::stop_callback(taskContext_.stopToken, [this] { trainerStopSource_.request_stop(); });
    }

    void initializeTrainer(const universal::Arrays& arrays) {
        taskContext_.reportProgress("Initializing", 0);
        const auto stopCallback = forwardStopRequests();
        try {
            trainer_.emplace(trainingSource_, validationSource_, state_.options, arrays, trainerContext_);
        } catch (const Error& error) {
            if (arrays.empty()) {
                throw;
            }
            throw Error(makeStepPath(options_.outputDirectory, "checkpoint", savedStepCount_), error.what());
        }
    }

    void runSteps() {
        const int stepCount = state_.options.stepCount;
        while (true) {
            const int step = state_.completedStepCount;
            if (state_.countPendingSteps() > 0 && (step % options_.checkpointIntervalSteps == 0 || step == stepCount)) {
                finishInterval();
            }
            if (step >= stepCount) {
                return;
            }
            taskContext_.reportProgress("Training", static_cast<double>(step) / stepCount);
            const auto startTime = std::chrono::steady_clock::now();
            state_.pendingLossSum += requireFiniteLoss(trainer_->runStep(), "training", step + 1);
            ++state_.completedStepCount;
            stepDuration_ += std::chrono::steady_clock::now() - startTime;
        }
    }

    double computeValidationLoss() {
        const auto stopCallback = forwardStopRequests();
        return requireFiniteLoss(trainer_->computeValidationLoss(), "validation", state_.completedStepCount);
    }

    void finishInterval() {
        const int step = state_.completedStepCount;
        const double stepsPerSecond = step > savedStepCount_ ? (step - savedStepCount_) / stepDuration_.count() : 0;
        const LossRecord record{.step = step,
                                .trainingLoss = state_.pendingLossSum / state_.countPendingSteps(),
                                .validationLoss = computeValidationLoss()};
        state_.losses.push_back(record);
        state_.pendingLossSum = 0;
        stepDuration_ = {};
        // The model is written first, because a resumed run does not repeat an interval that has a checkpoint.
        saveModel(trainer_->makeModel(), makeStepPath(options_.outputDirectory, "model", step), IfExists::Replace);
        writeCheckpoint();
        writeLossesCsv(options_.outputDirectory, state_.losses);
        observer_.onInterval(record, stepsPerSecond);
    }

    void writeCheckpoint() {
        saveCheckpoint({.state = state_, .arrays = trainer_->makeCheckpoint()},
                       makeStepPath(options_.outputDirectory, "checkpoint", state_.completedStepCount));
        savedStepCount_ = state_.completedStepCount;
    }

    const RunOptions& options_;
    const RunObserver& observer_;
    const TaskContext& taskContext_;
    universal::SegmentSource trainingSource_;
    universal::SegmentSource validationSource_;
    std::stop_source trainerStopSource_;
    TaskContext trainerContext_{.stopToken = trainerStopSource_.get_token()};
    std::optional<universal::Pretrainer> trainer_;
    RunState state_;
    int savedStepCount_ = 0;
    std::chrono::duration<double> stepDuration_{}; ///< the total for the steps after savedStepCount_
};

std::string formatSplitDurations(std::string_view name, const CorpusSplit& split) {
    return std::format("{} audio in minutes: speech {:.1f}, noise {:.1f}, paired noise {:.1f}, music {:.1f}", name,
                       split.speech.getActiveSeconds() / 60, split.noise.getActiveSeconds() / 60,
                       split.pairedNoise.getActiveSeconds() / 60, split.music.getActiveSeconds() / 60);
}

} // namespace

RunResult runPretraining(const RunOptions& options, const RunObserver& observer, const TaskContext& taskContext) {
    if (options.training.stepCount < 1 || options.checkpointIntervalSteps < 1) {
        throw Error(std::format("the step count ({}) and the checkpoint interval ({}) must be at least 1",
                                options.training.stepCount, options.checkpointIntervalSteps));
    }
    std::optional<Checkpoint> checkpoint = loadNewestCheckpoint(options.outputDirectory, observer);
    if (checkpoint) {
        validateResumeOptions(checkpoint->state, options);
    }
    const PretrainingCorpus corpus = loadPretrainingCorpus(options.corpusDirectory, taskContext.makeSubrange(0, 0.001));
    if (checkpoint && checkpoint->state.corpusFingerprint != corpus.fingerprint) {
        throw Error(options.outputDirectory,
                    std::format("was trained on a corpus whose file names or lengths differ from those in {}; use that "
                                "corpus or another output directory",
                                options.corpusDirectory.string()));
    }
    prepareRunDirectory(options.outputDirectory, checkpoint.has_value());
    for (const std::string& warning : corpus.warnings) {
        observer.onWarning(warning);
    }
    observer.onNote(formatSplitDurations("Training", corpus.training));
    observer.onNote(formatSplitDurations("Validation", corpus.validation));
    if (checkpoint) {
        observer.onNote(std::format("Resuming after step {}", checkpoint->state.completedStepCount));
        if (checkpoint->state.options.stepCount != options.training.stepCount) {
            observer.onNote(std::format("The learning rate schedule changes from {} to {} steps",
                                        checkpoint->state.options.stepCount, options.training.stepCount));
        }
    } else {
        checkpoint = Checkpoint{.state = {.corpusFingerprint = corpus.fingerprint}};
    }
    checkpoint->state.options = options.training;
    const TaskContext trainingContext = taskContext.makeSubrange(0.001, 1);
    return TrainingLoop(corpus, options, observer, trainingContext).runFromCheckpoint(*checkpoint);
}

} // namespace sunder::pretraining
