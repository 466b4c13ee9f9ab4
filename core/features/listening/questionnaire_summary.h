#pragma once

#include "core/features/listening/response_table.h"

namespace sunder {

/// The answers of all listeners to one question.
struct QuestionSummary {
    std::string column;
    std::string label;
    QuestionType type = QuestionType::Text;
    int answerCount = 0;  ///< valid answers
    int invalidCount = 0; ///< webMUSHRA does not enforce a number's range
    double minimum = NAN; ///< these four are NaN unless the answers are numbers
    double median = NAN;
    double mean = NAN;
    double maximum = NAN;
    std::vector<std::pair<std::string, int>> choiceCounts;
};

struct QuestionnaireSummary {
    std::vector<QuestionSummary> questions;
    std::map<std::string, std::shared_ptr<const QuestionnaireAnswers>> answersByListener;
    int consentCount = 0; ///< listeners with a consent time
};

/// Summarizes the questions of `plan`. Without a plan it summarizes every questionnaire column, as a number if all its
/// answers are numbers, as a choice if they have a few values of which one repeats, and otherwise as text.
QuestionnaireSummary summarizeQuestionnaire(const ResponseTable& responses, const std::optional<TestPlan>& plan);

} // namespace sunder
