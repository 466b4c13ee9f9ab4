#include "app/audio/audio_devices.h"

#include "app/audio/pulse_connection.h"

#include <array>
#include <mutex>
#include <utility>

namespace sunder {
namespace {

std::mutex selectionMutex;
std::array<QString, 2> selectedIds;

} // namespace

std::vector<AudioDevice> listAudioDevices(AudioDirection direction, const TaskContext& context) {
    return PulseConnection([&context] { return context.stopToken.stop_requested(); }).listDevices(direction);
}

void selectAudioDevice(AudioDirection direction, const QString& deviceId) {
    const std::scoped_lock lock(selectionMutex);
    selectedIds.at(std::to_underlying(direction)) = deviceId;
}

QString getSelectedAudioDevice(AudioDirection direction) {
    const std::scoped_lock lock(selectionMutex);
    return selectedIds.at(std::to_underlying(direction));
}

} // namespace sunder
