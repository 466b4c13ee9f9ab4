#pragma once

#include <QDir>
#include <QTextBrowser>

namespace sunder {

/// Renders one page of the manual in the palette's colors, with images scaled down to its width.
/// It follows no link itself: connect to anchorClicked().
class ManualBrowser : public QTextBrowser {
    Q_OBJECT

public:
    explicit ManualBrowser(const QDir& directory);

    /// Shows `fileName` from the top, or an error message if it cannot be read.
    void showPage(const QString& fileName);

    /// Like find(), and scrolls the match to the middle of the viewport.
    bool findAndCenter(const QString& text, QTextDocument::FindFlags flags);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void applyStyles();
    void scaleImages();

    QDir directory_;
};

} // namespace sunder
