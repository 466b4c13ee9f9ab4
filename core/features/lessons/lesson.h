#pragma once

#include "core/features/lessons/formula.h"
#include "core/features/lessons/panel_kinds.h"

#include <filesystem>
#include <optional>
#include <variant>

namespace sunder {

/// Paragraphs, lists and emphasis as HTML, with all of the author's text escaped. Its only images are
/// <img src="formula:N">, where N indexes Lesson::formulas, and it has no links.
using LessonHtml = std::string;

struct LessonFormula {
    Formula formula;
    std::string tex;
    bool isDisplayMode = false; ///< on a line of its own
};

/// A multiple-choice question that asks for a prediction, which the student can check in the panel.
struct LessonQuestion {
    LessonHtml prompt;
    std::vector<LessonHtml> answers;
    int correctIndex = 0;
    LessonHtml explanation;
};

/// A panel's configuration in a lesson.
struct PanelConfig {
    const PanelKind* kind = nullptr;
    PanelValues values; ///< one for each option of `kind`
    std::vector<std::string> controls;
};

struct LessonStep {
    LessonHtml heading; ///< empty for the text under the lesson's title
    std::vector<std::variant<LessonHtml, LessonQuestion>> blocks;
    std::optional<int> panel; ///< index into Lesson::panels; inherited from the previous step if not given
};

struct Lesson {
    std::string title; ///< plain text
    std::vector<LessonStep> steps;
    std::vector<PanelConfig> panels;
    std::vector<LessonFormula> formulas;
};

/// Parses the format of docs/lessons.md. No input makes it open a file or execute code. A syntax error throws an Error
/// that starts with "`name`, line N: ". The result has at least one step.
Lesson parseLesson(std::string_view markdown, const std::string& name);

/// Reads and parses a lesson file. Throws Error.
Lesson readLesson(const std::filesystem::path& file);

/// Returns the paths of the built-in lessons, sorted by the number that starts each name. Throws Error if they are not
/// installed.
std::vector<std::filesystem::path> listBuiltInLessonFiles();

} // namespace sunder
