#include "core/features/lessons/lesson.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/lessons/markdown.h"
#include "core/io/files.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <ranges>

namespace sunder {
namespace {

constexpr int lessonFormatVersion = 1;
constexpr std::size_t maxLessonBytes = 256 << 10;

/// Validates the size and encoding, strips a byte order mark and converts line endings to LF.
std::string normalizeLessonText(std::string_view text) {
    if (text.size() > maxLessonBytes) {
        throw LessonParseError(1, "a lesson can be at most 256 KiB long");
    }
    if (text.contains('\0') || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        throw LessonParseError(1, "this is UTF-16 or binary data: save the lesson as UTF-8");
    }
    text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
    std::string result;
    for (char previous = 0; const char c : text) {
        if (c != '\n' || previous != '\r') {
            result += c == '\r' ? '\n' : c;
        }
        previous = c;
    }
    return result;
}

/// Runs before parsing, because a newer format may use syntax that this parser rejects.
void checkLessonVersion(std::string_view text) {
    constexpr std::string_view prefix = "<!-- sunder-lesson ";
    if (const std::string_view start = trimLine(text); start.starts_with(prefix)) {
        int version = 0;
        std::from_chars(start.data() + prefix.size(), start.data() + start.size(), version);
        if (version < 1 || version > lessonFormatVersion) {
            throw LessonParseError(1, "this Sunder reads lesson format " + std::to_string(lessonFormatVersion) +
                                          ", and the lesson is in a newer or unknown one");
        }
    }
}

std::vector<std::string> parseControls(const PanelKind& kind, std::string_view list) {
    std::vector<std::string> controls;
    for (const auto field : std::views::split(list, ',')) {
        const std::string_view key = trimLine(std::string_view(field));
        if (!key.empty() && key != "none" && !std::ranges::contains(controls, key)) {
            controls.emplace_back(kind.getOption(key).parameter.key);
        }
    }
    return controls;
}

PanelConfig parsePanel(cmark_node* block, std::string_view name) {
    int line = getNodeLine(block);
    try {
        const PanelKind& kind = getPanelKind(name);
        PanelConfig panel{.kind = &kind, .controls = kind.defaultControls};
        const std::string body = toLowerCase(getNodeLiteral(block));
        for (const auto field : std::views::split(body, '\n')) {
            ++line;
            const std::string_view text = trimLine(std::string_view(field));
            const std::size_t colon = text.find_first_of(":=");
            if (text.empty()) {
                continue;
            }
            if (colon == std::string_view::npos) {
                throw Error("a panel's line must read \"option: value\". Is the closing ``` missing?");
            }
            const std::string key(trimLine(text.substr(0, colon)));
            const std::string_view value = trimLine(text.substr(colon + 1));
            if (key == "controls") {
                panel.controls = parseControls(kind, value);
            } else if (!panel.values.emplace(key, kind.getOption(key).parameter.parse(value)).second) {
                throw Error(key + " is set twice");
            }
        }
        for (const PanelOption& option : kind.options) {
            panel.values.emplace(option.parameter.key, option.initialValue);
        }
        return panel;
    } catch (const Error& error) {
        throw LessonParseError(line, error.what());
    }
}

/// Returns the text node that starts `item` with the checkbox [ ] or [x], or null.
cmark_node* findCheckbox(cmark_node* item) {
    cmark_node* text = cmark_node_first_child(cmark_node_first_child(item));
    const std::string checkbox = toLowerCase(getNodeLiteral(text).substr(0, 3));
    return cmark_node_get_type(text) == CMARK_NODE_TEXT && (checkbox == "[ ]" || checkbox == "[x]") ? text : nullptr;
}

bool isAnswerList(cmark_node* node) {
    return cmark_node_get_type(node) == CMARK_NODE_LIST && std::ranges::any_of(listChildNodes(node), findCheckbox);
}

class LessonReader {
public:
    explicit LessonReader(std::string_view text) : markdown_(text) {}

    Lesson read() {
        for (cmark_node* block : listChildNodes(markdown_.root())) {
            readBlock(block);
        }
        if (lesson_.steps.empty()) {
            throw LessonParseError(1, "a lesson needs a title, such as \"# Cones\", and then some text");
        }
        lesson_.formulas = markdown_.formulas();
        return std::move(lesson_);
    }

private:
    void readBlock(cmark_node* block) {
        const cmark_node_type type = cmark_node_get_type(block);
        const int level = type == CMARK_NODE_HEADING ? cmark_node_get_heading_level(block) : 0;
        const std::string info = type == CMARK_NODE_CODE_BLOCK ? toLowerCase(cmark_node_get_fence_info(block)) : "";
        if (type == CMARK_NODE_HTML_BLOCK && markdown_.renderHtml(block).empty()) {
            return;
        }
        if ((level == 1) != lesson_.title.empty()) {
            throw LessonParseError(getNodeLine(block), level == 1
                                                           ? "a lesson has one title: start each step with ##"
                                                           : "a lesson starts with its title, such as \"# Cones\"");
        }
        if (level == 1) {
            std::ignore = markdown_.renderHtml(block); // only validates the title
            lesson_.title = markdown_.renderPlainText(block);
        } else if (level == 2) {
            startStep(markdown_.renderChildrenHtml(block));
        } else if (info.starts_with("panel")) {
            addPanel(block, trimLine(std::string_view(info).substr(std::string_view("panel").size())));
        } else if (type == CMARK_NODE_BLOCK_QUOTE && std::ranges::any_of(listChildNodes(block), isAnswerList)) {
            getCurrentStep().blocks.emplace_back(parseQuestion(block));
        } else if (isAnswerList(block)) {
            throw LessonParseError(getNodeLine(block), "start each line of a question, and of its answers, with >");
        } else {
            getCurrentStep().blocks.emplace_back(markdown_.renderHtml(block));
        }
    }

    void startStep(LessonHtml heading) {
        const auto panel = lesson_.steps.empty() ? std::nullopt : lesson_.steps.back().panel;
        lesson_.steps.push_back({.heading = std::move(heading), .panel = panel});
        stepHasPanel_ = false;
    }

    LessonStep& getCurrentStep() {
        if (lesson_.steps.empty()) {
            startStep({});
        }
        return lesson_.steps.back();
    }

    void addPanel(cmark_node* block, std::string_view name) {
        getCurrentStep().panel = static_cast<int>(lesson_.panels.size());
        if (std::exchange(stepHasPanel_, true)) {
            throw LessonParseError(getNodeLine(block), "a step has one panel: start another step with ##");
        }
        lesson_.panels.push_back(parsePanel(block, name));
    }

    void readAnswers(cmark_node* list, LessonQuestion& question) const {
        int checkedCount = 0;
        for (cmark_node* item : listChildNodes(list)) {
            cmark_node* checkbox = findCheckbox(item);
            if (checkbox == nullptr || listChildNodes(item).size() != 1) {
                throw LessonParseError(getNodeLine(item), "an answer is one paragraph that starts with [ ] or [x]");
            }
            const std::string text(getNodeLiteral(checkbox));
            if (text[1] != ' ') {
                ++checkedCount;
                question.correctIndex = static_cast<int>(question.answers.size());
            }
            cmark_node_set_literal(checkbox, text.c_str() + std::min(text.find_first_not_of(' ', 3), text.size()));
            question.answers.push_back(markdown_.renderChildrenHtml(cmark_node_first_child(item)));
        }
        if (checkedCount != 1 || question.answers.size() < 2) {
            throw LessonParseError(getNodeLine(list), "a question needs two or more answers, with one marked [x]");
        }
    }

    LessonQuestion parseQuestion(cmark_node* blockQuote) const {
        LessonQuestion question;
        for (cmark_node* block : listChildNodes(blockQuote)) {
            if (!isAnswerList(block)) {
                (question.answers.empty() ? question.prompt : question.explanation) += markdown_.renderHtml(block);
            } else if (question.answers.empty()) {
                readAnswers(block, question);
            } else {
                throw LessonParseError(getNodeLine(block), "put a line without > between two questions");
            }
        }
        return question;
    }

    LessonMarkdown markdown_;
    Lesson lesson_;
    bool stepHasPanel_ = false;
};

} // namespace

Lesson parseLesson(std::string_view markdown, const std::string& name) {
    try {
        const std::string text = normalizeLessonText(markdown);
        checkLessonVersion(text);
        return LessonReader(text).read();
    } catch (const LessonParseError& error) {
        throw Error(name + ", line " + std::to_string(error.line) + ": " + error.message);
    }
}

Lesson readLesson(const std::filesystem::path& file) {
    return parseLesson(readFile(file, maxLessonBytes), file.string());
}

std::vector<std::filesystem::path> listBuiltInLessonFiles() {
    const std::filesystem::path directory = getDataDirectory() / "lessons";
    std::vector<std::filesystem::path> files;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
        if (entry.path().extension() == ".md") {
            files.push_back(entry.path());
        }
    }
    if (files.empty()) {
        throw Error(directory, "contains no lessons. Build or install Sunder again");
    }
    std::ranges::sort(files, {}, [](const std::filesystem::path& file) {
        const std::string name = file.filename().string();
        int number = std::numeric_limits<int>::max(); // kept if the name has no leading number
        std::from_chars(name.data(), name.data() + name.size(), number);
        return std::pair(number, name);
    });
    return files;
}

} // namespace sunder
