#pragma once

#include <QMessageBox>

#include <filesystem>
#include <functional>
#include <vector>

class QAbstractButton;
class QSlider;

/// Simulated user input. Each function aborts the test program if its target is missing or disabled.
namespace sunder::test {

void dropFiles(QWidget& target, const std::vector<std::filesystem::path>& paths);

/// Returns the visible button whose text, without '&', equals `label`.
QAbstractButton& findButton(const QWidget& root, const QString& label);
void clickLabeledButton(const QWidget& root, const QString& label);

/// Triggers the menu action of `window` whose text, without '&', equals `label`.
void triggerMenuAction(QWidget& window, const QString& label);

/// Replaces the text of `box` with `text` by typing, and presses Enter.
void enterText(QWidget& box, const QString& text);

/// Moves the pointer with the left button down.
void dragMouseTo(QWidget& widget, QPoint point);
void dragMouse(QWidget& widget, QPoint from, QPoint to);

/// Returns the point at `fraction` of the length of the slider's groove.
QPoint getSliderPoint(const QSlider& slider, double fraction);

// These respond to the next dialog of their type, so call them before the action that opens it.
void scheduleFileSelection(const std::filesystem::path& path);
void scheduleMessageBoxAnswer(QMessageBox::StandardButton answer);

} // namespace sunder::test
