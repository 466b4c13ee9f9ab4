#include "app/views/listen/questionnaire_form.h"

#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include <ranges>

namespace sunder {

QuestionnaireForm::QuestionnaireForm() {
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

QWidget* QuestionnaireForm::makeEditor(const Question& question) {
    if (question.type == QuestionType::Choice) {
        auto* box = new QComboBox;
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->addItem({}); // no choice is preselected
        for (const std::string& choice : question.choices) {
            box->addItem(toQString(choice));
        }
        return box;
    }
    auto* edit = new QLineEdit;
    edit->setMaxLength(listeningLimits::lineCharacters);
    if (question.type == QuestionType::Number) {
        edit->setPlaceholderText(tr("A number from %1 to %2").arg(question.minimum).arg(question.maximum));
    }
    connect(edit, &QLineEdit::returnPressed, this, &QuestionnaireForm::returnPressed);
    return edit;
}

void QuestionnaireForm::setQuestions(const std::vector<Question>& questions) {
    fields_.clear();
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setSpacing(4);
    for (const Question& question : questions) {
        const QString text = toQString(question.label) + (question.isOptional ? tr(" (optional)") : QString());
        auto* label = new QLabel(text);
        const Field field{question, makeEditor(question), makeHeading({})};
        field.editor->setObjectName(QString("question%1").arg(fields_.size() + 1));
        field.editor->setAccessibleName(text);
        field.errorLabel->setObjectName(field.editor->objectName() + "Error");
        for (QLabel* wrapped : {label, field.errorLabel}) {
            wrapped->setTextFormat(Qt::PlainText);
            wrapped->setWordWrap(true);
            wrapped->setMinimumWidth(1);
        }
        layout->addWidget(label);
        layout->addWidget(field.editor);
        layout->addWidget(field.errorLabel);
        layout->addSpacing(8);
        field.errorLabel->hide();
        fields_.push_back(field);
    }
    layout->addStretch();
    setWidget(content);
    content->show();
}

std::vector<std::string> QuestionnaireForm::collectAnswers() const {
    std::vector<std::string> answers;
    for (const Field& field : fields_) {
        if (const auto* box = qobject_cast<const QComboBox*>(field.editor)) {
            answers.push_back(box->currentIndex() > 0 ? field.question.choices[box->currentIndex() - 1] : "");
        } else {
            answers.push_back(static_cast<const QLineEdit*>(field.editor)->text().simplified().toStdString());
        }
    }
    return answers;
}

bool QuestionnaireForm::validateAnswers() {
    const std::vector<std::string> answers = collectAnswers();
    QWidget* firstInvalid = nullptr;
    for (const auto& [field, answer] : std::views::zip(fields_, answers)) {
        const QString error = toQString(findAnswerError(field.question, answer));
        field.errorLabel->setText(error);
        field.errorLabel->setVisible(!error.isEmpty());
        field.editor->setAccessibleDescription(error);
        if (!error.isEmpty() && firstInvalid == nullptr) {
            firstInvalid = field.editor;
        }
    }
    if (firstInvalid != nullptr) {
        firstInvalid->setFocus();
        ensureWidgetVisible(firstInvalid);
    }
    return firstInvalid == nullptr;
}

void QuestionnaireForm::focusFirstField() {
    if (!fields_.empty()) {
        fields_.front().editor->setFocus();
    }
}

void QuestionnaireForm::precedeInTabOrder(QWidget& next) {
    if (!fields_.empty()) {
        setTabOrder(fields_.back().editor, &next);
    }
}

} // namespace sunder
