#include "app/views/common/analysis_page.h"

#include "widgets/plots/plot.h"

#include <algorithm>

namespace sunder {

AnalysisPage::AnalysisPage(const ViewContext& context) : View(context) {
    refreshOn(session(), &Session::snapshotChanged, [this] { onSnapshotChanged(); });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) { workbench().showError(message); });
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (!busy && isStale_) {
            reanalyze();
        }
    });
}

bool AnalysisPage::isIdle() const {
    const auto isPageIdle = [](const AnalysisPage* page) { return !page->runner_.isBusy(); };
    return isPageIdle(this) && std::ranges::all_of(findChildren<AnalysisPage*>(), isPageIdle) &&
           Plot::areAllDrawn(*this);
}

void AnalysisPage::onSnapshotChanged() {
    isStale_ = true;
    if (!runner_.isBusy() || !analyzingPreview_) {
        reanalyze();
    }
}

void AnalysisPage::reanalyze() {
    isStale_ = !isVisible();
    if (!isStale_) {
        runner_.cancel();
        analyzingPreview_ = session().snapshot()->request.quality == Quality::Preview;
        analyze(session().snapshot());
    }
}

void AnalysisPage::updateExportAvailability(QWidget& root, const Snapshot& snapshot) {
    const bool preview = snapshot.request.quality == Quality::Preview;
    QList<Plot*> plots = root.findChildren<Plot*>();
    if (auto* plot = qobject_cast<Plot*>(&root)) {
        plots << plot;
    }
    for (Plot* plot : plots) {
        plot->setExportDisabledReason(preview ? tr("This is a preview. Wait for the full result to export it.")
                                              : QString());
    }
}

void AnalysisPage::hideEvent(QHideEvent* event) {
    if (runner_.isBusy() && !isVisible()) {
        isStale_ = true;
        runner_.cancel();
    }
    View::hideEvent(event);
}

void AnalysisPage::showEvent(QShowEvent* event) {
    View::showEvent(event);
    if (isStale_) {
        onSnapshotChanged();
    }
}

QString getSourceLabel(Source source) {
    return source == Source::Speech ? AnalysisPage::tr("Speech") : AnalysisPage::tr("Noise");
}

} // namespace sunder
