#pragma once

#include "core/features/listening/listening_figures.h"
#include "core/features/listening/report.h"

#include <QWidget>

#include <memory>

class QComboBox;
class QLabel;
class QStackedWidget;
class QTableView;

namespace sunder {

class CategoryPlot;
class CurvePlot;

/// An analysis and the display data derived from it. Construction is slow, so do it on a worker thread.
struct ListeningResults {
    explicit ListeningResults(ListeningAnalysis source);

    ListeningAnalysis analysis;
    std::string headline;
    std::vector<std::string> findings;
    ListeningFigures figures;
    std::vector<NamedTable> tables; ///< includes the setup, and a table of the findings, protocol deviations and notes
};

using ListeningResultsPtr = std::shared_ptr<const ListeningResults>;

/// The figures and tables of a listening test.
class ListeningResultsPanel : public QWidget {
    Q_OBJECT

public:
    ListeningResultsPanel();

    /// Clears the panel if `results` is null.
    void setResults(ListeningResultsPtr results);

private:
    void showRatings();
    void showProportions();
    void showSecondFigure(int index);
    void showTable(int index);

    ListeningResultsPtr results_;
    QLabel* findings_;
    CategoryPlot* mainPlot_;
    QWidget* secondPanel_;
    QComboBox* secondChoice_;
    QStackedWidget* secondPlots_;
    CategoryPlot* meansPlot_;
    CurvePlot* correlationPlot_;
    QComboBox* tableChoice_;
    QTableView* table_;
    QLabel* tableNotes_;
};

} // namespace sunder
