#include "widgets/controls/table_copy.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QRegularExpression>
#include <QTableView>

#include <algorithm>

namespace sunder {
namespace {

/// Returns the logical indices of the sections that are not hidden, in displayed order.
std::vector<int> listDisplayedSections(const QHeaderView& header) {
    std::vector<int> sections;
    for (int position = 0; position < header.count(); ++position) {
        if (const int section = header.logicalIndex(position); !header.isSectionHidden(section)) {
            sections.push_back(section);
        }
    }
    return sections;
}

std::string formatDisplayedText(const QVariant& data) {
    return data.toString().simplified().toStdString();
}

/// Returns whether the vertical header shows names, as opposed to row numbers or shortcut keys.
bool hasRowNames(const QTableView& view, const std::vector<int>& rows) {
    return !view.verticalHeader()->isHidden() && std::ranges::any_of(rows, [&](int row) {
        const QString label = view.model()->headerData(row, Qt::Vertical).toString();
        return label.size() > 1 && label != QString::number(row + 1);
    });
}

/// Returns the number of columns, at least one, before the first in which a cell is right-aligned or a number.
std::size_t countDisplayedLabelColumns(const QAbstractItemModel& model, const std::vector<int>& rows,
                                       const std::vector<int>& columns, bool hasNameColumn) {
    static const QRegularExpression numberPattern(R"(^[-+−]?\d+(\.\d+)?($| [\[(!]))");
    const auto isNumeric = [&](int column) {
        return std::ranges::any_of(rows, [&](int row) {
            const QModelIndex index = model.index(row, column);
            return (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0 ||
                   numberPattern.match(index.data().toString()).hasMatch();
        });
    };
    const auto count = std::ranges::find_if(columns, isNumeric) - columns.begin() + (hasNameColumn ? 1 : 0);
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(count, 1));
}

/// Returns the cell whose contents `view` displays at `index`: the top left cell of its span.
QModelIndex findSpanOrigin(const QTableView& view, QModelIndex index) {
    if (view.rowSpan(index.row(), index.column()) == 1 && view.columnSpan(index.row(), index.column()) == 1) {
        return index;
    }
    // All cells of a span have the same rectangle.
    const QRect spanRect = view.visualRect(index);
    for (const QPoint step : {QPoint(1, 0), QPoint(0, 1)}) {
        const auto findPrevious = [&] { return index.sibling(index.row() - step.y(), index.column() - step.x()); };
        while (findPrevious().isValid() && view.visualRect(findPrevious()) == spanRect) {
            index = findPrevious();
        }
    }
    return index;
}

Table readDisplayedTable(const QTableView& view) {
    Table table;
    const QAbstractItemModel* model = view.model();
    if (!model) {
        return table;
    }
    const std::vector<int> rows = listDisplayedSections(*view.verticalHeader());
    const std::vector<int> columns = listDisplayedSections(*view.horizontalHeader());
    const bool hasNameColumn = hasRowNames(view, rows);
    table.labelColumnCount = countDisplayedLabelColumns(*model, rows, columns, hasNameColumn);
    table.header.resize(hasNameColumn ? 1 : 0);
    for (const int column : columns) {
        table.header.push_back(formatDisplayedText(model->headerData(column, Qt::Horizontal)));
    }
    for (const int row : rows) {
        std::vector<std::string> cells;
        if (hasNameColumn) {
            cells.push_back(formatDisplayedText(model->headerData(row, Qt::Vertical)));
        }
        for (const int column : columns) {
            // A span's text is repeated in each of its rows, but only in its first column.
            const QModelIndex origin = findSpanOrigin(view, model->index(row, column));
            const std::string text = origin.column() == column ? formatDisplayedText(origin.data()) : "";
            const QVariant font = origin.data(Qt::FontRole);
            if (!text.empty() && font.isValid() && font.value<QFont>().bold()) {
                table.boldCells.emplace_back(table.rows.size(), cells.size());
            }
            cells.push_back(text);
        }
        table.rows.push_back(std::move(cells));
    }
    return table;
}

} // namespace

void addTableCopyActions(QTableView& view, std::function<Table()> makeTable) {
    if (!makeTable) {
        makeTable = [&view] { return readDisplayedTable(view); };
    }
    if (view.contextMenuPolicy() == Qt::DefaultContextMenu) {
        view.setContextMenuPolicy(Qt::ActionsContextMenu);
    }
    const auto addCopyAction = [&](const QString& label, const QKeySequence& shortcut,
                                   std::string (*formatTable)(const Table&)) {
        auto* action = new QAction(label, &view);
        action->setShortcut(shortcut);
        action->setShortcutContext(Qt::WidgetShortcut);
        QObject::connect(action, &QAction::triggered, &view, [makeTable, formatTable] {
            if (const Table table = makeTable(); !table.header.empty()) {
                QGuiApplication::clipboard()->setText(QString::fromStdString(formatTable(table)));
            }
        });
        view.addAction(action);
    };
    addCopyAction(QTableView::tr("Copy as &CSV"), QKeySequence::Copy, toCsv);
    addCopyAction(QTableView::tr("Copy as &Markdown"), QKeySequence("Ctrl+Shift+M"), toMarkdown);
    addCopyAction(QTableView::tr("Copy as &LaTeX"), QKeySequence("Ctrl+Shift+L"), toLatex);
}

} // namespace sunder
