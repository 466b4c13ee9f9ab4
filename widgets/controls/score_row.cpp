#include "widgets/controls/score_row.h"

#include "widgets/text.h"

#include <QObject>
#include <QStringList>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

QString formatMeanScoreBounds(const MeanScore& mean, int decimalCount) {
    return QString("[%1, %2]")
        .arg(toQString(formatFixed(mean.interval.low, decimalCount)),
             toQString(formatFixed(mean.interval.high, decimalCount)));
}

QString describeMeanScore(const QString& label, const MeanScore& mean, int decimalCount) {
    const QString text =
        QString("%1: %2, n = %3")
            .arg(label, toQString(formatFixed(mean.interval.value, decimalCount)), QString::number(mean.itemCount));
    return mean.itemCount < 2 ? text
                              : QObject::tr("%1, 95% interval %2").arg(text, formatMeanScoreBounds(mean, decimalCount));
}

ScoreCell makeShownFileScoreCell(const ScoreRow& row, const Metric& metric) {
    ScoreCell cell{.value = toQString(metric.format(row.scores)),
                   .isWorse = metric.isWorse(row.scores, row.unprocessed)};
    if (const Score& score = row.scores.*metric.member; !score) {
        cell.tooltip = toQString(score.error());
    } else if (cell.isWorse) {
        cell.tooltip =
            QObject::tr("Worse than the unprocessed mixture's %1").arg(toQString(metric.format(row.unprocessed)));
    }
    return cell;
}

ScoreCell makeMeanScoreCell(const ScoreRow& row, std::size_t metricIndex) {
    const Metric& metric = listMetrics()[metricIndex];
    const int decimalCount = metric.getDecimalCount();
    const MeanScore& mean = row.means.at(metricIndex);
    ScoreCell cell{.value = toQString(formatFixed(mean.interval.value, decimalCount))};
    if (mean.itemCount == 0) {
        cell.tooltip = toQString(mean.exclusionReason);
        return cell;
    }
    if (mean.itemCount > 1) {
        cell.qualifier = "±" + toQString(formatFixed((mean.interval.high - mean.interval.low) / 2, decimalCount));
        cell.bounds = formatMeanScoreBounds(mean, decimalCount);
    }
    QStringList lines{describeMeanScore(QObject::tr("Mean"), mean, decimalCount)};
    // A mixture has no artifacts, so its SAR is no baseline.
    if (!row.improvements.empty() && row.improvements[metricIndex].itemCount > 0 && metric.member != &Scores::sar) {
        const MeanScore& improvement = row.improvements[metricIndex];
        lines << describeMeanScore(QObject::tr("Paired improvement over unprocessed"), improvement, decimalCount);
        cell.isWorse = isWorseScore(improvement.interval.value, 0, decimalCount);
    }
    cell.hasFewerItems = mean.itemCount < row.testItemCount;
    if (cell.hasFewerItems) {
        lines << QObject::tr("Excluded: %1 of %2 files. The first: %3")
                     .arg(QString::number(row.testItemCount - mean.itemCount), QString::number(row.testItemCount),
                          toQString(mean.exclusionReason));
    }
    cell.tooltip = lines.join('\n');
    return cell;
}

ScoreCell makeItemCountCell(const ScoreRow& row) {
    const std::size_t count = row.countScoredItems();
    ScoreCell cell{.value = QString::number(count), .tooltip = QObject::tr("n = %1").arg(count)};
    if (count < row.testItemCount) {
        cell.qualifier = QObject::tr("of %1").arg(row.testItemCount);
    }
    if (row.isShownFileOnly()) {
        cell.tooltip = QObject::tr("These are the scores of the shown file, and not means over the test set.");
    }
    return cell;
}

} // namespace

std::size_t ScoreRow::countScoredItems() const {
    if (!means.empty()) {
        return std::ranges::max(means | std::views::transform(&MeanScore::itemCount));
    }
    const auto isDefined = [this](const Metric& metric) { return (scores.*metric.member).has_value(); };
    return std::ranges::any_of(listMetrics(), isDefined) ? 1 : 0;
}

QString ScoreRow::getUndefinedReason() const {
    return toQString(means.empty() ? scores.sdr.error_or("") : means.front().exclusionReason);
}

QString ScoreRow::formatName(bool includesSuffix) const {
    return (preview ? QObject::tr("Preview: %1").arg(name) : name) + (includesSuffix ? nameSuffix : QString());
}

std::vector<ScoreCell> makeScoreCells(const ScoreRow& row) {
    std::vector<ScoreCell> cells;
    cells.reserve(listMetrics().size() + 1);
    for (std::size_t index = 0; index < listMetrics().size(); ++index) {
        cells.push_back(row.means.empty() ? makeShownFileScoreCell(row, listMetrics()[index])
                                          : makeMeanScoreCell(row, index));
    }
    cells.push_back(makeItemCountCell(row));
    return cells;
}

QStringList listScoreColumnLabels() {
    QStringList labels;
    for (const Metric& metric : listMetrics()) {
        labels << (toQString(metric.label) + ' ' + toQString(metric.unit)).trimmed();
    }
    return labels << "n";
}

Table makeScoreExportTable(const QString& caption, std::span<const ScoreRow> rows) {
    Table table{.caption = caption.toStdString(), .header = {QObject::tr("Result").toStdString()}};
    for (const QString& label : listScoreColumnLabels()) {
        table.header.push_back(label.toStdString());
    }
    QStringList notes;
    for (const ScoreRow& row : rows) {
        std::vector<std::string> texts{row.formatName(true).toStdString()};
        for (const ScoreCell& cell : makeScoreCells(row)) {
            const QString text =
                cell.value + (cell.hasFewerItems ? "* " : " ") + (cell.bounds.isEmpty() ? cell.qualifier : cell.bounds);
            texts.push_back(text.trimmed().toStdString());
            if (!cell.bounds.isEmpty()) {
                notes << QObject::tr("Means over n files, with 95% Student's t intervals.");
            }
            if (cell.hasFewerItems) {
                notes << QObject::tr("An asterisk marks a mean over fewer files than the test set has.");
            }
        }
        table.rows.push_back(std::move(texts));
    }
    notes.removeDuplicates();
    for (const QString& note : notes) {
        table.notes.push_back(note.toStdString());
    }
    return table;
}

} // namespace sunder
