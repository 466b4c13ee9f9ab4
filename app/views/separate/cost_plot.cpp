#include "app/views/separate/cost_plot.h"

#include "widgets/text.h"

namespace sunder {
namespace {

/// CRE's objective: the self-reconstruction error minus λ times the cross-reconstruction error.
Curve makeCostCurve(Source source, const TrainedDictionary& dictionary, const Settings& settings) {
    const double lambda = makeTrainingConfig(settings).getSourceWeight(source);
    Curve curve{.name = source == Source::Speech ? CostPlot::tr("Speech") : CostPlot::tr("Noise"),
                .color = getThemedColor(source)};
    curve.points.reserve(dictionary.history.size());
    for (int iteration = 1; const ReconstructionErrors& errors : dictionary.history) {
        curve.points.emplace_back(iteration++, errors.selfError - lambda * errors.crossError);
    }
    return curve;
}

} // namespace

CostPlot::CostPlot() : CurvePlot(tr("Training cost")) {
    setObjectName("cost");
    setToolTip(tr("The KL error on its own source, minus λ times that on the other source, for each dictionary. "
                  "With λ above 0 it has no lower bound."));
}

void CostPlot::showTraining(const Session& session) {
    const TrainingProgress* progress = session.trainingProgress();
    const ModelPtr& model = session.snapshot()->model;
    const bool preview = progress == nullptr && session.snapshot()->request.quality == Quality::Preview;
    setTitle(preview ? tr("Training cost (preview)") : tr("Training cost"));
    setExportDisabledReason(progress != nullptr || preview ? tr("Wait until the training is finished.") : QString());

    const MethodDescriptor& method = getMethod((model ? model->settings : session.document().settings()).method);
    if (method.isPretrained()) {
        setHint(tr("The loss falls here if the model adapts to a noise."));
    } else {
        setHint(method.needsTrainingAudio()
                    ? tr("The cost falls here during training.")
                    : tr("%1 needs no training, so it has no cost.").arg(toQString(method.label)));
    }

    const auto show = [this](const auto& training, const Settings& settings) {
        if (training.refinement.empty()) {
            showErrors(training.speech, training.noise, settings);
        } else {
            showLosses(training.refinement, settings);
        }
    };
    if (progress != nullptr) {
        show(*progress, session.document().settings());
    } else if (model && (method.needsTrainingAudio() || !session.snapshot()->training.noise.empty())) {
        show(*model, model->settings);
    } else {
        clear();
    }
}

void CostPlot::showErrors(const TrainedDictionary& speech, const TrainedDictionary& noise, const Settings& settings) {
    const TrainingConfig config = makeTrainingConfig(settings);
    const bool hasCrossTerm = config.getSourceWeight(Source::Speech) > 0 || config.getSourceWeight(Source::Noise) > 0;
    setAxes({.label = tr("Iteration"), .range = Extent{0, static_cast<double>(settings.iterations)}},
            {.label = hasCrossTerm ? tr("Cost") : tr("KL")});
    std::vector curves{makeCostCurve(Source::Speech, speech, settings), makeCostCurve(Source::Noise, noise, settings)};
    std::erase_if(curves, [](const Curve& curve) { return curve.points.empty(); });
    setCurves(std::move(curves));
}

void CostPlot::showLosses(const std::vector<RefinementLoss>& losses, const Settings& settings) {
    const auto* adaptingTrainer = std::get_if<AdaptingTrainer>(&getMethod(settings.method).trainer);
    const bool isAdaptation = adaptingTrainer != nullptr;
    const double stepCount =
        getParameter(isAdaptation ? adaptingTrainer->stepCountKey : "refinement_steps").get(settings);
    Curve training{.name = tr("Training"), .color = getThemedColor(settings.method)};
    Curve validation{
        .name = tr("Validation"), .color = getThemedColor(ColorRole::Mixture), .line = Curve::Line::Dashed};
    for (const RefinementLoss& loss : losses) {
        training.points.emplace_back(loss.step, loss.training);
        validation.points.emplace_back(loss.step, loss.validation);
    }
    setAxes({.label = isAdaptation ? tr("Adaptation step") : tr("Refinement step"), .range = Extent{0, stepCount}},
            {.label = tr("Loss"), .unit = isAdaptation ? "" : "dB"});
    setCurves({training, validation});
}

} // namespace sunder
