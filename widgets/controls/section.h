#pragma once

#include <QWidget>

class QLabel;
class QToolButton;
class QVBoxLayout;

namespace sunder {

/// Creates a bold plain-text label with `scale` times the default font size.
QLabel* makeHeading(const QString& text, double scale = 1);

/// Creates a word-wrapped plain-text label in the palette's placeholder color.
QLabel* makeNote(const QString& text = {});

/// Creates a tool button that takes the focus only from Tab, so that a click does not redirect keyboard input.
QToolButton* makeButton(const QString& label, const QString& help);

/// A group of controls that is collapsed until its title is clicked.
class CollapsibleSection : public QWidget {
    Q_OBJECT

public:
    explicit CollapsibleSection(const QString& title, QWidget* parent = nullptr);

    void addWidget(QWidget* control);
    void expand();

private:
    QToolButton* title_;
    QVBoxLayout* contents_;
};

} // namespace sunder
