#pragma once

#include "core/features/listening/text_decoding.h"

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

enum class QuestionType { Text, Number, Choice };

struct Question {
    std::string label;
    QuestionType type = QuestionType::Text;
    int minimum = 0; ///< the inclusive range of a number
    int maximum = 0;
    std::vector<std::string> choices;
    bool isOptional = false;

    bool operator==(const Question&) const = default;
};

/// The pages that precede a listener's trials. All text is plain UTF-8, and an empty member omits its page.
struct Briefing {
    std::string instructions;
    std::string consent;
    std::vector<Question> questions;

    [[nodiscard]] bool isEmpty() const { return instructions.empty() && consent.empty() && questions.empty(); }
    bool operator==(const Briefing&) const = default;
};

/// One listener's non-empty questionnaire cells, by column name.
using QuestionnaireAnswers = std::map<std::string, std::string, std::less<>>;

/// The questionnaire column with the UTC time at which the listener consented.
inline constexpr std::string_view consentTimeColumn = "consent_time";

namespace listeningLimits {
inline constexpr std::size_t briefingCharacters = 20'000; ///< in the instructions, and in the consent text
inline constexpr std::size_t questions = 12;
inline constexpr std::size_t choices = 12;
inline constexpr std::size_t lineCharacters = 200; ///< in a label, a choice or an answer
} // namespace listeningLimits

/// Throws an Error that names the text or the question that is invalid or exceeds a limit.
void validateBriefing(const Briefing& briefing);

/// Parses one question from each non-blank line: `LABEL`, `LABEL [MIN..MAX]` or `LABEL [A | B | C]`, followed by
/// `(optional)` if it needs no answer. Throws an Error with the question's number.
std::vector<Question> parseQuestions(std::string_view text);

/// Reads a plain text file in any encoding that decodeText() accepts. The result is trimmed and has LF line ends.
/// Throws an Error that names the file if it is empty, too large or a word processor's document.
DecodedText readBriefingFile(const std::filesystem::path& file);

/// Returns the column of question `index` in ratings files, such as "q01_age". It is also a valid HTML id.
std::string makeQuestionColumn(const Question& question, std::size_t index);

/// Returns a sentence that tells the listener why `answer` is invalid, or an empty string if it is valid.
std::string findAnswerError(const Question& question, const std::string& answer);

} // namespace sunder
