#include "core/pipeline/tuning_comparison.h"

#include "core/base/error.h"
#include "core/model/presets.h"

#include <algorithm>
#include <utility>
#include <variant>

namespace sunder {
namespace {

Settings resetComparedParameters(Settings settings) {
    const Settings& preset = findBasePreset(settings).settings;
    const auto resetAxis = [&](const TuningAxis& axis) {
        getParameter(axis.key).set(settings, getParameter(axis.key).get(preset));
    };
    for (const MethodDescriptor& method : getMethods()) {
        std::ranges::for_each(method.tuningAxes, resetAxis);
        if (method.isOracle()) {
            resetAxis(method.fallbackAxis);
        }
    }
    return settings;
}

/// Empty if `request` gives a separation.
std::string findComparisonSkipReason(const Request& request) {
    const RequiredInputs missing = request.findMissingInputs();
    if (!request.inputs.hasMixtureInputs()) {
        return "needs a recording, or test speech and noise";
    }
    if (missing.speech) {
        return missing.noise ? "needs training speech and noise" : "needs training speech";
    }
    if (missing.noise) {
        return "needs training noise";
    }
    return missing.cleanReference ? "needs the recording's clean speech" : "";
}

} // namespace

ComparisonPlan planMethodComparison(const Request& request) {
    Request methodRequest{.inputs = request.inputs};
    methodRequest.inputs.model.reset();
    const Settings sharedSettings = resetComparedParameters(request.settings);
    ComparisonPlan plan;
    for (const MethodDescriptor& method : getMethods()) {
        methodRequest.settings = selectMethod(sharedSettings, method.method);
        if (std::string reason = findComparisonSkipReason(methodRequest); reason.empty()) {
            plan.requests.push_back(methodRequest);
        } else {
            plan.skipped.push_back({method.method, std::move(reason)});
        }
    }
    std::ranges::stable_sort(plan.requests, {}, [](const Request& planned) {
        const MethodDescriptor& method = getMethod(planned.settings.method);
        return std::pair(planned.usesTrainingAudio(), std::holds_alternative<RefiningTrainer>(method.trainer) ||
                                                          (method.isPretrained() && planned.usesTrainingAudio()));
    });
    return plan;
}

TunedRequest tuneComparedMethod(Pipeline& pipeline, Request request, const ComparisonTuning& tuning,
                                const TaskContext& taskContext) {
    if (getMethod(request.settings.method).tuningAxes.empty()) {
        return {std::move(request)};
    }
    const Inputs inputs = selectTuningInputs(request.inputs, request.settings.method);
    if (const std::string sources = findMissingTuningSources(inputs); !sources.empty()) {
        return {std::move(request), "there is no validation or training " + sources};
    }
    TuningSet set;
    try {
        set = loadTuningSet(pipeline, inputs, request.settings, taskContext.withoutProgress());
    } catch (const Error& error) {
        return {std::move(request), error.what()};
    }
    const Sweep sweep = runGridSearch(pipeline, set,
                                      {.settings = request.settings,
                                       .axes = getSweepAxes(request.settings),
                                       .scoreSet = findCheapestScoreSet(tuning.metric),
                                       .seedCount = tuning.seedCount},
                                      taskContext);
    request.settings = sweep.findBestPoint(tuning.metric).settings;
    return {std::move(request)};
}

} // namespace sunder
