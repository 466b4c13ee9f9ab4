#include "widgets/controls/jump_slider.h"

#include <QKeyEvent>
#include <QStyleOptionSlider>

#include <utility>

namespace sunder {

bool JumpSlider::event(QEvent* event) {
    const QEvent::Type type = event->type();
    const bool pressed = type == QEvent::MouseButtonPress || type == QEvent::MouseButtonDblClick;
    if (pressed && isEnabled() && static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton) {
        setHeld(true);
        moveHandleTo(static_cast<QMouseEvent*>(event)->pos());
    } else if (type == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        setHeld(held_ || (key >= Qt::Key_Home && key <= Qt::Key_PageDown));
    }
    const bool handled = QSlider::event(event);
    const bool keyUp = type == QEvent::KeyRelease && !static_cast<QKeyEvent*>(event)->isAutoRepeat();
    if (type == QEvent::Hide ||
        (!isSliderDown() && (keyUp || type == QEvent::MouseButtonRelease || type == QEvent::FocusOut))) {
        setHeld(false);
    }
    return handled;
}

void JumpSlider::setHeld(bool down) {
    if (std::exchange(held_, down) != down) {
        Q_EMIT held(down);
    }
}

void JumpSlider::moveHandleTo(QPoint point) {
    QStyleOptionSlider option;
    initStyleOption(&option);
    const QRect handle = style()->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, this);
    if (!handle.contains(point)) {
        setValue(QStyle::sliderValueFromPosition(minimum(), maximum(), point.x() - handle.width() / 2,
                                                 width() - handle.width(), option.upsideDown));
    }
}

} // namespace sunder
