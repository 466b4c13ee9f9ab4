#include "app/views/common/trial_form.h"

#include <QPushButton>

#include <algorithm>

namespace sunder {

void TrialForm::playStimulus(int stimulusIndex) {
    currentIndex_ = stimulusIndex;
    played_[stimulusIndex] = true;
    for (QPushButton* button : buttons_) {
        button->setChecked(button == buttons_[stimulusIndex]);
    }
    Q_EMIT playRequested(stimulusIndex);
    Q_EMIT changed();
}

QPushButton* TrialForm::addPlayButton(const QString& label) {
    auto* button = new QPushButton(label);
    button->setObjectName(QString("play%1").arg(stimulusCount()));
    button->setAccessibleName(tr("Play %1").arg(label));
    button->setCheckable(true);
    button->setFocusPolicy(Qt::TabFocus);
    button->setMinimumSize(32, 44);
    button->setStyleSheet("QPushButton:checked { background: palette(highlight); color: palette(highlighted-text); "
                          "border: none; border-radius: 3px; }");
    connect(button, &QPushButton::clicked, this,
            [this, stimulusIndex = stimulusCount()] { playStimulus(stimulusIndex); });
    buttons_.push_back(button);
    played_.push_back(false);
    return button;
}

QString TrialForm::describeUnplayed() const {
    const auto first = std::find(played_.begin(), played_.end(), false);
    return first == played_.end() ? QString() : tr("Listen to %1.").arg(buttons_[first - played_.begin()]->text());
}

} // namespace sunder
