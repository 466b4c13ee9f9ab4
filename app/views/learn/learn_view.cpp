#include "app/views/learn/learn_view.h"

#include "app/audio/player.h"
#include "app/views/learn/lesson_panel.h"
#include "app/views/learn/lesson_text.h"
#include "app/views/learn/make_view.h"
#include "app/views/learn/user_audio_bar.h"
#include "core/base/error.h"
#include "core/features/demo/demo.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QApplication>
#include <QComboBox>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace sunder {
namespace {

constexpr double readingScale = 1.3;
constexpr double presentedTextScale = 2;
constexpr double presentedPanelScale = 1.25;

QFont makeScaledFont(double scale) {
    QFont font = QApplication::font();
    font.setPixelSize(qRound(QFontInfo(font).pixelSize() * scale));
    return font;
}

QPushButton* addLearnButton(QBoxLayout& row, const QString& text, const QString& name, const QString& help) {
    auto* button = new QPushButton(text);
    button->setObjectName("learn." + name);
    button->setToolTip(help);
    button->setAccessibleDescription(help);
    row.addWidget(button);
    return button;
}

} // namespace

LearnView::LearnView(const ViewContext& context)
    : View(context), lessonSelector_(new QComboBox), notices_(new NoticeBar),
      userAudioBar_(new UserAudioBar(session().pipeline())), text_(new LessonText), panelStack_(new QStackedWidget),
      splitter_(new QSplitter), stepLabel_(new QLabel) {
    notices_->setObjectName("learn.notices");
    toolbar_ = makeToolbar();
    splitter_->addWidget(makeTextColumn());
    splitter_->addWidget(panelStack_);
    splitter_->setChildrenCollapsible(false);
    splitter_->setHandleWidth(10);
    splitter_->setSizes({3600, 6400});
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(toolbar_);
    layout->addWidget(userAudioBar_);
    layout->addWidget(notices_);
    layout->addWidget(splitter_, 1);
    userAudioBar_->hide();

    connect(&runner_, &JobRunner::failed, this, &LearnView::showLessonError);
    connect(userAudioBar_, &UserAudioBar::failed, this, &LearnView::showLessonError);
    connect(userAudioBar_, &UserAudioBar::recordingStarted, &player(), &Player::pause);
    connect(userAudioBar_, &UserAudioBar::changed, this, [this](const Inputs& inputs) {
        inputs_ = inputs;
        showLessonError({});
        for (LessonPanel* existingPanel : panelStack_->findChildren<LessonPanel*>()) {
            existingPanel->setInputs(inputs);
        }
    });
    connect(&player(), &Player::deviceStateChanged, this,
            [this] { notices_->post("device", {.kind = Notice::Kind::Warning, .text = player().deviceMessage()}); });
    listBuiltInLessons();
}

QWidget* LearnView::makeToolbar() {
    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    lessonSelector_->setObjectName("learn.lessons");
    lessonSelector_->setAccessibleName(tr("Lesson"));
    lessonSelector_->setMaxVisibleItems(20);
    lessonSelector_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    lessonSelector_->setMinimumContentsLength(36);
    row->addWidget(lessonSelector_);
    connect(lessonSelector_, &QComboBox::currentIndexChanged, this,
            [this] { openLesson(toPath(lessonSelector_->currentData().toString())); });
    connect(addLearnButton(*row, tr("Open a lesson…"), "open", tr("Opens a lesson that you or your teacher wrote.")),
            &QPushButton::clicked, this, [this] {
                if (const auto file = promptForFile(this, tr("Open a lesson"), tr("Lessons (*.md *.markdown *.txt)"))) {
                    openLesson(*file);
                }
            });
    row->addStretch();
    userAudioButton_ = addLearnButton(*row, tr("Your own audio"), "own", tr("Uses your files or your microphone."));
    userAudioButton_->setCheckable(true);
    connect(userAudioButton_, &QPushButton::toggled, userAudioBar_, &QWidget::setVisible);
    connect(
        addLearnButton(*row, tr("Reset"), "reset", tr("Reads the lesson again, and clears your changes and answers.")),
        &QPushButton::clicked, this, &LearnView::reset);
    connect(addLearnButton(*row, tr("Open in the workbench"), "project",
                           tr("Makes a project of this audio and these settings.")),
            &QPushButton::clicked, this, &LearnView::openInWorkbench);
    connect(addLearnButton(*row, tr("Present"), "present", tr("Full screen, in large type (F5).")),
            &QPushButton::clicked, this, [this] { setPresenting(true); });
    return bar;
}

QWidget* LearnView::makeTextColumn() {
    text_->setObjectName("learn.text");
    text_->setFont(makeScaledFont(readingScale));
    stepLabel_->setObjectName("learn.place");
    auto* row = new QHBoxLayout;
    backButton_ = addLearnButton(*row, tr("Back"), "back", tr("The step before (Page Up)."));
    row->addWidget(stepLabel_, 1, Qt::AlignCenter);
    endPresentationButton_ = addLearnButton(*row, tr("End"), "leave", tr("Ends the presentation (Escape)."));
    nextButton_ = addLearnButton(*row, tr("Next"), "next", tr("The next step (Page Down)."));
    connect(backButton_, &QPushButton::clicked, this, [this] { moveBySteps(-1); });
    connect(nextButton_, &QPushButton::clicked, this, [this] { moveBySteps(1); });
    connect(endPresentationButton_, &QPushButton::clicked, this, [this] { setPresenting(false); });
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->addWidget(text_, 1);
    layout->addLayout(row);
    endPresentationButton_->hide();
    return column;
}

// A presentation remote sends these keys regardless of focus, and they must override the main window's F5 shortcut.
bool LearnView::eventFilter(QObject* watched, QEvent* event) {
    const bool isKey = event->type() == QEvent::KeyPress || event->type() == QEvent::ShortcutOverride;
    if (!isKey || !watched->isWidgetType() || static_cast<QWidget*>(watched)->window() != window()) {
        return false;
    }
    const auto& keyEvent = *static_cast<QKeyEvent*>(event);
    const int key = keyEvent.modifiers().testFlag(Qt::ControlModifier) ? 0 : keyEvent.key();
    if (key != Qt::Key_PageDown && key != Qt::Key_PageUp && key != Qt::Key_F5) {
        return false;
    }
    if (event->type() == QEvent::ShortcutOverride) {
        event->accept();
    } else if (key == Qt::Key_F5) {
        setPresenting(true);
    } else if (key == Qt::Key_PageDown) {
        advance();
    } else {
        moveBySteps(-1);
    }
    return true;
}

void LearnView::keyPressEvent(QKeyEvent* event) {
    const int key = presenting_ ? event->key() : 0;
    if (key == Qt::Key_Right || key == Qt::Key_Down || key == Qt::Key_Space) {
        advance();
    } else if (key == Qt::Key_Left || key == Qt::Key_Up) {
        moveBySteps(-1);
    } else if (key == Qt::Key_B || key == Qt::Key_Period) {
        toggleBlank();
    } else if (key == Qt::Key_Escape) {
        setPresenting(false);
    } else {
        View::keyPressEvent(event);
    }
}

void LearnView::listBuiltInLessons() {
    try {
        for (const std::filesystem::path& file : listBuiltInLessonFiles()) {
            lessonSelector_->addItem(toQString(readLesson(file).title), formatPath(file));
        }
    } catch (const Error& error) {
        showLessonError(toQString(error.what()));
    }
}

void LearnView::openLesson(const std::filesystem::path& file) {
    const QSignalBlocker blocker(lessonSelector_);
    try {
        lesson_ = std::make_shared<const Lesson>(readLesson(file));
    } catch (const Error& error) {
        showLessonError(toQString(error.what()));
        lessonSelector_->setCurrentIndex(lessonSelector_->findData(formatPath(file_)));
        return;
    }
    file_ = file;
    if (lessonSelector_->findData(formatPath(file)) < 0) {
        lessonSelector_->addItem({}, formatPath(file));
    }
    lessonSelector_->setCurrentIndex(lessonSelector_->findData(formatPath(file)));
    lessonSelector_->setItemText(lessonSelector_->currentIndex(), toQString(lesson_->title));
    showLessonError({});
    panelStack_->hide(); // stops playback, and keeps a panel from computing when deleting another exposes it
    qDeleteAll(std::exchange(panels_, std::vector<LessonPanel*>(lesson_->panels.size())));
    text_->setLesson(lesson_);
    showStep(0);
}

void LearnView::reset() {
    if (lesson_) {
        const int step = step_;
        openLesson(std::filesystem::path(file_));
        showStep(std::min(step, static_cast<int>(lesson_->steps.size()) - 1));
    }
}

LessonPanel* LearnView::panel() const {
    return lesson_ && lesson_->steps[step_].panel ? panels_[*lesson_->steps[step_].panel] : nullptr;
}

void LearnView::showStep(int step) {
    step_ = step;
    if (const std::optional<int> index = lesson_->steps[step].panel) {
        if (panels_[*index] == nullptr) {
            panels_[*index] = new LessonPanel(context(), lesson_->panels[*index], inputs_);
            panelStack_->addWidget(panels_[*index]);
        }
        panelStack_->setCurrentWidget(panels_[*index]);
    }
    panelStack_->setVisible(panel() != nullptr);
    text_->showStep(step);
    const bool isLast = step + 1 == std::ssize(lesson_->steps);
    stepLabel_->setText(tr("Step %1 of %2").arg(step + 1).arg(lesson_->steps.size()));
    backButton_->setEnabled(step > 0 || lessonSelector_->currentIndex() > 0);
    nextButton_->setEnabled(!isLast || lessonSelector_->currentIndex() + 1 < lessonSelector_->count());
    nextButton_->setText(isLast ? tr("Next lesson") : tr("Next"));
}

void LearnView::moveBySteps(int offset) {
    if (!lesson_) {
        return;
    }
    if (splitter_->isHidden()) {
        toggleBlank();
    } else if (const int step = step_ + offset; step >= 0 && step < std::ssize(lesson_->steps)) {
        showStep(step);
    } else if (const int next = lessonSelector_->currentIndex() + offset;
               next >= 0 && next < lessonSelector_->count()) {
        lessonSelector_->setCurrentIndex(next);
        if (offset < 0 && lessonSelector_->currentIndex() == next) {
            showStep(static_cast<int>(lesson_->steps.size()) - 1);
        }
    }
    if (presenting_) {
        setFocus(); // keeps a presentation remote's arrow keys from moving a slider
    }
}

void LearnView::advance() {
    if (splitter_->isHidden() || !presenting_ || !text_->showMore()) {
        moveBySteps(1);
    }
}

void LearnView::toggleBlank() {
    splitter_->setVisible(splitter_->isHidden());
    setFocus();
}

void LearnView::setPresenting(bool presenting) {
    if (std::exchange(presenting_, presenting) == presenting) {
        return;
    }
    workbench().setImmersive(presenting);
    if (presenting) {
        savedWindowState_ = window()->windowState();
        setFocus();
    }
    window()->setWindowState(presenting ? savedWindowState_ | Qt::WindowFullScreen : savedWindowState_);
    userAudioButton_->setChecked(false);
    toolbar_->setVisible(!presenting);
    endPresentationButton_->setVisible(presenting);
    splitter_->show();
    splitter_->setFont(makeScaledFont(presenting ? presentedPanelScale : 1));
    text_->setFont(makeScaledFont(presenting ? presentedTextScale : readingScale));
}

void LearnView::showEvent(QShowEvent* event) {
    View::showEvent(event);
    QApplication::instance()->installEventFilter(this);
}

void LearnView::hideEvent(QHideEvent* event) {
    QApplication::instance()->removeEventFilter(this);
    if (!event->spontaneous()) {
        setPresenting(false);
    }
    View::hideEvent(event);
}

void LearnView::openInWorkbench() {
    const Settings settings =
        panel() ? makeLessonSettings(panel()->config().kind, panel()->config().values) : makeLessonSettings();
    runner_.start(
        [inputs = inputs_](const TaskContext& /*job*/) { return inputs ? *inputs : makeDemoRequest().inputs; },
        [this, settings](const Inputs& inputs) { workbench().openRequest({inputs, settings}); });
}

void LearnView::showLessonError(const QString& message) {
    notices_->remove("lesson"); // shows a repeated error again even if it was dismissed
    notices_->post("lesson", {.kind = Notice::Kind::Error, .text = message});
}

bool LearnView::isIdle() const {
    return !runner_.isBusy() && userAudioBar_->isIdle() && (panel() == nullptr || panel()->isIdle());
}

View* makeLearnView(const ViewContext& context) {
    return new LearnView(context);
}

} // namespace sunder
