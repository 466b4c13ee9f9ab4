#include "app/views/bases/basis_page.h"
#include "app/views/bases/make_view.h"
#include "app/views/bases/standard_comparison_page.h"
#include "app/views/common/dictionary_placeholder.h"
#include "core/features/analysis/error_curves.h"
#include "widgets/controls/elided_label.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QTabWidget>

#include <algorithm>

namespace sunder {
namespace {

const QString deadMarker = "×";
const QString collapsedMarker = "▾";
const QString mutedMarker = "▪";
const QString adaptiveMarker = "≈";

BasisAnalysisPtr analyzeBases(Pipeline& pipeline, const SnapshotPtr& snapshot, BasisOrder order,
                              const QString& axisLabel, const TaskContext& taskContext) {
    const TrainingSet audio = loadBasisStatisticsAudio(pipeline, *snapshot, taskContext);
    BasisAnalysis bases{.snapshot = snapshot,
                        .statistics = computeBasisStatistics(*snapshot->model, audio, taskContext),
                        .axisLabel = axisLabel};
    for (const Source source : bothSources) {
        bases.order[source] = sortBases(bases.statistics[source], order);
    }
    bases.arranged = arrangeBases(*snapshot->model, bases.order);
    return std::make_shared<const BasisAnalysis>(std::move(bases));
}

/// Shows both dictionaries above the detail tabs.
class BasesView : public AnalysisPage {
public:
    explicit BasesView(const ViewContext& context) : AnalysisPage(context) {
        auto* contentLayout = new QVBoxLayout(content_);
        contentLayout->setContentsMargins({});
        contentLayout->addLayout(makeToolbar());
        contentLayout->addLayout(makeDictionaries(), 1);
        contentLayout->addWidget(makeTabs(), 1);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(notices_);
        layout->addWidget(content_, 1);
        layout->addWidget(placeholder_, 1);
        refreshOn(session(), &Session::trainingProgressChanged, [this] { showDictionaries(); });
    }

protected:
    void analyze(const SnapshotPtr& snapshot) override {
        placeholder_->updateVisibility(*snapshot);
        if (!hasDictionaryModel(*snapshot)) {
            setBases(nullptr);
            return;
        }
        runner().start(
            [&pipeline = session().pipeline(), snapshot,
             order = static_cast<BasisOrder>(orderSelector_->currentIndex()),
             label = orderSelector_->currentData().toString()](const TaskContext& taskContext) {
                return analyzeBases(pipeline, snapshot, order, label, taskContext);
            },
            [this](const BasisAnalysisPtr& bases) { setBases(bases); });
    }

private:
    QLayout* makeToolbar() {
        // In the order of BasisOrder.
        orderSelector_->addItem(tr("Centroid"), tr("Place by centroid"));
        orderSelector_->addItem(tr("Energy"), tr("Place by energy"));
        orderSelector_->addItem(tr("Use by the other source"), tr("Place by the other's use"));
        orderSelector_->addItem(tr("As trained"), tr("Basis"));
        orderSelector_->setObjectName("bases.order");
        orderSelector_->setAccessibleName(tr("Sort the bases by"));
        connect(orderSelector_, &QComboBox::currentIndexChanged, this, &BasesView::reanalyze);
        notices_->setObjectName("bases.notices");
        statusCountsLabel_->setObjectName("bases.census");
        auto* row = new QHBoxLayout;
        row->addWidget(new QLabel(tr("Sort by")));
        row->addWidget(orderSelector_);
        row->addSpacing(12);
        row->addWidget(statusCountsLabel_, 1);
        return row;
    }

    QLayout* makeDictionaries() {
        auto* row = new QHBoxLayout;
        for (const Source source : bothSources) {
            MatrixView* view = dictionaries_[source] = new MatrixView(tr("%1 dictionary").arg(getSourceLabel(source)));
            view->setObjectName(source == Source::Speech ? "bases.speech" : "bases.noise");
            view->setHint(tr("Add training speech and noise, or open a model, to see its bases."));
            view->setPickMode(MatrixView::PickMode::Columns);
            connect(view, &MatrixView::picked, this, [this, source](int /*row*/, int position) {
                if (bases_ && position < std::ssize(bases_->order[source])) {
                    selectBasis({source, bases_->order[source][position]});
                    tabs_->setCurrentWidget(basisPage_);
                }
            });
            row->addWidget(view);
        }
        return row;
    }

    QWidget* makeTabs() {
        tabs_->setObjectName("bases.tabs");
        tabs_->setAccessibleName(tr("Basis details"));
        tabs_->addTab(basisPage_, tr("Picked basis"));
        tabs_->addTab(coherencePage_, tr("Coherence"));
        tabs_->addTab(standardPage_, tr("Standard, from the same seed"));
        MatrixView::link({dictionaries_.speech, dictionaries_.noise, standardPage_->view(0), standardPage_->view(1)});
        connect(dictionaries_.speech, &MatrixView::frequencyScaleChanged, basisPage_->componentView(),
                &MatrixView::setFrequencyScale);
        return tabs_;
    }

    void setBases(BasisAnalysisPtr bases) {
        bases_ = std::move(bases);
        const std::string warning =
            bases_ ? formatCollapseWarning(bases_->snapshot->model->settings, bases_->statistics) : std::string();
        notices_->post("collapse", {.kind = Notice::Kind::Warning, .text = toQString(warning)});
        showDictionaries();
        updateStatusCounts();
        coherencePage_->setBases(bases_);
        standardPage_->setBases(bases_);
        if (bases_ && (selected_.column < 0 || selected_.column >= std::ssize(bases_->order[selected_.source]))) {
            selected_ = {Source::Speech, sortBases(bases_->statistics.speech, BasisOrder::Energy).front()};
        }
        selectBasis(selected_);
    }

    void selectBasis(BasisId basis) {
        selected_ = basis;
        basisPage_->setBasis(bases_, basis);
        dictionaries_[getOtherSource(basis.source)]->setPicked(-1, -1);
        if (bases_) {
            const std::vector<int>& order = bases_->order[basis.source];
            dictionaries_[basis.source]->setPicked(
                0, static_cast<int>(std::ranges::find(order, basis.column) - order.begin()));
        }
    }

    void showDictionaries() {
        const TrainingProgress* progress = session().trainingProgress();
        for (const Source source : bothSources) {
            MatrixView& view = *dictionaries_[source];
            if (progress && progress->getDictionary(source).bases.size() > 0) {
                showTrainingDictionary(source, progress->getDictionary(source));
            } else if (bases_) {
                const Snapshot& snapshot = *bases_->snapshot;
                const bool preview = snapshot.request.quality == Quality::Preview;
                view.setTitle(
                    (preview ? tr("%1 dictionary: preview") : tr("%1 dictionary")).arg(getSourceLabel(source)));
                view.setHeatmap(makeDictionaryHeatmap({bases_, &bases_->arranged.bases[source]},
                                                      snapshot.model->settings.rateHz, bases_->axisLabel));
                view.setColumnMarks(makeColumnMarks(source));
                updateExportAvailability(view, snapshot);
            } else {
                view.setTitle(tr("%1 dictionary").arg(getSourceLabel(source)));
                view.clear();
            }
        }
    }

    /// Shows a dictionary during training. The preview used the same seed, so its sort order also applies here.
    void showTrainingDictionary(Source source, const TrainedDictionary& dictionary) {
        const bool sorted = bases_ && std::ssize(bases_->order[source]) == dictionary.bases.cols();
        auto bases = std::make_shared<Matrix>(dictionary.bases);
        if (sorted) {
            *bases = dictionary.bases(Eigen::all, bases_->order[source]);
        }
        MatrixView& view = *dictionaries_[source];
        view.setTitle(tr("%1 dictionary: iteration %2").arg(getSourceLabel(source)).arg(dictionary.history.size()));
        view.setHeatmap(makeDictionaryHeatmap(std::move(bases), session().document().settings().rateHz,
                                              sorted ? bases_->axisLabel : tr("Basis")));
        view.setColumnMarks({});
        view.setExportDisabledReason(tr("The dictionary is still being trained."));
    }

    [[nodiscard]] std::vector<MatrixView::ColumnMark> makeColumnMarks(Source source) const {
        const Snapshot& snapshot = *bases_->snapshot;
        std::vector<MatrixView::ColumnMark> marks;
        for (int position = 0; const int column : bases_->order[source]) {
            const BasisStatus status = bases_->statistics[source][column].status;
            if (std::ranges::contains(snapshot.request.constraints.mutedBases,
                                      BasisId{source, column}.row(*snapshot.model))) {
                marks.push_back({position, mutedMarker, getThemedColor(ColorRole::Secondary)});
            } else if (bases_->statistics[source][column].isAdaptive) {
                marks.push_back({position, adaptiveMarker, getThemedColor(source)});
            } else if (status == BasisStatus::Dead) {
                marks.push_back({position, deadMarker, getThemedColor(ColorRole::Error)});
            } else if (status == BasisStatus::Collapsed) {
                marks.push_back({position, collapsedMarker, getThemedColor(ColorRole::Warning)});
            }
            ++position;
        }
        return marks;
    }

    void updateStatusCounts() {
        if (!bases_) {
            statusCountsLabel_->clear();
            return;
        }
        const std::size_t mutedCount = bases_->snapshot->request.constraints.mutedBases.size();
        if (const MethodDescriptor& method = getMethod(bases_->snapshot->model->settings.method);
            method.isPretrained()) {
            statusCountsLabel_->setText(tr("%1 %2 adaptive     %3 %4 muted")
                                            .arg(adaptiveMarker)
                                            .arg(method.adaptiveNoiseRank)
                                            .arg(mutedMarker)
                                            .arg(mutedCount));
            return;
        }
        const auto count = [this](BasisStatus status) {
            return std::ranges::count(bases_->statistics.speech, status, &BasisStatistics::status) +
                   std::ranges::count(bases_->statistics.noise, status, &BasisStatistics::status);
        };
        statusCountsLabel_->setText(tr("%1 %2 dead     %3 %4 collapsed     %5 %6 muted")
                                        .arg(deadMarker)
                                        .arg(count(BasisStatus::Dead))
                                        .arg(collapsedMarker)
                                        .arg(count(BasisStatus::Collapsed))
                                        .arg(mutedMarker)
                                        .arg(mutedCount));
    }

    BasisAnalysisPtr bases_;
    BasisId selected_{.column = -1};
    QWidget* content_ = new QWidget;
    DictionaryPlaceholder* placeholder_ = new DictionaryPlaceholder(*content_);
    NoticeBar* notices_ = new NoticeBar;
    QComboBox* orderSelector_ = new QComboBox;
    ElidedLabel* statusCountsLabel_ = new ElidedLabel;
    PerSource<MatrixView*> dictionaries_{};
    QTabWidget* tabs_ = new QTabWidget;
    BasisPage* basisPage_ = new BasisPage(context());
    StandardComparisonPage* coherencePage_ =
        new StandardComparisonPage(context(), StandardComparisonPage::Subject::Coherence);
    StandardComparisonPage* standardPage_ =
        new StandardComparisonPage(context(), StandardComparisonPage::Subject::Dictionaries);
};

} // namespace

View* makeBasesView(const ViewContext& context) {
    return new BasesView(context);
}

} // namespace sunder
