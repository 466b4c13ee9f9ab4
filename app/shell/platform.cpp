#include "app/shell/platform.h"

#include "core/base/error.h"

#include <cstdlib>
#include <format>
#include <iostream>

namespace sunder {
namespace {

/// Qt aborts when a handler returns from a fatal message, and has no other way to report that no platform plug-in
/// loads.
void handleStartupMessage(QtMsgType type, const QMessageLogContext& context, const QString& message) {
    if (type != QtFatalMsg) {
        std::cerr << qFormatLogMessage(type, context, message).toStdString() << '\n';
        return;
    }
    std::cerr << std::format("sunder: Cannot open the display (DISPLAY='{}', WAYLAND_DISPLAY='{}', "
                             "QT_QPA_PLATFORM='{}'). Check that its server is running, and that Qt's plug-in for it is "
                             "installed: the package qt6-wayland for Wayland, or qt6-qpa-plugins for X11.\n",
                             qgetenv("DISPLAY").toStdString(), qgetenv("WAYLAND_DISPLAY").toStdString(),
                             qgetenv("QT_QPA_PLATFORM").toStdString());
    std::_Exit(EXIT_FAILURE);
}

} // namespace

std::unique_ptr<QApplication> createApplication(int& argc, char** argv, bool allowsOffscreen) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        const bool hasWayland = !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
        if (!hasWayland && !allowsOffscreen) {
            throw Error("There is no display. sunder-cli does the same work without one.");
        }
        // By default, Qt 6.4 selects the platform by XDG_SESSION_TYPE, which may be unset.
        qputenv("QT_QPA_PLATFORM", hasWayland ? "wayland" : "offscreen");
    }
    const QtMessageHandler previousHandler = qInstallMessageHandler(handleStartupMessage);
    auto application = std::make_unique<QApplication>(argc, argv);
    qInstallMessageHandler(previousHandler);
    return application;
}

} // namespace sunder
