#pragma once

#include "core/features/listening/briefing.h"

#include <QScrollArea>

class QLabel;

namespace sunder {

/// A scrollable form with one field for each question. Field i has the object name "question<i + 1>".
class QuestionnaireForm : public QScrollArea {
    Q_OBJECT

public:
    QuestionnaireForm();

    /// Replaces the fields with empty ones.
    void setQuestions(const std::vector<Question>& questions);

    /// Returns the trimmed answers, in the order of the questions.
    [[nodiscard]] std::vector<std::string> collectAnswers() const;

    /// Shows a message below each invalid answer, and focuses the first one. Returns whether all are valid.
    bool validateAnswers();

    void focusFirstField();

    /// Makes Tab move from the last field to `next`. New fields are otherwise last in the window's tab order.
    void precedeInTabOrder(QWidget& next);

Q_SIGNALS:
    /// Enter was pressed in a text or number field.
    void returnPressed();

private:
    struct Field {
        Question question;
        QWidget* editor;
        QLabel* errorLabel;
    };

    QWidget* makeEditor(const Question& question);

    std::vector<Field> fields_;
};

} // namespace sunder
