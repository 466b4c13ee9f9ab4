#pragma once

#include "widgets/plots/matrix_view.h"

namespace sunder {

/// A MatrixView above a linked view that may be empty, so that it needs its horizontal labels only at times.
class StackedMatrixView : public MatrixView {
    Q_OBJECT

public:
    using MatrixView::MatrixView;

    /// Exports always have the labels.
    void setHorizontalLabelsVisible(bool isVisible);

private:
    bool hasHorizontalLabels_ = true;
};

} // namespace sunder
