#include "widgets/controls/section.h"

#include <QLabel>
#include <QStyleOptionToolButton>
#include <QStylePainter>
#include <QToolButton>
#include <QVBoxLayout>

namespace sunder {

namespace {

/// Paints the checked state in the highlight color, because the style's own checked state is barely visible.
class HighlightedToolButton : public QToolButton {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStyleOptionToolButton option;
        initStyleOption(&option);
        if (isChecked() && isEnabled()) {
            option.palette.setColor(QPalette::Button, option.palette.color(QPalette::Highlight));
            option.palette.setColor(QPalette::ButtonText, option.palette.color(QPalette::HighlightedText));
        }
        QStylePainter(this).drawComplexControl(QStyle::CC_ToolButton, option);
    }
};

} // namespace

QLabel* makeHeading(const QString& text, double scale) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

QLabel* makeNote(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QToolButton* makeButton(const QString& label, const QString& help) {
    auto* button = new HighlightedToolButton;
    button->setText(label);
    button->setToolTip(help);
    button->setAccessibleDescription(help);
    return button;
}

CollapsibleSection::CollapsibleSection(const QString& title, QWidget* parent)
    : QWidget(parent), title_(new QToolButton) {
    title_->setText("▸ " + title);
    title_->setAccessibleName(title);
    title_->setCheckable(true);
    title_->setAutoRaise(true);

    auto* body = new QWidget;
    body->hide();
    contents_ = new QVBoxLayout(body);
    contents_->setContentsMargins({});
    connect(title_, &QToolButton::toggled, this, [this, body, title](bool open) {
        title_->setText((open ? "▾ " : "▸ ") + title);
        body->setVisible(open);
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(title_);
    layout->addWidget(body);
}

void CollapsibleSection::addWidget(QWidget* control) {
    contents_->addWidget(control);
}

void CollapsibleSection::expand() {
    title_->setChecked(true);
}

} // namespace sunder
