#pragma once

#include <QLabel>

namespace sunder {

/// A single-line plain-text label that never widens its layout. Text that does not fit is elided, and the tooltip shows
/// it in full.
class ElidedLabel : public QLabel {
    Q_OBJECT

public:
    explicit ElidedLabel(QWidget* parent = nullptr);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace sunder
