#include "app/views/common/score_rows.h"

#include "widgets/text.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

/// A preview never shows means, even those that another result with the same settings has.
const TestSetController::Result* findDisplayedTestSetResult(const Request& request, const TestSetController& testSets) {
    return request.quality == Quality::Preview ? nullptr : testSets.findResult(request);
}

std::size_t countScoreRowItems(const Request& request) {
    return std::max<std::size_t>(request.inputs.testItems.size(), 1);
}

QString formatLagRangeSuffix(double lowestSeconds, double highestSeconds) {
    const QString lowest = toQString(formatFixed(1000 * lowestSeconds, 1));
    const QString highest = toQString(formatFixed(1000 * highestSeconds, 1));
    return QObject::tr(", lag %1 ms").arg(lowest == highest ? lowest : QObject::tr("%1 to %2").arg(lowest, highest));
}

/// Returns the lines for the row's tooltip.
QStringList applyTestSetSummary(const TestSetSummary& summary, ScoreRow& row) {
    constexpr int maxFailureLineCount = 5;
    row.means = summary.means;
    row.improvements = summary.improvements;
    if (const auto& range = summary.lagRangeSeconds) {
        row.nameSuffix = formatLagRangeSuffix(range->first, range->second);
    }
    QStringList lines;
    if (!summary.failures.empty()) {
        lines << QObject::tr("%1 of %2 files failed:").arg(summary.failures.size()).arg(row.testItemCount);
    }
    for (const std::string& failure : summary.failures | std::views::take(maxFailureLineCount)) {
        lines << toQString(failure);
    }
    return lines;
}

} // namespace

ScoreRow makeUnprocessedScoreRow(const Session& session, const TestSetController& testSets) {
    const Snapshot& current = *session.snapshot();
    const Request& request = getDisplayedRequest(session);
    ScoreRow row{.name = QObject::tr("Unprocessed"),
                 .scores = current.spectra ? current.mixtureScores : Scores::makeUndefined("needs a mixture"),
                 .testItemCount = countScoreRowItems(request)};
    if (const auto* result = findDisplayedTestSetResult(request, testSets); result && result->summary) {
        row.means = result->summary->mixtureMeans;
    }
    return row;
}

ScoreRow makeCurrentScoreRow(const QString& name, const Session& session, const TestSetController& testSets) {
    const SnapshotPtr& current = session.snapshot();
    const QString error = session.error().isEmpty() ? QObject::tr("needs a model and a mixture") : session.error();
    ScoreRow row = makeResultScoreRow(
        {name, getDisplayedRequest(session), current->separation ? current : nullptr, error}, session, testSets);
    row.bold = true;
    return row;
}

ScoreRow makeResultScoreRow(const PinnedResult& result, const Session& session, const TestSetController& testSets) {
    const Snapshot& current = *session.snapshot();
    ScoreRow row{.name = result.name,
                 .testItemCount = countScoreRowItems(result.request),
                 .preview = result.snapshot && result.request.quality == Quality::Preview};
    QStringList details{formatRequestSummary(result.request)};
    if (result.snapshot) {
        row.nameSuffix = formatLagSuffix(*result.snapshot);
        row.scores = result.snapshot->scores;
        row.unprocessed = result.snapshot->mixtureScores;
        details.front() += row.nameSuffix;
    } else {
        row.scores = Scores::makeUndefined(result.error.isEmpty() ? "being computed" : result.error.toStdString());
        details << result.error;
    }

    if (const auto* testSet = findDisplayedTestSetResult(result.request, testSets); testSet && testSet->summary) {
        details << applyTestSetSummary(*testSet->summary, row);
    } else if (testSet) {
        details << QObject::tr("The test set was not scored: %1").arg(testSet->error);
    } else if (result.request.system && row.testItemCount > 1 && !coversTestSet(result.request)) {
        details << QObject::tr("The system is a single file, so it applies to one file of the test set.");
    }

    if (const SnapshotPtr& snapshot = result.snapshot; snapshot && snapshot->spectra && current.spectra) {
        if (snapshot->spectra->mixture->id != current.spectra->mixture->id) {
            details << QObject::tr("From another mixture: %1").arg(toQString(snapshot->spectra->mixture->name));
            row.incomparable = true;
        } else if (result.request.inputs.testItems != getDisplayedRequest(session).inputs.testItems) {
            details << QObject::tr("From another test set");
            row.incomparable = true;
        }
    }
    details.removeAll(QString());
    row.detail = details.join('\n');
    return row;
}

const Request& getDisplayedRequest(const Session& session) {
    return session.state() == Session::State::Failed ? session.document().request() : session.snapshot()->request;
}

QString formatLagSuffix(const Snapshot& result) {
    if (!result.separation || !result.separation->lagSamples) {
        return {};
    }
    const double lagSeconds = static_cast<double>(*result.separation->lagSamples) / result.spectra->mixture->rateHz;
    return formatLagRangeSuffix(lagSeconds, lagSeconds);
}

} // namespace sunder
