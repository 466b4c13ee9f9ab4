#include "app/session/recovery_file.h"

#include "core/features/project/project_file.h"

#include <QDir>
#include <QFile>
#include <QUuid>

namespace sunder {
namespace fs = std::filesystem;

RecoveryFile::RecoveryFile(const fs::path& directory)
    : RecoveryFile(directory, QUuid::createUuid().toString(QUuid::Id128).toStdString()) {}

RecoveryFile::RecoveryFile(const fs::path& directory, const fs::path& name)
    : stem_(directory / name), lock_(QFile::decodeName(makePath(".lock").c_str())) {
    lock_.setStaleLockTime(0); // a lock is stale only once its process has exited
}

std::shared_ptr<RecoveryFile> RecoveryFile::findOrphaned(const fs::path& directory) {
    const QStringList newestFirst =
        QDir(QFile::decodeName(directory.c_str()))
            .entryList({"*" + QString::fromUtf8(projectExtension)}, QDir::Files, QDir::Time);
    for (const QString& name : newestFirst) {
        std::shared_ptr<RecoveryFile> found(
            new RecoveryFile(directory, fs::path(QFile::encodeName(name).toStdString()).stem()));
        if (found->lock_.tryLock()) {
            return found;
        }
    }
    return nullptr;
}

void RecoveryFile::save(const LinkedProject& linked, const ProjectOrigin& projectOrigin) {
    createDirectory(stem_.parent_path());
    if (!lock_.isLocked()) {
        lock_.tryLock();
    }
    writeFile(makePath(".origin"), projectOrigin.file.native(), IfExists::Replace);
    saveProject(linked, makePath(projectExtension), IfExists::Replace);
    // Written last, so that a crash never pairs older changes with the hash of a newer save.
    writeFile(makePath(".sha256"), projectOrigin.sha256, IfExists::Replace);
}

void RecoveryFile::discard() {
    std::error_code errorCode;
    fs::remove(makePath(projectExtension), errorCode);
    fs::remove(makePath(".origin"), errorCode);
    fs::remove(makePath(".sha256"), errorCode);
    lock_.unlock();
}

LinkedProject RecoveryFile::load() const {
    return loadProject(makePath(projectExtension));
}

ProjectOrigin RecoveryFile::readOrigin() const {
    constexpr std::uintmax_t maxFileBytes = 4096;
    // Release 0.1.1 wrote no hash. Without one, the first save reports a conflict.
    return {readFile(makePath(".origin"), maxFileBytes),
            fs::exists(makePath(".sha256")) ? readFile(makePath(".sha256"), maxFileBytes) : ""};
}

fs::path RecoveryFile::makePath(std::string_view extension) const {
    return fs::path(stem_) += extension;
}

} // namespace sunder
