#pragma once

#include "app/audio/audio_devices.h"
#include "app/session/input_editor.h"
#include "app/session/playback_controller.h"
#include "app/session/project_file_manager.h"
#include "app/session/test_set_controller.h"

#include <QSettings>

namespace sunder {

/// Services for one MainWindow. Must outlive it.
struct ApplicationContext {
    /// `stateDirectory` holds the preferences and the recovery files.
    explicit ApplicationContext(const std::filesystem::path& stateDirectory);

    [[nodiscard]] bool isIdle() const {
        return session.isIdle() && !projectManager.isBusy() && !inputs.isBusy() && !testSets.isBusy();
    }

    /// Calls selectAudioDevice(), and stores the choice in the preferences.
    void setAudioDevice(AudioDirection direction, const QString& deviceId);

    QSettings preferences;
    Session session;
    Player player;
    ProjectFileManager projectManager;
    InputEditor inputs{session};
    TestSetController testSets{session};
    PlaybackController playback{session, player};
};

} // namespace sunder
