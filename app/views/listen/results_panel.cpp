#include "app/views/listen/results_panel.h"

#include "widgets/controls/section.h"
#include "widgets/controls/table_copy.h"
#include "widgets/plots/figure_plots.h"
#include "widgets/text.h"

#include <QAbstractTableModel>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QStackedWidget>
#include <QTableView>

#include <algorithm>

namespace sunder {
namespace {

class ResultTableModel : public QAbstractTableModel {
public:
    ResultTableModel(std::shared_ptr<const Table> table, QObject* parent)
        : QAbstractTableModel(parent), table_(std::move(table)) {}

    [[nodiscard]] int rowCount(const QModelIndex&) const override { return static_cast<int>(table_->rows.size()); }
    [[nodiscard]] int columnCount(const QModelIndex&) const override { return static_cast<int>(table_->header.size()); }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const std::pair<std::size_t, std::size_t> cell(index.row(), index.column());
        const QString text = toQString(table_->rows[cell.first][cell.second]);
        const bool isLabel = cell.second < table_->labelColumnCount;
        if (role == Qt::FontRole && std::ranges::contains(table_->boldCells, cell)) {
            QFont font;
            font.setBold(true);
            return font;
        }
        if (role == Qt::ToolTipRole && isLabel) {
            return escapeRichText(text);
        }
        return role == Qt::DisplayRole ? text : role == Qt::TextAlignmentRole ? alignment(index.column()) : QVariant();
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal) {
            return {};
        }
        return role == Qt::DisplayRole         ? toQString(table_->header[section])
               : role == Qt::TextAlignmentRole ? alignment(section)
                                               : QVariant();
    }

private:
    [[nodiscard]] QVariant alignment(std::size_t column) const {
        return (Qt::AlignVCenter | (column < table_->labelColumnCount ? Qt::AlignLeft : Qt::AlignRight)).toInt();
    }

    std::shared_ptr<const Table> table_;
};

Table makeNotesTable(const ListeningAnalysis& analysis, const std::vector<std::string>& findings) {
    Table table{.caption = "Findings, departures from the standard, and notes",
                .header = {"Kind", "Remark"},
                .labelColumnCount = 2};
    const auto addRows = [&](const char* kind, const std::vector<std::string>& remarks) {
        for (const std::string& remark : remarks) {
            table.rows.push_back({kind, remark});
        }
    };
    addRows("Finding", findings);
    addRows("Departure", analysis.protocolDeviations);
    addRows("Answers", analysis.notes);
    if (analysis.plan) {
        addRows("Audio", analysis.plan->notes);
    }
    return table;
}

/// Returns as many of `findings` as fit in about five lines. The table of remarks has them all.
QString formatLeadingFindings(const std::vector<std::string>& findings) {
    constexpr qsizetype maxCharacterCount = 700;
    QString text;
    for (const std::string& finding : findings) {
        const QString sentence = toQString(finding);
        if (text.size() + sentence.size() > maxCharacterCount) {
            return (text.isEmpty() ? sentence.left(maxCharacterCount) : text) + "…";
        }
        text += sentence + ' ';
    }
    return text.trimmed();
}

ThemedColor getConditionColor(const std::string& name, int index) {
    if (isReservedCondition(name)) {
        return getThemedColor(name == referenceName ? ColorRole::Reference : ColorRole::Secondary);
    }
    return getSeriesColor(index);
}

/// The three-scale test uses the application's colors for speech, noise and mixture.
ThemedColor getScaleColor(TestKind kind, std::ptrdiff_t index) {
    if (kind == TestKind::MultiScale) {
        return getSeriesColor(static_cast<int>(index));
    }
    return getThemedColor(std::array{ColorRole::Speech, ColorRole::Noise, ColorRole::Mixture}.at(index));
}

} // namespace

ListeningResults::ListeningResults(ListeningAnalysis source)
    : analysis(std::move(source)), headline(formatHeadline(analysis)),
      findings(analysis.listenerCount > 0 ? listListeningFindings(analysis) : std::vector<std::string>()),
      figures(makeListeningFigures(analysis)), tables(makeListeningTables(analysis)) {
    if (Table remarks = makeNotesTable(analysis, findings); !remarks.rows.empty()) {
        tables.push_back({"remarks", std::move(remarks)});
    }
    tables.push_back({"setup", makeListeningSetupTable(analysis.plan)});
}

ListeningResultsPanel::ListeningResultsPanel()
    : findings_(new QLabel), mainPlot_(new CategoryPlot(tr("Results"))), secondPanel_(new QWidget),
      secondChoice_(new QComboBox), secondPlots_(new QStackedWidget), meansPlot_(new CategoryPlot(tr("Means"))),
      correlationPlot_(new CurvePlot({})), tableChoice_(new QComboBox), table_(new QTableView),
      tableNotes_(makeNote()) {
    findings_->setObjectName("listeningFindings");
    findings_->setTextFormat(Qt::PlainText);
    findings_->setWordWrap(true);
    findings_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    findings_->setMinimumWidth(1); // a long name must not widen the window
    mainPlot_->setObjectName("listeningPlot");
    correlationPlot_->setObjectName("correlationPlot");
    secondChoice_->setObjectName("listeningFigureChoice");
    secondChoice_->setAccessibleName(tr("Second figure"));
    tableChoice_->setObjectName("listeningTableChoice");
    tableChoice_->setAccessibleName(tr("Table to show"));
    tableChoice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    table_->setObjectName("listeningTable");
    table_->setAccessibleName(tr("Results table"));
    table_->setTabKeyNavigation(false);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setAlternatingRowColors(true);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    table_->horizontalHeader()->setResizeContentsPrecision(30);
    addTableCopyActions(*table_, [this] {
        const int index = tableChoice_->currentIndex();
        return index < 0 ? Table() : results_->tables[index].table;
    });

    secondPlots_->addWidget(meansPlot_);
    secondPlots_->addWidget(correlationPlot_);
    auto* secondLayout = new QVBoxLayout(secondPanel_);
    secondLayout->setContentsMargins({});
    secondLayout->addWidget(secondPlots_, 1);
    secondLayout->addWidget(secondChoice_);
    auto* figures = new QHBoxLayout;
    figures->addWidget(mainPlot_, 1);
    figures->addWidget(secondPanel_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(findings_);
    layout->addLayout(figures, 3);
    layout->addWidget(tableChoice_, 0, Qt::AlignLeft);
    layout->addWidget(table_, 2);
    layout->addWidget(tableNotes_);

    connect(secondChoice_, &QComboBox::currentIndexChanged, this, &ListeningResultsPanel::showSecondFigure);
    connect(tableChoice_, &QComboBox::currentIndexChanged, this, &ListeningResultsPanel::showTable);
    setResults(nullptr);
}

void ListeningResultsPanel::setResults(ListeningResultsPtr results) {
    secondChoice_->clear();
    tableChoice_->clear();
    mainPlot_->clear();
    mainPlot_->setTitle(tr("Results"));
    results_ = std::move(results);
    mainPlot_->setHint(!results_ ? tr("Build a test on the left, open one, or open ratings from webMUSHRA.")
                       : results_->analysis.listenerCount == 0
                           ? tr("Nobody has answered yet. Take the test, or add results from elsewhere.")
                           : tr("No answers are left after screening."));
    findings_->setText(results_ ? formatLeadingFindings(results_->findings) : QString());
    findings_->setVisible(!findings_->text().isEmpty());
    if (results_) {
        results_->analysis.scales.empty() ? showProportions() : showRatings();
        for (const auto& [index, figure] : results_->figures.correlations | std::views::enumerate) {
            secondChoice_->addItem(toQString(figure.title), static_cast<int>(index));
        }
        for (const NamedTable& namedTable : results_->tables) {
            tableChoice_->addItem(toQString(namedTable.table.caption));
        }
    }
    secondPanel_->setVisible(secondChoice_->count() > 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{tableChoice_, table_, tableNotes_}) {
        widget->setVisible(tableChoice_->count() > 0);
    }
}

void ListeningResultsPanel::showRatings() {
    const std::vector<BoxFigure>& figures = results_->figures.ratings;
    if (figures.empty()) {
        return;
    }
    const auto scales = results_->analysis.scales | std::views::transform(&ScaleAnalysis::scale);
    const int low = std::ranges::min(scales | std::views::transform(&RatingScale::low));
    const int high = std::ranges::max(scales | std::views::transform(&RatingScale::high));
    const double margin = 0.04 * (high - low);
    FigureStyle style{.title = tr("Medians and quartiles"), .yRange = Extent{low - margin, high + margin}};
    for (const auto& [index, scale] : scales | std::views::enumerate) {
        style.seriesNames << (figures.size() > 1 ? toQString(scale.label) : QString());
        style.seriesColors.push_back(getScaleColor(results_->analysis.responses.kind, index));
    }
    if (figures.size() == 1) {
        for (const auto& [index, box] : figures.front().boxes | std::views::enumerate) {
            style.categoryColors.push_back(getConditionColor(box.name, static_cast<int>(index)));
        }
    }
    showBoxFigures(*mainPlot_, figures, style);
    style.title = tr("Means");
    showBoxFigureMeans(*meansPlot_, figures, style);
    secondChoice_->addItem(tr("Means with 95% intervals"));
}

void ListeningResultsPanel::showProportions() {
    const bool isAbx = results_->analysis.responses.kind == TestKind::Abx;
    const BarFigure& figure = results_->figures.proportions;
    FigureStyle style{.yRange = Extent{0, 1.04}};
    for (const auto& [index, name] : figure.groups | std::views::enumerate) {
        style.categoryColors.push_back(getConditionColor(name, isAbx ? 0 : static_cast<int>(index)));
    }
    showBarFigure(*mainPlot_, figure, style);
}

void ListeningResultsPanel::showSecondFigure(int index) {
    const QVariant selected = secondChoice_->itemData(index);
    secondPlots_->setCurrentIndex(selected.isValid() ? 1 : 0);
    if (!selected.isValid()) {
        return;
    }
    const double coefficient = results_->analysis.correlations[selected.toInt()].pearson;
    showScatterFigure(*correlationPlot_, results_->figures.correlations[selected.toInt()],
                      {.title = tr("Each system on each item, r = %1").arg(toQString(formatFixed(coefficient, 2)))});
}

void ListeningResultsPanel::showTable(int index) {
    const std::unique_ptr<QAbstractItemModel> previousModel(table_->model());
    const std::unique_ptr<QItemSelectionModel> previousSelection(table_->selectionModel());
    if (index < 0) {
        table_->setModel(new ResultTableModel(std::make_shared<const Table>(), this));
        return;
    }
    const Table& table = results_->tables[index].table;
    table_->setModel(new ResultTableModel({results_, &table}, this));
    table_->horizontalHeader()->setStretchLastSection(table.labelColumnCount == table.header.size());
    table_->resizeColumnsToContents();
    tableNotes_->setText(table.notes.empty() ? QString() : toQString(table.notes.front()));
}

} // namespace sunder
