#pragma once

#include <QWidget>

namespace sunder {

/// Stacks the notices of all of a window's NoticeBars in the top right corner of a page, above its other widgets. It
/// belongs to no layout, so a notice moves no other widget.
class NoticeOverlay : public QWidget {
    Q_OBJECT

public:
    /// Becomes a child of `page`, and leaves its leftmost `reservedWidth` pixels uncovered if the page is wide enough.
    explicit NoticeOverlay(QWidget& page, int reservedWidth = 0);

    /// Returns the overlay of `widget`'s window, creating it if necessary.
    static NoticeOverlay& findOrCreate(const QWidget& widget);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void updatePlacement();

    int reservedWidth_;
};

} // namespace sunder
