#pragma once

#include <QLabel>

namespace sunder {

struct Snapshot;

/// A message that replaces a view's content while the method has no dictionaries. It is initially hidden.
class DictionaryPlaceholder : public QLabel {
public:
    /// `content` must be in the same layout.
    explicit DictionaryPlaceholder(QWidget& content);

    /// Shows either this label or the content, depending on the method of `snapshot`.
    void updateVisibility(const Snapshot& snapshot);

private:
    QWidget& content_;
};

} // namespace sunder
