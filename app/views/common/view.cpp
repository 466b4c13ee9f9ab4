#include "app/views/common/view.h"

namespace sunder {

void View::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    for (Refresher& refresher : refreshers_) {
        if (std::exchange(refresher.isStale, false)) {
            refresher.refresh();
        }
    }
}

void View::refreshIfVisible(std::size_t index) {
    refreshers_[index].isStale = !isVisible();
    if (isVisible()) {
        refreshers_[index].refresh();
    }
}

} // namespace sunder
