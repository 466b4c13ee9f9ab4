#include "app/views/bases/standard_comparison_page.h"

#include "core/model/method.h"
#include "widgets/text.h"

#include <QHBoxLayout>

namespace sunder {

StandardComparisonPage::StandardComparisonPage(const ViewContext& context, Subject subject)
    : AnalysisPage(context), subject_(subject) {
    const bool coherence = subject == Subject::Coherence;
    views_ = {new MatrixView(coherence ? tr("Coherence") : tr("Standard's speech dictionary")),
              new MatrixView(coherence ? tr("Standard's coherence") : tr("Standard's noise dictionary"))};
    views_[0]->setObjectName(coherence ? "bases.coherence" : "bases.standard.speech");
    views_[1]->setObjectName(coherence ? "bases.standard.coherence" : "bases.standard.noise");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    for (MatrixView* view : views_) {
        layout->addWidget(view);
    }
    if (coherence) {
        MatrixView::link({views_[0], views_[1]});
    }
}

void StandardComparisonPage::setBases(BasisAnalysisPtr bases) {
    bases_ = std::move(bases);
    reanalyze();
}

void StandardComparisonPage::showCoherence(MatrixView& view, Method method,
                                           const std::shared_ptr<const ArrangedBases>& bases) {
    view.setTitle(
        tr("%1: mean coherence %2").arg(toQString(getMethod(method).label)).arg(bases->meanCoherence, 0, 'f', 3));
    view.setHeatmap(makeCoherenceHeatmap({bases, &bases->coherence}));
}

void StandardComparisonPage::showStandard(const std::shared_ptr<const ArrangedBases>& standard) {
    if (subject_ == Subject::Coherence) {
        showCoherence(*views_[1], Method::Standard, standard);
        return;
    }
    for (const Source source : bothSources) {
        views_[static_cast<std::size_t>(source)]->setHeatmap(makeDictionaryHeatmap(
            {standard, &standard->bases[source]}, bases_->snapshot->model->settings.rateHz, bases_->axisLabel));
    }
}

// Uses bases_, which BasesView has already computed from the snapshot.
void StandardComparisonPage::analyze(const SnapshotPtr& /*snapshot*/) {
    const bool isPretrained = bases_ && getMethod(bases_->snapshot->model->settings.method).isPretrained();
    const bool canTrain = bases_ && !isPretrained && !bases_->snapshot->training.speech.empty();
    const QString unavailableHint = isPretrained ? tr("Standard cannot start from the seed of a built-in model.")
                                                 : tr("This needs training speech and noise, not only a model file.");
    for (MatrixView* view : views_) {
        view->setHint(canTrain ? tr("Training Standard from the same seed…") : unavailableHint);
        if (!canTrain) {
            view->clear();
        }
    }
    if (!bases_) {
        return;
    }
    updateExportAvailability(*this, *bases_->snapshot);
    if (subject_ == Subject::Coherence) {
        showCoherence(*views_[0], bases_->snapshot->model->settings.method, {bases_, &bases_->arranged});
    }
    if (canTrain) {
        runner().start(
            [&pipeline = session().pipeline(), bases = bases_](const TaskContext& taskContext) {
                const Settings settings = makeStandardSettings(bases->snapshot->model->settings);
                const ModelPtr standard = pipeline.train(bases->snapshot->training, settings, taskContext);
                return std::make_shared<const ArrangedBases>(arrangeBases(*standard, bases->order));
            },
            [this](const std::shared_ptr<const ArrangedBases>& standard) { showStandard(standard); });
    }
}

} // namespace sunder
