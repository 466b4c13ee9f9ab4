#pragma once

#include "core/features/lessons/lesson.h"

#include <QTextBrowser>

#include <map>
#include <memory>

namespace sunder {

/// Shows one step's text, with typeset formulas and multiple-choice questions. Tab and Enter select an answer.
class LessonText : public QTextBrowser {
    Q_OBJECT

public:
    explicit LessonText(QWidget* parent = nullptr);

    /// Also clears the student's answers.
    void setLesson(std::shared_ptr<const Lesson> lesson);
    void showStep(int step);

    /// For presentation mode: scrolls down or, at the bottom, reveals an answer. Returns false if the step has nothing
    /// more to show.
    bool showMore();

    /// Returns only formula images, and never reads a file or the network.
    QVariant loadResource(int type, const QUrl& name) override;

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void updateDocument();
    void setAnswer(int block, int choice);
    [[nodiscard]] QString formatQuestionHtml(const LessonQuestion& question, int block) const;
    [[nodiscard]] QImage renderFormula(const LessonFormula& formula) const;

    std::shared_ptr<const Lesson> lesson_;
    int step_ = 0;
    int layoutWidth_ = 0;
    std::map<std::pair<int, int>, int> answers_; ///< chosen index by (step, block); -1 if only revealed
};

} // namespace sunder
