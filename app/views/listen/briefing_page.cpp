#include "app/views/listen/briefing_page.h"

#include "app/views/listen/questionnaire_form.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace sunder {

BriefingPage::BriefingPage()
    : heading_(makeHeading({}, 1.4)), text_(new QPlainTextEdit), form_(new QuestionnaireForm),
      errorLabel_(makeHeading({})), declineButton_(new QPushButton(tr("I &decline"))),
      consentButton_(new QPushButton(tr("I c&onsent"))), continueButton_(new QPushButton(tr("&Continue"))) {
    heading_->setObjectName("briefingHeading");
    text_->setObjectName("briefingText");
    text_->setReadOnly(true);
    text_->setTabChangesFocus(true);
    errorLabel_->setObjectName("briefingError");
    errorLabel_->setWordWrap(true);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(heading_);
    layout->addWidget(text_, 1);
    layout->addWidget(form_, 1);
    layout->addWidget(errorLabel_);
    // The consent buttons are apart from Continue, so that a double click on Continue does not answer the question.
    auto* buttons = new QHBoxLayout;
    layout->addLayout(buttons);
    buttons->addWidget(consentButton_);
    buttons->addWidget(declineButton_);
    buttons->addStretch();
    buttons->addWidget(continueButton_);
    for (QPushButton* button : {consentButton_, declineButton_, continueButton_}) {
        button->setAutoDefault(true); // Enter activates the focused button
    }
    connect(continueButton_, &QPushButton::clicked, this, &BriefingPage::advanceStep);
    connect(consentButton_, &QPushButton::clicked, this, &BriefingPage::advanceStep);
    connect(form_, &QuestionnaireForm::returnPressed, this, &BriefingPage::advanceStep);
    connect(declineButton_, &QPushButton::clicked, this, &BriefingPage::declined);
}

void BriefingPage::startBriefing(const Briefing& briefing) {
    briefing_ = briefing;
    remainingSteps_.clear();
    for (const auto& [step, isEmpty] : {std::pair{Step::Instructions, briefing.instructions.empty()},
                                        {Step::Consent, briefing.consent.empty()},
                                        {Step::Questionnaire, briefing.questions.empty()}}) {
        if (!isEmpty) {
            remainingSteps_.push_back(step);
        }
    }
    form_->setQuestions(briefing.questions);
    setEnabled(true);
    showStep();
}

void BriefingPage::showStep() {
    const Step step = remainingSteps_.front();
    heading_->setText(step == Step::Instructions ? tr("Instructions")
                      : step == Step::Consent    ? tr("Consent")
                                                 : tr("Questionnaire"));
    text_->setAccessibleName(heading_->text());
    text_->setPlainText(toQString(step == Step::Consent ? briefing_.consent : briefing_.instructions));
    text_->setVisible(step != Step::Questionnaire);
    form_->setVisible(step == Step::Questionnaire);
    errorLabel_->hide();
    consentButton_->setVisible(step == Step::Consent);
    declineButton_->setVisible(step == Step::Consent);
    continueButton_->setVisible(step != Step::Consent);
    if (step == Step::Questionnaire) {
        form_->focusFirstField();
        form_->precedeInTabOrder(*continueButton_);
    } else {
        setTabOrder(text_, continueButton_);
        text_->setFocus(); // the arrow keys scroll it, and a repeated Enter activates no button
    }
}

void BriefingPage::advanceStep() {
    if (remainingSteps_.size() > 1) {
        remainingSteps_.erase(remainingSteps_.begin());
        showStep();
    } else if (form_->validateAnswers()) {
        Q_EMIT completed(form_->collectAnswers());
    }
}

void BriefingPage::showError(const QString& message) {
    errorLabel_->setText(message);
    errorLabel_->show();
}

} // namespace sunder
