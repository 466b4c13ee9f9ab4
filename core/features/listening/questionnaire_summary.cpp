#include "core/features/listening/questionnaire_summary.h"

#include "core/features/listening/csv_rows.h"
#include "core/statistics/statistics.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace sunder {
namespace {

std::vector<std::string> collectColumnAnswers(const QuestionnaireSummary& summary, const std::string& column) {
    std::vector<std::string> answers;
    for (const auto& listenerAnswers : summary.answersByListener | std::views::values) {
        if (const auto found = listenerAnswers->find(column); found != listenerAnswers->end()) {
            answers.push_back(found->second);
        }
    }
    return answers;
}

Question inferQuestion(const std::string& column, const std::vector<std::string>& answers) {
    if (std::ranges::all_of(answers, [](const std::string& answer) { return parseCsvNumber(answer).has_value(); })) {
        return {.label = column, .type = QuestionType::Number};
    }
    const std::set<std::string> distinct(answers.begin(), answers.end());
    if (distinct.size() < answers.size() && distinct.size() <= listeningLimits::choices) {
        return {.label = column, .type = QuestionType::Choice, .choices = {std::from_range, distinct}};
    }
    return {.label = column};
}

QuestionSummary summarizeQuestion(const Question& question, const std::string& column,
                                  const std::vector<std::string>& validAnswers) {
    QuestionSummary summary{.column = column,
                            .label = question.label,
                            .type = question.type,
                            .answerCount = static_cast<int>(validAnswers.size())};
    for (const std::string& choice : question.choices) {
        summary.choiceCounts.emplace_back(choice, static_cast<int>(std::ranges::count(validAnswers, choice)));
    }
    if (question.type == QuestionType::Number && !validAnswers.empty()) {
        std::vector<double> values(validAnswers.size());
        std::ranges::transform(validAnswers, values.begin(),
                               [](const std::string& answer) { return parseCsvNumber(answer).value(); });
        summary.minimum = std::ranges::min(values);
        summary.median = computeMedian(values);
        summary.mean = computeMean(values);
        summary.maximum = std::ranges::max(values);
    }
    return summary;
}

} // namespace

QuestionnaireSummary summarizeQuestionnaire(const ResponseTable& responses, const std::optional<TestPlan>& plan) {
    QuestionnaireSummary summary;
    for (const ResponseRecord& record : responses.records) {
        if (record.questionnaire) {
            summary.answersByListener.try_emplace(record.listener, record.questionnaire);
        }
    }
    summary.consentCount = static_cast<int>(collectColumnAnswers(summary, std::string(consentTimeColumn)).size());
    if (!plan) {
        for (const std::string& column : listQuestionnaireColumns(responses)) {
            if (const auto answers = collectColumnAnswers(summary, column);
                column != consentTimeColumn && !answers.empty()) {
                summary.questions.push_back(summarizeQuestion(inferQuestion(column, answers), column, answers));
            }
        }
        return summary;
    }
    for (const Question& question : plan->options.briefing.questions) {
        const std::string column = makeQuestionColumn(question, summary.questions.size());
        std::vector<std::string> answers = collectColumnAnswers(summary, column);
        const std::size_t invalidCount = std::erase_if(answers, [&](const std::string& answer) {
            return question.type != QuestionType::Text && !findAnswerError(question, answer).empty();
        });
        summary.questions.push_back(summarizeQuestion(question, column, answers));
        summary.questions.back().invalidCount = static_cast<int>(invalidCount);
    }
    return summary;
}

} // namespace sunder
