#pragma once

#include "core/base/task_context.h"

#include <QString>

#include <vector>

namespace sunder {

enum class AudioDirection { Output, Input };

struct AudioDevice {
    QString id; ///< the sound server's name for it, which is stable across restarts
    QString description;
};

/// Returns the connected outputs or microphones, or an empty list without a sound server. Blocks, so call it on a
/// worker thread.
std::vector<AudioDevice> listAudioDevices(AudioDirection direction, const TaskContext& context = {});

/// Selects the device for every Player or Recorder of the process. They use the server's default if `deviceId` is empty
/// or not connected. Both functions are thread-safe.
void selectAudioDevice(AudioDirection direction, const QString& deviceId);
QString getSelectedAudioDevice(AudioDirection direction);

} // namespace sunder
