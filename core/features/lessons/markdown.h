#pragma once

#include "core/features/lessons/lesson.h"

#include <cmark.h>

#include <memory>

namespace sunder {

/// A syntax error in a lesson. `line` is 1-based.
struct LessonParseError : std::exception {
    LessonParseError(int lineNumber, std::string description) : line(lineNumber), message(std::move(description)) {}

    int line;
    std::string message;
};

/// A CommonMark syntax tree. Formulas are replaced by placeholders before parsing, so that their _ and * are not read
/// as emphasis. Member functions throw LessonParseError.
class LessonMarkdown {
public:
    explicit LessonMarkdown(std::string_view text);

    [[nodiscard]] cmark_node* root() const { return root_.get(); }
    [[nodiscard]] const std::vector<LessonFormula>& formulas() const { return formulas_; }

    [[nodiscard]] LessonHtml renderHtml(cmark_node* node, int depth = 0) const;
    [[nodiscard]] LessonHtml renderChildrenHtml(cmark_node* node, int depth = 0) const;

    /// Returns the plain text of `heading`, with formulas as TeX source.
    [[nodiscard]] std::string renderPlainText(cmark_node* heading) const;

private:
    using Tree = std::unique_ptr<cmark_node, decltype(&cmark_node_free)>;

    static Tree parse(std::string_view text);
    std::string extractFormulas(std::string_view text);
    std::string addFormula(std::string_view tex, bool isDisplayMode, int line);
    [[nodiscard]] std::string expandPlaceholders(std::string_view text, bool asHtml) const;
    [[nodiscard]] LessonHtml renderLeafHtml(cmark_node* node) const;

    std::vector<LessonFormula> formulas_;
    Tree root_;
};

std::vector<cmark_node*> listChildNodes(cmark_node* node);
int getNodeLine(cmark_node* node);

/// Returns the literal text of `node`, or an empty view if it has none.
std::string_view getNodeLiteral(cmark_node* node);

/// Strips leading and trailing spaces, tabs and line feeds.
std::string_view trimLine(std::string_view text);

} // namespace sunder
