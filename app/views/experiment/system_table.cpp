#include "app/views/experiment/system_table.h"

#include "core/features/experiment/summary.h"
#include "core/features/report/table.h"
#include "widgets/controls/table_copy.h"
#include "widgets/text.h"

#include <QHeaderView>

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

QStringList formatSystemRow(const ExperimentPlan& plan, const SystemSummary& system) {
    const auto formatLag = [&](double lagSamples) {
        return toQString(formatFixed(1000 * lagSamples / plan.options.settings.rateHz, 1));
    };
    const bool doesLagVary = !std::isnan(system.minLagSamples) && system.minLagSamples != system.maxLagSamples;
    const QString lagRange =
        SystemTable::tr(" (%1 to %2)").arg(formatLag(system.minLagSamples), formatLag(system.maxLagSamples));
    return {toQString(plan.conditions[system.condition].label),
            formatLag(system.medianLagSamples) + (doesLagVary ? lagRange : QString()),
            SystemTable::tr("%1 of %2").arg(system.failureCount).arg(system.mixtureCount),
            toQString(system.failureCount > 0 ? system.firstFailure : system.firstWarning)};
}

} // namespace

SystemTable::SystemTable() {
    setObjectName("experiment.systemTable");
    setAccessibleName(tr("Lags and failures of the external systems"));
    const QStringList titles{tr("System"), tr("Median lag (ms)"), tr("Failed"), tr("First failure or warning")};
    setColumnCount(static_cast<int>(titles.size()));
    setHorizontalHeaderLabels(titles);
    setEditTriggers(QAbstractItemView::NoEditTriggers);
    setSelectionMode(QAbstractItemView::SingleSelection);
    setTabKeyNavigation(false);
    setWordWrap(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(columnCount() - 1, QHeaderView::Stretch);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    addTableCopyActions(*this);
    hide();
}

void SystemTable::showSystems(const ExperimentResults& results) {
    const std::vector<SystemSummary> systems = summarizeSystems(results);
    setRowCount(static_cast<int>(systems.size()));
    for (int row = 0; row < rowCount(); ++row) {
        const QStringList texts = formatSystemRow(results.plan, systems[row]);
        for (int column = 0; column < columnCount(); ++column) {
            auto* cell = new QTableWidgetItem(texts[column]);
            cell->setToolTip(texts[column].isEmpty() ? QString() : escapeRichText(texts[column]));
            setItem(row, column, cell);
        }
    }
    constexpr int maxVisibleRowCount = 3;
    setFixedHeight(horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
                   std::min(rowCount(), maxVisibleRowCount) * verticalHeader()->defaultSectionSize());
    setVisible(!systems.empty());
}

} // namespace sunder
