#include "app/views/common/trial_form.h"
#include "widgets/text.h"

#include <QGridLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPushButton>
#include <QSlider>
#include <QStyle>

#include <algorithm>

namespace sunder {
namespace {

/// A slider whose handle jumps to the clicked position.
class ScoreSlider : public QSlider {
public:
    ScoreSlider() : QSlider(Qt::Vertical) {
        setRange(0, 100);
        setTickInterval(20);
        setTickPosition(TicksBothSides);
        setMinimumHeight(150);
    }

    [[nodiscard]] int handleLength() const { return style()->pixelMetric(QStyle::PM_SliderLength, nullptr, this); }

protected:
    void mousePressEvent(QMouseEvent* event) override {
        setValue(QStyle::sliderValueFromPosition(0, 100, event->pos().y() - handleLength() / 2,
                                                 height() - handleLength(), true));
        QSlider::mousePressEvent(event);
    }
};

class MushraForm : public TrialForm {
public:
    MushraForm(int hiddenCount, bool rated) : rated_(rated) {
        auto* grid = new QGridLayout(this);
        grid->setContentsMargins({});
        QPushButton* reference = addPlayButton(tr("Reference"));
        reference->setMinimumWidth(110);
        grid->addWidget(reference, 2, 0);
        for (int stimulusIndex = 1; stimulusIndex <= hiddenCount; ++stimulusIndex) {
            if (rated) {
                addSlider(*grid, stimulusIndex);
            }
            grid->addWidget(addPlayButton(QString::number(stimulusIndex)), 2, stimulusIndex);
            grid->setColumnStretch(stimulusIndex, 1);
        }
        if (rated) {
            grid->addLayout(makeBands(), 1, 0);
            grid->setRowStretch(1, 1);
        }
        connect(this, &TrialForm::playRequested, this, &MushraForm::enableOnlySlider);
    }

    [[nodiscard]] std::vector<int> values() const override { return scores_; }

    [[nodiscard]] QString describeMissingInput() const override {
        if (!rated_) {
            return describeUnplayed();
        }
        if (const auto first = std::ranges::find(scores_, unrated); first != scores_.end()) {
            return tr("Play and rate sound %1.").arg(first - scores_.begin() + 1);
        }
        return std::ranges::contains(scores_, 100) ? QString() : tr("Give 100 to at least one sound.");
    }

    [[nodiscard]] QString keyHelp() const override {
        return tr("R: reference.  1 to 9, Left, Right: sounds.") +
               (rated_ ? tr("  Up, Down, Page Up, Page Down, Home, End: score.") : QString());
    }

    [[nodiscard]] std::function<void()> findKeyAction(int key) override {
        int stimulusIndex = -1;
        if (key == Qt::Key_R) {
            stimulusIndex = 0;
        } else if (key >= Qt::Key_0 && key <= Qt::Key_9) {
            stimulusIndex = key - Qt::Key_0;
        } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
            // Steps from the last hidden stimulus, so that playing the reference does not reset the position.
            stimulusIndex = std::clamp(lastHidden_ + (key == Qt::Key_Left ? -1 : 1), 1, stimulusCount() - 1);
        }
        if (stimulusIndex < 0 || stimulusIndex >= stimulusCount()) {
            return {};
        }
        return [this, stimulusIndex] { playStimulus(stimulusIndex); };
    }

private:
    static constexpr int unrated = -1;

    void addSlider(QGridLayout& grid, int stimulusIndex) {
        auto* slider = new ScoreSlider;
        auto* score = new QLabel("–");
        slider->setObjectName(QString("score%1").arg(stimulusIndex));
        slider->setAccessibleName(tr("Score of sound %1").arg(stimulusIndex));
        slider->setEnabled(false);
        score->setAlignment(Qt::AlignCenter);
        const auto updateScore = [this, slider, score, stimulusIndex] {
            scores_[stimulusIndex - 1] = slider->sliderPosition();
            score->setNum(slider->sliderPosition());
            Q_EMIT changed();
        };
        // valueChanged is not emitted for an initial score of 0, so a press or a key also sets the score.
        connect(slider, &QSlider::valueChanged, this, updateScore);
        connect(slider, &QSlider::actionTriggered, this, updateScore);
        connect(slider, &QSlider::sliderPressed, this, updateScore);
        grid.addWidget(score, 0, stimulusIndex);
        grid.addWidget(slider, 1, stimulusIndex, Qt::AlignHCenter);
        sliders_.push_back(slider);
        scores_.push_back(unrated);
    }

    [[nodiscard]] QLayout* makeBands() const {
        auto* bands = new QVBoxLayout;
        const int margin = sliders_.front()->handleLength() / 2;
        bands->setContentsMargins(0, margin, 0, margin);
        bands->setSpacing(2);
        for (const std::string_view label :
             getTestKindInfo(TestKind::Mushra).scales.front().categoryLabels | std::views::reverse) {
            auto* band = new QLabel(toQString(label));
            band->setAlignment(Qt::AlignCenter);
            band->setAutoFillBackground(true);
            band->setBackgroundRole(QPalette::Base);
            bands->addWidget(band, 1);
        }
        return bands;
    }

    /// BS.1534-3 section 5.4: only the slider of the current stimulus is enabled.
    void enableOnlySlider(int stimulusIndex) {
        lastHidden_ = stimulusIndex > 0 ? stimulusIndex : lastHidden_;
        parentWidget()->setFocus();
        for (const auto& [index, slider] : sliders_ | std::views::enumerate) {
            slider->setEnabled(index + 1 == stimulusIndex);
            if (slider->isEnabled()) {
                slider->setFocus();
            }
        }
    }

    bool rated_;
    int lastHidden_ = 0;
    std::vector<ScoreSlider*> sliders_;
    std::vector<int> scores_;
};

} // namespace

TrialForm* makeMushraForm(int hiddenCount, bool rated) {
    return new MushraForm(hiddenCount, rated);
}

} // namespace sunder
