#include "app/views/experiment/summary_model.h"

#include "app/session/experiment_controller.h"
#include "widgets/text.h"

#include <QFont>

#include <algorithm>
#include <ranges>

namespace sunder {

SummaryModel::SummaryModel(const ExperimentController& controller, QObject* parent)
    : QAbstractTableModel(parent), results_(controller.results()), summary_(controller.summary()) {
    connect(&controller, &ExperimentController::resultsAboutToBeReplaced, this, [this] { beginResetModel(); });
    connect(&controller, &ExperimentController::resultsReplaced, this, [this, &controller] {
        noiseRows_ = listNoiseRows(results_.plan);
        scoreColumn_ = controller.summaryColumn();
        endResetModel();
    });
    connect(&controller, &ExperimentController::summaryChanged, this, [this, &controller] {
        scoreColumn_ = controller.summaryColumn();
        emitAllDataChanged();
    });
}

void SummaryModel::setQuantity(SummaryQuantity quantity) {
    quantity_ = quantity;
    emitAllDataChanged();
}

void SummaryModel::emitAllDataChanged() {
    if (rowCount() > 0) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
}

Slice SummaryModel::getSlice(const QModelIndex& index) const {
    const auto rowsPerSnr = static_cast<int>(noiseRows_.size());
    return {index.row() / rowsPerSnr, noiseRows_[index.row() % rowsPerSnr], index.column(), scoreColumn_};
}

std::optional<Average> SummaryModel::findShownAverage(const Slice& slice) const {
    return findAverage(results_.plan, summary_, slice, quantity_);
}

int SummaryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(noiseRows_.size() * results_.plan.options.snrsDb.size());
}

int SummaryModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(results_.plan.conditions.size());
}

QString SummaryModel::formatCell(const Slice& slice) const {
    const ExperimentPlan& plan = results_.plan;
    const std::optional<Average> average = findShownAverage(slice);
    if (!average) {
        return "…";
    }
    const bool isImprovement = quantity_ == SummaryQuantity::Improvement;
    if (isImprovement && slice.condition == plan.baseline) {
        return tr("baseline");
    }
    return toQString((isImprovement ? formatImprovement : formatMeanScore)(
        *average, plan.columns()[scoreColumn_].decimals, plan.corpus.speech.test.size()));
}

bool SummaryModel::isMarkedWorse(const Slice& slice) const {
    return quantity_ == SummaryQuantity::Mean && isWorseThanUnprocessed(results_.plan, summary_, slice);
}

QString SummaryModel::formatDetails(const Slice& slice) const {
    const ExperimentPlan& plan = results_.plan;
    const std::optional<Average> average = findShownAverage(slice);
    if (!average) {
        return tr("Not finished");
    }
    const auto formatValue = [&](double value) {
        return toQString(formatFixed(value, plan.columns()[scoreColumn_].decimals));
    };
    QStringList lines{tr("95% interval %1 to %2, over %3 utterances")
                          .arg(formatValue(average->interval.low), formatValue(average->interval.high))
                          .arg(average->count)};
    if (isWorseThanUnprocessed(plan, summary_, slice)) {
        lines += tr("▼ Worse than the unprocessed mixture");
    }
    if (hasFewerUtterances(plan, summary_, slice)) {
        lines += tr("Not comparable with the other means, which cover more utterances");
    }
    if (plan.conditions[slice.condition].isOracle()) {
        lines += tr("An oracle reads the clean speech, so it is never marked as the best");
    }
    for (const auto& [cell, result] : results_.cells) {
        if (cell.snr != slice.snr || cell.condition != slice.condition ||
            (slice.noise != allNoises && cell.noise != slice.noise)) {
            continue;
        }
        if (slice.noise != allNoises && result.tuned.validationScore) {
            lines += tr("Chosen: %1")
                         .arg(toQString(plan.conditions[cell.condition].formatTunedValues(result.tuned.settings)));
            std::ranges::transform(result.tuned.notes, std::back_inserter(lines), toQString);
        }
        for (const std::string& reason : result.columns[scoreColumn_].undefinedByReason | std::views::keys) {
            lines += tr("Undefined: %1").arg(toQString(reason));
        }
    }
    lines.removeDuplicates();
    constexpr qsizetype maxLineCount = 12; // a system can fail for a different reason on each utterance
    if (lines.size() > maxLineCount) {
        lines = lines.first(maxLineCount) << "…";
    }
    return lines.join('\n');
}

QString SummaryModel::formatRowName(int row) const {
    const ExperimentPlan& plan = results_.plan;
    const Slice slice = getSlice(index(row, 0));
    return plan.isPaired()
               ? tr("Test set")
               : toQString(formatSnr(plan.options.snrsDb[slice.snr]) + "  " + getNoiseLabel(plan, slice.noise));
}

Table SummaryModel::makeTable() const {
    if (columnCount() == 0) {
        return {};
    }
    const ExperimentPlan& plan = results_.plan;
    const std::string score = plan.columns()[scoreColumn_].label;
    Table table{.caption = quantity_ == SummaryQuantity::Mean
                               ? "Mean " + score
                               : "Gain in " + score + " over " + plan.conditions[plan.baseline].label,
                .header = {score}};
    table.header.append_range(plan.conditions | std::views::transform(&Condition::label));
    for (int row = 0; row < rowCount(); ++row) {
        std::vector cells{formatRowName(row).simplified().toStdString()};
        for (int column = 0; column < columnCount(); ++column) {
            const Slice slice = getSlice(index(row, column));
            if (isBestMean(plan, summary_, slice)) {
                table.boldCells.emplace_back(row, cells.size());
            }
            cells.push_back(formatCell(slice).toStdString());
        }
        table.rows.push_back(std::move(cells));
    }
    return table;
}

QVariant SummaryModel::data(const QModelIndex& index, int role) const {
    const Slice slice = getSlice(index);
    switch (role) {
    case Qt::DisplayRole:
        return QString(isMarkedWorse(slice) ? "▼" : "") + formatCell(slice);
    case Qt::ToolTipRole:
        return escapeRichText(formatDetails(slice));
    case Qt::AccessibleDescriptionRole:
        return formatDetails(slice);
    case Qt::TextAlignmentRole:
        return Qt::AlignCenter;
    case Qt::FontRole: {
        QFont font;
        font.setBold(isBestMean(results_.plan, summary_, slice));
        return font;
    }
    default:
        return {};
    }
}

QVariant SummaryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const ExperimentPlan& plan = results_.plan;
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) {
        return {};
    }
    const QString name =
        orientation == Qt::Horizontal ? toQString(plan.conditions[section].label) : formatRowName(section);
    return role == Qt::DisplayRole ? name : escapeRichText(name);
}

} // namespace sunder
