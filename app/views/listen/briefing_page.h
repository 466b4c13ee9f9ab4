#pragma once

#include "core/features/listening/briefing.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace sunder {

class QuestionnaireForm;

/// Presents the instructions, the consent text and the questionnaire in sequence. It saves nothing.
class BriefingPage : public QWidget {
    Q_OBJECT

public:
    BriefingPage();

    /// Shows the first step of `briefing`, which must not be empty. Call it when the page is visible.
    void startBriefing(const Briefing& briefing);
    void showError(const QString& message);

Q_SIGNALS:
    /// The listener has consented, if asked, and `answers` has one valid answer for each question.
    void completed(const std::vector<std::string>& answers);
    void declined();

private:
    enum class Step { Instructions, Consent, Questionnaire };

    void showStep();
    void advanceStep();

    QLabel* heading_;
    QPlainTextEdit* text_;
    QuestionnaireForm* form_;
    QLabel* errorLabel_;
    QPushButton* declineButton_;
    QPushButton* consentButton_;
    QPushButton* continueButton_;
    Briefing briefing_;
    std::vector<Step> remainingSteps_; ///< starts with the step that is shown
};

} // namespace sunder
