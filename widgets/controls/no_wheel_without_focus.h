#pragma once

#include <QWheelEvent>

namespace sunder {

/// Ignores wheel events unless the control has the focus, so that they scroll the enclosing panel.
template <class Base>
class NoWheelWithoutFocus : public Base {
public:
    NoWheelWithoutFocus() { this->setFocusPolicy(Qt::StrongFocus); }

protected:
    void wheelEvent(QWheelEvent* event) override {
        if (this->hasFocus()) {
            Base::wheelEvent(event);
        } else {
            event->ignore();
        }
    }
};

} // namespace sunder
