#pragma once

#include "widgets/controls/score_row.h"

#include <QTableWidget>

namespace sunder {

/// A table with one row of scores per result, and the count of files in the last column. An undefined score is a dash
/// with the reason in its tooltip, and a row without any score displays the reason instead. The header explains the
/// marks that are in use. Intervals go on a second line if they would leave too little width for the names.
class ScoreTable : public QTableWidget {
    Q_OBJECT

public:
    explicit ScoreTable(const QString& name, QWidget* parent = nullptr);

    /// Preserves the selection.
    void setRows(std::vector<ScoreRow> rows);

    /// Returns the height in pixels that fits `rows` rows of the default height without scrolling.
    [[nodiscard]] int computeHeight(int rows) const;

    /// The height in pixels of each row at present.
    [[nodiscard]] int computeRowHeight() const;

Q_SIGNALS:
    void renamed(int row, const QString& name);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] std::vector<int> computeScoreColumnWidths(bool hasTwoLines) const;
    [[nodiscard]] bool needsTwoLines() const;
    void populate();
    void populateRow(int index);
    [[nodiscard]] QStringList listLegendEntries() const;
    QTableWidgetItem& getOrCreateItem(int row, int column);

    std::vector<ScoreRow> rows_;
    std::vector<std::vector<ScoreCell>> cells_; ///< by row
    bool hasTwoLines_ = false;
    bool isPopulating_ = false;
};

} // namespace sunder
