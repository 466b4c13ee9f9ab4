#include "app/audio/audio_devices.h"
#include "app/audio/player.h"
#include "app/audio/recorder.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QMenu>
#include <QSignalSpy>
#include <QTest>

#include <numbers>

using namespace sunder;

namespace {

constexpr int deviceRateHz = 16000;
constexpr auto serverVariable = "SUNDER_TEST_PULSE_SERVER";
constexpr int fadeSamples = 80;
constexpr int deviceTimeoutMs = 60'000;

/// Fades start at zero and a loaded machine inserts gaps of zeros, so the tests compare only nonzero samples.
std::vector<float> removeZeroSamples(const Signal& samples) {
    return std::ranges::to<std::vector>(samples | std::views::filter([](float x) { return x != 0; }));
}

double computeExpectedFadeGain(Index step) {
    return step >= fadeSamples ? 1 : (1 - std::cos(std::numbers::pi * static_cast<double>(step) / fadeSamples)) / 2;
}

PlaybackTrack makeConstantTrack(float value, Index length = 60L * deviceRateHz) {
    return makePlaybackTrack(Signal::Constant(length, value));
}

/// Returns the peak of a short recording, or -1 if recording fails.
float recordPeak() {
    Recorder recorder;
    float peak = -1;
    QObject::connect(&recorder, &Recorder::finished,
                     [&](const auto& recording) { peak = recording->samples.maxCoeff(); });
    recorder.start(deviceRateHz, 0.25);
    return test::waitUntil([&] { return !recorder.isRecording(); }) ? peak : -1;
}

/// Opens a device menu, and chooses an entry with the keyboard. An empty `deviceId` is the system default.
void chooseDevice(const test::WindowFixture& app, const QString& menuName, const QString& deviceId) {
    auto& menu = app.child<QMenu>(menuName);
    QVERIFY(menu.menuAction()->isEnabled());
    menu.popup({});
    QVERIFY(test::waitUntil([&] { return menu.actions().size() == 3; }));
    test::saveScreenshot(menu, menuName);
    for (int step = 0; step < 3; ++step) {
        QTest::keyClick(&menu, Qt::Key_Down);
        if (menu.activeAction()->data().toString() == deviceId) {
            QTest::keyClick(&menu, Qt::Key_Return);
            return;
        }
    }
    QFAIL("The menu has no entry for deviceId");
}

} // namespace

class AudioDeviceTest : public QObject {
    Q_OBJECT

    test::SoundServer server_{deviceRateHz};

    [[nodiscard]] Index countRecordedSamples(float value) const {
        return (server_.readRecording().array() == value).count();
    }

private Q_SLOTS:
    void cleanup() {
        selectAudioDevice(AudioDirection::Output, {});
        selectAudioDevice(AudioDirection::Input, {});
    }

    void playsEverySampleThenClosesDevice() {
        const Signal ramp = Signal::LinSpaced(4000, 0.1F, 0.9F);
        Player player;
        player.setTrackSet({.rateHz = deviceRateHz, .tracks = {makePlaybackTrack(ramp)}});
        QCOMPARE(player.deviceState(), DeviceState::Unknown);
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(!player.isPlaying(), deviceTimeoutMs);
        QCOMPARE(player.deviceState(), DeviceState::Ready);
        QCOMPARE(player.positionSeconds(), 0.0);
        QTRY_COMPARE_WITH_TIMEOUT(std::ssize(removeZeroSamples(server_.readRecording())), ramp.size() - 1,
                                  deviceTimeoutMs);
        const std::vector<float> output = removeZeroSamples(server_.readRecording());
        for (Index i = 1; i < ramp.size(); ++i) {
            VERIFY_NEAR(output[i - 1], ramp[i] * computeExpectedFadeGain(i) * computeExpectedFadeGain(ramp.size() - i),
                        1e-6);
        }
        QTRY_COMPARE_WITH_TIMEOUT(server_.countPlaybackStreams(), 0, deviceTimeoutMs);
    }

    void trackSwitchAppliesRaisedCosineFades() {
        Player player;
        player.setTrackSet(
            {deviceRateHz, {makeConstantTrack(0.5F), makeConstantTrack(-0.25F)}, SwitchMode::ThroughSilence});
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.5F) > fadeSamples && player.positionSeconds() > 0,
                                 deviceTimeoutMs);
        QCOMPARE(server_.countPlaybackStreams(), 1);
        player.selectTrack(1);
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(-0.25F) > fadeSamples, deviceTimeoutMs);
        const std::vector<float> output = removeZeroSamples(server_.readRecording());
        const auto second = std::ranges::find_if(output, [](float x) { return x < 0; });
        for (int step = 1; step <= fadeSamples; ++step) {
            VERIFY_NEAR(second[-step], 0.5 * computeExpectedFadeGain(step), 1e-6);
            VERIFY_NEAR(second[step - 1], -0.25 * computeExpectedFadeGain(step), 1e-6);
        }
    }

    void loopAppliesRaisedCosineFades() {
        constexpr Index period = 1600;
        Player player;
        player.setTrackSet({deviceRateHz, {makeConstantTrack(0.125F)}});
        player.setRange(TimeRange{1, 1.1});
        player.setLooping(true);
        QTRY_COMPARE_WITH_TIMEOUT(server_.countPlaybackStreams(), 0, deviceTimeoutMs);
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.125F) > 3 * period && player.positionSeconds() >= 1,
                                 deviceTimeoutMs);
        QVERIFY(player.positionSeconds() <= 1.1);
        const std::vector<float> output = removeZeroSamples(server_.readRecording());
        for (Index i = 0; i < 3 * period; ++i) {
            const Index step = i % (period - 1) + 1;
            VERIFY_NEAR(output[i], 0.125 * computeExpectedFadeGain(step) * computeExpectedFadeGain(period - step),
                        1e-6);
        }
    }

    void clipAtDifferentRatePausesTrackSet() {
        Player player;
        player.setTrackSet({44100, {makeConstantTrack(0.001F)}});
        player.seek(3);
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(player.positionSeconds() > 3, deviceTimeoutMs);
        player.playClip(makeConstantTrack(0.75F, 2000), deviceRateHz);
        QVERIFY(!player.isPlaying() && player.isPlayingClip());
        QTRY_VERIFY_WITH_TIMEOUT(!player.isPlayingClip(), deviceTimeoutMs);
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.75F) > 1000, deviceTimeoutMs);
        QVERIFY(player.positionSeconds() > 3);
    }

    void recordsOnlyAfterStartAndUpToMaxDuration() {
        server_.playToMicrophone(Signal::Constant(120L * deviceRateHz, 0.25F));
        Recorder recorder;
        QCOMPARE(server_.countMicrophoneStreams(), 0);
        float peak = 0;
        std::shared_ptr<const Audio> recording;
        connect(&recorder, &Recorder::levelChanged, this, [&](float level) { peak = level; });
        connect(&recorder, &Recorder::finished, this, [&](const auto& audio) { recording = audio; });
        recorder.start(deviceRateHz, 120);
        QTRY_COMPARE_WITH_TIMEOUT(peak, 0.25F, deviceTimeoutMs);
        QCOMPARE(server_.countMicrophoneStreams(), 1);
        recorder.stop();
        QTRY_VERIFY_WITH_TIMEOUT(!recorder.isRecording(), deviceTimeoutMs);
        QCOMPARE(recording->samples.maxCoeff(), 0.25F);

        recorder.start(deviceRateHz, 0.25);
        QTRY_VERIFY_WITH_TIMEOUT(!recorder.isRecording(), deviceTimeoutMs);
        QCOMPARE(recording->length(), deviceRateHz / 4);
        QTRY_COMPARE_WITH_TIMEOUT(server_.countMicrophoneStreams(), 0, deviceTimeoutMs);
    }

    void stopsOnDisconnectAndPlaysAfterReconnect() {
        Player player;
        player.setTrackSet({deviceRateHz, {makeConstantTrack(0.5F)}});
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(player.positionSeconds() > 0, deviceTimeoutMs);
        server_.unplugOutput();
        QTRY_VERIFY_WITH_TIMEOUT(!player.isPlaying(), deviceTimeoutMs);
        QCOMPARE(player.deviceState(), DeviceState::Lost);
        QVERIFY(player.deviceMessage().contains("lost"));

        server_.plugInOutput();
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.5F) > 0, deviceTimeoutMs);
        QTRY_COMPARE_WITH_TIMEOUT(player.deviceState(), DeviceState::Ready, deviceTimeoutMs);
    }

    void recordsFromDefaultOrSelectedMicrophone() {
        server_.addMicrophone("headset");
        server_.playToMicrophone(Signal::Constant(600L * deviceRateHz, 0.25F));
        const auto recordsFirstMicrophone = [] { return recordPeak() == 0.25F; };
        QTRY_VERIFY_WITH_TIMEOUT(recordsFirstMicrophone(), deviceTimeoutMs);
        server_.setDefaultMicrophone("headset");
        QCOMPARE(recordPeak(), 0.0F);
        selectAudioDevice(AudioDirection::Input, "microphone");
        QTRY_VERIFY_WITH_TIMEOUT(recordsFirstMicrophone(), deviceTimeoutMs);
        selectAudioDevice(AudioDirection::Input, "unplugged");
        QCOMPARE(recordPeak(), 0.0F);
    }

    void deviceMenusSelectAndPersistDevices() {
        const test::TemporaryDirectory stateDirectory;
        {
            const test::WindowFixture app(stateDirectory.path());
            app.player().playClip(makeConstantTrack(0.5F, 600L * deviceRateHz), deviceRateHz);
            QTRY_COMPARE_WITH_TIMEOUT(server_.countPlaybackStreams(), 1, deviceTimeoutMs);
            chooseDevice(app, "outputDeviceMenu", "room");
            QTRY_COMPARE_WITH_TIMEOUT(server_.countPlaybackStreams(), 0, deviceTimeoutMs);
            // The first microphone records the output "room".
            chooseDevice(app, "inputDeviceMenu", "microphone");
            QTRY_COMPARE_WITH_TIMEOUT(recordPeak() >= 0.5F, true, deviceTimeoutMs);
        }
        cleanup();
        const test::WindowFixture app(stateDirectory.path());
        QCOMPARE(getSelectedAudioDevice(AudioDirection::Output), "room");
        QCOMPARE(getSelectedAudioDevice(AudioDirection::Input), "microphone");
        chooseDevice(app, "outputDeviceMenu", {});
        server_.startRecording();
        app.player().playClip(makeConstantTrack(0.375F), deviceRateHz);
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.375F) > 0, deviceTimeoutMs);
    }

    void fallsBackToAnotherDeviceAfterServerRestart() {
        Player player;
        player.setTrackSet({deviceRateHz, {makeConstantTrack(0.5F)}});
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(player.positionSeconds() > 0, deviceTimeoutMs);
        server_.restart();
        QTRY_COMPARE_WITH_TIMEOUT(player.deviceState(), DeviceState::Lost, deviceTimeoutMs);
        const QSignalSpy replacements(&player, &Player::deviceReplaced);
        player.play();
        QTRY_COMPARE_WITH_TIMEOUT(recordPeak(), 0.5F, deviceTimeoutMs);
        QCOMPARE(replacements.size(), 1);
        server_.plugInOutput();
    }

    /// Runs twice: as the test, and as the child process that must exit.
    void processExitsWhileServerIsUnresponsive() {
        if (const QByteArray address = qgetenv(serverVariable); !address.isEmpty()) {
            qputenv("PULSE_SERVER", address);
            Player player;
            player.checkDevice();
            QTest::qWait(100);
            return;
        }
        server_.setSuspended(true);
        QProcess child;
        child.setEnvironment(QProcess::systemEnvironment()
                             << QString("%1=%2").arg(serverVariable, qEnvironmentVariable("PULSE_SERVER")));
        child.start(QCoreApplication::applicationFilePath(), test::getCurrentTestArguments());
        const bool hasExited = child.waitForFinished(deviceTimeoutMs);
        server_.setSuspended(false);
        QVERIFY(hasExited && child.exitStatus() == QProcess::NormalExit && child.exitCode() == 0);
    }

    void recoversFromServerCrash() {
        Player player;
        player.setTrackSet({deviceRateHz, {makeConstantTrack(0.5F)}});
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(player.positionSeconds() > 0, deviceTimeoutMs);
        server_.crash();
        QTRY_VERIFY_WITH_TIMEOUT(!player.isPlaying(), deviceTimeoutMs);
        QCOMPARE(player.deviceState(), DeviceState::Lost);

        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(!player.isPlaying(), deviceTimeoutMs);
        QCOMPARE(player.deviceState(), DeviceState::Missing);
        QVERIFY(player.deviceMessage().contains("No audio device"));

        QSignalSpy checks(&player, &Player::deviceChecked);
        player.checkDevice();
        QTRY_COMPARE_WITH_TIMEOUT(checks.size(), 1, deviceTimeoutMs);
        QCOMPARE(checks[0][0].toBool(), false);

        Recorder recorder;
        QSignalSpy failures(&recorder, &Recorder::failed);
        recorder.start(deviceRateHz, 1);
        QTRY_COMPARE_WITH_TIMEOUT(failures.size(), 1, deviceTimeoutMs);
        QVERIFY(!recorder.isRecording());

        server_.restart();
        server_.plugInOutput();
        server_.startRecording();
        player.play();
        QTRY_VERIFY_WITH_TIMEOUT(countRecordedSamples(0.5F) > 0, deviceTimeoutMs);
    }
};

SUNDER_REGISTER_TEST(AudioDeviceTest)
#include "audio_device_test.moc"
