#include "widgets/controls/audio_file_picker.h"

#include "widgets/controls/file_dialogs.h"
#include "widgets/text.h"

#include <QDragEnterEvent>
#include <QMenu>
#include <QPainter>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

constexpr int maximumTooltipEntries = 20;

} // namespace

QString formatAudioName(const AudioFileRef& source) {
    const QString name = formatPath(source.path.filename());
    return source.range ? AudioFilePicker::tr("%1, %2 to %3 s")
                              .arg(name, QString::number(source.range->startSeconds, 'f', 1),
                                   QString::number(source.range->endSeconds, 'f', 1))
                        : name;
}

QString formatAudioName(const std::vector<AudioFileRef>& sources) {
    if (sources.size() <= 1) {
        return sources.empty() ? QString() : formatAudioName(sources.front());
    }
    const bool oneFile = std::ranges::count(sources, sources.front().path, &AudioFileRef::path) == std::ssize(sources);
    return (oneFile ? AudioFilePicker::tr("%2 time ranges of %1") : AudioFilePicker::tr("%2 items: %1, …"))
        .arg(formatPath(sources.front().path.filename()), QString::number(sources.size()));
}

AudioFilePicker::AudioFilePicker(const QString& role, FileMode fileMode, ThemedColor color, QWidget* parent)
    : QPushButton(parent), fileMode_(fileMode), color_(color) {
    setAccessibleName(role);
    setAcceptDrops(true);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(this, &QPushButton::clicked, this, &AudioFilePicker::showSourceMenu);
}

void AudioFilePicker::setSources(std::vector<AudioFileRef> sources) {
    if (sources == sources_) {
        return;
    }
    sources_ = std::move(sources);
    QStringList lines;
    for (const AudioFileRef& source : sources_ | std::views::take(maximumTooltipEntries)) {
        lines << formatPath(source.path.parent_path()) + '/' + formatAudioName(source);
    }
    setToolTip(lines.isEmpty() ? QString() : escapeRichText(lines.join('\n')));
    setAccessibleDescription(formatAudioName(sources_));
    update();
}

void AudioFilePicker::setRequirement(Requirement requirement) {
    requirement_ = requirement;
    update();
}

QString AudioFilePicker::getDisplayedText() const {
    if (!sources_.empty()) {
        return formatAudioName(sources_);
    }
    if (requirement_ == Requirement::Optional) {
        return tr("Optional");
    }
    return requirement_ == Requirement::Required ? tr("Drop or choose…") : tr("Not needed");
}

QSize AudioFilePicker::sizeHint() const {
    return {fontMetrics().horizontalAdvance('0') * 14, fontMetrics().height() + 10};
}

void AudioFilePicker::paintEvent(QPaintEvent* /*event*/) {
    const bool empty = sources_.empty();
    const bool isHighlighted = isDropTarget_ || hasFocus() || underMouse();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(isHighlighted ? palette().highlight()
                        : empty       ? palette().placeholderText()
                                      : palette().mid(),
                        isDropTarget_ ? 2 : 1, empty && !isHighlighted ? Qt::DotLine : Qt::SolidLine));
    painter.setBrush(empty ? QBrush() : palette().base());
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
    if (!empty) {
        painter.fillRect(QRect(4, 4, 3, height() - 8), color_.resolve(palette()));
    }
    const QRect textRect = rect().adjusted(12, 0, -6, 0);
    const QString text = getDisplayedText();
    painter.setPen(palette().color(empty ? QPalette::PlaceholderText : QPalette::Text));
    painter.drawText(
        textRect, Qt::AlignVCenter,
        fontMetrics().elidedText(text, sources_.size() > 1 ? Qt::ElideRight : Qt::ElideMiddle, textRect.width()));
}

void AudioFilePicker::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Delete) {
        Q_EMIT sourcesEdited({});
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        click();
    } else {
        QPushButton::keyPressEvent(event);
    }
}

void AudioFilePicker::showSourceMenu() {
    if (fileMode_ != FileMode::FilesAndDirectories && sources_.empty()) {
        chooseSingleFile();
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto addFileActions = [&](const QString& filesLabel, const QString& directoryLabel, bool append) {
        menu->addAction(filesLabel, this, [=, this] {
            acceptPaths(promptForFiles(this, accessibleName(), makeAudioFileFilter()), append);
        });
        menu->addAction(directoryLabel, this, [=, this] {
            if (const auto chosen = promptForDirectory(this, accessibleName())) {
                acceptPaths({*chosen}, append);
            }
        });
    };
    if (fileMode_ == FileMode::FilesAndDirectories) {
        addFileActions(tr("Choose &files…"), tr("Choose a direct&ory…"), false);
    } else {
        menu->addAction(tr("Choose a &file…"), this, &AudioFilePicker::chooseSingleFile);
    }
    menu->addActions(actions());
    if (fileMode_ == FileMode::FilesAndDirectories && !sources_.empty()) {
        menu->addSeparator();
        addFileActions(tr("&Add files…"), tr("Add a director&y…"), true);
        QMenu* removals = menu->addMenu(tr("&Remove"));
        for (const AudioFileRef& source : sources_) {
            removals->addAction(formatAudioName(source).replace('&', "&&"), this, [this, source] {
                std::vector<AudioFileRef> remaining = sources_;
                std::erase(remaining, source);
                Q_EMIT sourcesEdited(remaining);
            });
        }
    }
    if (!sources_.empty()) {
        menu->addAction(tr("&Clear"), this, [this] { Q_EMIT sourcesEdited({}); });
    }
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

void AudioFilePicker::chooseSingleFile() {
    const QString filter =
        fileMode_ == FileMode::Model ? tr("Sunder models (*.npz);;All files (*)") : makeAudioFileFilter();
    if (const auto file = promptForFile(this, accessibleName(), filter)) {
        acceptPaths({*file}, false);
    }
}

void AudioFilePicker::acceptPaths(const std::vector<std::filesystem::path>& paths, bool append) {
    if (paths.empty()) {
        return;
    }
    std::vector<AudioFileRef> sources = append ? sources_ : std::vector<AudioFileRef>();
    for (const std::filesystem::path& path : paths) {
        if (!append || !std::ranges::contains(sources_, AudioFileRef{path})) {
            sources.push_back({path});
        }
    }
    Q_EMIT append ? sourcesEdited(sources) : sourcesReplaced(sources);
}

void AudioFilePicker::dragEnterEvent(QDragEnterEvent* event) {
    const std::size_t count = getDroppedPaths(*event->mimeData()).size();
    isDropTarget_ = count == 1 || (count > 1 && fileMode_ == FileMode::FilesAndDirectories);
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(isDropTarget_);
    update();
}

void AudioFilePicker::dragLeaveEvent(QDragLeaveEvent* /*event*/) {
    isDropTarget_ = false;
    update();
}

void AudioFilePicker::dropEvent(QDropEvent* event) {
    isDropTarget_ = false;
    setAttribute(Qt::WA_UnderMouse, false); // no leave event follows a drop
    update();
    // Force a copy: Shift proposes a move, after which a file manager would delete the files.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    acceptPaths(getDroppedPaths(*event->mimeData()),
                fileMode_ == FileMode::FilesAndDirectories &&
                    event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier));
}

} // namespace sunder
