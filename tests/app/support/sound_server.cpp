#include "tests/app/support/sound_server.h"

#include "core/io/files.h"

#include <QDeadlineTimer>
#include <QFile>
#include <QFileInfo>
#include <QThread>

#include <algorithm>
#include <csignal>
#include <functional>
#include <span>
#include <sys/prctl.h>

namespace sunder::test {
namespace {

constexpr int serverTimeoutMs = 60'000;

void waitForServerOrAbort(const char* description, const std::function<bool()>& condition) {
    for (const QDeadlineTimer deadline(serverTimeoutMs); !condition(); QThread::msleep(20)) {
        if (deadline.hasExpired()) {
            qFatal("Timed out waiting for %s", description);
        }
    }
}

void killProcess(QProcess& process) {
    process.kill();
    process.waitForFinished(serverTimeoutMs);
}

} // namespace

SoundServer::SoundServer(int rateHz) : rateHz_(rateHz) {
    qputenv("PULSE_SERVER", "unix:" + directory_.filePath("socket").toUtf8());
    qputenv("PULSE_COOKIE", directory_.filePath("cookie").toUtf8());
    // With a different alternate rate, a sink would adopt the first stream's rate and resample all later streams.
    const std::string rate = std::to_string(rateHz);
    writeFile(directory_.filePath("daemon.conf").toStdString(),
              "default-sample-rate = " + rate + "\nalternate-sample-rate = " + rate + "\n", IfExists::Fail);
    server_.setStandardErrorFile(directory_.filePath("server.log"));
    start();
    plugInOutput();
}

void SoundServer::start() {
    const QString socket = directory_.filePath("socket");
    // Sunder does not list a sink's monitor as a microphone, so expose the monitor through a remap source.
    launch(server_, "pulseaudio",
           {"-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes", "-L",
            "module-null-sink " + makeSinkArguments("room"), "-L",
            "module-remap-source master=room.monitor source_name=microphone", "-L",
            "module-native-protocol-unix auth-anonymous=1 socket=" + socket});
    waitForServerOrAbort("PulseAudio to start",
                         [&] { return QFileInfo::exists(socket) && !runPactl({"info"}).isEmpty(); });
    setDefaultMicrophone("microphone");
}

SoundServer::~SoundServer() {
    crash();
}

void SoundServer::launch(QProcess& process, const QString& program, const QStringList& arguments) const {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"}) {
        environment.insert(name, directory_.path());
    }
    environment.insert("PULSE_CONFIG", directory_.filePath("daemon.conf"));
    environment.remove("DISPLAY");
    environment.remove("DBUS_SESSION_BUS_ADDRESS");
    process.setProcessEnvironment(environment);
    process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); }); // a test that crashes leaves no server
    process.start(program, arguments);
    if (!process.waitForStarted(serverTimeoutMs)) {
        qFatal("Cannot run %s: install pulseaudio and pulseaudio-utils", qPrintable(program));
    }
}

QString SoundServer::runPactl(const QStringList& arguments) const {
    QProcess process;
    launch(process, "pactl", arguments);
    process.waitForFinished(serverTimeoutMs);
    return QString::fromUtf8(process.readAllStandardOutput()).trimmed();
}

QString SoundServer::makeSinkArguments(const QString& name) const {
    // With rewinds, a stream's start stalls for up to two seconds and loses its first samples.
    return QString("sink_name=%1 sink_properties=device.description=%1 format=float32le rate=%2 channels=1 norewinds=1")
        .arg(name)
        .arg(rateHz_);
}

QStringList SoundServer::makeClientArguments(const QString& device) const {
    return {"--raw", "--device=" + device, "--format=float32le", QString("--rate=%1").arg(rateHz_), "--channels=1"};
}

void SoundServer::startRecording() {
    killProcess(recorder_);
    const QString file = directory_.filePath("output.f32");
    recorder_.setStandardOutputFile(file);
    launch(recorder_, "parec", makeClientArguments("speakers.monitor") << "--latency-msec=20");
    waitForServerOrAbort("the recording to start", [&] { return QFileInfo(file).size() > 0; });
}

Signal SoundServer::readRecording() const {
    QFile file(directory_.filePath("output.f32"));
    const QByteArray bytes = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    std::span samples(reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float));
    while (!samples.empty() && samples.front() == 0) {
        samples = samples.subspan(1);
    }
    while (!samples.empty() && samples.back() == 0) {
        samples = samples.first(samples.size() - 1);
    }
    return Eigen::Map<const Signal>(samples.data(), std::ssize(samples));
}

void SoundServer::playToMicrophone(const Signal& samples) {
    killProcess(microphonePlayer_);
    QFile file(directory_.filePath("voice.f32"));
    if (!file.open(QIODevice::WriteOnly)) {
        qFatal("Cannot write %s", qPrintable(file.fileName()));
    }
    file.write(reinterpret_cast<const char*>(samples.data()), samples.size() * static_cast<qint64>(sizeof(float)));
    file.close();
    launch(microphonePlayer_, "pacat", makeClientArguments("room") << file.fileName());
}

int SoundServer::countStreams(const QString& kind, const QString& deviceKind, const QString& device) const {
    // Each line of a short list starts with an index, followed by the device name (for devices) or the device index
    // (for streams).
    const QString number =
        runPactl({"list", "short", deviceKind}).split('\n').filter('\t' + device + '\t').value(0).section('\t', 0, 0);
    return static_cast<int>(
        std::ranges::count_if(runPactl({"list", "short", kind}).split('\n', Qt::SkipEmptyParts),
                              [&](const QString& line) { return line.section('\t', 1, 1) == number; }));
}

int SoundServer::countPlaybackStreams() const {
    return countStreams("sink-inputs", "sinks", "speakers");
}

int SoundServer::countMicrophoneStreams() const {
    return countStreams("source-outputs", "sources", "microphone");
}

void SoundServer::unplugOutput() {
    killProcess(recorder_);
    std::ignore = runPactl({"unload-module", outputModule_});
}

void SoundServer::plugInOutput() {
    outputModule_ = runPactl({"load-module", "module-null-sink", makeSinkArguments("speakers")});
    std::ignore = runPactl({"set-default-sink", "speakers"});
}

void SoundServer::addMicrophone(const QString& name) {
    std::ignore = runPactl({"load-module", "module-null-source", "source_name=" + name, "description=" + name});
}

void SoundServer::setDefaultMicrophone(const QString& name) {
    std::ignore = runPactl({"set-default-source", name});
}

void SoundServer::restart() {
    crash();
    start();
}

void SoundServer::setSuspended(bool suspended) {
    kill(static_cast<pid_t>(server_.processId()), suspended ? SIGSTOP : SIGCONT);
}

void SoundServer::crash() {
    killProcess(recorder_);
    killProcess(microphonePlayer_);
    killProcess(server_);
}

} // namespace sunder::test
