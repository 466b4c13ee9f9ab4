#pragma once

#include "app/session/application_context.h"

class QMenu;

namespace sunder {

class NoticeBar;

/// The new, open, save and recover actions, their confirmation dialogs, and the list of recent projects.
class ProjectActions : public QObject {
    Q_OBJECT

public:
    /// `window` is the parent of the dialogs. The recovery prompt appears in `notices`.
    ProjectActions(ApplicationContext& appContext, QWidget& window, NoticeBar& notices);

    void addToMenu(QMenu& menu);

    void showOpenDialog();
    void showOpenRecordingDialog();
    /// Opens a project, or a recording if isRecordingPath().
    void open(const std::filesystem::path& file);
    void openDemo();

    /// Newest first.
    [[nodiscard]] QStringList recentFiles() const;

    /// Calls `onConfirmed` immediately if the document is unmodified or is only an unsaved recording in
    /// WindowMode::Denoise, and otherwise after the user discards or saves the changes. Does not call it if the user
    /// cancels or the save fails.
    void confirmUnsavedChanges(const std::function<void()>& onConfirmed);

private:
    /// Starts a new project unless the document is empty or in WindowMode::Denoise.
    void openRecording(const std::filesystem::path& file);
    /// save() and saveAs() return whether a save was started.
    bool save();
    bool saveAs(std::string_view nameSuffix = {});
    void resolveSaveConflict(const std::filesystem::path& file);
    void addRecentFile(const std::filesystem::path& file);
    void populateRecentMenu(QMenu& menu);
    void offerRecovery(const QString& title);

    ApplicationContext& appContext_;
    QWidget& window_;
    NoticeBar& notices_;
    std::function<void()> afterSaveCallback_;
};

/// Whether `file` has an audio extension, so that opening it means denoising it.
bool isRecordingPath(const std::filesystem::path& file);

} // namespace sunder
