#include "app/views/common/trial_panel.h"

#include "app/views/common/loop_bar.h"
#include "app/views/common/trial_form.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QFrame>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace sunder {
namespace {

QString formatTrialHeading(const TrialPanel::Page& page) {
    const QString pattern = page.phase == TrialPhase::Graded ? TrialPanel::tr("Trial %1 of %2")
                            : page.phase == TrialPhase::Practice
                                ? TrialPanel::tr("Practice %1 of %2, which does not count")
                                : TrialPanel::tr("Familiarization %1 of %2");
    return pattern.arg(page.number).arg(page.count);
}

} // namespace

TrialPanel::TrialPanel(bool acceptsComments, QWidget* parent)
    : QWidget(parent), heading_(makeHeading({}, 1.4)), instruction_(new QLabel), body_(new QWidget),
      bodyLayout_(new QVBoxLayout(body_)), loopBar_(new LoopBar(player_)), comment_(new QLineEdit),
      missingInputLabel_(new QLabel), next_(new QPushButton(tr("Next"))), keyHelp_(makeNote()) {
    heading_->setObjectName("trialHeading");
    instruction_->setWordWrap(true);
    missingInputLabel_->setObjectName("trialMissing");
    comment_->setObjectName("trialComment");
    comment_->setAccessibleName(tr("Comment"));
    comment_->setPlaceholderText(tr("Comment (optional)"));
    comment_->setMaxLength(1000);
    next_->setObjectName("nextTrial");
    next_->setMinimumSize(110, 32);
    next_->setFocusPolicy(Qt::TabFocus);
    body_->setObjectName("trialBody");
    body_->setAccessibleName(tr("Trial"));
    body_->setFocusPolicy(Qt::StrongFocus);
    setFocusProxy(body_);

    auto* footer = new QHBoxLayout;
    footer->addWidget(comment_, 1);
    footer->addWidget(missingInputLabel_, 1, Qt::AlignRight);
    footer->addWidget(next_);
    bodyLayout_->setContentsMargins({});
    bodyLayout_->setSpacing(12);
    bodyLayout_->addLayout(makeTransport());
    bodyLayout_->addLayout(footer);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(heading_);
    layout->addWidget(instruction_);
    layout->addWidget(makePauseNotice());
    layout->addWidget(body_, 1);
    layout->addWidget(keyHelp_);
    comment_->setVisible(acceptsComments);
    installKeyFilter(*body_);

    connect(next_, &QPushButton::clicked, this, &TrialPanel::submitResponse);
    connect(comment_, &QLineEdit::returnPressed, body_, qOverload<>(&QWidget::setFocus));
    connect(&player_, &Player::deviceStateChanged, this, [this] {
        if (!player_.deviceMessage().isEmpty()) {
            setPaused(player_.deviceMessage());
        }
    });
    connect(&player_, &Player::deviceReplaced, this,
            [this] { setPaused(tr("The sound now goes to another audio device. Check your headphones.")); });
    connect(&player_, &Player::deviceChecked, this, [this] { setPaused(player_.deviceMessage()); });
}

QLayout* TrialPanel::makeTransport() {
    auto* play = new QPushButton(tr("Play"));
    play->setFocusPolicy(Qt::TabFocus);
    connect(play, &QPushButton::clicked, this, &TrialPanel::togglePlaying);
    connect(&player_, &Player::playingChanged, play,
            [play](bool playing) { play->setText(playing ? tr("Pause") : tr("Play")); });
    looping_ = new QCheckBox(tr("Loop"));
    connect(looping_, &QCheckBox::toggled, &player_, &Player::setLooping);
    looping_->setChecked(true);
    auto* row = new QHBoxLayout;
    row->addWidget(play);
    row->addWidget(loopBar_, 1);
    row->addWidget(looping_);
    return row;
}

QWidget* TrialPanel::makePauseNotice() {
    auto* frame = new QFrame;
    frame->setObjectName("trialPaused");
    frame->setFrameShape(QFrame::StyledPanel);
    frame->setAutoFillBackground(true);
    frame->setBackgroundRole(QPalette::Base);
    pauseReason_ = makeHeading({});
    pauseReason_->setWordWrap(true);
    resume_ = new QPushButton(tr("Continue"));
    resume_->setObjectName("continueTrial");
    resume_->setAutoDefault(true);
    connect(resume_, &QPushButton::clicked, &player_, &Player::checkDevice);
    auto* row = new QHBoxLayout(frame);
    row->addWidget(pauseReason_, 1);
    row->addWidget(resume_);
    frame->hide();
    return pauseNotice_ = frame;
}

void TrialPanel::installKeyFilter(QWidget& root) {
    for (QWidget* widget : root.findChildren<QWidget*>() << &root) {
        if (widget != comment_) {
            widget->installEventFilter(this);
        }
    }
}

void TrialPanel::presentTrial(Page page) {
    if (isAncestorOf(QApplication::focusWidget())) {
        setFocus();
    }
    if (form_ != nullptr) {
        form_->setParent(nullptr);
        form_->deleteLater(); // this call may come from one of its key handlers
    }
    const bool rated = page.phase != TrialPhase::Familiarization;
    form_ = page.kind == TestKind::Mushra ? makeMushraForm(static_cast<int>(page.trackSet.tracks.size()) - 1, rated)
                                          : makeChoiceForm(page.kind);
    bodyLayout_->insertWidget(0, form_, 1);
    form_->show();
    installKeyFilter(*form_);
    QWidget* previous = body_;
    for (QWidget* control : form_->findChildren<QWidget*>()) {
        if (control->focusPolicy() != Qt::NoFocus) {
            setTabOrder(std::exchange(previous, control), control);
        }
    }
    connect(form_, &TrialForm::playRequested, this, &TrialPanel::playStimulus);
    connect(form_, &TrialForm::changed, this, &TrialPanel::updateMissingInputPrompt);

    heading_->setText(formatTrialHeading(page));
    instruction_->setText(rated ? toQString(getTestKindInfo(page.kind).instruction)
                                : tr("Set a comfortable volume, and hear how each sound differs from the reference."));
    keyHelp_->setText(form_->keyHelp() + '\n' +
                      tr("Space: pause.  L: loop.  [ and ], or a drag on the bar: loop a part.  Backspace: loop all.  "
                         "Enter: next."));
    comment_->clear();
    comment_->setEnabled(page.phase == TrialPhase::Graded);
    player_.pause();
    player_.setTrackSet(std::move(page.trackSet));
    loopBar_->clearLoop();
    player_.seek(0);
    answered_ = false;
    responseTimer_.start();
    updateMissingInputPrompt();
}

std::function<void()> TrialPanel::findKeyAction(int key, QObject* focus) {
    switch (key) {
    case Qt::Key_Space:
        return [this] { togglePlaying(); };
    case Qt::Key_L:
        return [this] { looping_->toggle(); };
    case Qt::Key_BracketLeft:
        return [this] { loopBar_->setLoopStartAtPlayhead(); };
    case Qt::Key_BracketRight:
        return [this] { loopBar_->setLoopEndAtPlayhead(); };
    case Qt::Key_Backspace:
        return [this] { loopBar_->clearLoop(); };
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (auto* button = qobject_cast<QPushButton*>(focus)) {
            return [button] { button->click(); };
        }
        return [this] { submitResponse(); };
    default:
        return form_->findKeyAction(key);
    }
}

bool TrialPanel::eventFilter(QObject* watched, QEvent* event) {
    if (form_ == nullptr || (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)) {
        return false;
    }
    auto* key = static_cast<QKeyEvent*>(event);
    const bool isUnmodified =
        !key->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier) && !comment_->hasFocus();
    const std::function<void()> action = isUnmodified ? findKeyAction(key->key(), watched) : nullptr;
    if (!action) {
        return false;
    }
    event->accept();
    if (event->type() == QEvent::KeyPress && !key->isAutoRepeat() && !answered_) {
        action();
    }
    return true;
}

void TrialPanel::hideEvent(QHideEvent*) {
    player_.pause();
}

void TrialPanel::playStimulus(int stimulusIndex) {
    if (!isAncestorOf(QApplication::focusWidget()) || comment_->hasFocus()) {
        setFocus();
    }
    player_.selectTrack(stimulusIndex);
    if (!player_.isPlaying()) {
        player_.play();
    }
}

void TrialPanel::togglePlaying() {
    if (form_ != nullptr && form_->currentIndex() < 0) {
        form_->playStimulus(0);
    } else {
        player_.togglePlaying();
    }
}

void TrialPanel::setPaused(const QString& reason) {
    const bool paused = !reason.isEmpty();
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    if (paused) {
        player_.pause();
    }
    pauseReason_->setText(tr("The test is paused. %1").arg(reason));
    pauseNotice_->setVisible(paused);
    body_->setEnabled(!paused);
    if (hadFocus) {
        (paused ? static_cast<QWidget*>(resume_) : body_)->setFocus();
    }
}

void TrialPanel::updateMissingInputPrompt() {
    missingInputLabel_->setText(form_->describeMissingInput());
    next_->setEnabled(form_->describeMissingInput().isEmpty());
}

void TrialPanel::submitResponse() {
    if (answered_ || !next_->isEnabled()) {
        return;
    }
    answered_ = true;
    player_.pause();
    Q_EMIT answered({form_->values(), comment_->text().toStdString(), static_cast<double>(responseTimer_.elapsed())});
}

} // namespace sunder
