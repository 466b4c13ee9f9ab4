#pragma once

#include "app/views/learn/learn_view.h"
#include "app/views/learn/lesson_panel.h"
#include "tests/app/support/window_fixture.h"

namespace sunder::test {

/// Drives the lessons in the real window. Each action waits for its result, and calls qFatal if its target widget is
/// not visible.
class LessonDriver {
public:
    LessonDriver();

    [[nodiscard]] const WindowFixture& app() const { return app_; }
    [[nodiscard]] LearnView& view() const { return view_; }

    /// `number` is 1-based.
    void openLesson(int number) const;
    void goToNextStep() const;
    void clickButton(const QString& label) const;
    void enterValue(const QString& key, double value) const;
    void selectChoice(const QString& key, const QString& label) const;

    /// Returns the value of the panel's readout with this `label`.
    [[nodiscard]] double getReadout(const QString& label) const;

    /// Returns the scene item of the panel's plot at `index`.
    template <class Item>
    [[nodiscard]] Item getItem(std::size_t index) const {
        return std::get<Item>(view_.panel()->scene().items.at(index));
    }

    template <class Widget>
    [[nodiscard]] Widget& getPlot(int index) const {
        return static_cast<Widget&>(findPanelWidget(QString("learn.plot%1").arg(index)));
    }

    /// Returns the correct answer to the current step's question.
    [[nodiscard]] std::string getCorrectAnswer() const;

    [[nodiscard]] QString getText() const;
    void waitUntilIdle() const;

private:
    [[nodiscard]] QWidget& findPanelWidget(const QString& name) const;
    void saveStepScreenshot() const;

    WindowFixture app_;
    LearnView& view_;
};

} // namespace sunder::test
