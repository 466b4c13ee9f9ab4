#include "widgets/controls/file_dialogs.h"

#include "core/audio/audio_file.h"
#include "core/base/text.h"
#include "widgets/text.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QRegularExpression>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Sets no start directory, because QFileDialog remembers the last one.
std::vector<fs::path> runFileDialog(QFileDialog& dialog, QFileDialog::FileMode mode) {
    dialog.setFileMode(mode);
    std::vector<fs::path> paths;
    if (dialog.exec() == QDialog::Accepted) {
        for (const QString& file : dialog.selectedFiles()) {
            paths.push_back(toNormalAbsolutePath(toPath(file)));
        }
    }
    return paths;
}

std::optional<fs::path> getFirstPath(const std::vector<fs::path>& paths) {
    return paths.empty() ? std::nullopt : std::optional(paths.front());
}

/// The extensions of the patterns in `filter`, each with its dot.
QStringList listFilterExtensions(const QString& filter) {
    return filter.split(QRegularExpression("[ ()]")).filter(QRegularExpression(R"(^\*\.)")).replaceInStrings("*", "");
}

bool confirmOverwrite(QWidget* parent, const fs::path& file) {
    QMessageBox question(QMessageBox::Warning, QObject::tr("Replace the file?"),
                         QObject::tr("%1 already exists. Replace it?").arg(formatPath(file.filename())),
                         QMessageBox::Yes | QMessageBox::No, parent);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::No);
    return question.exec() == QMessageBox::Yes;
}

} // namespace

QString makeAudioFileFilter() {
    QStringList patterns;
    for (const std::string_view extension : getAudioExtensions()) {
        patterns << "*." + toQString(extension) << "*." + toQString(extension).toUpper();
    }
    return QObject::tr("Audio and video (%1);;All files (*)").arg(patterns.join(' '));
}

std::optional<fs::path> promptForFile(QWidget* parent, const QString& title, const QString& filter) {
    QFileDialog dialog(parent, title, {}, filter);
    dialog.setOption(QFileDialog::HideNameFilterDetails);
    return getFirstPath(runFileDialog(dialog, QFileDialog::ExistingFile));
}

std::vector<fs::path> promptForFiles(QWidget* parent, const QString& title, const QString& filter) {
    QFileDialog dialog(parent, title, {}, filter);
    dialog.setOption(QFileDialog::HideNameFilterDetails);
    return runFileDialog(dialog, QFileDialog::ExistingFiles);
}

std::optional<fs::path> promptForDirectory(QWidget* parent, const QString& title) {
    QFileDialog dialog(parent, title);
    return getFirstPath(runFileDialog(dialog, QFileDialog::Directory));
}

std::optional<fs::path> promptForSavePath(QWidget* parent, const QString& title, const QString& filter,
                                          const fs::path& suggestion) {
    QFileDialog dialog(parent, title, {}, filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setOption(QFileDialog::DontConfirmOverwrite); // it would ask before the extension is added
    const QString suggestedExtension = formatPath(suggestion.extension());
    for (const QString& nameFilter : dialog.nameFilters()) {
        if (listFilterExtensions(nameFilter).contains(suggestedExtension)) {
            dialog.selectNameFilter(nameFilter);
            break;
        }
    }
    dialog.selectFile(formatPath(suggestion));
    std::optional<fs::path> file = getFirstPath(runFileDialog(dialog, QFileDialog::AnyFile));
    const QStringList extensions = listFilterExtensions(filter) << suggestedExtension;
    if (file && (!file->has_extension() || !extensions.contains(formatPath(file->extension()), Qt::CaseInsensitive))) {
        const QStringList selectedExtensions = listFilterExtensions(dialog.selectedNameFilter());
        *file += toPath(selectedExtensions.size() == 1 ? selectedExtensions.front() : suggestedExtension);
    }
    std::error_code ignoredError;
    return file && fs::exists(*file, ignoredError) && !confirmOverwrite(parent, *file) ? std::nullopt : file;
}

std::vector<fs::path> getDroppedPaths(const QMimeData& data) {
    std::vector<fs::path> paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            paths.push_back(toNormalAbsolutePath(toPath(url.toLocalFile())));
        }
    }
    return paths;
}

fs::path toNormalAbsolutePath(const fs::path& path) {
    return (fs::current_path() / path / "").lexically_normal().parent_path();
}

} // namespace sunder
