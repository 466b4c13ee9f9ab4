#include "app/views/errors/error_curves_page.h"

#include "app/views/errors/reconstruction_page.h"
#include "core/features/analysis/bases.h"
#include "widgets/controls/parameter_control.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/text.h"

#include <QGridLayout>

namespace sunder {
namespace {

/// The curves of held-out audio are dashed.
std::vector<Curve> makeErrorCurves(const std::vector<ErrorPoint>& points, Curve::Marker marker) {
    std::vector<Curve> curves{
        {ErrorCurvesPage::tr("Own"), getThemedColor(ColorRole::SelfError)},
        {ErrorCurvesPage::tr("Cross"), getThemedColor(ColorRole::CrossError)},
        {ErrorCurvesPage::tr("Own, held out"), getThemedColor(ColorRole::SelfError), {}, Curve::Line::Dashed},
        {ErrorCurvesPage::tr("Cross, held out"), getThemedColor(ColorRole::CrossError), {}, Curve::Line::Dashed}};
    for (const ErrorPoint& point : points) {
        curves[0].points.emplace_back(point.x, point.training.selfError);
        curves[1].points.emplace_back(point.x, point.training.crossError);
        if (point.heldOut) {
            curves[2].points.emplace_back(point.x, point.heldOut->selfError);
            curves[3].points.emplace_back(point.x, point.heldOut->crossError);
        }
    }
    curves[0].marker = curves[1].marker = marker;
    std::erase_if(curves, [](const Curve& curve) { return curve.points.empty(); });
    return curves;
}

void showErrorCurves(const PerSource<CurvePlot*>& plots, const ErrorCurves& curves) {
    for (const Source source : bothSources) {
        plots[source]->setCurves(makeErrorCurves(curves[source], Curve::Marker::Dot));
        plots[source]->setExportDisabledReason({});
    }
}

PlotAxis makeErrorAxis() {
    return {.label = ErrorCurvesPage::tr("Relative KL error"), .logarithmic = true};
}

} // namespace

ErrorCurvesPage::ErrorCurvesPage(const ViewContext& context) : AnalysisPage(context), progress_(new ProgressStrip) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(6, 6, 6, 6);
    grid->addWidget(progress_, 0, 0, 1, 2);
    progress_->setObjectName("errors.progress");
    for (const Source source : bothSources) {
        const QString key = source == Source::Speech ? "speech" : "noise";
        byIteration_[source] = new CurvePlot(tr("%1 dictionary, by iteration").arg(getSourceLabel(source)));
        byIteration_[source]->setObjectName("errors.iteration." + key);
        byIteration_[source]->setHint(tr("Add training speech and noise."));
        byIteration_[source]->setAxes({.label = tr("Iteration"), .logarithmic = true}, makeErrorAxis());
        byWeight_[source] = new CurvePlot({});
        byWeight_[source]->setObjectName("errors.weight." + key);
        connect(byWeight_[source], &CurvePlot::picked, this,
                [this, source](int /*curve*/, int point) { applyWeight(source, point); });
        grid->addWidget(byIteration_[source], 1, static_cast<int>(source));
        grid->addWidget(byWeight_[source], 2, static_cast<int>(source));
    }
    connect(&runner(), &JobRunner::progressed, this, [this](const QString& /*activity*/, double fraction) {
        progress_->showProgress(tr("Training for the curves"), fraction);
    });
    connect(&runner(), &JobRunner::failed, this, [this] { progress_->showIdle(tr("Failed."), tr("Try again")); });
    connect(progress_, &ProgressStrip::cancelled, this, [this] {
        runner().cancel();
        progress_->showIdle(tr("Cancelled."), tr("Resume"));
    });
    connect(progress_, &ProgressStrip::resumed, this, &ErrorCurvesPage::reanalyze);
    refreshOn(session(), &Session::trainingProgressChanged, [this] {
        if (const TrainingProgress* live = session().trainingProgress()) {
            showHistories({&live->speech, &live->noise});
        }
    });
}

void ErrorCurvesPage::showAxes(const Settings& settings) {
    const PerSource<TuningAxis> axes = getWeightAxes(settings);
    for (const Source source : bothSources) {
        const Parameter& weight = getParameter(axes[source].key);
        CurvePlot& plot = *byWeight_[source];
        const QString title = tr("%1 dictionary, by %2").arg(getSourceLabel(source), getParameterShortName(weight));
        if (title != plot.title()) {
            plot.clear();
        }
        plot.setTitle(title);
        plot.setAxes({.label = getParameterShortName(weight), .logarithmic = weight.logarithmic}, makeErrorAxis());
        const double current = getMethod(settings.method).usesParameter(weight.key) ? weight.get(settings) : 0;
        plot.setGuides({{Qt::Vertical, current, tr("now"), getThemedColor(ColorRole::Current), true}});
    }
}

void ErrorCurvesPage::showHistories(const PerSource<const TrainedDictionary*>& dictionaries) {
    for (const Source source : bothSources) {
        std::vector<ErrorPoint> points;
        points.reserve(dictionaries[source]->history.size());
        for (const ReconstructionErrors& errors : dictionaries[source]->history) {
            points.push_back({.x = static_cast<double>(points.size() + 1), .training = errors});
        }
        if (!points.empty()) {
            byIteration_[source]->setCurves(makeErrorCurves(points, Curve::Marker::None));
        }
    }
}

void ErrorCurvesPage::analyze(const SnapshotPtr& snapshot) {
    const bool isPretrained = snapshot->model && getMethod(snapshot->model->settings.method).isPretrained();
    const bool canTrain = !isPretrained && !snapshot->training.speech.empty();
    const QString unavailableHint =
        isPretrained ? tr("Choose a method that trains its dictionaries.") : tr("Add training speech and noise.");
    showAxes(snapshot->model ? snapshot->model->settings : snapshot->request.settings);
    progress_->showIdle();
    for (const Source source : bothSources) {
        byIteration_[source]->clear();
        byIteration_[source]->setHint(unavailableHint);
        byWeight_[source]->setHint(canTrain ? tr("Training at each value…") : unavailableHint);
        if (!canTrain) {
            byWeight_[source]->clear();
        }
    }
    if (!hasDictionaryModel(*snapshot)) {
        return;
    }
    if (isPretrained) {
        progress_->showIdle(tr("A built-in model has no iterations and no λ, so it has no such curves."));
        return;
    }
    showHistories({&snapshot->model->speech, &snapshot->model->noise});
    updateExportAvailability(*this, *snapshot);
    if (snapshot->request.quality == Quality::Preview) {
        progress_->showIdle(tr("Preview. The curves are measured once the full result is there."));
    } else if (canTrain) {
        startMeasuring(snapshot);
    } else {
        progress_->showIdle(tr("The errors that the model recorded while it was trained."));
    }
}

void ErrorCurvesPage::startMeasuring(const SnapshotPtr& snapshot) {
    runner().start(
        [this, &pipeline = session().pipeline(), snapshot](const TaskContext& taskContext,
                                                           const JobRunner::Post& post) {
            const HeldOutAudio heldOut = loadHeldOutAudio(pipeline, *snapshot, taskContext.withoutProgress());
            const ErrorCurveInput input{snapshot->training, heldOut.audio, snapshot->request.settings};
            post([this, curves = computeErrorsByIteration(pipeline, input, taskContext.makeSubrange(0, 0.15))] {
                showErrorCurves(byIteration_, curves);
            });
            computeErrorsByWeight(
                pipeline, input,
                [&](const ErrorCurves& curves) { post([this, curves] { showErrorCurves(byWeight_, curves); }); },
                taskContext.makeSubrange(0.15, 1));
            return heldOut.kind;
        },
        [this, method = snapshot->request.settings.method](HeldOutAudio::Kind kind) {
            const QString heldOut = kind == HeldOutAudio::Kind::None
                                        ? tr("Add validation audio to see held-out errors.")
                                        : tr("Held out: the %1.").arg(getHeldOutAudioLabel(kind));
            const Method initialMethod = getMethod(method).getInitialMethod();
            const QString initialization =
                tr("These are the errors of the %1 initialization. ").arg(toQString(getMethod(initialMethod).label));
            progress_->showIdle((initialMethod == method ? QString() : initialization) + heldOut +
                                tr(" Click a point below to use its value."));
        });
}

void ErrorCurvesPage::applyWeight(Source source, int point) {
    Settings settings = session().document().settings();
    const PerSource<TuningAxis> axes = getWeightAxes(settings);
    const TuningAxis& axis = axes[source];
    if (!getMethod(settings.method).usesParameter(axis.key)) {
        // Standard is CRE with both weights at 0.
        settings = selectMethod(settings, Method::Cre);
        settings.lambdaS = settings.lambdaN = 0;
    }
    const Parameter& weight = getParameter(axis.key);
    weight.set(settings, axis.values[point]);
    session().document().setSettings(settings, tr("Set %1").arg(getParameterShortName(weight)));
}

} // namespace sunder
