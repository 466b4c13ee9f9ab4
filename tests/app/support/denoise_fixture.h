#pragma once

#include "app/session/application_context.h"
#include "app/shell/main_window.h"
#include "core/audio/audio_file.h"
#include "core/features/demo/demo.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"

#include <QLabel>

namespace sunder::test {

/// An empty window, and a noisy recording that the built-in model can separate.
class DenoiseFixture : public WindowFixture {
public:
    /// Seven seconds at 16 kHz and 10 dB SNR, with recorded speech from 2 to 5 s.
    static Signal makeNoisySamples(std::uint64_t noiseSeed = 1) {
        const Signal speech =
            readMono(makeDemoRequest().inputs.testSpeech->path, 16000).audio.samples.col(0).head(48000);
        Signal samples = makeSyntheticNoise(7, noiseSeed);
        samples *= speech.norm() / samples.norm() / std::sqrt(10.0F);
        samples.segment(32000, speech.size()) += speech;
        return samples;
    }

    [[nodiscard]] std::filesystem::path writeRecording(const std::filesystem::path& name = "memo.wav",
                                                       const Signal& samples = makeNoisySamples()) const {
        writeAudio(temporaryDirectory() / name, {16000, samples}, IfExists::Fail);
        return temporaryDirectory() / name;
    }

    /// Drops `file` on the window, and waits until its result can be played.
    [[nodiscard]] bool dropRecording(const std::filesystem::path& file) const {
        dropFiles(window(), {file});
        return waitUntilIdle() && session().snapshot()->separation &&
               waitUntil([this] { return context().playback.hasTrack(PlaybackController::Speech); });
    }

    [[nodiscard]] Document& getDocument() const { return session().document(); }

    [[nodiscard]] std::string readLabel(const QString& objectName) const {
        return child<QLabel>(objectName).text().toStdString();
    }

    /// Like child(), but in the current view, since the workbench has widgets of the same names.
    template <class T>
    [[nodiscard]] T& findViewChild(const QString& objectName) const {
        T* found = mainWindow().currentView().findChild<T*>(objectName);
        if (found == nullptr) {
            qFatal("The current view has no child named %s", qPrintable(objectName));
        }
        return *found;
    }
};

} // namespace sunder::test
