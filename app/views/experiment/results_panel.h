#pragma once

#include "core/features/experiment/summary.h"

#include <QWidget>

class QComboBox;
class QTableView;

namespace sunder {

class CategoryPlot;
class CurvePlot;
class ExperimentController;
class SummaryModel;
class SystemTable;

/// The summary table, which updates as cells finish, with a bar chart and a scatter plot for its current cell.
class ResultsPanel : public QWidget {
    Q_OBJECT

public:
    /// `controller` must outlive the panel.
    explicit ResultsPanel(ExperimentController& controller, QWidget* parent = nullptr);

private:
    void layOutWidgets();
    void onResultsReplaced();
    void updatePlots();
    void showBars(const Slice& current);
    void showScatter(const Slice& current);

    ExperimentController& controller_;
    QComboBox* scoreSelector_;
    QComboBox* quantitySelector_;
    SummaryModel* model_;
    QTableView* table_;
    SystemTable* systemTable_;
    CategoryPlot* bars_;
    CurvePlot* scatter_;

    int firstBarRow_ = 0;                 ///< the table row of the first group in `bars_`
    std::vector<CellIndex> scatterCells_; ///< the cell of each curve in `scatter_`, except the diagonal
};

} // namespace sunder
