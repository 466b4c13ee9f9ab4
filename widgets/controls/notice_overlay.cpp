#include "widgets/controls/notice_overlay.h"

#include <QEvent>
#include <QVBoxLayout>

#include <algorithm>

namespace sunder {

NoticeOverlay::NoticeOverlay(QWidget& page, int reservedWidth) : QWidget(&page), reservedWidth_(reservedWidth) {
    setAccessibleName(tr("Notices"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    page.installEventFilter(this);
    updatePlacement();
    show();
}

NoticeOverlay& NoticeOverlay::findOrCreate(const QWidget& widget) {
    auto* overlay = widget.window()->findChild<NoticeOverlay*>();
    return overlay != nullptr ? *overlay : *new NoticeOverlay(*widget.window());
}

bool NoticeOverlay::event(QEvent* event) {
    if (event->type() == QEvent::LayoutRequest) {
        updatePlacement();
    }
    return QWidget::event(event);
}

bool NoticeOverlay::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        updatePlacement();
    }
    return false;
}

void NoticeOverlay::updatePlacement() {
    constexpr int margin = 8;
    const int digitWidth = fontMetrics().horizontalAdvance('0');
    const int pageWidth = parentWidget()->width() - 2 * margin;
    const int width = std::min(pageWidth, std::clamp(pageWidth - reservedWidth_, 60 * digitWidth, 120 * digitWidth));
    setGeometry(pageWidth + margin - width, 0, width, std::max(0, layout()->totalHeightForWidth(width)));
    raise();
}

} // namespace sunder
