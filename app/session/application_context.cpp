#include "app/session/application_context.h"

#include <QFile>

namespace sunder {
namespace {

const char* getDeviceKey(AudioDirection direction) {
    return direction == AudioDirection::Output ? "outputDevice" : "inputDevice";
}

} // namespace

ApplicationContext::ApplicationContext(const std::filesystem::path& stateDirectory)
    : preferences(QFile::decodeName((stateDirectory / "window.ini").c_str()), QSettings::IniFormat),
      projectManager(session, stateDirectory / "recovery") {
    for (const AudioDirection direction : {AudioDirection::Output, AudioDirection::Input}) {
        selectAudioDevice(direction, preferences.value(getDeviceKey(direction)).toString());
    }
}

void ApplicationContext::setAudioDevice(AudioDirection direction, const QString& deviceId) {
    preferences.setValue(getDeviceKey(direction), deviceId);
    selectAudioDevice(direction, deviceId);
}

} // namespace sunder
