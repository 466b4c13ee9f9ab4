#pragma once

#include "app/shell/manual_pages.h"

#include <QWidget>

class QLabel;
class QLayout;
class QLineEdit;
class QListWidget;

namespace sunder {

class ManualBrowser;

/// A non-modal window that shows the manual, with a page list, navigation history and full-text search.
class ManualWindow : public QWidget {
    Q_OBJECT

public:
    /// `directory` holds index.md, the other pages and images/. If index.md is missing, the window shows an error.
    explicit ManualWindow(const QString& directory, QWidget* parent = nullptr);

    /// Opens `link` relative to the current page. An http or https link opens in the web browser.
    void openLink(const QUrl& link);

private:
    struct HistoryEntry {
        int pageIndex = 0;
        int scrollPosition = 0;
    };

    QLayout* makeToolRow();
    /// Appends a history entry, and discards the forward history.
    void navigateToPage(int pageIndex);
    void moveInHistory(int offset);
    void showHistoryEntry();
    /// Selects the next or previous match. It continues through the other pages, and wraps around.
    void findText(bool backward);

    std::vector<ManualPage> pages_;
    std::vector<HistoryEntry> history_;
    int historyIndex_ = 0;
    QListWidget* pageList_;
    ManualBrowser* browser_;
    QLineEdit* findEdit_;
    QLabel* statusLabel_;
    QAction* backAction_ = nullptr;
    QAction* forwardAction_ = nullptr;
};

} // namespace sunder
