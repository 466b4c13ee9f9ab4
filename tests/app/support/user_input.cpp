#include "tests/app/support/user_input.h"

#include "widgets/text.h"

#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPushButton>
#include <QSlider>
#include <QTest>
#include <QTimer>

namespace sunder::test {
namespace {

template <class Dialog>
void scheduleDialogResponse(const std::function<void(Dialog&)>& answer) {
    auto* pollTimer = new QTimer(qApp);
    QObject::connect(pollTimer, &QTimer::timeout, pollTimer, [pollTimer, answer] {
        if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget())) {
            pollTimer->stop();
            pollTimer->deleteLater();
            QWidget* parent = dialog->parentWidget()->window();
            answer(*dialog);
            parent->activateWindow(); // as a window manager would
        }
    });
    pollTimer->start(5);
}

} // namespace

void dropFiles(QWidget& target, const std::vector<std::filesystem::path>& paths) {
    QList<QUrl> urls;
    for (const std::filesystem::path& path : paths) {
        urls << QUrl::fromLocalFile(formatPath(path));
    }
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enterEvent(target.rect().center(), Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&target, &enterEvent);
    if (!enterEvent.isAccepted()) {
        qFatal("The drop on %s was rejected", qPrintable(target.objectName()));
    }
    QDropEvent dropEvent(target.rect().center(), Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&target, &dropEvent);
    QApplication::processEvents();
}

QAbstractButton& findButton(const QWidget& root, const QString& label) {
    QApplication::processEvents();
    for (QAbstractButton* candidate : root.findChildren<QAbstractButton*>()) {
        if (candidate->isVisible() && candidate->text().remove('&') == label) {
            return *candidate;
        }
    }
    qFatal("No visible button has the label \"%s\"", qPrintable(label));
}

void clickLabeledButton(const QWidget& root, const QString& label) {
    QAbstractButton& found = findButton(root, label);
    if (!found.isEnabled()) {
        qFatal("The button \"%s\" is disabled", qPrintable(label));
    }
    QTest::mouseClick(&found, Qt::LeftButton);
}

void triggerMenuAction(QWidget& window, const QString& label) {
    for (QMenu* menu : window.findChildren<QMenu*>()) {
        Q_EMIT menu->aboutToShow();
        for (QAction* action : menu->actions()) {
            if (action->isEnabled() && action->text().remove('&') == label) {
                action->trigger();
                return;
            }
        }
    }
    qFatal("No enabled menu action has the label \"%s\"", qPrintable(label));
}

void enterText(QWidget& box, const QString& text) {
    box.setFocus();
    QTest::keyClick(&box, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&box, text);
    QTest::keyClick(&box, Qt::Key_Return);
}

void dragMouseTo(QWidget& widget, QPoint point) {
    QMouseEvent move(QEvent::MouseMove, point, widget.mapToGlobal(point), Qt::NoButton, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&widget, &move);
}

void dragMouse(QWidget& widget, QPoint from, QPoint to) {
    QTest::mousePress(&widget, Qt::LeftButton, {}, from);
    dragMouseTo(widget, (from + to) / 2);
    dragMouseTo(widget, to);
    QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
}

QPoint getSliderPoint(const QSlider& slider, double fraction) {
    return {std::max(1, static_cast<int>(fraction * (slider.width() - 1))), slider.height() / 2};
}

void scheduleFileSelection(const std::filesystem::path& path) {
    scheduleDialogResponse<QFileDialog>([path](QFileDialog& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(formatPath(path));
        static_cast<QDialog&>(dialog).accept();
    });
}

void scheduleMessageBoxAnswer(QMessageBox::StandardButton answer) {
    scheduleDialogResponse<QMessageBox>([answer](QMessageBox& box) { box.button(answer)->click(); });
}

} // namespace sunder::test
