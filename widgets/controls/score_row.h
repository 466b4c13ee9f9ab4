#pragma once

#include "core/features/report/table.h"
#include "core/pipeline/test_set_summary.h"

#include <QString>

namespace sunder {

/// The contents of one row of a ScoreTable.
struct ScoreRow {
    QString name;
    QString nameSuffix;                                    ///< displayed after the name, but not editable
    Scores scores;                                         ///< of the shown file
    Scores unprocessed = Scores::makeUndefined("unknown"); ///< scores of this row's mixture
    std::size_t testItemCount = 1;
    /// Unless empty, these replace `scores`. Each has one element for each of listMetrics().
    std::vector<MeanScore> means;
    std::vector<MeanScore> improvements; ///< may be empty although `means` is not
    QString key;                         ///< keyboard shortcut that plays the row, or empty
    QString detail;                      ///< tooltip text
    bool bold = false;                   ///< marks the primary result
    bool preview = false;
    bool renamable = false;
    bool incomparable = false; ///< not comparable with the other rows

    /// Whether the row has a test set, but the scores of only the shown file.
    [[nodiscard]] bool isShownFileOnly() const { return testItemCount > 1 && means.empty(); }

    /// The largest number of files on which one of the row's scores is based.
    [[nodiscard]] std::size_t countScoredItems() const;

    /// Why the row has no score at all. Meaningful only if countScoredItems() is 0.
    [[nodiscard]] QString getUndefinedReason() const;

    /// The name with the preview label, and with the suffix if `includesSuffix`.
    [[nodiscard]] QString formatName(bool includesSuffix) const;
};

/// The text of one score or count, in plain text.
struct ScoreCell {
    QString value;
    QString qualifier; ///< a score's "±0.41" or a count's "of 24", which may go on a second line
    QString bounds;    ///< "[6.28, 7.10]", or empty
    QString tooltip;
    bool isWorse = false;       ///< than the unprocessed mixture
    bool hasFewerItems = false; ///< than the test set
};

/// Returns one cell for each of listMetrics(), and then one for the count.
std::vector<ScoreCell> makeScoreCells(const ScoreRow& row);

/// "SDR dB" and the other labels of the cells of makeScoreCells().
QStringList listScoreColumnLabels();

/// The rows with the bounds of their intervals, for copying.
Table makeScoreExportTable(const QString& caption, std::span<const ScoreRow> rows);

} // namespace sunder
