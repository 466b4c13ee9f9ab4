#include "app/views/common/trial_form.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QGroupBox>
#include <QPushButton>
#include <QRadioButton>

#include <algorithm>

namespace sunder {
namespace {

struct ChoiceQuestion {
    QString title;
    QStringList choices;
    int firstValue = 0;
};

/// Play buttons, each bound to the first letter of its label, and questions that the digit keys answer in sequence.
class ChoiceForm : public TrialForm {
public:
    ChoiceForm(QStringList labels, const std::vector<ChoiceQuestion>& questions) : labels_(std::move(labels)) {
        auto* buttons = new QHBoxLayout;
        for (const QString& label : labels_) {
            buttons->addWidget(addPlayButton(label));
        }
        auto* boxes = new QHBoxLayout;
        for (const ChoiceQuestion& question : questions) {
            boxes->addWidget(makeQuestionBox(question));
        }
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->addStretch();
        layout->addLayout(buttons);
        layout->addSpacing(12);
        layout->addLayout(boxes);
        layout->addStretch();
    }

    [[nodiscard]] std::vector<int> values() const override {
        return {std::from_range, groups_ | std::views::transform(&QButtonGroup::checkedId)};
    }

    [[nodiscard]] QString describeMissingInput() const override {
        if (!describeUnplayed().isEmpty() || !std::ranges::contains(values(), -1)) {
            return describeUnplayed();
        }
        return groups_.size() == 1 ? tr("Choose an answer.") : tr("Answer on every scale.");
    }

    [[nodiscard]] QString keyHelp() const override {
        QStringList letters;
        for (const QString& label : labels_) {
            letters << label.left(1);
        }
        return tr("%1: play.  1 to %2: answer%3.")
            .arg(letters.join(", "))
            .arg(groups_.front()->buttons().size())
            .arg(groups_.size() > 1 ? tr(" each scale in turn") : QString());
    }

    [[nodiscard]] std::function<void()> findKeyAction(int key) override {
        for (int stimulusIndex = 0; stimulusIndex < labels_.size(); ++stimulusIndex) {
            if (key == labels_[stimulusIndex].front().unicode()) {
                return [this, stimulusIndex] { playStimulus(stimulusIndex); };
            }
        }
        if (QAbstractButton* choice = groups_[nextQuestionIndex_]->buttons().value(key - Qt::Key_1)) {
            return [choice] { choice->click(); };
        }
        return {};
    }

private:
    QWidget* makeQuestionBox(const ChoiceQuestion& question) {
        auto* box = new QGroupBox(question.title);
        const bool isScale = question.choices.size() > 3;
        auto* layout = new QBoxLayout(isScale ? QBoxLayout::BottomToTop : QBoxLayout::LeftToRight, box);
        auto* group = new QButtonGroup(box);
        for (int index = 0; index < question.choices.size(); ++index) {
            auto* choice = new QRadioButton(QString("%1   %2").arg(index + 1).arg(question.choices[index]));
            choice->setAccessibleName(question.title + ": " + question.choices[index]);
            choice->setMinimumHeight(32);
            group->addButton(choice, question.firstValue + index);
            layout->addWidget(choice, 0, isScale ? Qt::Alignment() : Qt::AlignHCenter);
        }
        connect(group, &QButtonGroup::idClicked, this, [this, index = groups_.size()] {
            nextQuestionIndex_ = (index + 1) % groups_.size();
            Q_EMIT changed();
        });
        groups_.push_back(group);
        return box;
    }

    QStringList labels_;
    std::vector<QButtonGroup*> groups_;
    std::size_t nextQuestionIndex_ = 0; ///< the question that the next digit key answers
};

} // namespace

TrialForm* makeChoiceForm(TestKind kind) {
    const auto tr = [](const char* text) { return TrialForm::tr(text); };
    if (kind == TestKind::Abx) {
        return new ChoiceForm({"A", "B", "X"}, {{tr("Your answer"), {tr("X is A"), tr("X is B")}}});
    }
    if (kind == TestKind::Preference) {
        return new ChoiceForm({"A", "B"},
                              {{tr("Your answer"), {tr("A is better"), tr("B is better"), tr("No preference")}}});
    }
    std::vector<ChoiceQuestion> questions;
    for (const RatingScale& scale : getTestKindInfo(kind).scales) {
        questions.push_back({.title = toQString(scale.label), .firstValue = scale.low});
        std::ranges::transform(scale.categoryLabels, std::back_inserter(questions.back().choices), toQString);
    }
    return new ChoiceForm({"Sound"}, questions);
}

} // namespace sunder
