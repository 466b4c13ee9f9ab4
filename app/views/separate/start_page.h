#pragma once

#include <QWidget>

class QVBoxLayout;

namespace sunder {

struct ApplicationContext;
class Workbench;

/// Shown for an empty project: buttons that start one, and the recent projects.
class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage(ApplicationContext& appContext, Workbench& workbench);

protected:
    void showEvent(QShowEvent* event) override;

private:
    Workbench& workbench_;
    QVBoxLayout* column_;
    QWidget* recent_ = nullptr;
};

} // namespace sunder
