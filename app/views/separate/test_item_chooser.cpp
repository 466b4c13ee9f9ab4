#include "app/views/separate/test_item_chooser.h"

#include "app/session/test_items.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/no_wheel_without_focus.h"
#include "widgets/controls/section.h"

#include <QAction>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace sunder {

TestItemChooser::TestItemChooser(ApplicationContext& appContext)
    : appContext_(appContext), comboBox_(new NoWheelWithoutFocus<QComboBox>), progressLabel_(new QLabel) {
    comboBox_->setObjectName("testItem");
    comboBox_->setAccessibleName(tr("Shown file of the test set"));
    comboBox_->setToolTip(tr("The file that is plotted and played. The scores are means over all files."));
    comboBox_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    comboBox_->setMinimumContentsLength(6);
    progressLabel_->setObjectName("testSetProgress");

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(4);
    previousAction_ = addStepButton(-1, tr("Previous test file"), Qt::ALT | Qt::Key_Left);
    row->addWidget(comboBox_, 1);
    nextAction_ = addStepButton(1, tr("Next test file"), Qt::ALT | Qt::Key_Right);
    row->addWidget(progressLabel_);
    connect(comboBox_, &QComboBox::activated, this, [this](int index) { appContext_.inputs.showTestItem(index); });
}

QAction* TestItemChooser::addStepButton(int step, const QString& label, const QKeySequence& shortcut) {
    QAction* action = addAction(label, shortcut, this,
                                [this, step] { appContext_.inputs.showTestItem(comboBox_->currentIndex() + step); });
    action->setToolTip(QString("%1 (%2)").arg(label, shortcut.toString(QKeySequence::NativeText)));
    QToolButton* button = makeButton({}, {});
    button->setDefaultAction(action);
    button->setArrowType(step < 0 ? Qt::LeftArrow : Qt::RightArrow);
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    button->setAccessibleName(label);
    layout()->addWidget(button);
    return action;
}

void TestItemChooser::showInputs() {
    const Inputs& inputs = appContext_.session.document().inputs();
    if (listedItems_ != inputs.testItems) {
        listedItems_ = inputs.testItems;
        QStringList labels;
        for (const TestItem& item : listedItems_) {
            labels << tr("%1 of %2: %3")
                          .arg(QString::number(labels.size() + 1), QString::number(listedItems_.size()),
                               formatAudioName(getPrimaryFile(item)));
        }
        comboBox_->clear();
        comboBox_->addItems(labels);
    }
    const std::optional<std::size_t> shownIndex = findTestItem(listedItems_, inputs.getShownTestItem());
    comboBox_->setCurrentIndex(shownIndex ? static_cast<int>(*shownIndex) : -1);
    previousAction_->setEnabled(comboBox_->currentIndex() > 0);
    nextAction_->setEnabled(comboBox_->currentIndex() + 1 < comboBox_->count());
    setVisible(!listedItems_.empty());
}

void TestItemChooser::showProgress() {
    const std::optional<double> fraction = appContext_.testSets.getProgressFraction();
    progressLabel_->setText(tr("Scoring: %1%").arg(static_cast<int>(100 * fraction.value_or(0))));
    progressLabel_->setVisible(fraction.has_value());
}

} // namespace sunder
