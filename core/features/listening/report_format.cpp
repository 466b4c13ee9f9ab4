#include "core/features/listening/report_format.h"

#include <algorithm>
#include <format>

namespace sunder {

std::string formatPValue(double p) {
    return p < 1e-4 ? std::format("{:.1e}", p) : formatFixed(p, 4);
}

void boldIfSignificant(Table& table, double p) {
    if (p <= significanceLevel) {
        table.boldCells.emplace_back(table.rows.size() - 1, table.rows.back().size() - 1);
    }
}

int getDecimalCount(const RatingScale& scale) {
    return scale.high > 10 ? 1 : 2;
}

std::string formatNounCount(std::size_t count, std::string_view noun) {
    return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string formatNameEnumeration(std::span<const std::string> names, std::size_t maxNameCount) {
    std::string text;
    for (std::size_t index = 0; index < std::min(names.size(), maxNameCount); ++index) {
        text += index == 0 ? "" : index + 1 == names.size() ? " and " : ", ";
        text += names[index];
    }
    return names.size() > maxNameCount ? text + " and " + formatNounCount(names.size() - maxNameCount, "other") : text;
}

std::string_view getAnovaTermLabel(AnovaTerm term) {
    return term == AnovaTerm::FirstFactor ? "condition" : term == AnovaTerm::SecondFactor ? "item" : "condition × item";
}

} // namespace sunder
