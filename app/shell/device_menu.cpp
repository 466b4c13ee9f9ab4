#include "app/shell/device_menu.h"

#include <QActionGroup>

#include <algorithm>

namespace sunder {

DeviceMenu::DeviceMenu(ApplicationContext& appContext, AudioDirection direction, QWidget* parent)
    : QMenu(direction == AudioDirection::Output ? tr("&Output device") : tr("&Input device"), parent),
      appContext_(appContext), direction_(direction), group_(new QActionGroup(this)) {
    setObjectName(direction == AudioDirection::Output ? "outputDeviceMenu" : "inputDeviceMenu");
    setAccessibleName(title().remove('&'));
    QAction* systemDefault = group_->addAction(addAction(tr("System &default")));
    systemDefault->setCheckable(true);
    connect(group_, &QActionGroup::triggered, this,
            [this](const QAction* action) { appContext_.setAudioDevice(direction_, action->data().toString()); });
    connect(this, &QMenu::aboutToShow, this, [this] {
        runner_.start([direction = direction_](
                          const TaskContext& taskContext) { return listAudioDevices(direction, taskContext); },
                      std::bind_front(&DeviceMenu::showDevices, this));
    });
}

void DeviceMenu::showDevices(std::vector<AudioDevice> devices) {
    const QString selectedId = getSelectedAudioDevice(direction_);
    if (!selectedId.isEmpty() && !std::ranges::contains(devices, selectedId, &AudioDevice::id)) {
        devices.push_back({selectedId, tr("%1 (not connected, so the default is used)").arg(selectedId)});
    }
    // The first action stays, so that the keyboard focus survives the refresh.
    qDeleteAll(actions().mid(1));
    actions().constFirst()->setChecked(selectedId.isEmpty());
    for (const AudioDevice& device : devices) {
        QAction* action = group_->addAction(addAction(device.description.simplified().replace('&', "&&")));
        action->setData(device.id);
        action->setCheckable(true);
        action->setChecked(device.id == selectedId);
    }
}

} // namespace sunder
