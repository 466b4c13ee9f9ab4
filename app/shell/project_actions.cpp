#include "app/shell/project_actions.h"

#include "core/audio/audio_file.h"
#include "core/features/project/project_file.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QAbstractButton>
#include <QMenu>
#include <QMessageBox>

namespace sunder {
namespace {

constexpr auto recentKey = "recentProjects";
constexpr int maxRecentFileCount = 10;

QString getProjectFileFilter() {
    return ProjectActions::tr("Sunder projects (*%1);;All files (*)").arg(toQString(projectExtension));
}

/// Whether opening the recording again restores `project`, except for its settings.
bool isOnlyDenoisedRecording(const Project& project) {
    const Inputs& inputs = project.request.inputs;
    return project.mode == WindowMode::Denoise && project.pins.empty() && inputs == Inputs{.mixture = inputs.mixture};
}

} // namespace

bool isRecordingPath(const std::filesystem::path& file) {
    return isAudioFileName("visible" + file.extension().string()); // a hidden file that the user names counts too
}

ProjectActions::ProjectActions(ApplicationContext& appContext, QWidget& window, NoticeBar& notices)
    : appContext_(appContext), window_(window), notices_(notices) {
    connect(&appContext.projectManager, &ProjectFileManager::fileUsed, this, &ProjectActions::addRecentFile);
    connect(&appContext.projectManager, &ProjectFileManager::recoveryFileFound, this, &ProjectActions::offerRecovery);
    connect(&appContext.projectManager, &ProjectFileManager::failed, this, [this] { afterSaveCallback_ = {}; });
    // Queued, so that the dialog's event loop does not run inside the job runner's callback.
    connect(&appContext.projectManager, &ProjectFileManager::saveConflicted, this, &ProjectActions::resolveSaveConflict,
            Qt::QueuedConnection);
    connect(&appContext.projectManager, &ProjectFileManager::saved, this, [this] {
        if (afterSaveCallback_) {
            confirmUnsavedChanges(std::exchange(afterSaveCallback_, {}));
        }
    });
}

void ProjectActions::addToMenu(QMenu& menu) {
    menu.addAction(tr("&Clean up a recording…"), tr("Ctrl+Shift+O"), this, &ProjectActions::showOpenRecordingDialog);
    menu.addSeparator();
    menu.addAction(tr("&New project"), QKeySequence::New, this,
                   [this] { confirmUnsavedChanges([this] { appContext_.projectManager.createProject(); }); });
    menu.addAction(tr("&Open project…"), QKeySequence::Open, this, &ProjectActions::showOpenDialog);
    QMenu* recent = menu.addMenu(tr("Open &recent"));
    recent->setObjectName("recentMenu");
    connect(&menu, &QMenu::aboutToShow, this, [this, recent] { populateRecentMenu(*recent); });
    menu.addAction(tr("Open the &demo"), this, &ProjectActions::openDemo);
    menu.addSeparator();
    menu.addAction(tr("&Save project"), QKeySequence::Save, this, [this] { save(); });
    menu.addAction(tr("Save project &as…"), tr("Ctrl+Shift+S"), this, [this] { saveAs(); });
}

void ProjectActions::showOpenDialog() {
    if (const auto file = promptForFile(&window_, tr("Open a project"), getProjectFileFilter())) {
        open(*file);
    }
}

void ProjectActions::showOpenRecordingDialog() {
    if (const auto file = promptForFile(&window_, tr("Recording to clean up"), makeAudioFileFilter())) {
        openRecording(*file);
    }
}

void ProjectActions::openRecording(const std::filesystem::path& file) {
    if (const Document& document = appContext_.session.document();
        document.isInDenoiseMode() || document.inputs() == Inputs()) {
        appContext_.inputs.denoiseRecording({file});
        return;
    }
    confirmUnsavedChanges([this, file] {
        appContext_.projectManager.createProject();
        appContext_.inputs.denoiseRecording({file});
    });
}

void ProjectActions::open(const std::filesystem::path& file) {
    if (isRecordingPath(file)) {
        openRecording(file);
        return;
    }
    confirmUnsavedChanges([this, file] { appContext_.projectManager.open(file); });
}

void ProjectActions::openDemo() {
    confirmUnsavedChanges([this] { appContext_.projectManager.openDemo(); });
}

void ProjectActions::confirmUnsavedChanges(const std::function<void()>& onConfirmed) {
    if (appContext_.projectManager.isSaving()) {
        afterSaveCallback_ = onConfirmed;
        return;
    }
    if (!appContext_.projectManager.isModified() ||
        (appContext_.projectManager.file().empty() &&
         isOnlyDenoisedRecording(appContext_.session.document().project()))) {
        onConfirmed();
        return;
    }
    QMessageBox question(QMessageBox::Question, tr("Unsaved changes"),
                         tr("Save the changes to “%1”?").arg(appContext_.projectManager.title()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    if (answer == QMessageBox::Discard) {
        onConfirmed();
    } else if (answer == QMessageBox::Save && save()) {
        afterSaveCallback_ = onConfirmed;
    }
}

bool ProjectActions::save() {
    if (appContext_.projectManager.file().empty()) {
        return saveAs();
    }
    appContext_.projectManager.save(appContext_.projectManager.file());
    return true;
}

bool ProjectActions::saveAs(std::string_view nameSuffix) {
    const std::filesystem::path& currentFile = appContext_.projectManager.file();
    std::filesystem::path suggestion = currentFile.empty() ? toPath(appContext_.projectManager.title()) : currentFile;
    suggestion.replace_extension().concat(nameSuffix).concat(projectExtension);
    const auto file = promptForSavePath(&window_, tr("Save the project"), getProjectFileFilter(), suggestion);
    if (file) {
        appContext_.projectManager.save(*file);
    }
    return file.has_value();
}

void ProjectActions::resolveSaveConflict(const std::filesystem::path& file) {
    QMessageBox question(QMessageBox::Warning, tr("Project changed on disk"),
                         tr("“%1” was changed by another window or program since this window opened or saved it. "
                            "Replacing it discards those changes.")
                             .arg(formatPath(file.filename())),
                         QMessageBox::Save | QMessageBox::Yes | QMessageBox::Cancel, &window_);
    question.setTextFormat(Qt::PlainText);
    question.button(QMessageBox::Save)->setText(tr("Save &as…"));
    question.button(QMessageBox::Yes)->setText(tr("&Replace"));
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    if (answer == QMessageBox::Yes) {
        appContext_.projectManager.save(file, IfExists::Replace);
    } else if (answer != QMessageBox::Save || !saveAs(" copy")) {
        afterSaveCallback_ = {};
    }
}

QStringList ProjectActions::recentFiles() const {
    return appContext_.preferences.value(recentKey).toStringList();
}

void ProjectActions::addRecentFile(const std::filesystem::path& file) {
    QStringList files = recentFiles();
    files.removeAll(formatPath(file));
    files.prepend(formatPath(file));
    appContext_.preferences.setValue(recentKey, files.mid(0, maxRecentFileCount));
}

void ProjectActions::populateRecentMenu(QMenu& menu) {
    menu.clear();
    for (const QString& file : recentFiles()) {
        menu.addAction(QString(file).replace('&', "&&"), this, [this, file] { open(toPath(file)); });
    }
    menu.setEnabled(!menu.isEmpty());
    menu.addSeparator();
    menu.addAction(tr("&Clear this list"), this, [this] { appContext_.preferences.remove(recentKey); });
}

void ProjectActions::offerRecovery(const QString& title) {
    const auto recover = [this] {
        confirmUnsavedChanges([this] {
            notices_.remove("recovery");
            appContext_.projectManager.restoreRecoveryFile();
        });
    };
    const auto discard = [this] {
        notices_.remove("recovery");
        appContext_.projectManager.discardRecoveryFile();
    };
    notices_.post("recovery", {Notice::Kind::Warning,
                               tr("Sunder exited unexpectedly while “%1” had unsaved changes.").arg(title),
                               {{tr("Recover them"), recover}, {tr("Discard them"), discard}}});
}

} // namespace sunder
