#include "tests/support/run_cli.h"

#include <filesystem>

namespace sunder::test {

QString getCliPath() {
    const auto buildDirectory = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
    return QString::fromStdString(buildDirectory / "bin" / "sunder-cli");
}

CliRun runCli(const std::vector<std::string>& arguments, const std::string& input) {
    QProcess process;
    startCli(process, arguments);
    process.write(QByteArray::fromStdString(input));
    return finishCli(process);
}

void startCli(QProcess& process, const std::vector<std::string>& arguments) {
    QStringList argumentList;
    for (const std::string& argument : arguments) {
        argumentList << QString::fromStdString(argument);
    }
    process.start(getCliPath(), argumentList);
    process.waitForStarted();
}

CliRun finishCli(QProcess& process) {
    process.closeWriteChannel();
    process.waitForFinished(600'000);
    const bool exited = process.state() == QProcess::NotRunning && process.error() != QProcess::FailedToStart &&
                        process.exitStatus() == QProcess::NormalExit;
    return {.status = exited ? process.exitCode() : -1,
            .output = process.readAllStandardOutput().toStdString(),
            .errors = process.readAllStandardError().toStdString()};
}

} // namespace sunder::test
