#include "app/views/learn/lesson_text.h"

#include "app/views/learn/typeset.h"
#include "widgets/text.h"
#include "widgets/theme/theme.h"

#include <QPainter>
#include <QScrollBar>

#include <cmath>

namespace sunder {
namespace {

constexpr int textMarginPixels = 14;
constexpr int revealedOnly = -1;

} // namespace

LessonText::LessonText(QWidget* parent) : QTextBrowser(parent) {
    setAccessibleName(tr("Lesson text"));
    setOpenLinks(false);
    document()->setDocumentMargin(textMarginPixels);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        setAnswer(link.path().section('.', 0, 0).toInt(), link.path().section('.', 1, 1).toInt());
    });
}

void LessonText::setLesson(std::shared_ptr<const Lesson> lesson) {
    lesson_ = std::move(lesson);
    step_ = 0;
    answers_.clear();
}

void LessonText::showStep(int step) {
    step_ = step;
    updateDocument();
    verticalScrollBar()->setValue(0);
}

bool LessonText::showMore() {
    QScrollBar& bar = *verticalScrollBar();
    if (bar.maximum() - bar.value() > textMarginPixels) {
        bar.setValue(bar.value() + 4 * bar.pageStep() / 5);
        return true;
    }
    for (int block = 0; lesson_ && block < std::ssize(lesson_->steps[step_].blocks); ++block) {
        if (std::holds_alternative<LessonQuestion>(lesson_->steps[step_].blocks[block]) &&
            !answers_.contains({step_, block})) {
            setAnswer(block, revealedOnly);
            return true;
        }
    }
    return false;
}

void LessonText::setAnswer(int block, int choice) {
    answers_[{step_, block}] = choice;
    updateDocument();
    scrollToAnchor(QString("question%1").arg(block));
}

QString LessonText::formatQuestionHtml(const LessonQuestion& question, int block) const {
    const auto givenAnswer = answers_.find({step_, block});
    const auto formatColored = [this](ColorRole meaning, const QString& text) {
        return QString(R"(<b style="color:%1">%2</b>)").arg(getThemedColor(meaning).resolve(palette()).name(), text);
    };
    QString rows;
    for (int choice = 0; choice < std::ssize(question.answers); ++choice) {
        QString marker = "○";
        QString text = toQString(question.answers[choice]);
        if (givenAnswer == answers_.end()) {
            text = QString(R"(<a href="answer:%1.%2">)").arg(block).arg(choice) + text + "</a>";
        } else if (choice == question.correctIndex) {
            marker = formatColored(ColorRole::Good, "✓");
        } else if (choice == givenAnswer->second) {
            marker = formatColored(ColorRole::Error, "✗");
        }
        rows += "<tr><td>" + marker + "&nbsp;</td><td>" + text + "</td></tr>";
    }
    QString feedback;
    if (givenAnswer != answers_.end()) {
        if (givenAnswer->second != revealedOnly) {
            const bool isCorrect = givenAnswer->second == question.correctIndex;
            feedback = "<p>" +
                       (isCorrect ? formatColored(ColorRole::Good, tr("Right."))
                                  : formatColored(ColorRole::Error, tr("Not quite."))) +
                       "</p>";
        }
        feedback += toQString(question.explanation);
    }
    return QString(
               R"(<table width="100%" cellpadding="10" style="margin-top:6px; margin-bottom:12px" bgcolor="%1"><tr><td>)")
               .arg(palette().color(QPalette::Window).name()) +
           QString(R"(<p><a name="question%1"></a>)").arg(block) +
           formatColored(ColorRole::Secondary, tr("Predict, then try")) + "</p>" + toQString(question.prompt) +
           R"(<table cellpadding="2" style="margin-bottom:6px">)" + rows + "</table>" + feedback + "</td></tr></table>";
}

void LessonText::updateDocument() {
    if (!lesson_) {
        return;
    }
    const LessonStep& step = lesson_->steps[step_];
    QString html =
        "<h2>" + (step.heading.empty() ? toQString(lesson_->title).toHtmlEscaped() : toQString(step.heading)) + "</h2>";
    for (int index = 0; const auto& block : step.blocks) {
        const auto* question = std::get_if<LessonQuestion>(&block);
        html += question ? formatQuestionHtml(*question, index) : toQString(std::get<LessonHtml>(block));
        ++index;
    }
    const int scrollPosition = verticalScrollBar()->value();
    document()->clear(); // discards formula images cached at another size or color
    document()->setDefaultStyleSheet(QString("img { vertical-align: middle } p { margin-top: 0; margin-bottom: 9px } "
                                             "li p { margin-bottom: 3px } a { color: %1; text-decoration: none }")
                                         .arg(palette().color(QPalette::Link).name()));
    setHtml(html);
    verticalScrollBar()->setValue(scrollPosition);
}

QVariant LessonText::loadResource(int /*type*/, const QUrl& name) {
    const std::size_t index = name.path().toUInt();
    const bool known = lesson_ && name.scheme() == "formula" && index < lesson_->formulas.size();
    // Always return an image: otherwise Qt tries to load `name` as a file.
    return known ? renderFormula(lesson_->formulas[index]) : renderFormula({});
}

QImage LessonText::renderFormula(const LessonFormula& formula) const {
    double em = QFontInfo(font()).pixelSize() * (formula.isDisplayMode ? 1.2 : 1.04);
    FormulaLayout layout = typesetFormula(formula.formula, em);
    const double availableWidth =
        std::max(50, width() - verticalScrollBar()->sizeHint().width() - 2 * textMarginPixels - 8);
    if (layout.width > availableWidth) {
        em *= availableWidth / layout.width;
        layout = typesetFormula(formula.formula, em);
    }
    // Qt centers an image a quarter of the x-height above the baseline, so pad the image to align the baselines.
    const double baselineOffset = QFontMetricsF(font()).xHeight() / 4;
    const double halfHeight = std::ceil(std::max(layout.ascent - baselineOffset, layout.descent + baselineOffset)) +
                              (formula.isDisplayMode ? 5 : 0);
    const double ratio = devicePixelRatioF();
    QImage image((QSizeF(std::ceil(layout.width) + 2, 2 * halfHeight) * ratio).toSize(),
                 QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(ratio);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    layout.paint(painter, {1, halfHeight + baselineOffset}, palette());
    return image;
}

void LessonText::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        updateDocument();
    }
}

void LessonText::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    // Ignore viewport resizes from showing or hiding the scroll bar, which updateDocument() itself can cause.
    if (std::exchange(layoutWidth_, width()) != width()) {
        updateDocument();
    }
}

} // namespace sunder
