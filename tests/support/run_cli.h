#pragma once

#include <QProcess>

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

namespace sunder::test {

struct CliRun {
    int status = -1; ///< the exit status, or -1 if a signal terminated the process
    std::string output;
    std::string errors;

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(output); }
};

/// Returns the path of this build's sunder-cli. Only the tests in tests/app/ may assume that it has been built.
QString getCliPath();

/// Runs sunder-cli until it exits, with `input` on its standard input. Paths convert implicitly to arguments.
CliRun runCli(const std::vector<std::string>& arguments, const std::string& input = {});

/// Starts sunder-cli, for a test that writes to it or signals it while it runs.
void startCli(QProcess& process, const std::vector<std::string>& arguments);

/// Closes the standard input of `process` and waits until it exits.
CliRun finishCli(QProcess& process);

} // namespace sunder::test

/// Fails unless the CliRun `run` has exit status 0. The failure message includes its standard error.
#define VERIFY_SUCCEEDS(run)                                                                                           \
    do {                                                                                                               \
        const sunder::test::CliRun& checkedRun = (run);                                                                \
        QVERIFY2(checkedRun.status == 0,                                                                               \
                 ("status " + std::to_string(checkedRun.status) + ": " + checkedRun.errors).c_str());                  \
    } while (false)
