#pragma once

#include "core/features/listening/trials.h"

#include <QWidget>

#include <vector>

class QPushButton;

namespace sunder {

/// The play buttons and response controls of one trial. It identifies stimuli only by index, so it cannot reveal their
/// conditions.
class TrialForm : public QWidget {
    Q_OBJECT

public:
    /// Returns the input in the format of Response::values.
    [[nodiscard]] virtual std::vector<int> values() const = 0;

    /// Returns a prompt for the next required input, or an empty string if the response is complete.
    [[nodiscard]] virtual QString describeMissingInput() const = 0;

    [[nodiscard]] virtual QString keyHelp() const = 0;

    /// Returns the action bound to `key`, or an empty function.
    [[nodiscard]] virtual std::function<void()> findKeyAction(int key) = 0;

    /// The index of the most recently played stimulus, or -1.
    [[nodiscard]] int currentIndex() const { return currentIndex_; }

    void playStimulus(int stimulusIndex);

Q_SIGNALS:
    void playRequested(int stimulusIndex);
    void changed();

protected:
    /// Creates the play button for the next stimulus index. The subclass adds it to a layout.
    QPushButton* addPlayButton(const QString& label);

    [[nodiscard]] int stimulusCount() const { return static_cast<int>(buttons_.size()); }

    /// Returns a prompt to play the first unplayed stimulus, or an empty string if all have been played.
    [[nodiscard]] QString describeUnplayed() const;

private:
    std::vector<QPushButton*> buttons_;
    std::vector<bool> played_;
    int currentIndex_ = -1;
};

/// Creates a form with the labeled reference and `hiddenCount` hidden stimuli, which have sliders if `rated` is true.
TrialForm* makeMushraForm(int hiddenCount, bool rated);

/// Creates a multiple-choice form for an ABX, preference or three-scale trial.
TrialForm* makeChoiceForm(TestKind kind);

} // namespace sunder
