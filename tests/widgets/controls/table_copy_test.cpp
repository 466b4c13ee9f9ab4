#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/table_copy.h"

#include <QTest>
#include <QtWidgets>

using namespace sunder;

class TableCopyTest : public QObject {
    Q_OBJECT

    static std::string copyWithKey(QTableView& view, Qt::Key key, Qt::KeyboardModifiers modifiers) {
        view.show();
        view.activateWindow();
        view.setFocus();
        if (!QTest::qWaitForWindowActive(&view)) {
            return "the window is not active";
        }
        QTest::keyClick(&view, key, modifiers);
        return QGuiApplication::clipboard()->text().toStdString();
    }

private Q_SLOTS:
    void copiesTheDisplayedCells() {
        QTableWidget view(3, 4);
        view.setHorizontalHeaderLabels({"Name", "Hidden", "SDR\ndB", "STOI"});
        const QList<QStringList> rows{
            {"=a", "x", "-1.5", "0.9"}, {"", "x", "2.5", "0.8"}, {"b", "x", "failed", "stale"}};
        for (int index = 0; index < 12; ++index) {
            view.setItem(index / 4, index % 4, new QTableWidgetItem(rows[index / 4][index % 4]));
        }
        QFont bold;
        bold.setBold(true);
        view.item(1, 2)->setFont(bold);
        view.hideColumn(1);
        view.setSpan(0, 0, 2, 1);
        view.setSpan(2, 2, 1, 2);
        addTableCopyActions(view);
        QCOMPARE(view.contextMenuPolicy(), Qt::ActionsContextMenu);
        QCOMPARE(copyWithKey(view, Qt::Key_C, Qt::ControlModifier),
                 "Name,SDR dB,STOI\n'=a,-1.5,0.9\n'=a,2.5,0.8\nb,failed,\n");
        VERIFY_CONTAINS(copyWithKey(view, Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier),
                        "| --- | ---: | ---: |\n| =a | -1.5 | 0.9 |\n| =a | **2.5** | 0.8 |\n");
        VERIFY_CONTAINS(copyWithKey(view, Qt::Key_L, Qt::ControlModifier | Qt::ShiftModifier), "& \\textbf{2.5} &");

        view.setVerticalHeaderLabels({"babble", "rain", "wind"});
        VERIFY_CONTAINS(copyWithKey(view, Qt::Key_C, Qt::ControlModifier), ",Name,SDR dB,STOI\nbabble,'=a,");
    }

    void copiesTheSuppliedTable() {
        QTableWidget view(1, 1);
        addTableCopyActions(view, [] { return Table{.header = {"Method", "SDR"}, .rows = {{"CRE", "9.1"}}}; });
        QCOMPARE(copyWithKey(view, Qt::Key_C, Qt::ControlModifier), "Method,SDR\nCRE,9.1\n");
    }
};

SUNDER_REGISTER_TEST(TableCopyTest)
#include "table_copy_test.moc"
