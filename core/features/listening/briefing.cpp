#include "core/features/listening/briefing.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/listening/csv_rows.h"
#include "core/io/files.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <ranges>
#include <set>

namespace sunder {
namespace {

std::string trimBriefingText(std::string_view text) {
    return boost::trim_copy(std::string(text), std::locale::classic());
}

/// Returns the predicate of an error message, or an empty string. `allowedControls` are the valid control characters.
std::string findBriefingTextError(const std::string& text, std::size_t maxCharacters,
                                  std::string_view allowedControls = "\t") {
    const auto isInvalid = [&](char c) {
        return std::iscntrl(c, std::locale::classic()) && !allowedControls.contains(c);
    };
    if (std::ranges::any_of(text, isInvalid) || boost::locale::conv::utf_to_utf<char>(text) != text) {
        return "must be UTF-8 text without control characters";
    }
    const std::size_t count = boost::locale::conv::utf_to_utf<char32_t>(text).size();
    return count > maxCharacters ? std::format("has {} characters, and the limit is {}", count, maxCharacters) : "";
}

void validateQuestion(const Question& question, std::size_t number) {
    const auto validateLine = [&](const std::string& line, std::string_view role) {
        const std::string error =
            line.empty() ? "is empty" : findBriefingTextError(line, listeningLimits::lineCharacters);
        if (!error.empty()) {
            throw Error(std::format("Question {}: {} {}", number, role, error));
        }
    };
    validateLine(question.label, "the label");
    if (question.type == QuestionType::Number && question.minimum >= question.maximum) {
        throw Error(std::format("Question {}: the minimum {} must be less than the maximum {}", number,
                                question.minimum, question.maximum));
    }
    if (question.type != QuestionType::Choice) {
        return;
    }
    const std::size_t count = question.choices.size();
    if (count < 2 || count > listeningLimits::choices) {
        throw Error(
            std::format("Question {}: expected 2 to {} choices, not {}", number, listeningLimits::choices, count));
    }
    std::set<std::string_view> distinct;
    for (const std::string& choice : question.choices) {
        validateLine(choice, "a choice");
        if (!distinct.insert(choice).second) {
            throw Error(std::format("Question {}: the choice '{}' occurs twice", number, choice));
        }
    }
}

bool parseQuestionBound(std::string_view text, int& bound) {
    const std::string digits = trimBriefingText(text);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bound);
    return error == std::errc() && end == digits.data() + digits.size();
}

Question parseQuestion(std::string line, std::size_t number) {
    constexpr std::string_view optionalSuffix = "(optional)";
    Question question{.isOptional = toLowerCase(line).ends_with(optionalSuffix)};
    if (question.isOptional) {
        line = trimBriefingText(line.substr(0, line.size() - optionalSuffix.size()));
    }
    const std::size_t bracket = line.rfind('[');
    question.label = trimBriefingText(line.substr(0, bracket));
    if (bracket == std::string::npos) {
        return question;
    }
    const bool isClosed = line.ends_with(']');
    const std::string_view values = std::string_view(line).substr(bracket + 1, line.size() - bracket - 2);
    const std::size_t dots = values.find("..");
    if (isClosed && values.contains('|')) {
        question.type = QuestionType::Choice;
        for (const auto choice : values | std::views::split('|')) {
            question.choices.push_back(trimBriefingText(std::string_view(choice)));
        }
    } else if (isClosed && dots != std::string_view::npos &&
               parseQuestionBound(values.substr(0, dots), question.minimum) &&
               parseQuestionBound(values.substr(dots + 2), question.maximum)) {
        question.type = QuestionType::Number;
    } else {
        throw Error(std::format(
            "Question {}: expected [MIN..MAX] with two integers, or [A | B], at the end of the line", number));
    }
    return question;
}

} // namespace

void validateBriefing(const Briefing& briefing) {
    for (const auto& [text, role] :
         {std::pair{&briefing.instructions, "instruction"}, {&briefing.consent, "consent"}}) {
        if (const std::string error = findBriefingTextError(*text, listeningLimits::briefingCharacters, "\n\t");
            !error.empty()) {
            throw Error(std::format("The {} text {}", role, error));
        }
    }
    if (briefing.questions.size() > listeningLimits::questions) {
        throw Error(
            std::format("The questionnaire has more than the limit of {} questions", listeningLimits::questions));
    }
    for (std::size_t index = 0; index < briefing.questions.size(); ++index) {
        validateQuestion(briefing.questions[index], index + 1);
    }
}

std::vector<Question> parseQuestions(std::string_view text) {
    Briefing briefing;
    for (const auto range : text | std::views::split('\n')) {
        if (std::string line = trimBriefingText(std::string_view(range)); !line.empty()) {
            briefing.questions.push_back(parseQuestion(std::move(line), briefing.questions.size() + 1));
            validateBriefing(briefing);
        }
    }
    return std::move(briefing.questions);
}

DecodedText readBriefingFile(const std::filesystem::path& file) {
    const std::string bytes = readFile(file, 1'000'000);
    const auto makeFormatError = [&] { return Error(file, "is not plain text. Save it as a .txt file"); };
    // RTF, PDF, the ZIP container of .docx and .odt, and the container of .doc.
    for (const std::string_view signature : {"{\\rtf", "%PDF-", "PK\x03\x04", "\xD0\xCF\x11\xE0"}) {
        if (bytes.starts_with(signature)) {
            throw makeFormatError();
        }
    }
    DecodedText decoded;
    try {
        decoded = decodeText(bytes);
    } catch (const Error&) {
        throw makeFormatError();
    }
    boost::replace_all(decoded.text, "\r\n", "\n");
    std::ranges::replace_if(decoded.text, [](char c) { return c == '\r' || c == '\f' || c == '\v'; }, '\n');
    decoded.text = trimBriefingText(decoded.text);
    const std::string error = decoded.text.empty()
                                  ? "is empty"
                                  : findBriefingTextError(decoded.text, listeningLimits::briefingCharacters, "\n\t");
    if (!error.empty()) {
        throw Error(file, error);
    }
    return decoded;
}

std::string makeQuestionColumn(const Question& question, std::size_t index) {
    const auto isSeparator = [](char c) { return !std::isalnum(c, std::locale::classic()); };
    return boost::trim_fill_copy_if(std::format("q{:02} {}", index + 1, toLowerCase(question.label.substr(0, 30))), "_",
                                    isSeparator);
}

std::string findAnswerError(const Question& question, const std::string& answer) {
    if (answer.empty()) {
        return question.isOptional ? "" : "An answer is required.";
    }
    if (question.type == QuestionType::Choice) {
        return std::ranges::contains(question.choices, answer) ? "" : "Select one of the choices.";
    }
    if (question.type == QuestionType::Number) {
        const std::optional<double> value = parseCsvNumber(answer);
        return value && *value >= question.minimum && *value <= question.maximum
                   ? ""
                   : std::format("Enter a number from {} to {}.", question.minimum, question.maximum);
    }
    const std::string error = findBriefingTextError(answer, listeningLimits::lineCharacters);
    return error.empty() ? error : "The answer " + error + '.';
}

} // namespace sunder
