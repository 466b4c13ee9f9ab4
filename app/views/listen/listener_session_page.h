#pragma once

#include "app/session/job_runner.h"
#include "core/features/listening/listener_session.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QStackedLayout;

namespace sunder {

class BriefingPage;
class TrialPanel;

/// The listener's interface: prompts for the listener code, presents the briefing and each trial and saves each
/// response.
class ListenerSessionPage : public QWidget {
    Q_OBJECT

public:
    explicit ListenerSessionPage(QWidget* parent = nullptr);

    /// Shows the welcome page for `plan`.
    void openTest(TestPlan plan);

    /// Ends the current session and shows the welcome page. Returns false if no session was active.
    bool stopSession();

    [[nodiscard]] bool isSettled() const { return !runner_.isBusy() && !checkingDevice_ && !isConfirming_; }

private:
    QWidget* makeWelcomePage();
    void showWelcome(const QString& message);
    void startSession(bool deviceReady);
    void confirmResume(ListenerSession session);
    void beginSession(ListenerSession session);
    void saveBriefing(const std::vector<std::string>& answers);
    void saveResponse(const Response& response);
    void presentNextTrial(ListenerSession session);
    void showError(const QString& message);

    QStackedLayout* pages_;
    TrialPanel* panel_;
    BriefingPage* briefingPage_;
    QLabel* title_;
    QLabel* instruction_;
    QLineEdit* code_;
    QLabel* message_;
    QLabel* errorLabel_;
    TestPlan plan_;
    std::optional<ListenerSession> session_; ///< set while the briefing or a trial is shown
    bool checkingDevice_ = false;
    bool isConfirming_ = false;
    bool isStopRequested_ = false;
    JobRunner runner_;
};

} // namespace sunder
