#pragma once

#include <QSlider>

namespace sunder {

/// A horizontal slider whose handle jumps to the clicked position. held() reports the start and end of a mouse or key
/// gesture.
class JumpSlider : public QSlider {
    Q_OBJECT

public:
    explicit JumpSlider(QWidget* parent = nullptr) : QSlider(Qt::Horizontal, parent) {}

Q_SIGNALS:
    void held(bool down);

protected:
    bool event(QEvent* event) override;

private:
    void setHeld(bool down);
    void moveHandleTo(QPoint point);

    bool held_ = false;
};

} // namespace sunder
