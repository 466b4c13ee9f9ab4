#include "app/shell/manual_pages.h"

#include <QFile>
#include <QHash>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QUrl>

namespace sunder {
namespace {

QString makeAnchorName(const QString& heading) {
    QString name;
    for (const QChar character : heading.trimmed().toLower()) {
        if (character.isLetterOrNumber() || character == '-' || character == '_') {
            name += character;
        } else if (character == ' ') {
            name += '-';
        }
    }
    return name;
}

/// Qt's Markdown importer creates no anchors.
void addHeadingAnchors(QTextDocument& document) {
    QHash<QString, int> useCounts;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0) {
            continue;
        }
        const QString name = makeAnchorName(block.text());
        const int duplicateIndex = useCounts[name]++;
        QTextCharFormat format;
        format.setAnchor(true);
        format.setAnchorNames({duplicateIndex == 0 ? name : name + '-' + QString::number(duplicateIndex)});
        QTextCursor cursor(block);
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        cursor.mergeCharFormat(format);
    }
}

} // namespace

std::vector<ManualPage> listManualPages(const QDir& directory) {
    QTextDocument document;
    QStringList fileNames{"index.md"};
    if (!loadManualPage(directory.filePath(fileNames.front()), document)) {
        return {};
    }
    const QStringList existingNames = directory.entryList({"*.md"}, QDir::Files, QDir::Name);
    for (const QTextFragment& fragment : listTextFragments(document)) {
        const QUrl link(fragment.charFormat().anchorHref());
        if (link.isRelative() && existingNames.contains(link.path())) {
            fileNames << link.path();
        }
    }
    fileNames << existingNames;
    fileNames.removeDuplicates();

    std::vector<ManualPage> pages;
    for (const QString& fileName : std::as_const(fileNames)) {
        if (loadManualPage(directory.filePath(fileName), document)) {
            const QTextBlock firstBlock = document.begin();
            const bool hasTitle = firstBlock.blockFormat().headingLevel() > 0;
            pages.push_back({fileName, hasTitle ? firstBlock.text() : fileName, document.toPlainText()});
        }
    }
    return pages;
}

bool loadManualPage(const QString& path, QTextDocument& document) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        return false;
    }
    // Without MarkdownNoHTML, a placeholder such as <name> would be parsed as a tag.
    QTextDocument::MarkdownFeatures features = QTextDocument::MarkdownDialectGitHub;
    features |= QTextDocument::MarkdownNoHTML;
    document.setMarkdown(QString::fromUtf8(file.readAll()), features);
    addHeadingAnchors(document);
    return true;
}

std::vector<QTextFragment> listTextFragments(const QTextDocument& document) {
    std::vector<QTextFragment> fragments;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (auto iterator = block.begin(); !iterator.atEnd(); ++iterator) {
            fragments.push_back(iterator.fragment());
        }
    }
    return fragments;
}

} // namespace sunder
