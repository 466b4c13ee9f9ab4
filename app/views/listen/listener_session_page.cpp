#include "app/views/listen/listener_session_page.h"

#include "app/views/common/trial_panel.h"
#include "app/views/listen/briefing_page.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QStackedLayout>

namespace sunder {

ListenerSessionPage::ListenerSessionPage(QWidget* parent)
    : QWidget(parent), pages_(new QStackedLayout), panel_(new TrialPanel(true)), briefingPage_(new BriefingPage),
      title_(makeHeading({}, 1.8)), instruction_(new QLabel), code_(new QLineEdit), message_(makeHeading({})),
      errorLabel_(makeHeading({})) {
    errorLabel_->setObjectName("listenerSessionError");
    errorLabel_->setWordWrap(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(pages_, 1); // must precede addWidget(), or the first page appears as a window
    pages_->addWidget(makeWelcomePage());
    pages_->addWidget(panel_);
    pages_->addWidget(briefingPage_);
    layout->addWidget(errorLabel_);
    errorLabel_->hide();

    connect(&panel_->player(), &Player::deviceChecked, this, &ListenerSessionPage::startSession);
    connect(panel_, &TrialPanel::answered, this, &ListenerSessionPage::saveResponse);
    connect(briefingPage_, &BriefingPage::completed, this, &ListenerSessionPage::saveBriefing);
    connect(briefingPage_, &BriefingPage::declined, this, [this] {
        code_->clear();
        showWelcome(tr("You have declined, and nothing was recorded."));
    });
    connect(&runner_, &JobRunner::failed, this, &ListenerSessionPage::showError);
}

QWidget* ListenerSessionPage::makeWelcomePage() {
    message_->setObjectName("listenerSessionMessage");
    code_->setObjectName("listenerCode");
    code_->setAccessibleName(tr("Listener code"));
    code_->setPlaceholderText(tr("Your listener code or initials"));
    code_->setMaxLength(60);
    code_->setFixedWidth(280);
    auto* start = new QPushButton(tr("Start"));
    const auto checkDevice = [this] {
        if (isSettled()) {
            checkingDevice_ = true;
            panel_->player().checkDevice();
        }
    };
    connect(start, &QPushButton::clicked, this, checkDevice);
    connect(code_, &QLineEdit::returnPressed, this, checkDevice);
    auto* row = new QHBoxLayout;
    row->addStretch();
    row->addWidget(code_);
    row->addWidget(start);
    row->addStretch();

    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setSpacing(16);
    layout->addStretch();
    for (QLabel* label : {title_, instruction_, message_,
                          makeNote(tr("Wear headphones, and keep the volume as it is once the trials begin.\n"
                                      "You can stop at any time: the same code resumes where you were."))}) {
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignCenter);
        layout->addWidget(label);
    }
    layout->insertLayout(3, row);
    layout->addStretch();
    return page;
}

void ListenerSessionPage::openTest(TestPlan plan) {
    plan_ = std::move(plan);
    title_->setText(toQString(plan_.options.name));
    instruction_->setText(toQString(getTestKindInfo(plan_.options.kind).instruction));
    code_->clear();
    showWelcome({});
}

bool ListenerSessionPage::stopSession() {
    if (session_ && runner_.isBusy()) {
        isStopRequested_ = true; // deferred until the response is saved
        return true;
    }
    const bool wasInTrial = pages_->currentWidget() == panel_;
    const bool wasActive = pages_->currentIndex() != 0;
    checkingDevice_ = false;
    runner_.cancel();
    showWelcome(wasInTrial ? tr("Your answers so far are saved.") : QString());
    return wasActive;
}

void ListenerSessionPage::showWelcome(const QString& message) {
    session_.reset();
    errorLabel_->hide();
    message_->setText(message);
    pages_->setCurrentIndex(0);
    code_->setFocus();
    code_->selectAll();
}

void ListenerSessionPage::startSession(bool deviceReady) {
    if (!std::exchange(checkingDevice_, false)) {
        return;
    }
    if (!deviceReady) {
        showWelcome(tr("The test cannot start. %1").arg(panel_->player().deviceMessage()));
        return;
    }
    runner_.start(
        [plan = plan_, code = code_->text().toStdString()](const TaskContext&) { return ListenerSession(plan, code); },
        [this](ListenerSession session) {
            if (session.isFinished()) {
                showWelcome(tr("The listener with this code has already finished the test."));
            } else if (session.wasCodeInUse()) {
                confirmResume(std::move(session));
            } else {
                beginSession(std::move(session));
            }
        });
}

void ListenerSessionPage::beginSession(ListenerSession session) {
    if (!session.needsBriefing()) {
        presentNextTrial(std::move(session));
        return;
    }
    session_ = std::move(session);
    pages_->setCurrentWidget(briefingPage_);
    briefingPage_->startBriefing(plan_.options.briefing);
}

void ListenerSessionPage::saveBriefing(const std::vector<std::string>& answers) {
    if (!session_ || runner_.isBusy()) {
        return; // a second click while the first is being handled
    }
    isStopRequested_ = false;
    briefingPage_->setEnabled(false);
    runner_.start(
        [session = *session_, answers](const TaskContext&) mutable {
            session.completeBriefing(answers);
            return session;
        },
        [this](ListenerSession session) {
            if (isStopRequested_) {
                stopSession();
            } else {
                presentNextTrial(std::move(session));
            }
        });
}

void ListenerSessionPage::confirmResume(ListenerSession session) {
    auto* question = new QMessageBox(QMessageBox::Question, tr("Code in use"),
                                     tr("The code “%1” has saved answers, or is open in another window. Resume only "
                                        "if it is your own code.")
                                         .arg(code_->text().trimmed()),
                                     QMessageBox::Yes | QMessageBox::No, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->button(QMessageBox::Yes)->setText(tr("&Resume"));
    question->button(QMessageBox::No)->setText(tr("Use &another code"));
    question->setDefaultButton(QMessageBox::No);
    isConfirming_ = true;
    connect(question, &QDialog::finished, this, [this, session = std::move(session)](int button) {
        isConfirming_ = false;
        button == QMessageBox::Yes ? beginSession(session) : showWelcome(tr("Enter another code."));
    });
    question->open();
}

void ListenerSessionPage::saveResponse(const Response& response) {
    isStopRequested_ = false;
    runner_.start(
        [session = *session_, response](const TaskContext&) mutable {
            const bool isSaved = session.submitResponse(response);
            return std::pair(session, isSaved);
        },
        [this](std::pair<ListenerSession, bool> result) {
            auto& [session, isSaved] = result;
            if (session.isFinished()) {
                code_->clear();
                showWelcome(tr("Thank you. You have finished, and your answers are saved."));
            } else if (isStopRequested_) {
                stopSession();
            } else {
                presentNextTrial(std::move(session));
            }
            if (!isSaved) {
                errorLabel_->setText(tr("Another window with this code had already answered the previous trial. Its "
                                        "answer was kept, and this one was discarded."));
                errorLabel_->show();
            }
        });
}

void ListenerSessionPage::presentNextTrial(ListenerSession session) {
    session_.reset();
    errorLabel_->hide();
    const auto next = std::make_shared<const ListenerSession>(std::move(session));
    runner_.start(
        [next](const TaskContext& taskContext) { return loadTrial(next->plan(), next->trial(), taskContext); },
        [this, next](TrackSet tracks) {
            session_ = *next;
            const auto [number, count] = next->progress();
            panel_->presentTrial({plan_.options.kind, next->trial().phase, number, count, std::move(tracks)});
            pages_->setCurrentWidget(panel_);
            panel_->setFocus();
        });
}

void ListenerSessionPage::showError(const QString& message) {
    if (!session_) {
        showWelcome(message);
        return;
    }
    if (pages_->currentWidget() == briefingPage_) {
        briefingPage_->setEnabled(true);
        briefingPage_->showError(tr("Nothing is saved yet. Fix this error, then try again: %1").arg(message));
        return;
    }
    errorLabel_->setText(tr("This answer is not saved yet. Fix this error, then choose Next again: %1").arg(message));
    errorLabel_->show();
    panel_->reopenTrial();
}

} // namespace sunder
