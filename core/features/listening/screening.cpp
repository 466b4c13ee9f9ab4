#include "core/features/listening/screening.h"

#include <format>
#include <map>
#include <set>

namespace sunder {
namespace {

constexpr double screeningScoreThreshold = 90;

struct ViolationCounter {
    int violationCount = 0;
    int totalCount = 0;

    void addObservation(bool isViolation) {
        violationCount += isViolation ? 1 : 0;
        ++totalCount;
    }

    [[nodiscard]] bool exceeds(int percent) const { return 100 * violationCount > percent * totalCount; }
};

struct ListenerViolations {
    std::string listenerCode;
    std::set<std::string_view> items;
    int referenceViolationCount = 0;
    int anchorViolationCount = 0;
};

} // namespace

Screening screenListeners(std::span<const ResponseRecord> records) {
    std::map<std::string, ViolationCounter> anchorByItem;
    for (const ResponseRecord& record : records) {
        if (record.condition == midAnchorName) {
            anchorByItem[record.trial].addObservation(record.values[0] > screeningScoreThreshold);
        }
    }
    const auto isExempt = [](const ViolationCounter& item) { return item.exceeds(25); };

    std::map<std::string, ListenerViolations> violationsByListener;
    for (const ResponseRecord& record : records) {
        ListenerViolations& violations = violationsByListener[record.listener];
        violations.listenerCode = record.listenerCode;
        violations.items.insert(record.trial);
        if (record.condition == referenceName) {
            violations.referenceViolationCount += record.values[0] < screeningScoreThreshold ? 1 : 0;
        } else if (record.condition == midAnchorName && !isExempt(anchorByItem[record.trial])) {
            violations.anchorViolationCount += record.values[0] > screeningScoreThreshold ? 1 : 0;
        }
    }

    Screening screening;
    for (const auto& [listener, violations] : violationsByListener) {
        Exclusion exclusion{listener, violations.listenerCode, {}};
        for (const auto& [count, description] :
             {std::pair{violations.referenceViolationCount, "the hidden reference below 90"},
              {violations.anchorViolationCount, "the 7 kHz anchor above 90"}}) {
            if (const ViolationCounter counter{count, static_cast<int>(violations.items.size())}; counter.exceeds(15)) {
                exclusion.reasons.push_back(
                    std::format("rated {} on {} of {} items", description, counter.violationCount, counter.totalCount));
            }
        }
        if (!exclusion.reasons.empty()) {
            screening.excluded.push_back(std::move(exclusion));
        }
    }
    for (const auto& [item, counter] : anchorByItem) {
        if (isExempt(counter)) {
            screening.exemptItems.push_back(item);
        }
    }
    return screening;
}

} // namespace sunder
