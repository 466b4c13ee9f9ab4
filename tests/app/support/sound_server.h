#pragma once

#include "core/base/matrix.h"

#include <QProcess>
#include <QTemporaryDir>

namespace sunder::test {

/// A private PulseAudio server with one mono output and one microphone, on a socket in a temporary directory. It sets
/// PULSE_SERVER for the whole process, so make it a member of the test class.
class SoundServer {
public:
    /// The devices run at `rateHz`, and audio at that rate passes through them bit for bit. Aborts the test program if
    /// pulseaudio or pulseaudio-utils is not installed.
    explicit SoundServer(int rateHz = 16000);
    ~SoundServer();
    SoundServer(const SoundServer&) = delete;
    SoundServer& operator=(const SoundServer&) = delete;

    /// Discards the previous recording, and returns once the output is being recorded.
    void startRecording();

    /// Returns the output since startRecording(), without leading and trailing zeros. Poll it with QTRY_VERIFY. On a
    /// loaded machine it may contain gaps of zeros.
    [[nodiscard]] Signal readRecording() const;

    /// Plays `samples` to the microphone in the background, replacing any previous signal.
    void playToMicrophone(const Signal& samples);

    /// The number of streams that play to the output, and that record from the microphone.
    [[nodiscard]] int countPlaybackStreams() const;
    [[nodiscard]] int countMicrophoneStreams() const;

    void unplugOutput();
    void plugInOutput();

    /// Adds a microphone called `name` that records silence.
    void addMicrophone(const QString& name);
    void setDefaultMicrophone(const QString& name);

    /// Kills the server.
    void crash();

    /// Starts another server on the same socket. Its only output is "room" until plugInOutput().
    void restart();

    /// Suspends or resumes the server process. While suspended, it accepts connections and never replies.
    void setSuspended(bool suspended);

private:
    void start();

    /// Runs pactl and returns its standard output.
    [[nodiscard]] QString runPactl(const QStringList& arguments) const;
    [[nodiscard]] int countStreams(const QString& kind, const QString& deviceKind, const QString& device) const;
    [[nodiscard]] QStringList makeClientArguments(const QString& device) const;
    [[nodiscard]] QString makeSinkArguments(const QString& name) const;
    void launch(QProcess& process, const QString& program, const QStringList& arguments) const;

    int rateHz_;
    QTemporaryDir directory_;
    QProcess server_, recorder_, microphonePlayer_;
    QString outputModule_;
};

} // namespace sunder::test
