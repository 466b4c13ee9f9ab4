#pragma once

#include "app/session/application_context.h"

#include <QMenu>

namespace sunder {

/// Selects the output or input device. Each time it opens, it queries the sound server on a worker thread.
class DeviceMenu : public QMenu {
    Q_OBJECT

public:
    DeviceMenu(ApplicationContext& appContext, AudioDirection direction, QWidget* parent);

private:
    void showDevices(std::vector<AudioDevice> devices);

    ApplicationContext& appContext_;
    AudioDirection direction_;
    QActionGroup* group_;
    JobRunner runner_;
};

} // namespace sunder
