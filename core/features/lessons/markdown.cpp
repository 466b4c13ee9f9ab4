#include "core/features/lessons/markdown.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/escaping.h"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace sunder {
namespace {

constexpr int maxMarkdownDepth = 24;
constexpr std::size_t maxFormulaCount = 2000;
constexpr std::size_t maxCodeSpanBackticks = 4; ///< bounds the searches for the ends of code spans
constexpr auto notFound = std::string_view::npos;

/// Encloses a formula's index in a placeholder. U+FDD0 is a noncharacter, so it should not occur in text.
constexpr std::string_view placeholderDelimiter = "\uFDD0";

/// Returns a flag for each 1-based line number: whether the line is in a code block or an HTML block.
std::vector<bool> findLiteralLines(cmark_node* root, std::size_t lineCount) {
    std::vector<bool> literal(lineCount + 2);
    const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> iterator(cmark_iter_new(root), cmark_iter_free);
    while (cmark_iter_next(iterator.get()) != CMARK_EVENT_DONE) {
        cmark_node* node = cmark_iter_get_node(iterator.get());
        const cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_HTML_BLOCK) {
            // cmark reports the end of an HTML comment one line early, so also count the lines of the literal.
            const auto first = static_cast<std::size_t>(getNodeLine(node));
            const std::size_t last = std::max<std::size_t>(cmark_node_get_end_line(node),
                                                           first + std::ranges::count(getNodeLiteral(node), '\n') - 1);
            for (std::size_t line = first; line <= std::min(last, lineCount); ++line) {
                literal[line] = true;
            }
        }
    }
    return literal;
}

/// The length of the inline formula that `line` starts with, or 0. As in Pandoc, "$5 or $6" is no formula.
std::size_t measureInlineFormula(std::string_view line) {
    const std::size_t end = line.find('$', 1);
    const bool isClosed = end != notFound && line[1] != ' ' && line[end - 1] != ' ' &&
                          (end + 1 == line.size() || line[end + 1] < '0' || line[end + 1] > '9');
    return isClosed ? end + 1 : 0;
}

/// The length of the escape, code span or single character that `line` starts with.
std::size_t measureProseToken(std::string_view line) {
    if (line.starts_with('\\')) {
        return std::min<std::size_t>(2, line.size());
    }
    const std::size_t backtickCount = std::min(line.find_first_not_of('`'), line.size());
    const std::size_t end = backtickCount > 0 && backtickCount <= maxCodeSpanBackticks
                                ? line.find(line.substr(0, backtickCount), backtickCount)
                                : notFound;
    return end == notFound ? std::max<std::size_t>(1, backtickCount) : end + backtickCount;
}

std::string wrapInTag(const std::string& tag, const std::string& html) {
    return '<' + tag + '>' + html + "</" + tag + '>';
}

} // namespace

std::vector<cmark_node*> listChildNodes(cmark_node* node) {
    std::vector<cmark_node*> children;
    for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child)) {
        children.push_back(child);
    }
    return children;
}

int getNodeLine(cmark_node* node) {
    while (cmark_node_get_start_line(node) < 1 && cmark_node_parent(node) != nullptr) {
        node = cmark_node_parent(node);
    }
    return std::max(1, cmark_node_get_start_line(node));
}

std::string_view getNodeLiteral(cmark_node* node) {
    const char* literal = cmark_node_get_literal(node);
    return literal != nullptr ? literal : "";
}

std::string_view trimLine(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\n");
    return first == notFound ? std::string_view() : text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

LessonMarkdown::LessonMarkdown(std::string_view text) : root_(parse(extractFormulas(text))) {}

LessonMarkdown::Tree LessonMarkdown::parse(std::string_view text) {
    return {cmark_parse_document(text.data(), text.size(), CMARK_OPT_VALIDATE_UTF8 | CMARK_OPT_SMART), cmark_node_free};
}

std::string LessonMarkdown::addFormula(std::string_view tex, bool isDisplayMode, int line) {
    if (formulas_.size() == maxFormulaCount) {
        throw LessonParseError(line, "a lesson can have at most " + std::to_string(maxFormulaCount) + " formulas");
    }
    try {
        formulas_.push_back({parseFormula(tex), std::string(trimLine(tex)), isDisplayMode});
    } catch (const Error& error) {
        throw LessonParseError(line, error.what());
    }
    return std::string(placeholderDelimiter) + std::to_string(formulas_.size() - 1) + std::string(placeholderDelimiter);
}

std::string LessonMarkdown::extractFormulas(std::string_view text) {
    const std::vector<bool> literal = findLiteralLines(parse(text).get(), std::ranges::count(text, '\n') + 1);
    std::string result;
    int line = 1;
    std::size_t lineLength = std::min(text.find('\n'), text.size());
    while (!text.empty()) {
        const std::string_view rest = text.substr(0, lineLength);
        std::size_t length = rest.empty() ? 1 : (literal[line] ? rest.size() : measureProseToken(rest));
        if (!literal[line] && rest.starts_with("$$")) {
            const std::size_t end = text.find("$$", 2);
            if (end == notFound) {
                throw LessonParseError(line, "this $$ has no closing $$");
            }
            length = end + 2;
            result += addFormula(text.substr(2, end - 2), true, line);
            // Preserve the line numbers of the following text.
            result.append(std::ranges::count(text.substr(0, length), '\n'), '\n');
        } else if (!literal[line] && rest.starts_with('$') && measureInlineFormula(rest) > 0) {
            length = measureInlineFormula(rest);
            result += addFormula(rest.substr(1, length - 2), false, line);
        } else {
            result += text.substr(0, length);
        }
        line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
        text.remove_prefix(length);
        lineLength = length > lineLength ? std::min(text.find('\n'), text.size()) : lineLength - length;
    }
    return result;
}

std::string LessonMarkdown::expandPlaceholders(std::string_view text, bool asHtml) const {
    std::string result;
    for (bool isNumber = false; const auto field : std::views::split(text, placeholderDelimiter)) {
        const std::string_view part(field);
        std::size_t index = formulas_.size();
        if (std::exchange(isNumber, !isNumber)) {
            std::from_chars(part.data(), part.data() + part.size(), index);
        }
        if (index >= formulas_.size()) {
            result += asHtml ? escapeHtml(part) : std::string(part);
        } else if (!asHtml) {
            result += formulas_[index].tex;
        } else {
            result +=
                "<img src=\"formula:" + std::to_string(index) + "\" alt=\"" + escapeHtml(formulas_[index].tex) + "\">";
        }
    }
    return result;
}

std::string LessonMarkdown::renderPlainText(cmark_node* heading) const {
    std::string text;
    const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> iterator(cmark_iter_new(heading), cmark_iter_free);
    while (cmark_iter_next(iterator.get()) != CMARK_EVENT_DONE) {
        text += expandPlaceholders(getNodeLiteral(cmark_iter_get_node(iterator.get())), false);
    }
    return text;
}

LessonHtml LessonMarkdown::renderLeafHtml(cmark_node* node) const {
    const std::string_view literal = getNodeLiteral(node);
    if (literal.contains("\uFFFD")) {
        throw LessonParseError(getNodeLine(node), "this is not UTF-8 text: save the lesson as UTF-8");
    }
    switch (cmark_node_get_type(node)) {
    case CMARK_NODE_TEXT:
        return expandPlaceholders(literal, true);
    case CMARK_NODE_CODE:
        return wrapInTag("code", escapeHtml(expandPlaceholders(literal, false)));
    case CMARK_NODE_CODE_BLOCK:
        if (toLowerCase(cmark_node_get_fence_info(node)).starts_with("panel")) {
            throw LessonParseError(getNodeLine(node), "a panel cannot be nested in a list or a block quote");
        }
        return wrapInTag("pre", escapeHtml(expandPlaceholders(literal, false)));
    case CMARK_NODE_LINEBREAK:
        return "<br>";
    case CMARK_NODE_THEMATIC_BREAK:
        return "<hr>";
    case CMARK_NODE_HTML_BLOCK:
    case CMARK_NODE_HTML_INLINE:
        if (const std::string_view html = trimLine(literal);
            !html.starts_with("<!--") || html.find("-->") + 3 != html.size()) {
            throw LessonParseError(getNodeLine(node), "a lesson cannot contain HTML. To show a < write \\<");
        }
        return {};
    default:
        return " ";
    }
}

LessonHtml LessonMarkdown::renderChildrenHtml(cmark_node* node, int depth) const {
    if (depth > maxMarkdownDepth) {
        throw LessonParseError(getNodeLine(node),
                               "this is nested more than " + std::to_string(maxMarkdownDepth) + " deep");
    }
    LessonHtml html;
    for (cmark_node* child : listChildNodes(node)) {
        html += renderHtml(child, depth + 1);
    }
    return html;
}

LessonHtml LessonMarkdown::renderHtml(cmark_node* node, int depth) const {
    const LessonHtml innerHtml = renderChildrenHtml(node, depth);
    switch (cmark_node_get_type(node)) {
    case CMARK_NODE_PARAGRAPH: {
        const bool isFormulaAlone = innerHtml.starts_with("<img") && innerHtml.find('>') + 1 == innerHtml.size();
        return (isFormulaAlone ? "<p align=\"center\">" : "<p>") + innerHtml + "</p>";
    }
    case CMARK_NODE_HEADING:
        return wrapInTag("h3", innerHtml);
    case CMARK_NODE_BLOCK_QUOTE:
        return wrapInTag("blockquote", innerHtml);
    case CMARK_NODE_LIST:
        return wrapInTag(cmark_node_get_list_type(node) == CMARK_ORDERED_LIST ? "ol" : "ul", innerHtml);
    case CMARK_NODE_ITEM:
        return wrapInTag("li", innerHtml);
    case CMARK_NODE_EMPH:
        return wrapInTag("i", innerHtml);
    case CMARK_NODE_STRONG:
        return wrapInTag("b", innerHtml);
    case CMARK_NODE_LINK: {
        const std::string url = escapeHtml(cmark_node_get_url(node));
        return innerHtml == url ? innerHtml : innerHtml + " (" + url + ')';
    }
    case CMARK_NODE_IMAGE:
        throw LessonParseError(getNodeLine(node), "a lesson cannot load images: its pictures come from panels");
    default:
        return renderLeafHtml(node);
    }
}

} // namespace sunder
