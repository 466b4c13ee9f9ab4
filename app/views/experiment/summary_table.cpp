#include "app/views/experiment/summary_table.h"

#include <QHeaderView>
#include <QResizeEvent>

#include <algorithm>
#include <vector>

namespace sunder {
namespace {

constexpr int summaryHeaderPaddingPixels = 10;

} // namespace

SummaryTable::SummaryTable(QAbstractItemModel& tableModel) {
    setModel(&tableModel);
    setSelectionMode(QAbstractItemView::SingleSelection);
    setTabKeyNavigation(false);
    setWordWrap(false);
    setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    horizontalHeader()->setDefaultAlignment(Qt::Alignment::fromInt(int{Qt::AlignCenter} | int{Qt::TextWordWrap}));
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setHighlightSections(false); // bold is reserved for the best value of a row
    }
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    connect(&tableModel, &QAbstractItemModel::modelReset, this, &SummaryTable::fitColumns);
    connect(&tableModel, &QAbstractItemModel::dataChanged, this, &SummaryTable::fitColumns);
}

void SummaryTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        fitColumns();
    }
}

QString SummaryTable::getColumnTitle(int column) const {
    return model()->headerData(column, Qt::Horizontal).toString();
}

int SummaryTable::measureMinimumWidth(int column) const {
    const QFontMetrics metrics = horizontalHeader()->fontMetrics();
    int wordWidth = 0;
    for (const QString& word : getColumnTitle(column).split(' ')) {
        wordWidth = std::max(wordWidth, metrics.horizontalAdvance(word));
    }
    const int maxWordWidth = 24 * metrics.averageCharWidth(); // the tooltip has the whole title
    return std::max(std::min(wordWidth, maxWordWidth) + summaryHeaderPaddingPixels, sizeHintForColumn(column));
}

void SummaryTable::fitColumns() {
    const int columnCount = model()->columnCount();
    std::vector<int> widths;
    int spareWidth = viewport()->width();
    for (int column = 0; column < columnCount; ++column) {
        spareWidth -= widths.emplace_back(measureMinimumWidth(column));
    }
    const QFontMetrics metrics = horizontalHeader()->fontMetrics();
    const int maxTextHeight = 4 * metrics.lineSpacing();
    int textHeight = metrics.height();
    for (int column = 0; column < columnCount; ++column) {
        const int extraWidth = std::max(spareWidth, 0) / (columnCount - column);
        spareWidth -= extraWidth;
        setColumnWidth(column, widths[column] + extraWidth);
        const QRect textBox(0, 0, columnWidth(column) - summaryHeaderPaddingPixels, maxTextHeight);
        textHeight =
            std::max(textHeight, metrics.boundingRect(textBox, Qt::TextWordWrap, getColumnTitle(column)).height());
    }
    // QHeaderView's size hint ignores word wrapping.
    horizontalHeader()->setFixedHeight(std::min(textHeight, maxTextHeight) + 6);
    updateGeometries();
}

} // namespace sunder
