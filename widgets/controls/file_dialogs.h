#pragma once

#include <QString>

#include <filesystem>
#include <optional>
#include <vector>

class QMimeData;
class QWidget;

namespace sunder {

// Each dialog opens in the last visited directory and returns absolute paths, or nothing if the user cancels. A
// `filter` has the form "Sunder projects (*.sunder)".

QString makeAudioFileFilter();

std::optional<std::filesystem::path> promptForFile(QWidget* parent, const QString& title, const QString& filter);
std::vector<std::filesystem::path> promptForFiles(QWidget* parent, const QString& title, const QString& filter);
std::optional<std::filesystem::path> promptForDirectory(QWidget* parent, const QString& title);

/// The result cannot name a file of another type: a name without an extension of `filter` gets the only one of the
/// selected filter, or else that of `suggestion`. If the file exists, the user has confirmed overwriting it.
std::optional<std::filesystem::path> promptForSavePath(QWidget* parent, const QString& title, const QString& filter,
                                                       const std::filesystem::path& suggestion);

/// Returns the local files and directories in the drag's `data`.
std::vector<std::filesystem::path> getDroppedPaths(const QMimeData& data);

/// Returns the absolute, lexically normal form of `path`, without a trailing slash.
std::filesystem::path toNormalAbsolutePath(const std::filesystem::path& path);

} // namespace sunder
