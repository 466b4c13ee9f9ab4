#include "app/session/project_file_manager.h"

#include "core/base/error.h"
#include "core/dataset/built_in_speech.h"
#include "core/features/demo/demo.h"
#include "core/features/project/project_file.h"
#include "core/io/hash.h"

#include <QFile>

namespace sunder {
namespace fs = std::filesystem;
namespace {

QString formatProjectTitle(const fs::path& file) {
    return file.empty() ? ProjectFileManager::tr("Untitled") : QFile::decodeName(file.stem().c_str());
}

std::set<fs::path> listDemoAudioPaths() {
    return listProjectPaths({.request = makeDemoRequest()});
}

std::set<fs::path> listBuiltInSpeechPaths() {
    const BuiltInSpeech speech = findBuiltInSpeech();
    std::set<fs::path> paths(speech.training.begin(), speech.training.end());
    paths.insert(speech.validation.begin(), speech.validation.end());
    return paths;
}

/// Relinks, without a prompt, audio that was moved next to the project `file`, and the demo's audio and the built-in
/// speech, whose paths differ between machines.
LinkedProject relinkMovedAudio(LinkedProject linked, const fs::path& file, Pipeline& pipeline,
                               const TaskContext& taskContext) {
    std::error_code errorCode;
    const auto isComplete = [&] {
        return std::ranges::all_of(listProjectPaths(linked.project),
                                   [&](const auto& path) { return exists(path, errorCode); });
    };
    linked = relinkFromDirectories(std::move(linked), {file.parent_path()}, pipeline, taskContext);
    if (isComplete()) {
        return linked;
    }
    std::set<fs::path> directories;
    for (const auto listPaths : {listDemoAudioPaths, listBuiltInSpeechPaths}) {
        try {
            for (const fs::path& path : listPaths()) {
                directories.insert(path.parent_path());
            }
        } catch (const Error&) {
            continue; // audio that is not installed is reported as a broken link
        }
    }
    return relinkFromDirectories(std::move(linked), directories, pipeline, taskContext);
}

/// False if `file` no longer exists or is not `origin.file`. The file dialog confirms overwriting another file.
bool hasChangedOnDisk(const fs::path& file, const ProjectOrigin& origin) {
    std::error_code errorCode;
    return fs::equivalent(file, origin.file, errorCode) && computeFileSha256(file) != origin.sha256;
}

} // namespace

ProjectFileManager::ProjectFileManager(Session& session, fs::path recoveryDirectory)
    : session_(session), recoveryDirectory_(std::move(recoveryDirectory)),
      recovery_(std::make_shared<RecoveryFile>(recoveryDirectory_)) {
    for (const JobRunner* runner : {&openRunner_, &saveRunner_, &linkRunner_, &relinkRunner_, &searchRunner_}) {
        connect(runner, &JobRunner::failed, this, &ProjectFileManager::failed);
    }
    connect(&recoveryRunner_, &JobRunner::failed, this, [this](const QString& message) {
        Q_EMIT failed(tr("Cannot write the recovery file, so a crash would lose unsaved changes. %1").arg(message));
    });

    autosaveTimer_.setSingleShot(true);
    autosaveTimer_.setInterval(500);
    connect(&autosaveTimer_, &QTimer::timeout, this, &ProjectFileManager::autosave);
    const auto scheduleAutosave = [this] {
        if (!autosaveTimer_.isActive()) {
            autosaveTimer_.start();
        }
    };
    Document& document = session_.document();
    connect(&document.history(), &QUndoStack::cleanChanged, this, scheduleAutosave);
    connect(&document.history(), &QUndoStack::cleanChanged, this, &ProjectFileManager::statusChanged);
    connect(&document, &Document::changed, this, scheduleAutosave);
    connect(&document, &Document::changed, this, [this] {
        if (!brokenLinks_.empty()) {
            checkLinks();
        }
    });
    connect(&session_, &Session::stateChanged, this, [this] {
        if (session_.state() == Session::State::Failed) {
            checkLinks();
        }
    });
}

ProjectFileManager::~ProjectFileManager() {
    recoveryRunner_.cancelAndWait();
    recovery_->discard();
}

QString ProjectFileManager::title() const {
    return file().empty() && !untitledName_.isEmpty() ? untitledName_ : formatProjectTitle(file());
}

void ProjectFileManager::createProject(const Project& project) {
    openRunner_.cancel();
    replaceProject({project}, {});
}

void ProjectFileManager::open(const fs::path& file) {
    openRunner_.start(
        [this, file](const TaskContext& taskContext) {
            // The hash must match the loaded contents, and loadProject() must reject an oversized file before it is
            // hashed.
            const LinkedProject linked = loadProject(file);
            std::string hash = computeFileSha256(file, taskContext);
            if (loadProject(file) != linked) {
                hash.clear();
            }
            return std::pair(relinkMovedAudio(linked, file, session_.pipeline(), taskContext), hash);
        },
        [this, file](std::pair<LinkedProject, std::string> loaded) {
            replaceProject(std::move(loaded.first), {file, std::move(loaded.second)});
            Q_EMIT fileUsed(file);
        });
}

void ProjectFileManager::openDemo() {
    openRunner_.start([](const TaskContext&) { return makeDemoRequest(); },
                      [this](const Request& request) {
                          Request standard = request;
                          standard.settings = selectMethod(request.settings, Method::Standard);
                          replaceProject({{request, {{formatRequestSummary(standard).toStdString(), standard}}}}, {},
                                         tr("Demo"));
                      });
}

void ProjectFileManager::replaceProject(LinkedProject linked, ProjectOrigin origin, QString untitledName) {
    ++generation_;
    relinkRunner_.cancel();
    origin_ = std::move(origin);
    lastWritten_ = std::make_shared<ProjectOrigin>(origin_);
    untitledName_ = std::move(untitledName);
    fingerprints_ = std::move(linked.fingerprints);
    session_.document().reset(linked.project);
    session_.recompute(); // the files may differ even if the request is equal
    checkLinks();
    Q_EMIT replaced();
    Q_EMIT statusChanged();
}

void ProjectFileManager::save(const fs::path& file, IfExists ifChanged) {
    using SaveResult = std::optional<std::pair<LinkedProject, ProjectOrigin>>;
    saveRunner_.start(
        [this, file, ifChanged, linked = makeLinkedProject(),
         lastWritten = lastWritten_](const TaskContext& taskContext) mutable -> SaveResult {
            linked.fingerprints = computeCurrentFingerprints(linked, session_.pipeline(), taskContext);
            if (ifChanged == IfExists::Fail && hasChangedOnDisk(file, *lastWritten)) {
                return std::nullopt;
            }
            saveProject(linked, file, IfExists::Replace);
            *lastWritten = {file, computeFileSha256(file)};
            return std::pair(linked, *lastWritten);
        },
        [this, file, generation = generation_](SaveResult result) {
            if (!result) {
                Q_EMIT saveConflicted(file);
                return;
            }
            if (generation == generation_) {
                auto& [written, origin] = *result;
                origin_ = std::move(origin);
                fingerprints_ = std::move(written.fingerprints);
                QUndoStack& history = session_.document().history();
                written.project == session_.document().project() ? history.setClean() : history.resetClean();
                checkLinks();
                Q_EMIT statusChanged();
            }
            Q_EMIT fileUsed(file);
            Q_EMIT saved();
        });
}

void ProjectFileManager::checkLinks() {
    linkRunner_.start(
        [this, linked = makeLinkedProject()](const TaskContext& taskContext) {
            return findBrokenLinks(linked, session_.pipeline(), taskContext);
        },
        [this](std::vector<BrokenLink> broken) {
            brokenLinks_ = std::move(broken);
            Q_EMIT linksChanged();
        });
}

void ProjectFileManager::relink(const fs::path& from, const fs::path& to) {
    const auto original = std::make_shared<const LinkedProject>(makeLinkedProject());
    relinkRunner_.start([original, from, to](const TaskContext&) { return relinkPath(*original, from, to); },
                        [this, original, from, to](LinkedProject moved) {
                            if (original->project != session_.document().project()) {
                                relink(from, to); // the document was edited meanwhile
                                return;
                            }
                            moved.fingerprints.merge(fingerprints_); // undo restores the old paths
                            fingerprints_ = std::move(moved.fingerprints);
                            session_.document().setProject(std::move(moved.project), tr("relinking"));
                            session_.recompute();
                            checkLinks();
                        });
}

void ProjectFileManager::autosave() {
    recoveryRunner_.start(
        [recovery = recovery_, modified = isModified(), linked = makeLinkedProject(),
         origin = origin_](const TaskContext&) { modified ? recovery->save(linked, origin) : recovery->discard(); },
        [] {});
}

void ProjectFileManager::findRecoveryFile() {
    searchRunner_.start(
        [directory = recoveryDirectory_](const TaskContext&) {
            const auto found = RecoveryFile::findOrphaned(directory);
            return std::pair(found, found ? found->readOrigin().file : fs::path());
        },
        [this](const std::pair<std::shared_ptr<RecoveryFile>, fs::path>& found) {
            foundRecovery_ = found.first;
            if (foundRecovery_) {
                Q_EMIT recoveryFileFound(formatProjectTitle(found.second));
            }
        });
}

void ProjectFileManager::restoreRecoveryFile() {
    openRunner_.start(
        [found = foundRecovery_](const TaskContext&) { return std::pair(found->load(), found->readOrigin()); },
        [this, found = foundRecovery_](std::pair<LinkedProject, ProjectOrigin> recovered) {
            // This window takes over the recovery file, so the unsaved changes are always on disk.
            recoveryRunner_.cancelAndWait();
            std::exchange(recovery_, found)->discard();
            foundRecovery_.reset();
            replaceProject(std::move(recovered.first), std::move(recovered.second));
            session_.document().history().resetClean();
        });
}

void ProjectFileManager::discardRecoveryFile() {
    std::exchange(foundRecovery_, nullptr)->discard();
    findRecoveryFile();
}

} // namespace sunder
