#include "app/views/tune/pins_panel.h"

#include "app/views/common/pin_result.h"
#include "app/views/common/result_plots.h"
#include "app/views/common/score_rows.h"
#include "app/views/common/track_keys.h"
#include "core/dsp/stft.h"
#include "core/features/analysis/plot_data.h"
#include "widgets/controls/score_table.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QAction>
#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QToolButton>

namespace sunder {
namespace {

/// Table row 0 is the unprocessed mixture, which has no entry in `rows_`.
constexpr int firstResultRow = 1;

int getRowTrack(int row) {
    return row == 0 ? PlaybackController::Speech : PlaybackController::FirstPin + row - 1;
}

/// The level of `a`'s speech relative to `b`'s, in dB, at `a`'s STFT window length.
Matrix computeSpeechDifference(const Snapshot& a, const Snapshot& b, const TaskContext& taskContext) {
    const Track& other = b.separation->speech;
    return computeDifferenceDb(
        a.separation->speech.magnitudes,
        a.spectra->windowSamples == b.spectra->windowSamples
            ? other.magnitudes
            : computeMagnitudes(Stft(a.spectra->windowSamples).forward(other.samples, taskContext)));
}

} // namespace

PinsPanel::PinsPanel(const ViewContext& context, PlaybackController& playback)
    : context_(context), playback_(playback), testSets_(TestSetController::getAttachedController(context.session)),
      table_(new ScoreTable(tr("On the test audio"))), difference_(new MatrixView(tr("Difference"))),
      pinButton_(makeButton(tr("Pin"), tr("Keep the current result to compare others with (P)"))),
      addSystemButton_(makeButton(tr("Add system…"), tr("Pin another program or its output (Ctrl+Shift+A)"))),
      restoreButton_(makeButton(tr("Restore"), tr("Make the selected pin's audio and settings the current ones"))),
      removeButton_(makeButton(tr("Remove"), tr("Remove the selected pins (Delete). F2 renames one."))),
      abxButton_(
          makeButton(tr("Can I hear it?"), tr("A quick blind ABX test of the two results in the difference plot"))) {
    table_->setObjectName("pins");
    table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    table_->addAction(tr("Remove"), Qt::Key_Delete, this, &PinsPanel::removeSelection)
        ->setShortcutContext(Qt::WidgetShortcut);
    difference_->setObjectName("difference");

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(table_);
    layout->addLayout(makeButtons());

    connect(table_, &QTableWidget::itemSelectionChanged, this, &PinsPanel::onSelectionChanged);
    connect(table_, &QTableWidget::cellClicked, this, &PinsPanel::onSelectionChanged); // for an already selected row
    connect(table_, &ScoreTable::renamed, this, [this](int row, const QString& name) {
        name.trimmed().isEmpty() ? refresh()
                                 : context_.session.document().renamePin(row - firstResultRow - 1, name.trimmed());
    });
    connect(difference_, &MatrixView::clicked, &playback, &PlaybackController::seek);
    connect(&runner_, &JobRunner::failed, difference_, &Plot::setHint);
    connect(&testSets_, &TestSetController::changed, this, [this] {
        if (isVisible()) {
            showScores();
        }
    });
}

void PinsPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void PinsPanel::resizeEvent(QResizeEvent* /*event*/) {
    updateMinimumHeight();
}

QLayout* PinsPanel::makeButtons() {
    Document& document = context_.session.document();
    connect(pinButton_, &QToolButton::clicked, this, [this, &document] { pinResult(document, context_.workbench); });
    connect(addSystemButton_, &QToolButton::clicked, this, [this] { context_.workbench.showAddSystemDialog(); });
    connect(restoreButton_, &QToolButton::clicked, this, [this, &document] {
        document.setRequest(rows_.at(selectedRows().front()).request, tr("return to a pin"));
        playback_.selectTrack(PlaybackController::Speech);
    });
    connect(removeButton_, &QToolButton::clicked, this, &PinsPanel::removeSelection);
    connect(abxButton_, &QToolButton::clicked, this, [this] {
        const auto [a, b] = *getComparedResults();
        context_.workbench.startQuickAbx(a, b);
    });
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(pinButton_);
    buttons->addWidget(addSystemButton_);
    buttons->addWidget(restoreButton_);
    buttons->addWidget(removeButton_);
    buttons->addStretch();
    buttons->addWidget(abxButton_);
    return buttons;
}

void PinsPanel::refresh() {
    const SnapshotPtr& current = context_.session.snapshot();
    const Request& request = context_.session.document().request();
    pinButton_->setEnabled(request.canSeparate());
    addSystemButton_->setEnabled(request.inputs.hasMixtureInputs());
    rows_ = {{tr("Current"), current->request, current->separation ? current : nullptr}};
    rows_.append_range(context_.session.pinned());
    showScores();
    updateComparison();
}

void PinsPanel::showScores() {
    const Session& session = context_.session;
    std::vector scoreRows{makeUnprocessedScoreRow(session, testSets_),
                          makeCurrentScoreRow(tr("Current"), session, testSets_)};
    scoreRows.front().key = getTrackKey(PlaybackController::Mixture);
    scoreRows.back().key = getTrackKey(getRowTrack(0));
    for (int row = 1; row < std::ssize(rows_); ++row) {
        ScoreRow& scoreRow = scoreRows.emplace_back(makeResultScoreRow(rows_[row], session, testSets_));
        scoreRow.key = getTrackKey(getRowTrack(row));
        scoreRow.renamable = true;
    }
    const QScopedValueRollback syncGuard(isSyncingSelection_, true);
    table_->setRows(std::move(scoreRows));
    updateMinimumHeight();
}

/// Takes height from the plots above, so that all methods and a system fit without scrolling.
void PinsPanel::updateMinimumHeight() {
    constexpr int maxRowCount = 13;
    const int tableHeight = std::min(table_->computeHeight(0) + table_->rowCount() * table_->computeRowHeight(),
                                     table_->computeHeight(maxRowCount));
    setMinimumHeight(tableHeight + layout()->spacing() + pinButton_->sizeHint().height());
}

void PinsPanel::onPlaybackChanged() {
    const int activeTrack = playback_.activeTrack();
    const int row = activeTrack == PlaybackController::Speech ? 0 : activeTrack - PlaybackController::FirstPin + 1;
    // A pin stays selected while playback switches between it and the current result.
    const QScopedValueRollback syncGuard(isSyncingSelection_, true);
    if (row > 0 && row < std::ssize(rows_) && !std::ranges::contains(selectedRows(), row)) {
        table_->setCurrentCell(firstResultRow + row, 0,
                               QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
        updateComparison();
    }
}

void PinsPanel::onSelectionChanged() {
    if (isSyncingSelection_) {
        return;
    }
    if (const std::vector<int> rows = selectedRows(); !rows.empty()) {
        const int current = table_->currentRow() - firstResultRow;
        playback_.selectTrack(getRowTrack(std::ranges::contains(rows, current) ? current : rows.back()));
    } else if (table_->selectionModel()->isRowSelected(0)) {
        playback_.selectTrack(PlaybackController::Mixture);
    }
    updateComparison();
}

std::vector<int> PinsPanel::selectedRows() const {
    std::vector<int> rows;
    for (int row = 0; row < std::ssize(rows_); ++row) {
        if (table_->selectionModel()->isRowSelected(firstResultRow + row)) {
            rows.push_back(row);
        }
    }
    return rows;
}

std::optional<std::pair<PinnedResult, PinnedResult>> PinsPanel::getComparedResults() const {
    const std::vector<int> rows = selectedRows();
    const PinnedResult& a = rows_[rows.size() > 1 ? rows.front() : 0];
    const PinnedResult& b = rows.empty() || rows.back() == 0 ? rows_.back() : rows_[rows.back()];
    if (&a == &b || !a.snapshot || !b.snapshot || !areComparable(*a.snapshot, *b.snapshot)) {
        return std::nullopt;
    }
    return std::pair(a, b);
}

void PinsPanel::updateComparison() {
    const std::vector<int> rows = selectedRows();
    removeButton_->setEnabled(!rows.empty() && rows.back() > 0);
    restoreButton_->setEnabled(rows.size() == 1 && rows.back() > 0 && !rows_[rows.back()].request.system);
    const auto results = getComparedResults();
    abxButton_->setEnabled(results && getExportError(*results->first.snapshot).isEmpty());
    if (!results) {
        runner_.cancel();
        difference_->setTitle(tr("Difference"));
        difference_->setHint(rows_.size() == 1 ? tr("Pin a result, then move a slider to see what changes.")
                                               : tr("Select results of one mixture to see how their speech differs."));
        difference_->clear();
        return;
    }
    runner_.start(
        [a = results->first.snapshot, b = results->second.snapshot](const TaskContext& taskContext) {
            return std::make_shared<const Matrix>(computeSpeechDifference(*a, *b, taskContext));
        },
        [this, a = results->first, other = results->second.name](const MatrixPtr& decibels) {
            const QString exportError = getExportError(*a.snapshot);
            difference_->setTitle(tr("%1 minus %2").arg(exportError.isEmpty() ? a.name : tr("Preview"), other));
            difference_->setExportDisabledReason(exportError);
            difference_->setHeatmap(shiftToRecordingTime(
                makeDifferenceHeatmap(decibels, a.snapshot->spectra->mixture->rateHz), *a.snapshot));
        });
}

void PinsPanel::removeSelection() {
    std::vector<int> pins;
    for (const int row : selectedRows()) {
        if (row > 0) {
            pins.push_back(row - 1);
        }
    }
    table_->clearSelection();
    playback_.selectTrack(PlaybackController::Speech);
    context_.session.document().unpin(pins);
}

} // namespace sunder
