#include "app/views/experiment/form_controls.h"

#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QDir>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QToolButton>
#include <QVBoxLayout>

#include <algorithm>
#include <ranges>

namespace sunder::form {
namespace {

constexpr int formSpacingPixels = 3;

} // namespace

QVBoxLayout& makeColumnLayout(QWidget& owner) {
    auto* layout = new QVBoxLayout(&owner);
    layout->setContentsMargins({});
    layout->setSpacing(formSpacingPixels);
    return *layout;
}

QVBoxLayout& addCollapsedSection(QVBoxLayout& layout, const QString& title) {
    auto* body = new QWidget;
    auto* section = new CollapsibleSection(title);
    section->addWidget(body);
    layout.addWidget(section);
    return makeColumnLayout(*body);
}

void addCaptionedRow(QVBoxLayout& layout, QWidget& control, const QString& name, const QString& label,
                     const QString& help) {
    control.setObjectName("experiment." + name);
    control.setAccessibleName(label);
    control.setToolTip(help);
    auto* caption = new QLabel(label);
    caption->setBuddy(&control);
    auto* row = new QWidget;
    auto* grid = new QGridLayout(row);
    grid->setContentsMargins(0, formSpacingPixels, 0, 0);
    grid->setSpacing(formSpacingPixels);
    grid->addWidget(caption, 0, 0);
    grid->addWidget(&control, 1, 0);
    layout.addWidget(row);
}

void setRowVisible(QWidget& control, bool isVisible) {
    control.parentWidget()->setVisible(isVisible);
}

QLineEdit* addDirectoryField(QVBoxLayout& layout, const QString& name, const QString& label, const QString& help) {
    auto* field = addControl<QLineEdit>(layout, name, label, help);
    auto* browseButton = new QToolButton;
    browseButton->setText("…");
    browseButton->setAccessibleName(QObject::tr("Choose: %1").arg(label));
    QObject::connect(browseButton, &QToolButton::clicked, field, [field, label] {
        if (const auto directory = promptForDirectory(field, label)) {
            field->setText(formatPath(*directory));
            Q_EMIT field->editingFinished();
        }
    });
    qobject_cast<QGridLayout*>(field->parentWidget()->layout())->addWidget(browseButton, 1, 1);
    QWidget::setTabOrder(field, browseButton);
    return field;
}

std::filesystem::path getFieldPath(const QLineEdit& field) {
    QString text = field.text().trimmed();
    return toPath(text.startsWith("~/") ? text.replace(0, 1, QDir::homePath()) : text);
}

NameList splitCommaList(const QLineEdit& field) {
    NameList items;
    for (const QString& item : field.text().split(',')) {
        if (!item.trimmed().isEmpty()) {
            items.push_back(item.trimmed().toStdString());
        }
    }
    return items;
}

QString joinCommaList(const NameList& items) {
    return QStringList(items | std::views::transform(toQString) | std::ranges::to<QList<QString>>()).join(", ");
}

NameList sortByOrder(NameList names, const NameList& order) {
    std::ranges::stable_sort(names, {}, [&](const std::string& name) { return std::ranges::find(order, name); });
    return names;
}

QListWidgetItem* addCheckItem(QListWidget& list, const std::string& key, const QString& label, bool isChecked) {
    auto* item = new QListWidgetItem(label, &list);
    item->setData(Qt::UserRole, toQString(key));
    item->setCheckState(isChecked ? Qt::Checked : Qt::Unchecked);
    return item;
}

std::string getItemKey(const QListWidgetItem& item) {
    return item.data(Qt::UserRole).toString().toStdString();
}

NameList listCheckedKeys(const QListWidget& list) {
    NameList keys;
    for (int row = 0; row < list.count(); ++row) {
        const QListWidgetItem& item = *list.item(row);
        if (item.checkState() == Qt::Checked && item.flags().testFlag(Qt::ItemIsEnabled)) {
            keys.push_back(getItemKey(item));
        }
    }
    return keys;
}

void setVisibleRowCount(QListWidget& list, int rowCount) {
    list.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff); // it would cover the last row
    list.setFixedHeight(rowCount * std::max(list.sizeHintForRow(0), list.fontMetrics().height()) +
                        2 * list.frameWidth());
}

} // namespace sunder::form
