#include "widgets/controls/score_table.h"

#include "widgets/controls/table_copy.h"
#include "widgets/text.h"
#include "widgets/theme/theme.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

/// Displays an item's accessible text, which has the name's suffix. The editor still receives the name alone.
class ScoreRowNameDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->text = index.data(Qt::AccessibleTextRole).toString();
    }
};

QString formatScoreCellText(const ScoreCell& cell, bool hasTwoLines) {
    const QString value = (cell.isWorse ? "▼" : "") + cell.value + (cell.hasFewerItems ? "*" : "");
    return cell.qualifier.isEmpty() ? value : value + (hasTwoLines ? '\n' : ' ') + cell.qualifier;
}

} // namespace

ScoreTable::ScoreTable(const QString& name, QWidget* parent) : QTableWidget(parent) {
    setAccessibleName(name);
    setColumnCount(static_cast<int>(listScoreColumnLabels().size()) + 1);
    setHorizontalHeaderLabels(QStringList(name) + listScoreColumnLabels());
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setTextElideMode(Qt::ElideRight);
    for (int column = 0; column < columnCount(); ++column) {
        horizontalHeaderItem(column)->setTextAlignment((column == 0 ? Qt::AlignLeft : Qt::AlignRight) |
                                                       Qt::AlignVCenter);
    }
    for (int column = 1; const Metric& metric : listMetrics()) {
        horizontalHeaderItem(column++)->setToolTip(escapeRichText(toQString(metric.help)));
    }
    horizontalHeaderItem(columnCount() - 1)->setToolTip(tr("The number of files that were scored"));
    verticalHeader()->hide();
    verticalHeader()->setHighlightSections(false);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(fontMetrics().height());
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
    setItemDelegateForColumn(0, new ScoreRowNameDelegate(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setEditTriggers(EditKeyPressed | DoubleClicked);
    addTableCopyActions(*this, [this] { return makeScoreExportTable(accessibleName(), rows_); });
    connect(this, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* changed) {
        if (!isPopulating_) {
            Q_EMIT renamed(changed->row(), changed->text());
        }
    });
    populate();
}

void ScoreTable::setRows(std::vector<ScoreRow> rows) {
    rows_ = std::move(rows);
    cells_ = rows_ | std::views::transform(makeScoreCells) | std::ranges::to<std::vector>();
    populate();
}

void ScoreTable::resizeEvent(QResizeEvent* event) {
    QTableWidget::resizeEvent(event);
    if (!isPopulating_ && needsTwoLines() != hasTwoLines_) {
        populate();
    }
}

std::vector<int> ScoreTable::computeScoreColumnWidths(bool hasTwoLines) const {
    constexpr int paddingPixels = 12;
    QFont boldFont = font();
    boldFont.setBold(true);
    const QFontMetrics boldMetrics(boldFont);
    std::vector<int> widths;
    for (int column = 1; column < columnCount(); ++column) {
        // The minimum keeps the columns still while a drag changes the scores.
        int textWidth = std::max(fontMetrics().horizontalAdvance(horizontalHeaderItem(column)->text()),
                                 boldMetrics.horizontalAdvance(column + 1 < columnCount() ? "0.000" : "0"));
        for (std::size_t index = 0; index < rows_.size(); ++index) {
            if (rows_[index].countScoredItems() > 0) {
                const QString text = formatScoreCellText(cells_[index][column - 1], hasTwoLines);
                textWidth =
                    std::max(textWidth, (rows_[index].bold ? boldMetrics : fontMetrics()).size(0, text).width());
            }
        }
        widths.push_back(textWidth + paddingPixels);
    }
    return widths;
}

bool ScoreTable::needsTwoLines() const {
    // This uses the table's width, since the viewport's depends on the scroll bar, and so on the result.
    const int nameWidth = width() - std::ranges::fold_left(computeScoreColumnWidths(false), 0, std::plus{});
    return nameWidth < 26 * fontMetrics().horizontalAdvance('0') &&
           std::ranges::any_of(rows_, [](const ScoreRow& row) { return row.testItemCount > 1; });
}

int ScoreTable::computeRowHeight() const {
    return std::max(verticalHeader()->defaultSectionSize(), hasTwoLines_ ? 2 * fontMetrics().lineSpacing() + 3 : 0);
}

void ScoreTable::populate() {
    const QScopedValueRollback populating(isPopulating_, true);
    hasTwoLines_ = needsTwoLines();
    setWordWrap(hasTwoLines_);
    clearSpans();
    setRowCount(static_cast<int>(rows_.size()));
    QStringList keys;
    for (int index = 0; const ScoreRow& row : rows_) {
        populateRow(index);
        setRowHeight(index++, computeRowHeight());
        keys << (row.key.isEmpty() ? " " : row.key);
    }
    for (int column = 1; const int columnWidth : computeScoreColumnWidths(hasTwoLines_)) {
        setColumnWidth(column++, columnWidth);
    }
    const QStringList legend = listLegendEntries();
    horizontalHeaderItem(0)->setText(legend.isEmpty() ? accessibleName() : legend.join("; "));
    horizontalHeaderItem(0)->setToolTip(legend.join('\n'));
    setVerticalHeaderLabels(keys);
    verticalHeader()->setVisible(!keys.join("").trimmed().isEmpty());
}

QStringList ScoreTable::listLegendEntries() const {
    const auto cells = cells_ | std::views::join;
    QStringList entries;
    if (std::ranges::any_of(rows_,
                            [](const ScoreRow& row) { return row.isShownFileOnly() && row.countScoredItems() > 0; })) {
        entries << tr("Italic: one file only");
    }
    if (std::ranges::any_of(cells, [](const ScoreCell& cell) { return !cell.bounds.isEmpty(); })) {
        entries << tr("Mean ±95% interval");
    }
    if (std::ranges::any_of(cells, &ScoreCell::hasFewerItems)) {
        entries << tr("* fewer files");
    }
    if (std::ranges::any_of(cells, &ScoreCell::isWorse)) {
        entries << tr("▼ worse than unprocessed");
    }
    return entries;
}

void ScoreTable::populateRow(int index) {
    const ScoreRow& row = rows_[index];
    QFont style = font();
    style.setBold(row.bold && !row.preview);
    style.setItalic(row.preview || row.isShownFileOnly());

    QTableWidgetItem& name = getOrCreateItem(index, 0);
    name.setText(row.formatName(false));
    name.setData(Qt::AccessibleTextRole, row.formatName(true));
    name.setToolTip(escapeRichText((row.name + '\n' + row.detail).trimmed()));
    name.setFont(style);
    name.setFlags(name.flags().setFlag(Qt::ItemIsEditable, row.renamable));

    for (int column = 1; const ScoreCell& cell : cells_[index]) {
        QTableWidgetItem& item = getOrCreateItem(index, column++);
        item.setText(formatScoreCellText(cell, hasTwoLines_));
        item.setToolTip(cell.tooltip.isEmpty() ? QString() : escapeRichText(cell.tooltip));
        item.setData(Qt::AccessibleDescriptionRole, cell.tooltip);
        item.setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        item.setFont(style);
        const QVariant color = cell.isWorse ? getThemedColor(ColorRole::Error).resolve(palette()) : QVariant();
        item.setData(Qt::ForegroundRole, row.incomparable ? QVariant(palette().placeholderText()) : color);
    }
    if (row.countScoredItems() == 0) {
        getOrCreateItem(index, 1).setText(tr("No scores: %1").arg(row.getUndefinedReason().simplified()));
        getOrCreateItem(index, 1).setFont(font());
        setSpan(index, 1, 1, columnCount() - 1);
    }
}

QTableWidgetItem& ScoreTable::getOrCreateItem(int row, int column) {
    if (item(row, column) == nullptr) {
        auto* added = new QTableWidgetItem;
        added->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
        setItem(row, column, added);
    }
    return *item(row, column);
}

int ScoreTable::computeHeight(int rows) const {
    return horizontalHeader()->sizeHint().height() + rows * verticalHeader()->defaultSectionSize() + 2 * frameWidth();
}

} // namespace sunder
