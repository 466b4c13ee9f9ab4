#pragma once

#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/text.h"

#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTableView>

namespace sunder::test {

/// Drives the Experiment view. Each `name` is an object name without the prefix "experiment.".
class ExperimentViewFixture : public WindowFixture {
public:
    template <class Control>
    [[nodiscard]] Control& findControl(const QString& name) const {
        return child<Control>("experiment." + name);
    }

    void enterField(const QString& name, const QString& text) const { enterText(findControl<QLineEdit>(name), text); }

    /// Enters the path of `relativePath` in the temporary directory.
    void enterPath(const QString& name, const std::filesystem::path& relativePath) const {
        enterField(name, formatPath(temporaryDirectory() / relativePath));
    }

    void clickButton(const QString& name) const { QTest::mouseClick(&findControl<QPushButton>(name), Qt::LeftButton); }

    [[nodiscard]] bool clickRunAndWait() const {
        clickButton("run");
        return waitUntilIdle();
    }

    [[nodiscard]] bool openResults(const std::filesystem::path& relativePath) const {
        scheduleFileSelection(temporaryDirectory() / relativePath);
        clickButton("open");
        return waitUntilIdle();
    }

    void selectCorpusKind(const QString& label) const {
        auto& selector = findControl<QComboBox>("corpusKind");
        const int index = selector.findText(label);
        for (int step = 0; step < selector.count() && selector.currentIndex() != index; ++step) {
            QTest::keyClick(&selector, selector.currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
        }
    }

    /// Returns the item of a method, a noise or a system. Aborts the test program if there is none.
    [[nodiscard]] QListWidgetItem& findListItem(const QString& name, const QString& key) const {
        const auto& list = findControl<QListWidget>(name);
        for (int row = 0; row < list.count(); ++row) {
            if (list.item(row)->data(Qt::UserRole) == key) {
                return *list.item(row);
            }
        }
        qFatal("The list %s has no item %s", qPrintable(name), qPrintable(key));
    }

    void toggleListItems(const QString& name, const QStringList& keys) const {
        auto& list = findControl<QListWidget>(name);
        for (const QString& key : keys) {
            list.setCurrentItem(&findListItem(name, key));
            QTest::keyClick(&list, Qt::Key_Space);
        }
    }

    /// `kindIndex` is 0 for a command and 2 for a directory.
    void addSystem(const QString& systemName, int kindIndex, const QString& source) const {
        clickButton("addSystem");
        const QWidget& dialog = *QApplication::activeModalWidget();
        for (int step = 0; step < kindIndex; ++step) {
            QTest::keyClick(dialog.findChild<QComboBox*>("system.kind"), Qt::Key_Down);
        }
        QTest::keyClicks(dialog.findChild<QLineEdit*>("system.name"), systemName);
        QTest::keyClicks(dialog.findChild<QLineEdit*>("system.source"), source);
        clickLabeledButton(dialog, "Add");
    }

    /// Selects model settings that train in milliseconds, and "run" in the temporary directory as the output.
    void enterFastSettings() const {
        enterPath("output", "run");
        findControl<QDoubleSpinBox>("rank.number").setValue(8);
        findControl<QDoubleSpinBox>("iterations.number").setValue(10);
    }

    [[nodiscard]] std::string getNotice(const QString& name = "notice") const {
        QStringList texts;
        for (const QWidget* row : window().findChildren<QWidget*>("experiment." + name)) {
            for (const QLabel* label : row->findChildren<QLabel*>()) {
                texts += label->isVisible() ? label->text() : QString();
            }
        }
        return texts.join("").toStdString();
    }

    [[nodiscard]] std::string getSplitDescription() const { return findControl<QLabel>("splits").text().toStdString(); }

    void clickCell(int row, int column) const {
        auto& table = findControl<QTableView>("table");
        const QModelIndex cell = table.model()->index(row, column);
        table.scrollTo(cell);
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(cell).center());
    }

    /// Clicks a point of the scatter plot's first series, and waits for the Separate view's result.
    [[nodiscard]] bool openUtterance(int utterance) const {
        auto& scatter = findControl<CurvePlot>("scatter");
        const QPointF point = scatter.curves().at(0).points.at(utterance);
        QTest::mouseClick(&scatter, Qt::LeftButton, {}, scatter.mapToWidget(point.x(), point.y()));
        return waitUntilIdle() && !scatter.isVisible();
    }
};

} // namespace sunder::test
