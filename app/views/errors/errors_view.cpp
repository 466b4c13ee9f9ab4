#include "app/views/common/dictionary_placeholder.h"
#include "app/views/errors/error_curves_page.h"
#include "app/views/errors/make_view.h"
#include "app/views/errors/reconstruction_page.h"
#include "core/features/analysis/bases.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QTabWidget>
#include <QVBoxLayout>

namespace sunder {
namespace {

/// Shows how well each dictionary reconstructs each source.
class ErrorsView : public AnalysisPage {
public:
    explicit ErrorsView(const ViewContext& context) : AnalysisPage(context) {
        auto* tabs = new QTabWidget;
        tabs->setObjectName("errors.tabs");
        tabs->setAccessibleName(tr("Errors"));
        tabs->addTab(new ReconstructionPage(context), tr("The four reconstructions"));
        tabs->addTab(new ErrorCurvesPage(context), tr("By iteration and λ"));
        notices_->setObjectName("errors.notices");
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(notices_);
        layout->addWidget(tabs, 1);
        placeholder_ = new DictionaryPlaceholder(*tabs);
        layout->addWidget(placeholder_, 1);
    }

protected:
    void analyze(const SnapshotPtr& snapshot) override {
        placeholder_->updateVisibility(*snapshot);
        runner().start(
            [&pipeline = session().pipeline(), snapshot](const TaskContext& taskContext) {
                const ModelPtr model = snapshot->model;
                return hasDictionaryModel(*snapshot)
                           ? formatCollapseWarning(
                                 model->settings,
                                 computeBasisStatistics(
                                     *model, loadBasisStatisticsAudio(pipeline, *snapshot, taskContext), taskContext))
                           : std::string();
            },
            [this](const std::string& warning) {
                notices_->post("collapse", {.kind = Notice::Kind::Warning, .text = toQString(warning)});
            });
    }

private:
    NoticeBar* notices_ = new NoticeBar;
    DictionaryPlaceholder* placeholder_ = nullptr;
};

} // namespace

View* makeErrorsView(const ViewContext& context) {
    return new ErrorsView(context);
}

} // namespace sunder
