#pragma once

#include "tests/app/support/window_fixture.h"
#include "widgets/plots/matrix_view.h"

#include <QComboBox>
#include <QTabBar>
#include <QTabWidget>

namespace sunder::test {

/// Drives the bases and errors views. Each action waits until the window is idle, and returns false on timeout.
class AnalysisViewFixture : public WindowFixture {
public:
    [[nodiscard]] Matrix getPlottedMatrix(const QString& viewName) const {
        return *child<MatrixView>(viewName).heatmap().values;
    }

    [[nodiscard]] bool selectIndex(const QString& comboBoxName, int index) const {
        child<QComboBox>(comboBoxName).setCurrentIndex(index);
        return waitUntilIdle();
    }

    [[nodiscard]] bool showTab(const QString& tabWidgetName, int index) const {
        QTabBar* bar = child<QTabWidget>(tabWidgetName).tabBar();
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
        return waitUntilIdle();
    }

    [[nodiscard]] bool setParameter(const char* key, double value) const {
        session().document().setParameter(getParameter(key), value);
        return waitUntilIdle();
    }
};

} // namespace sunder::test
