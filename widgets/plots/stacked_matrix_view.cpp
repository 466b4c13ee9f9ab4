#include "widgets/plots/stacked_matrix_view.h"

#include "widgets/plots/canvas.h"

#include <utility>

namespace sunder {

void StackedMatrixView::setHorizontalLabelsVisible(bool isVisible) {
    if (std::exchange(hasHorizontalLabels_, isVisible) != isVisible) {
        canvas().setSharesHorizontalAxis(!isVisible);
        refresh();
        onViewChanged();
    }
}

} // namespace sunder
