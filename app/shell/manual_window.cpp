#include "app/shell/manual_window.h"

#include "app/shell/manual_browser.h"

#include <QAction>
#include <QBoxLayout>
#include <QDesktopServices>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QScreen>
#include <QScrollBar>
#include <QToolButton>

#include <algorithm>

namespace sunder {

ManualWindow::ManualWindow(const QString& directory, QWidget* parent)
    : QWidget(parent, Qt::Window), pages_(listManualPages(directory)), history_(1), pageList_(new QListWidget),
      browser_(new ManualBrowser(directory)), findEdit_(new QLineEdit), statusLabel_(new QLabel) {
    setWindowTitle(tr("Sunder manual"));
    pageList_->setAccessibleName(tr("Pages"));
    pageList_->setFixedWidth(fontMetrics().horizontalAdvance('0') * 28);
    pageList_->setWordWrap(true);
    pageList_->setSpacing(2);
    pageList_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const ManualPage& page : pages_) {
        pageList_->addItem(page.title);
    }
    browser_->setAccessibleName(tr("Page text"));

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeToolRow());
    auto* contentRow = new QHBoxLayout;
    layout->addLayout(contentRow, 1);
    contentRow->addWidget(pageList_);
    contentRow->addWidget(browser_, 1);
    resize(QSize(1000, 700).boundedTo(screen()->availableSize()));

    addAction(tr("Close"), this, &QWidget::close)->setShortcuts({Qt::Key_Escape, tr("Ctrl+W")});
    connect(pageList_, &QListWidget::currentRowChanged, this, [this](int pageIndex) {
        if (pageIndex >= 0 && pageIndex != history_[historyIndex_].pageIndex) {
            navigateToPage(pageIndex);
        }
    });
    connect(browser_, &QTextBrowser::anchorClicked, this, &ManualWindow::openLink);
    pageList_->setVisible(!pages_.empty());
    findEdit_->setEnabled(!pages_.empty());
    showHistoryEntry();
    browser_->setFocus();
}

QLayout* ManualWindow::makeToolRow() {
    auto* row = new QHBoxLayout;
    const auto addButton = [&](const QString& label, const QKeySequence& shortcut, const std::function<void()>& slot) {
        QAction* action = addAction(label, shortcut, this, slot);
        action->setToolTip(QString("%1 (%2)").arg(label, shortcut.toString(QKeySequence::NativeText)));
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        row->addWidget(button);
        return action;
    };
    backAction_ = addButton(tr("Back"), tr("Alt+Left"), [this] { moveInHistory(-1); });
    forwardAction_ = addButton(tr("Forward"), tr("Alt+Right"), [this] { moveInHistory(1); });

    statusLabel_->setObjectName("manualStatus");
    statusLabel_->setTextFormat(Qt::PlainText);
    statusLabel_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    statusLabel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(statusLabel_, 2);

    findEdit_->setAccessibleName(tr("Find in the manual"));
    findEdit_->setPlaceholderText(tr("Find (Ctrl+F)"));
    row->addWidget(findEdit_, 1);
    connect(findEdit_, &QLineEdit::returnPressed, this, [this] { findText(false); });
    connect(findEdit_, &QLineEdit::textChanged, statusLabel_, &QLabel::clear);
    addAction(tr("Find"), tr("Ctrl+F"), this, [this] {
        findEdit_->setFocus();
        findEdit_->selectAll();
    });
    addButton(tr("Previous match"), tr("Shift+F3"), [this] { findText(true); });
    addButton(tr("Next match"), tr("F3"), [this] { findText(false); });
    return row;
}

void ManualWindow::openLink(const QUrl& link) {
    if (link.scheme() == "http" || link.scheme() == "https") {
        if (!QDesktopServices::openUrl(link)) {
            statusLabel_->setText(tr("Cannot open %1 in a web browser.").arg(link.toString()));
        }
        return;
    }
    const auto pageIndex = link.path().isEmpty()
                               ? history_[historyIndex_].pageIndex
                               : std::ranges::find(pages_, link.path(), &ManualPage::fileName) - pages_.begin();
    if (!link.isRelative() || pageIndex >= std::ssize(pages_)) {
        statusLabel_->setText(tr("The manual has no page %1.").arg(link.toString()));
        return;
    }
    const QString anchorName = link.fragment(QUrl::FullyDecoded);
    navigateToPage(static_cast<int>(pageIndex));
    browser_->scrollToAnchor(anchorName);
}

void ManualWindow::navigateToPage(int pageIndex) {
    history_.resize(historyIndex_ + 1);
    history_.push_back({.pageIndex = pageIndex});
    moveInHistory(1);
}

void ManualWindow::moveInHistory(int offset) {
    history_[historyIndex_].scrollPosition = browser_->verticalScrollBar()->value();
    historyIndex_ += offset;
    showHistoryEntry();
}

void ManualWindow::showHistoryEntry() {
    const HistoryEntry entry = history_[historyIndex_];
    browser_->showPage(pages_.empty() ? QString("index.md") : pages_[entry.pageIndex].fileName);
    browser_->verticalScrollBar()->setValue(entry.scrollPosition);
    pageList_->setCurrentRow(entry.pageIndex);
    statusLabel_->clear();
    backAction_->setEnabled(historyIndex_ > 0);
    forwardAction_->setEnabled(historyIndex_ + 1 < std::ssize(history_));
}

void ManualWindow::findText(bool backward) {
    const QString text = findEdit_->text();
    const auto flags = backward ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    if (text.isEmpty() || browser_->findAndCenter(text, flags)) {
        return;
    }
    const auto pageCount = static_cast<int>(pages_.size());
    const int currentIndex = history_[historyIndex_].pageIndex;
    for (int distance = 1; distance <= pageCount; ++distance) {
        const int pageIndex = (currentIndex + (backward ? pageCount - distance : distance)) % pageCount;
        if (pages_[pageIndex].plainText.contains(text, Qt::CaseInsensitive)) {
            if (pageIndex != currentIndex) {
                navigateToPage(pageIndex);
            }
            browser_->moveCursor(backward ? QTextCursor::End : QTextCursor::Start);
            browser_->findAndCenter(text, flags);
            return;
        }
    }
    statusLabel_->setText(tr("No match for “%1”.").arg(text));
}

} // namespace sunder
