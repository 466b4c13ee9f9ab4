#pragma once

#include "app/session/application_context.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace sunder {

/// Selects the shown file of the test set, and shows the progress of its scoring. It is hidden without a test set.
class TestItemChooser : public QWidget {
    Q_OBJECT

public:
    explicit TestItemChooser(ApplicationContext& appContext);

    void showInputs();
    void showProgress();

private:
    /// Adds a button that moves the selection by `step`.
    QAction* addStepButton(int step, const QString& label, const QKeySequence& shortcut);

    ApplicationContext& appContext_;
    std::vector<TestItem> listedItems_;
    QComboBox* comboBox_;
    QLabel* progressLabel_;
    QAction* previousAction_ = nullptr;
    QAction* nextAction_ = nullptr;
};

} // namespace sunder
