#include "tests/app/support/lesson_driver.h"

#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"

#include <QComboBox>
#include <QTextBrowser>

namespace sunder::test {

LessonDriver::LessonDriver() : view_(static_cast<LearnView&>(app_.showView("learn"))) {
    waitUntilIdle();
}

void LessonDriver::waitUntilIdle() const {
    if (!app_.waitUntilIdle()) {
        qFatal("Timed out waiting for the lesson to become idle");
    }
}

QWidget& LessonDriver::findPanelWidget(const QString& name) const {
    QWidget* found = view_.panel()->findChild<QWidget*>(name);
    if (found == nullptr || !found->isVisible()) {
        qFatal("The panel has no visible widget named %s", qPrintable(name));
    }
    return *found;
}

void LessonDriver::saveStepScreenshot() const {
    const int lesson = app_.child<QComboBox>("learn.lessons").currentIndex();
    saveScreenshot(app_.window(), QString("lesson-%1-%2").arg(lesson + 1).arg(view_.step() + 1));
}

void LessonDriver::openLesson(int number) const {
    app_.child<QComboBox>("learn.lessons").setCurrentIndex(number - 1);
    waitUntilIdle();
    saveStepScreenshot();
}

void LessonDriver::goToNextStep() const {
    clickButton("Next");
    saveStepScreenshot();
}

void LessonDriver::clickButton(const QString& label) const {
    clickLabeledButton(view_, label);
    waitUntilIdle();
}

void LessonDriver::enterValue(const QString& key, double value) const {
    enterText(findPanelWidget(key + ".number"), QString::number(value));
    waitUntilIdle();
}

void LessonDriver::selectChoice(const QString& key, const QString& label) const {
    auto& comboBox = static_cast<QComboBox&>(findPanelWidget(key + ".choice"));
    if (comboBox.findText(label) < 0) {
        qFatal("There is no choice %s", qPrintable(label));
    }
    comboBox.setCurrentText(label);
    waitUntilIdle();
}

double LessonDriver::getReadout(const QString& label) const {
    const std::vector<Scene::Readout>& readouts = view_.panel()->scene().readouts;
    const auto found = std::ranges::find(readouts, label, &Scene::Readout::label);
    if (found == readouts.end()) {
        qFatal("The panel has no readout %s", qPrintable(label));
    }
    return found->value;
}

std::string LessonDriver::getCorrectAnswer() const {
    for (const auto& block : view_.lesson()->steps[view_.step()].blocks) {
        if (const auto* question = std::get_if<LessonQuestion>(&block)) {
            return question->answers[question->correctIndex];
        }
    }
    return {};
}

QString LessonDriver::getText() const {
    return app_.child<QTextBrowser>("learn.text").toPlainText();
}

} // namespace sunder::test
