#pragma once

#include "core/pipeline/inputs.h"
#include "widgets/theme/theme.h"

#include <QPushButton>

namespace sunder {

/// Displays the files of one input role, and accepts new ones from a drop or a file dialog. A drop replaces the files,
/// or appends to them with Ctrl or Shift. Actions added with addAction() appear in its menu.
class AudioFilePicker : public QPushButton {
    Q_OBJECT

public:
    enum class FileMode { FilesAndDirectories, OneFile, Model };
    enum class Requirement { Required, Optional, Unused };

    AudioFilePicker(const QString& role, FileMode fileMode, ThemedColor color, QWidget* parent = nullptr);

    /// Emits no signal.
    void setSources(std::vector<AudioFileRef> sources);

    /// Selects the placeholder of an empty picker. It accepts files in each case.
    void setRequirement(Requirement requirement);

    /// The sources' names, or the placeholder if there are none.
    [[nodiscard]] QString getDisplayedText() const;

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

Q_SIGNALS:
    /// The user selected `sources` to replace the current ones.
    void sourcesReplaced(const std::vector<sunder::AudioFileRef>& sources);
    /// The user added or removed entries. `sources` is the resulting list.
    void sourcesEdited(const std::vector<sunder::AudioFileRef>& sources);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void showSourceMenu();
    void chooseSingleFile();
    void acceptPaths(const std::vector<std::filesystem::path>& paths, bool append);

    FileMode fileMode_;
    ThemedColor color_;
    std::vector<AudioFileRef> sources_;
    Requirement requirement_ = Requirement::Required;
    bool isDropTarget_ = false;
};

/// Returns "talk.wav", or "talk.wav, 1.5 to 4.0 s" if `source` has a time range.
QString formatAudioName(const AudioFileRef& source);

/// Returns the name of a single source. For several, returns the first file name and the count.
QString formatAudioName(const std::vector<AudioFileRef>& sources);

} // namespace sunder
