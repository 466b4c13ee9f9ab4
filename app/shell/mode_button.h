#pragma once

#include "app/views/common/view.h"

#include <QToolButton>

namespace sunder {

/// Switches between the two values of WindowMode. It is hidden unless supportsDenoiseMode(). Add its defaultAction() to
/// a menu.
class ModeButton : public QToolButton {
    Q_OBJECT

public:
    ModeButton(Document& document, Workbench& workbench, QWidget* parent);

private:
    void refresh();

    Document& document_;
};

} // namespace sunder
