#pragma once

#include "app/views/common/view.h"
#include "core/features/lessons/lesson.h"

class QComboBox;
class QLabel;
class QPushButton;
class QSplitter;
class QStackedWidget;

namespace sunder {

class LessonPanel;
class LessonText;
class NoticeBar;
class UserAudioBar;

/// Shows a lesson one step at a time: the text on the left and the interactive panel on the right.
class LearnView : public View {
    Q_OBJECT

public:
    explicit LearnView(const ViewContext& context);

    [[nodiscard]] bool usesSettingsPanel() const override { return false; }
    [[nodiscard]] bool isIdle() const override;

    /// Adds the lesson in `file` to the list and shows it. On a parse error, shows the error and keeps the current
    /// lesson.
    void openLesson(const std::filesystem::path& file);

    /// Null if no lesson could be read.
    [[nodiscard]] const Lesson* lesson() const { return lesson_.get(); }
    [[nodiscard]] int step() const { return step_; }

    /// Null if the current step has no panel.
    [[nodiscard]] LessonPanel* panel() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeToolbar();
    QWidget* makeTextColumn();
    void listBuiltInLessons();
    void reset();
    void showStep(int step);
    void moveBySteps(int offset);
    void advance();
    void setPresenting(bool presenting);
    void toggleBlank();
    void openInWorkbench();
    void showLessonError(const QString& message);

    std::shared_ptr<const Lesson> lesson_;
    std::filesystem::path file_;
    int step_ = 0;
    std::vector<LessonPanel*> panels_; ///< parallel to Lesson::panels; each is null until first shown
    std::optional<Inputs> inputs_;
    bool presenting_ = false;
    Qt::WindowStates savedWindowState_;

    QComboBox* lessonSelector_;
    NoticeBar* notices_;
    UserAudioBar* userAudioBar_;
    LessonText* text_;
    QStackedWidget* panelStack_;
    QSplitter* splitter_;
    QLabel* stepLabel_;
    QWidget* toolbar_ = nullptr;
    QPushButton* userAudioButton_ = nullptr;
    QPushButton* backButton_ = nullptr;
    QPushButton* nextButton_ = nullptr;
    QPushButton* endPresentationButton_ = nullptr;
    JobRunner runner_;
};

} // namespace sunder
