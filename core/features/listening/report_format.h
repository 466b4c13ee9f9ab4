#pragma once

#include "core/features/listening/analysis.h"
#include "core/features/report/table.h"

namespace sunder {

// The formatting that the tables and the sentences of a listening report share.

inline constexpr const char* unrecordedText = "not recorded";

std::string formatPValue(double p);

/// Makes the last cell of the last row bold if `p` <= 0.05.
void boldIfSignificant(Table& table, double p);

int getDecimalCount(const RatingScale& scale);

/// Such as "1 item" or "2 items".
std::string formatNounCount(std::size_t count, std::string_view noun);

/// Such as "a, b and c". Names after the first `maxNameCount` are only counted.
std::string formatNameEnumeration(std::span<const std::string> names, std::size_t maxNameCount = 5);

/// "condition", "item" or "condition × item".
std::string_view getAnovaTermLabel(AnovaTerm term);

} // namespace sunder
