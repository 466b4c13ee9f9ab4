#pragma once

#include <QString>
#include <QWidget>

#include <filesystem>
#include <string>
#include <vector>

class QLineEdit;
class QListWidget;
class QListWidgetItem;
class QVBoxLayout;

/// Building blocks of the experiment form. Each `name` becomes the object name "experiment.NAME".
namespace sunder::form {

using NameList = std::vector<std::string>;

/// Gives `owner` a vertical layout without margins, with the form's spacing.
QVBoxLayout& makeColumnLayout(QWidget& owner);

/// Appends a collapsed section, and returns the layout of its contents.
QVBoxLayout& addCollapsedSection(QVBoxLayout& layout, const QString& title);

/// Appends a widget that holds `control` below its caption.
void addCaptionedRow(QVBoxLayout& layout, QWidget& control, const QString& name, const QString& label,
                     const QString& help);

template <class Control>
Control* addControl(QVBoxLayout& layout, const QString& name, const QString& label, const QString& help) {
    auto* control = new Control;
    addCaptionedRow(layout, *control, name, label, help);
    return control;
}

/// Shows or hides a control of addControl() or addDirectoryField(), with its caption.
void setRowVisible(QWidget& control, bool isVisible);

/// Choosing a directory in the dialog emits the field's editingFinished().
QLineEdit* addDirectoryField(QVBoxLayout& layout, const QString& name, const QString& label, const QString& help);

/// The field's path, with a leading "~/" expanded.
std::filesystem::path getFieldPath(const QLineEdit& field);

NameList splitCommaList(const QLineEdit& field);
QString joinCommaList(const NameList& items);

/// Sorts `names` by position in `order`. Names that are not in `order` come last.
NameList sortByOrder(NameList names, const NameList& order);

QListWidgetItem* addCheckItem(QListWidget& list, const std::string& key, const QString& label, bool isChecked);
std::string getItemKey(const QListWidgetItem& item);

/// The keys of the items that are checked and enabled.
NameList listCheckedKeys(const QListWidget& list);

void setVisibleRowCount(QListWidget& list, int rowCount);

} // namespace sunder::form
