#include "app/shell/relink_dialog.h"

#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QVBoxLayout>

namespace sunder {
namespace {

class RelinkDialog : public QDialog {
public:
    RelinkDialog(ProjectFileManager& projectManager, QWidget* parent)
        : QDialog(parent), projectManager_(projectManager), list_(new QListWidget) {
        setWindowTitle(tr("Relink audio"));
        setAttribute(Qt::WA_DeleteOnClose);
        list_->setAccessibleName(tr("Missing and changed files"));
        list_->setWordWrap(true);
        list_->setLayoutMode(QListView::Batched); // a moved test set has thousands of files

        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        connect(buttons->addButton(tr("Find the &file…"), QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
                [this] { locateFile(false); });
        connect(buttons->addButton(tr("Find the &directory…"), QDialogButtonBox::ActionRole), &QPushButton::clicked,
                this, [this] { locateFile(true); });
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(&projectManager, &ProjectFileManager::linksChanged, this, &RelinkDialog::refresh);

        auto* layout = new QVBoxLayout(this);
        layout->addWidget(makeNote(tr("Locate one file, and those that moved with it are relinked too. "
                                      "Saving the project accepts changed audio as it is.")));
        layout->addWidget(list_);
        layout->addWidget(buttons);
        resize(680, 320);
        refresh();
    }

private:
    void refresh() {
        list_->clear();
        for (const BrokenLink& link : projectManager_.brokenLinks()) {
            list_->addItem(describeBrokenLink(link));
        }
        list_->setCurrentRow(0);
        if (list_->count() == 0) {
            accept();
        }
    }

    void locateFile(bool selectsDirectory) {
        const std::filesystem::path oldPath = projectManager_.brokenLinks().at(std::max(0, list_->currentRow())).path;
        const QString title = tr("Where is %1?").arg(formatPath(oldPath.filename()));
        const auto found =
            selectsDirectory ? promptForDirectory(this, title) : promptForFile(this, title, tr("All files (*)"));
        if (found) {
            std::error_code errorCode;
            projectManager_.relink(oldPath, exists(*found / oldPath.filename(), errorCode) ? *found / oldPath.filename()
                                                                                           : *found);
        }
    }

    ProjectFileManager& projectManager_;
    QListWidget* list_;
};

} // namespace

QString describeBrokenLink(const BrokenLink& link) {
    return (link.cause == BrokenLink::Cause::Missing ? QObject::tr("%1 is missing.")
                                                     : QObject::tr("%1 has changed since the project was saved."))
        .arg(formatPath(link.path));
}

void showRelinkDialog(ProjectFileManager& projectManager, QWidget* parent) {
    (new RelinkDialog(projectManager, parent))->open();
}

} // namespace sunder
