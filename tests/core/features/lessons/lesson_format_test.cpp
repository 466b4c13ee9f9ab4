#include "core/base/error.h"
#include "core/base/random.h"
#include "core/features/lessons/lesson.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QRegularExpression>
#include <QTest>

using namespace sunder;
using namespace sunder::test;

namespace {

const std::string exampleLessonText = R"(<!-- sunder-lesson 1 -->
# Cones & $W_S$

A *basis* costs $5 or $6, and $a_i * b_i * c$ is `$not_a$ formula`. See [this](https://example.org/?a&b).

```panel cone
bases: 3
controls: dimensions
```

## Next

$$
\frac{a}{b}
$$

> Is 1 < 2?
>
> - [ ] No
> - [x] **Yes**
>
> Count.
)";

QString captureLessonParseError(const QByteArray& text) {
    return QString::fromStdString(captureErrorMessage([&] { parseLesson(text.toStdString(), "a.md"); }));
}

void verifyExampleLesson(const Lesson& lesson) {
    QCOMPARE(lesson.title, "Cones & W_S");
    QCOMPARE(lesson.steps.size(), 2U);
    QCOMPARE(std::get<LessonHtml>(lesson.steps[0].blocks.at(0)),
             "<p>A <i>basis</i> costs $5 or $6, and <img src=\"formula:1\" alt=\"a_i * b_i * c\"> is "
             "<code>$not_a$ formula</code>. See this (https://example.org/?a&amp;b).</p>");
    QCOMPARE(lesson.panels.at(0).values, (PanelValues{{"bases", 3}, {"dimensions", 2}}));
    QCOMPARE(lesson.panels[0].controls, std::vector<std::string>{"dimensions"});
    QCOMPARE(lesson.steps[1].panel, 0);
    QVERIFY(lesson.formulas.at(2).isDisplayMode);
    const auto& question = std::get<LessonQuestion>(lesson.steps[1].blocks.at(1));
    QCOMPARE(question.prompt, "<p>Is 1 &lt; 2?</p>");
    QCOMPARE(question.answers, (std::vector<LessonHtml>{"No", "<b>Yes</b>"}));
    QCOMPARE(question.correctIndex, 1);
    QCOMPARE(question.explanation, "<p>Count.</p>");
}

} // namespace

class LessonFormatTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void acceptsLineEndingCaseAndWhitespaceVariants() {
        const QByteArray clean = QByteArray::fromStdString(exampleLessonText);
        for (const QByteArray& text :
             {clean, "\xef\xbb\xbf" + QByteArray(clean).replace("\n", "\r\n"), QByteArray(clean).replace("\n", "\r"),
              "\n\n" + clean.trimmed(), clean.mid(clean.indexOf('#')),
              QByteArray(clean).replace("panel cone\nbases: 3", "Panel  Cone\n\n BASES = 3 ").replace("[x]", "[X]")}) {
            verifyExampleLesson(parseLesson(text.toStdString(), "a.md"));
        }
    }

    void parseErrorsIncludeLineNumber() {
        const std::vector<std::pair<QByteArray, const char*>> cases{
            {"", "line 1: a lesson needs a title"},
            {"\nText", "line 2: a lesson starts with its title"},
            {"# A\ntext\n# B", "line 3: a lesson has one title"},
            {"<!-- sunder-lesson 2 -->\n# A\n$\\new$", "line 1: this Sunder reads lesson format 1"},
            {"# A\n\n```panel cones\n```", "line 3: there is no panel \"cones\". There are spectrogram, "},
            {"# A\n```panel cone\nbases: 2\nrank: 2\n```", "line 4: the cone panel has no option \"rank\""},
            {"# A\n```panel cone\n\nbases: 99\n```", "line 4: "},
            {"# A\n```panel cross\nrank: 1000\n```", "line 3: "},
            {"# A\n```panel cone\nbases: 2\nbases: 3\n```", "line 4: bases is set twice"},
            {"# A\n```panel cone\ncontrols: bases, x\n```", "line 3: the cone panel has no option \"x\""},
            {"# A\n```panel cone\n\n## B", "line 4: a panel's line must read"},
            {"# A\n```panel cone\n```\n```panel cone\n```", "line 4: a step has one panel"},
            {"# A\n- a\n\n  ```panel cone\n  ```", "line 4: a panel cannot be nested"},
            {"# A\n$$\na\n$$\n\ntext $\\foo$", "line 6: unknown formula command \\foo"},
            {"# A\n$$\na\n$$\n\n![x](file:///etc/hostname)", "line 6: a lesson cannot load images"},
            {"# A\n\n$$ a", "line 3: this $$ has no closing"},
            {"# A\n\n$\\frac{a}$", "line 3: \\frac is missing an argument"},
            {"# A\n\n${a$", "line 3: a formula is missing a closing }"},
            {"# A\n\n<script>x</script>", "line 3: a lesson cannot contain HTML"},
            {"# A\n\none\ntwo <img src=x>", "line 4: a lesson cannot contain HTML"},
            {"# A\n\n> Q\n>\n> - [ ] a\n> - [ ] b", "line 5: a question needs two or more answers"},
            {"# A\n\n> Q\n>\n> - [x] a\n> - b", "line 6: an answer is one paragraph"},
            {"# A\n\n- [x] a\n- [ ] b", "line 3: start each line of a question"},
            {"# A\n\ncaf\xe9", "line 3: this is not UTF-8"},
            {QByteArray("\xff\xfe#\0 \0A\0", 8), "line 1: this is UTF-16"},
            {"# A\n" + QByteArray(100000, '>'), "line 2: this is nested more than"},
            {"# A\n$" + QByteArray(900, '{') + '$', "line 2: a formula is nested more than"},
            {"# A\n" + QByteArray(300000, 'a'), "line 1: a lesson can be at most"}};
        for (const auto& [text, expected] : cases) {
            const QString message = captureLessonParseError(text);
            QVERIFY2(message.startsWith(QString("a.md, ") + expected), qPrintable(message + " | " + expected));
        }
    }

    void formulaParsesToSyntaxTree() {
        using Kind = Formula::Kind;
        const Formula x{Kind::Variable, "x"};
        const Formula scripted{.kind = Kind::Scripts, .children = {{Kind::Variable, "λ"}, x, {Kind::Upright, "2"}}};
        const Formula fraction{.kind = Kind::Fraction, .children = {x, {.children = {{Kind::Upright, "a b"}}}}};
        QCOMPARE(parseFormula(R"(\lambda^2_x - \frac x{\text{a b}})"),
                 (Formula{.children = {scripted, {Kind::Operator, "−"}, fraction}}));
    }

    void corruptedLessonGivesErrorOrSafeHtml() {
        const QRegularExpression disallowedTag(
            "<(?!/?(p|i|b|code|pre|br|hr|h3|ul|ol|li|blockquote)[ >]|img src=.formula:)");
        Random random(1);
        const std::string_view replacementCharacters = "$`\\{}[]<>#-_^\n x\"";
        for (int trial = 0; trial < 2000; ++trial) {
            std::string text = exampleLessonText;
            for (int change = 0; change < 4; ++change) {
                text.replace(random.nextInt(std::ssize(text)), random.nextInt(3), 1,
                             replacementCharacters[random.nextInt(replacementCharacters.size())]);
            }
            try {
                for (const LessonStep& step : parseLesson(text, "a.md").steps) {
                    for (const auto& block : step.blocks) {
                        const auto* html = std::get_if<LessonHtml>(&block);
                        QVERIFY(!html || !QString::fromStdString(*html).contains(disallowedTag));
                    }
                }
            } catch (const Error& error) {
                VERIFY_CONTAINS(error.what(), "a.md, line ");
            }
        }
    }

    void builtInLessonsAreInNumericOrder() {
        for (int number = 0; const auto& file : listBuiltInLessonFiles()) {
            QVERIFY2(readLesson(file).title.starts_with(std::to_string(++number) + ". "), file.c_str());
        }
    }

    void onlyUniversalPanelUsesBuiltInModel() {
        const Settings settings = makeLessonSettings(&getPanelKind("universal"));
        QCOMPARE(settings.method, Method::Universal);
        QCOMPARE(getParameter("adaptation_steps").get(settings), 0);
        VERIFY_CONTAINS(
            captureErrorMessage([] { parseLesson("# A\n\n```panel cross\nmethod: universal\n```\n", "a.md"); }),
            "a.md, line 4");
    }

    void builtInLessonsHavePanelPerStepAndQuestion() {
        QCOMPARE(listBuiltInLessonFiles().size(), 10U);
        for (const auto& file : listBuiltInLessonFiles()) {
            int questions = 0;
            for (const LessonStep& step : readLesson(file).steps) {
                QVERIFY(step.panel);
                questions += std::ranges::count_if(
                    step.blocks, [](const auto& block) { return std::holds_alternative<LessonQuestion>(block); });
            }
            QVERIFY2(questions > 0, file.c_str());
        }
    }
};

SUNDER_REGISTER_TEST(LessonFormatTest)
#include "lesson_format_test.moc"
