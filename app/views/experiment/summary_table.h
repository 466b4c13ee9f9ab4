#pragma once

#include <QTableView>

namespace sunder {

/// A table whose column headers wrap. The columns share the width, and the table scrolls only if their cells and the
/// longest word of each header do not fit.
class SummaryTable : public QTableView {
public:
    /// The table does not own `tableModel`.
    explicit SummaryTable(QAbstractItemModel& tableModel);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitColumns();
    [[nodiscard]] QString getColumnTitle(int column) const;
    [[nodiscard]] int measureMinimumWidth(int column) const;
};

} // namespace sunder
