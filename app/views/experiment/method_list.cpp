#include "app/views/experiment/method_list.h"

#include "app/views/experiment/form_controls.h"
#include "core/features/experiment/condition.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QLabel>
#include <QListWidget>
#include <QVBoxLayout>

#include <algorithm>
#include <ranges>

namespace sunder {

MethodList::MethodList()
    : disabledReason_(makeNote(tr("The disabled methods need speech and noise to train on, which this audio lacks."))) {
    QVBoxLayout& layout = form::makeColumnLayout(*this);
    list_ = form::addControl<QListWidget>(layout, "methods", tr("Methods"),
                                          tr("The unprocessed mixture is always scored too."));
    for (const MethodDescriptor& method : getMethods()) {
        form::addCheckItem(*list_, std::string(method.key), toQString(method.label), false);
    }
    form::setVisibleRowCount(*list_, list_->count());
    disabledReason_->setObjectName("experiment.disabledReason");
    layout.addWidget(disabledReason_);
    updateItems();
    connect(list_, &QListWidget::itemChanged, this, &MethodList::recordSelection);
}

form::NameList MethodList::listCheckedMethods() const {
    return form::listCheckedKeys(*list_);
}

void MethodList::setCheckedMethods(form::NameList keys) {
    selectedKeys_ = std::move(keys);
    updateItems();
}

void MethodList::setTrainingAvailable(bool isAvailable) {
    isTrainingAvailable_ = isAvailable;
    updateItems();
}

void MethodList::recordSelection() {
    const form::NameList previousKeys = selectedKeys_.value_or(listDefaultConditionNames());
    form::NameList keys = listCheckedMethods();
    for (const MethodDescriptor& method : getMethods()) {
        if (!isTrainingAvailable_ && method.needsTrainingAudio() && std::ranges::contains(previousKeys, method.key)) {
            keys.emplace_back(method.key);
        }
    }
    selectedKeys_ = std::move(keys);
}

void MethodList::updateItems() {
    const form::NameList keys =
        selectedKeys_.value_or(isTrainingAvailable_ ? listDefaultConditionNames() : listUntrainedConditionNames());
    const QSignalBlocker blocker(list_);
    for (const auto& [row, method] : getMethods() | std::views::enumerate) {
        const bool isEnabled = isTrainingAvailable_ || !method.needsTrainingAudio();
        QListWidgetItem& item = *list_->item(static_cast<int>(row));
        item.setFlags(item.flags().setFlag(Qt::ItemIsEnabled, isEnabled));
        item.setCheckState(isEnabled && std::ranges::contains(keys, method.key) ? Qt::Checked : Qt::Unchecked);
        item.setToolTip(escapeRichText(isEnabled ? toQString(method.summary) : disabledReason_->text()));
    }
    disabledReason_->setVisible(!isTrainingAvailable_);
}

} // namespace sunder
