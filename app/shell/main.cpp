#include "app/shell/launch_options.h"
#include "app/shell/main_window.h"
#include "app/shell/platform.h"
#include "app/shell/theme_preference.h"
#include "core/audio/audio_file_ref.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/text.h"

#include <QApplication>
#include <QBuffer>
#include <QEventLoop>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <iostream>

namespace sunder {
namespace {

constexpr int exitFailure = 1;
constexpr int exitUsageError = 2;

std::vector<AudioFileRef> parseSourceArguments(const std::vector<std::string>& texts) {
    std::vector<AudioFileRef> sources;
    sources.reserve(texts.size());
    for (const std::string& text : texts) {
        const AudioFileRef source = parseAudioFileRef(text);
        sources.push_back({toNormalAbsolutePath(source.path), source.range});
    }
    return sources;
}

/// Opens the project, the recording, the demo or an empty document, then applies the flags of `options`.
void openInitialProject(ApplicationContext& appContext, const LaunchOptions& options) {
    using Role = InputEditor::Role;
    std::map<Role, std::vector<AudioFileRef>> sourcesByRole{{Role::Speech, parseSourceArguments(options.speech)},
                                                            {Role::Noise, parseSourceArguments(options.noise)}};
    if (!options.mixture.empty()) {
        sourcesByRole[Role::Recording] = parseSourceArguments({options.mixture});
    }
    const auto applyOptions = [&appContext, sourcesByRole, seed = options.seed, hasViewFlag = options.hasViewFlag] {
        for (const auto& [role, sources] : sourcesByRole) {
            if (!sources.empty()) {
                appContext.inputs.replaceSources(role, sources);
            }
        }
        if (seed) {
            appContext.session.document().setParameter(getParameter("seed"), *seed);
        }
        if (hasViewFlag) {
            appContext.session.document().setMode(WindowMode::Workbench);
        }
    };
    const bool opensRecording = isRecordingPath(parseAudioFileRef(options.project).path);
    if (opensRecording) {
        appContext.inputs.denoiseRecording(parseSourceArguments({options.project}).front());
    }
    if (opensRecording || (!options.demo && options.project.empty())) {
        applyOptions();
        appContext.session.document().history().clear();
        return;
    }
    QObject::connect(&appContext.projectManager, &ProjectFileManager::replaced, &appContext.projectManager,
                     applyOptions, Qt::SingleShotConnection);
    options.demo ? appContext.projectManager.openDemo()
                 : appContext.projectManager.open(toNormalAbsolutePath(options.project));
}

/// Throws Error, and writes nothing, if opening the project or computing its result fails.
void takeScreenshot(MainWindow& window, ApplicationContext& appContext, const std::filesystem::path& target) {
    AtomicFile file(target, IfExists::Replace);
    QEventLoop loop;
    QString failure;
    QObject::connect(&appContext.projectManager, &ProjectFileManager::failed, &loop,
                     [&](const QString& message) { failure = message; });
    // Wait for two consecutive idle polls: a finished result may change the layout, which makes the plots redraw.
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &loop, [&, idlePollCount = 0] mutable {
        idlePollCount = window.isIdle() ? idlePollCount + 1 : 0;
        if (idlePollCount == 2) {
            loop.quit();
        }
    });
    poll.start(40);
    loop.exec();
    if (!failure.isEmpty() || appContext.session.state() == Session::State::Failed) {
        throw Error((failure.isEmpty() ? appContext.session.error() : failure).toStdString());
    }
    QBuffer png;
    window.grab().save(&png, "PNG");
    file.write({png.data().constData(), static_cast<std::size_t>(png.size())});
    file.commit();
}

int runApplication(const LaunchOptions& options, char** argv) {
    setThreadLimit(options.threadCount);
    int argc = 1; // Qt must not parse the flags
    const auto application = createApplication(argc, argv, !options.screenshot.empty());
    QApplication::setApplicationName("sunder");
    QApplication::setDesktopFileName("sunder");

    // A screenshot neither depends on the user's preferences nor changes them.
    std::optional<QTemporaryDir> temporaryDirectory;
    ApplicationContext appContext(toPath(options.screenshot.empty()
                                             ? QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)
                                             : temporaryDirectory.emplace().path()));
    applyTheme(options.theme.value_or(readThemePreference(appContext.preferences)));
    openInitialProject(appContext, options);
    MainWindow window(appContext, toQString(options.view));
    if (options.size) {
        window.resize(*options.size);
    } else if (temporaryDirectory) {
        window.resize(1440, 860);
    }
    window.show();
    if (temporaryDirectory) {
        takeScreenshot(window, appContext, options.screenshot);
        return 0;
    }
    appContext.projectManager.findRecoveryFile();
    return QApplication::exec();
}

} // namespace
} // namespace sunder

int main(int argc, char** argv) {
    try {
        const auto options =
            sunder::parseLaunchOptions(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
        if (!options) {
            const auto& [text, isError] = options.error();
            (isError ? std::cerr : std::cout) << text;
            return isError ? sunder::exitUsageError : 0;
        }
        return sunder::runApplication(*options, argv);
    } catch (const std::exception& error) {
        std::cerr << "sunder: " << error.what() << '\n';
        return sunder::exitFailure;
    }
}
