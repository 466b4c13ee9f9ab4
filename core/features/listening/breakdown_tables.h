#pragma once

#include "core/features/listening/analysis.h"
#include "core/features/report/table.h"

namespace sunder {

// The tables that break the results down by screening, item, factor and listener. One that does not apply has no rows.

Table makeScreeningTable(const ListeningAnalysis& analysis);

/// The table of `analysis.itemRatings[index]`, with one row per item and one column per condition.
Table makeItemRatingTable(const ListeningAnalysis& analysis, std::size_t index);

/// Has one row that gives the reason if the ANOVA cannot be computed.
Table makeAnovaTable(const ScaleAnalysis& scale);

Table makeQuestionnaireTable(const ListeningAnalysis& analysis);
Table makeListenerAnswerTable(const ListeningAnalysis& analysis);

} // namespace sunder
