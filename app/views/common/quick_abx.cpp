#include "app/views/common/quick_abx.h"

#include "app/views/common/trial_panel.h"

#include <QApplication>
#include <QLabel>
#include <QPushButton>
#include <QRandomGenerator>
#include <QStackedLayout>
#include <QVBoxLayout>

namespace sunder {

QuickAbx::QuickAbx(QWidget* parent)
    : QWidget(parent), pages_(new QStackedLayout(this)), panel_(new TrialPanel(false)), resultLabel_(new QLabel),
      restartButton_(new QPushButton(tr("Take it again"))) {
    resultLabel_->setObjectName("abxVerdict");
    resultLabel_->setTextFormat(Qt::PlainText);
    resultLabel_->setWordWrap(true);
    resultLabel_->setAlignment(Qt::AlignCenter);
    auto* resultPage = new QWidget;
    auto* layout = new QVBoxLayout(resultPage);
    layout->addStretch();
    layout->addWidget(resultLabel_);
    layout->addWidget(restartButton_, 0, Qt::AlignHCenter);
    layout->addStretch();
    pages_->addWidget(resultPage);
    pages_->addWidget(panel_);
    resultPage->setFocusPolicy(Qt::ClickFocus);
    restartButton_->hide();

    connect(restartButton_, &QPushButton::clicked, this, &QuickAbx::restart);
    connect(panel_, &TrialPanel::answered, this, &QuickAbx::handleResponse);
    connect(&runner_, &JobRunner::failed, this, &QuickAbx::showResult);
}

void QuickAbx::start(const Sound& a, const Sound& b, int rateHz, int trialCount) {
    names_ = {a.name, b.name};
    trialCount_ = trialCount;
    restartButton_->hide();
    showResult(tr("Matching the loudness…"));
    runner_.start([tracks = std::vector{a.track, b.track},
                   rateHz](const TaskContext& taskContext) { return matchTrackLoudness(tracks, rateHz, taskContext); },
                  [this](TrackSet trackSet) {
                      matchedTracks_ = std::move(trackSet);
                      restart();
                  });
}

void QuickAbx::restart() {
    session_.emplace(matchedTracks_, trialCount_, QRandomGenerator::global()->generate64());
    presentTrial();
    showPage(panel_);
}

void QuickAbx::presentTrial() {
    panel_->presentTrial({TestKind::Abx, TrialPhase::Graded, session_->responseCount() + 1, session_->trialCount(),
                          session_->makeTrialTracks()});
}

void QuickAbx::handleResponse(const Response& response) {
    // No running score is shown, because optional stopping would invalidate the p-value.
    session_->submitResponse(response);
    if (!session_->isFinished()) {
        presentTrial();
        return;
    }
    const double pValue = session_->computePValue();
    const QString conclusion = session_->isSignificant() ? tr("You can hear the difference between %1 and %2.")
                                                         : tr("This does not show that you can tell %1 from %2.");
    showResult(tr("%1 of %2 correct. Guessing does as well with a chance of p = %3.\n\n")
                   .arg(session_->correctCount())
                   .arg(session_->trialCount())
                   .arg(pValue, 0, 'g', 2) +
               conclusion.arg(names_[0], names_[1]));
    restartButton_->show();
    Q_EMIT finished(session_->correctCount(), session_->trialCount(), pValue);
}

void QuickAbx::showResult(const QString& text) {
    resultLabel_->setText(text);
    showPage(resultLabel_->parentWidget());
}

void QuickAbx::showPage(QWidget* page) {
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    pages_->setCurrentWidget(page);
    setFocusProxy(page);
    if (hadFocus) {
        setFocus();
    }
}

} // namespace sunder
