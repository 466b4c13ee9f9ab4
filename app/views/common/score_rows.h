#pragma once

#include "app/session/test_set_controller.h"
#include "widgets/controls/score_row.h"

namespace sunder {

// A row has the means over its test set once `testSets` has them, and until then the scores of the shown file.

/// The row of the unprocessed mixture of the session's result.
ScoreRow makeUnprocessedScoreRow(const Session& session, const TestSetController& testSets);

/// The row of the session's own result.
ScoreRow makeCurrentScoreRow(const QString& name, const Session& session, const TestSetController& testSets);

/// The row of a pin. It is marked if its test audio is not that of the session's result.
ScoreRow makeResultScoreRow(const PinnedResult& result, const Session& session, const TestSetController& testSets);

/// The request of the session's snapshot, or the document's after a failure, whose snapshot may lack the test set.
const Request& getDisplayedRequest(const Session& session);

/// ", lag 12.5 ms" for the result of an external system, and otherwise an empty string.
QString formatLagSuffix(const Snapshot& result);

} // namespace sunder
