#include "widgets/controls/notice_bar.h"

#include "widgets/controls/notice_overlay.h"
#include "widgets/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace sunder {
namespace {

class NoticeRow : public QWidget {
public:
    NoticeRow(const Notice& notice, QWidget* parent) : QWidget(parent), kind_(notice.kind) {
        constexpr qsizetype maximumTextLength = 700;
        auto* label = new QLabel(notice.text.size() > maximumTextLength ? notice.text.left(maximumTextLength) + "…"
                                                                        : notice.text);
        label->setTextFormat(Qt::PlainText);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setWordWrap(true);
        label->setMinimumWidth(1); // a long path must not widen the window

        auto* layout = new QHBoxLayout(this);
        layout->setContentsMargins(12, 1, 2, 1);
        layout->addWidget(label, 1);
        for (const Notice::Button& noticeButton : notice.buttons) {
            auto* button = new QPushButton(noticeButton.label);
            connect(button, &QPushButton::clicked, this, noticeButton.onClick);
            layout->addWidget(button);
        }
        auto* close = new QToolButton;
        close->setText("✕");
        close->setAccessibleName(NoticeBar::tr("Close this notice"));
        close->setAutoRaise(true);
        connect(close, &QToolButton::clicked, this, [this] {
            hide();
            deleteLater();
        });
        layout->addWidget(close);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QColor color = kind_ == Notice::Kind::Advice
                           ? palette().color(QPalette::Active, QPalette::Highlight)
                           : getThemedColor(kind_ == Notice::Kind::Error ? ColorRole::Error : ColorRole::Warning)
                                 .resolve(palette());
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        painter.setPen(color);
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
        painter.fillRect(0, 0, 4, height(), color);
        color.setAlpha(40);
        painter.fillRect(rect(), color);
    }

private:
    Notice::Kind kind_;
};

} // namespace

NoticeBar::NoticeBar(QWidget* parent) : QWidget(parent) {
    setFixedHeight(0);
}

NoticeBar::~NoticeBar() {
    for (const QString& id : entries_.keys()) {
        remove(id);
    }
}

void NoticeBar::post(const QString& id, const Notice& notice) {
    if (text(id) == notice.text) {
        return;
    }
    if (QWidget* row = entries_.take(id).row) {
        row->hide();
        row->setObjectName({});
        row->deleteLater(); // the caller may be a handler of one of its buttons
    }
    if (!notice.text.isEmpty()) {
        auto* row = new NoticeRow(notice, this);
        row->setObjectName(id);
        entries_[id] = {notice.text, row};
        if (isVisible()) {
            showRow(*row);
        }
    }
}

void NoticeBar::showRow(QWidget& row) {
    NoticeOverlay::findOrCreate(*this).layout()->addWidget(&row);
    row.show();
}

void NoticeBar::showEvent(QShowEvent* /*event*/) {
    for (const Entry& entry : std::as_const(entries_)) {
        if (entry.row) {
            showRow(*entry.row);
        }
    }
}

void NoticeBar::hideEvent(QHideEvent* /*event*/) {
    for (const Entry& entry : std::as_const(entries_)) {
        if (entry.row) {
            entry.row->hide();
        }
    }
}

} // namespace sunder
