#pragma once

#include "app/session/recovery_file.h"
#include "app/session/session.h"
#include "core/io/files.h"

namespace sunder {

/// Opens and saves the document's project file, detects moved audio, and autosaves unsaved changes for crash recovery.
/// File access runs on worker threads. It asks for no confirmation: replacing the document discards unsaved changes.
class ProjectFileManager : public QObject {
    Q_OBJECT

public:
    ProjectFileManager(Session& session, std::filesystem::path recoveryDirectory);
    ~ProjectFileManager() override;

    /// Empty until the project is saved.
    [[nodiscard]] const std::filesystem::path& file() const { return origin_.file; }
    [[nodiscard]] QString title() const;
    [[nodiscard]] bool isModified() const { return !session_.document().history().isClean(); }
    [[nodiscard]] bool isSaving() const { return saveRunner_.isBusy(); }
    [[nodiscard]] bool isBusy() const {
        return openRunner_.isBusy() || isSaving() || linkRunner_.isBusy() || relinkRunner_.isBusy();
    }

    /// Whether no autosave is scheduled or running.
    [[nodiscard]] bool isAutosaved() const { return !autosaveTimer_.isActive() && !recoveryRunner_.isBusy(); }

    void createProject(const Project& project = {});
    void open(const std::filesystem::path& file);

    /// Opens the demo, with a pin of the same request under the Standard method.
    void openDemo();

    /// Overwrites `file`, then emits saved() or failed(). With IfExists::Fail it emits saveConflicted() instead if
    /// `file` is the project's current file and has changed on disk since it was opened or saved.
    void save(const std::filesystem::path& file, IfExists ifChanged = IfExists::Fail);

    [[nodiscard]] const std::vector<BrokenLink>& brokenLinks() const { return brokenLinks_; }
    void checkLinks();
    /// Applies relinkPath() as one undo step, once a worker thread has checked the files.
    void relink(const std::filesystem::path& from, const std::filesystem::path& to);

    /// Searches on a worker thread, and emits recoveryFileFound() if an earlier process left unsaved changes.
    void findRecoveryFile();
    void restoreRecoveryFile();
    void discardRecoveryFile();

Q_SIGNALS:
    /// The document was replaced by another project.
    void replaced();
    /// file(), title() or isModified() has changed.
    void statusChanged();
    /// `file` was opened or saved.
    void fileUsed(const std::filesystem::path& file);
    void saved();
    void saveConflicted(const std::filesystem::path& file);
    void linksChanged();
    void recoveryFileFound(const QString& title);
    void failed(const QString& message);

private:
    [[nodiscard]] LinkedProject makeLinkedProject() const { return {session_.document().project(), fingerprints_}; }
    void replaceProject(LinkedProject linked, ProjectOrigin origin, QString untitledName = {});
    void autosave();

    Session& session_;
    ProjectOrigin origin_;
    /// Accessed only by the save worker. It is newer than origin_ if a second save superseded the first one's callback.
    std::shared_ptr<ProjectOrigin> lastWritten_ = std::make_shared<ProjectOrigin>();
    QString untitledName_;
    Fingerprints fingerprints_;
    std::vector<BrokenLink> brokenLinks_;
    int generation_ = 0; ///< used to ignore a save that completes after the project was replaced

    std::filesystem::path recoveryDirectory_;
    std::shared_ptr<RecoveryFile> recovery_;
    std::shared_ptr<RecoveryFile> foundRecovery_;
    QTimer autosaveTimer_;

    JobRunner openRunner_;
    JobRunner saveRunner_;
    JobRunner linkRunner_;
    JobRunner relinkRunner_;
    JobRunner searchRunner_;
    JobRunner recoveryRunner_;
};

} // namespace sunder
