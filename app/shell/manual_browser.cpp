#include "app/shell/manual_browser.h"

#include "app/shell/manual_pages.h"

#include <QResizeEvent>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include <algorithm>

namespace sunder {
namespace {

constexpr int manualMarginPixels = 16;

/// A cursor that selects each fragment whose format satisfies `predicate`. Unlike fragments, cursors survive edits.
std::vector<QTextCursor> selectFragments(QTextDocument& document, bool (*predicate)(const QTextCharFormat&)) {
    std::vector<QTextCursor> cursors;
    for (const QTextFragment& fragment : listTextFragments(document)) {
        if (predicate(fragment.charFormat())) {
            QTextCursor& cursor = cursors.emplace_back(&document);
            cursor.setPosition(fragment.position());
            cursor.setPosition(fragment.position() + fragment.length(), QTextCursor::KeepAnchor);
        }
    }
    return cursors;
}

void styleManualTable(QTextTable& table, const QColor& borderColor) {
    QTextTableFormat format = table.format();
    format.setBorder(1);
    format.setBorderBrush(borderColor);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(5);
    format.setTopMargin(8);
    format.setBottomMargin(8);
    table.setFormat(format);
}

} // namespace

ManualBrowser::ManualBrowser(const QDir& directory) : directory_(directory) {
    setOpenLinks(false);
    // A scroll bar that comes and goes changes the width, which rescales the images, which changes the height.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    document()->setDocumentMargin(manualMarginPixels);
}

void ManualBrowser::showPage(const QString& fileName) {
    const QString path = directory_.filePath(fileName);
    clear();
    if (loadManualPage(path, *document())) {
        // One edit block, so that the page is laid out once and not after each format change.
        QTextCursor editCursor(document());
        editCursor.beginEditBlock();
        applyStyles();
        scaleImages();
        editCursor.endEditBlock();
    } else {
        setPlainText(
            tr("Cannot read the manual: %1 is missing or unreadable. Reinstall Sunder to restore it.").arg(path));
    }
    // Layout is lazy. Moving to the end completes it, so that the scroll bar has its final range.
    moveCursor(QTextCursor::End);
    moveCursor(QTextCursor::Start);
    verticalScrollBar()->setValue(0);
}

bool ManualBrowser::findAndCenter(const QString& text, QTextDocument::FindFlags flags) {
    if (!find(text, flags)) {
        return false;
    }
    // find() scrolls no further than it must, which leaves the match at the edge of the viewport.
    verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().center().y() - viewport()->height() / 2);
    return true;
}

void ManualBrowser::applyStyles() {
    const auto getTextColor = [this](int alpha) {
        QColor color = palette().color(QPalette::Text);
        color.setAlpha(alpha);
        return color;
    };
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() > 0) {
            format.setTopMargin(block.position() == 0 ? 0 : manualMarginPixels);
            format.setBottomMargin(6);
        } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
            format.setBackground(getTextColor(20));
            format.setNonBreakableLines(false);
        } else {
            continue;
        }
        QTextCursor(block).setBlockFormat(format);
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            styleManualTable(*table, getTextColor(80));
        }
    }
    QTextCharFormat linkFormat;
    linkFormat.setForeground(palette().link());
    linkFormat.setFontUnderline(true);
    const auto isLink = [](const QTextCharFormat& format) { return !format.anchorHref().isEmpty(); };
    for (QTextCursor& cursor : selectFragments(*document(), isLink)) {
        cursor.mergeCharFormat(linkFormat);
    }
}

void ManualBrowser::scaleImages() {
    const auto isImage = [](const QTextCharFormat& format) { return format.isImageFormat(); };
    const int availableWidth = std::max(1, viewport()->width() - (2 * manualMarginPixels) - 2);
    for (QTextCursor& cursor : selectFragments(*document(), isImage)) {
        QTextImageFormat format = cursor.charFormat().toImageFormat();
        const QPixmap original(directory_.filePath(format.name()));
        if (original.isNull()) {
            continue;
        }
        const int width = std::min(original.width(), availableWidth);
        // QTextDocument scales without filtering, so it gets a copy at the displayed size.
        document()->addResource(QTextDocument::ImageResource, QUrl(format.name()),
                                original.scaledToWidth(qRound(width * devicePixelRatioF()), Qt::SmoothTransformation));
        format.setWidth(width);
        format.setHeight(static_cast<double>(width) * original.height() / original.width());
        cursor.setCharFormat(format);
    }
}

void ManualBrowser::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) {
        scaleImages();
    }
}

void ManualBrowser::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        applyStyles();
    }
}

} // namespace sunder
