#pragma once

#include <QDir>
#include <QStringList>

#include <vector>

class QTextDocument;
class QTextFragment;

namespace sunder {

struct ManualPage {
    QString fileName; ///< for example, "window.md"
    QString title;
    QString plainText; ///< for searching
};

/// The pages in `directory`: index.md, then those that it links to, in that order, then the others by name.
/// Empty if index.md cannot be read.
std::vector<ManualPage> listManualPages(const QDir& directory);

/// Replaces the contents of `document` with the Markdown file `path`, and gives each heading the anchor name that
/// GitHub would. Returns false, and leaves `document` unchanged, if the file cannot be read.
bool loadManualPage(const QString& path, QTextDocument& document);

/// Every fragment of `document`, including those in tables. Editing the document invalidates them.
std::vector<QTextFragment> listTextFragments(const QTextDocument& document);

} // namespace sunder
