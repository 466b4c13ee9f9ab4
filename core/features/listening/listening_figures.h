#pragma once

#include "core/features/report/figures.h"

namespace sunder {

struct ListeningAnalysis;

/// The figure data of a listening test, shared by the window and the SVG export.
struct ListeningFigures {
    /// One per element of ListeningAnalysis::scales, or none if no rating remains after screening.
    std::vector<BoxFigure> ratings;
    /// ABX: the proportion of correct responses per listener, or per pair if there are several pairs. Preference: the
    /// win rate per condition. It has no groups for the other test kinds.
    BarFigure proportions;
    /// One per element of ListeningAnalysis::correlations, with one series per system.
    std::vector<ScatterFigure> correlations;
};

ListeningFigures makeListeningFigures(const ListeningAnalysis& analysis);

} // namespace sunder
