#include "app/views/experiment/system_list.h"

#include "app/views/common/system_dialogs.h"
#include "app/views/experiment/form_controls.h"
#include "core/features/experiment/condition.h"
#include "widgets/text.h"

#include <QAction>
#include <QHBoxLayout>
#include <QListWidget>
#include <QPushButton>

#include <algorithm>

namespace sunder {

SystemList::SystemList() {
    QVBoxLayout& layout = form::makeColumnLayout(*this);
    list_ = form::addControl<QListWidget>(layout, "systems", tr("External systems"),
                                          tr("Each checked system is a column of the results."));
    auto* addButton = new QPushButton(tr("Add system…"));
    addButton->setObjectName("experiment.addSystem");
    addButton->setToolTip(tr("Scores a command, or a directory of processed files, beside the methods."));
    removeButton_ = new QPushButton(tr("Remove"));
    removeButton_->setObjectName("experiment.removeSystem");
    removeButton_->setAccessibleName(tr("Remove the selected system"));
    auto* buttonLayout = new QHBoxLayout;
    buttonLayout->addWidget(addButton);
    buttonLayout->addWidget(removeButton_);
    layout.addLayout(buttonLayout);

    auto* removeAction = new QAction(list_);
    removeAction->setShortcut(QKeySequence::Delete);
    removeAction->setShortcutContext(Qt::WidgetShortcut);
    list_->addAction(removeAction);
    connect(removeAction, &QAction::triggered, removeButton_, &QPushButton::click);
    connect(addButton, &QPushButton::clicked, this, &SystemList::promptForSystem);
    connect(removeButton_, &QPushButton::clicked, this, [this] {
        removeEntry(list_->currentRow());
        updateControls();
    });
    connect(list_, &QListWidget::currentRowChanged, this, &SystemList::updateControls);
    updateControls();
}

std::vector<ExternalSystem> SystemList::listCheckedSystems() const {
    std::vector<ExternalSystem> systems;
    for (int row = 0; row < list_->count(); ++row) {
        if (list_->item(row)->checkState() == Qt::Checked) {
            systems.push_back(entries_[row].system);
        }
    }
    return systems;
}

void SystemList::setSystems(const std::vector<ExternalSystem>& systems) {
    list_->clear();
    entries_.clear();
    for (const ExternalSystem& system : systems) {
        appendEntry({.system = system});
    }
    offerSystems(offeredSystems_);
}

void SystemList::offerSystems(std::vector<ExternalSystem> systems) {
    offeredSystems_ = std::move(systems);
    for (int row = list_->count() - 1; row >= 0; --row) {
        if (entries_[row].isOffered && list_->item(row)->checkState() != Qt::Checked) {
            removeEntry(row);
        }
    }
    for (const ExternalSystem& system : offeredSystems_) {
        if (!listNames().contains(toQString(system.name), Qt::CaseInsensitive)) {
            appendEntry({.system = system, .isOffered = true});
        }
    }
    updateControls();
}

bool SystemList::isOfferedCommand(const std::string& command) const {
    return std::ranges::any_of(entries_,
                               [&](const Entry& entry) { return entry.isOffered && entry.system.command == command; });
}

void SystemList::appendEntry(Entry entry) {
    const ExternalSystem& system = entry.system;
    const QString name = toQString(system.name);
    QListWidgetItem* item =
        form::addCheckItem(*list_, system.name, entry.isOffered ? tr("%1 (pinned)").arg(name) : name, !entry.isOffered);
    item->setToolTip(escapeRichText(system.isCommand() ? toQString(system.command) : formatPath(system.path)));
    entries_.push_back(std::move(entry));
}

void SystemList::removeEntry(int row) {
    delete list_->takeItem(row);
    entries_.erase(entries_.begin() + row);
}

void SystemList::promptForSystem() {
    // A system's name is its key in results.csv, as a method's is.
    QStringList usedNames = listNames() << toQString(noisyKey);
    std::ranges::transform(listConditionNames(), std::back_inserter(usedNames), toQString);
    showSystemDialog(*this, usedNames, [this](const ExternalSystem& system) {
        appendEntry({.system = system});
        list_->setCurrentRow(list_->count() - 1);
        updateControls();
        Q_EMIT systemEntered(system);
    });
}

void SystemList::updateControls() {
    form::setVisibleRowCount(*list_, std::clamp(list_->count(), 1, 4));
    form::setRowVisible(*list_, list_->count() > 0);
    removeButton_->setEnabled(list_->currentRow() >= 0);
}

QStringList SystemList::listNames() const {
    QStringList names;
    for (const Entry& entry : entries_) {
        names += toQString(entry.system.name);
    }
    return names;
}

} // namespace sunder
