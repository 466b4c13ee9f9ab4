// The Pipeline's stages for a request with an external system.

#include "core/pipeline/cache_keys.h"
#include "core/pipeline/pipeline.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

/// The file's name below its last two directories, its last directory and none, for corpora with subdirectories.
std::vector<std::string> listItemNames(const Inputs& inputs) {
    const std::filesystem::path& file = (inputs.mixture ? inputs.mixture : inputs.testSpeech)->path;
    const std::filesystem::path belowParent = file.parent_path().filename() / file.filename();
    return {file.parent_path().parent_path().filename() / belowParent, belowParent, file.filename()};
}

} // namespace

std::shared_ptr<const SystemOutput> Pipeline::computeSystemOutput(const Request& request, const Mixture& mixture,
                                                                  const TaskContext& taskContext) {
    const ExternalSystem& system = request.system.value();
    validate(system);
    if (system.isCommand()) {
        return cache_.get<SystemOutput>(
            makeCacheKey(system.command, computeSystemFingerprint(system), mixture.id),
            [&] { return systemRunner_.computeOutput(system, mixture, {}, taskContext); },
            [](const SystemOutput& output) { return getByteSize(output.samples); });
    }
    const std::vector<std::string> names =
        request.inputs.hasMixtureInputs() ? listItemNames(request.inputs) : std::vector{mixture.name};
    const std::optional<AudioFileRef>& recording = request.inputs.mixture;
    if (!recording || !recording->range) {
        return std::make_shared<const SystemOutput>(systemRunner_.computeOutput(system, mixture, names, taskContext));
    }
    // The system's file covers the whole recording.
    const MixturePtr whole = makeRecordedMixture(*loadClip({recording->path}, mixture.rateHz, taskContext));
    SystemOutput output = systemRunner_.computeOutput(system, *whole, names, taskContext.withoutProgress());
    const Index first =
        std::min<Index>(std::llround(recording->range->startSeconds * mixture.rateHz), output.samples.size());
    const Index count = std::min(mixture.samples.size(), output.samples.size() - first);
    Signal segment = Signal::Zero(mixture.samples.size());
    segment.head(count) = output.samples.segment(first, count);
    output.samples = std::move(segment);
    return std::make_shared<const SystemOutput>(std::move(output));
}

std::vector<std::string> Pipeline::addSystemSeparation(Snapshot& snapshot, const TaskContext& taskContext) {
    const Mixture& mixture = *snapshot.spectra->mixture;
    const auto output = computeSystemOutput(snapshot.request, mixture, taskContext);
    snapshot.separation = std::make_shared<const Separation>(
        analyzeSystemOutput(*snapshot.spectra, output->samples, output->lagSamples, taskContext.withoutProgress()));
    snapshot.unlimitedSeparation = snapshot.separation;
    snapshot.scores = mixture.score(output->samples, ScoreSet::All, taskContext.withoutProgress());
    return output->warnings;
}

} // namespace sunder
