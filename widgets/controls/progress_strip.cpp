#include "widgets/controls/progress_strip.h"

#include "widgets/controls/elided_label.h"

#include <QHBoxLayout>
#include <QProgressBar>
#include <QToolButton>

namespace sunder {

ProgressStrip::ProgressStrip(QWidget* parent)
    : QWidget(parent), label_(new ElidedLabel), bar_(new QProgressBar), button_(new QToolButton) {
    label_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    bar_->setAccessibleName(tr("Progress"));
    bar_->setTextVisible(false);
    bar_->setFixedSize(120, 8);
    button_->setText(tr("Cancel"));
    connect(button_, &QToolButton::clicked, this, [this] { Q_EMIT bar_->isHidden() ? resumed() : cancelled(); });

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(label_, 1);
    layout->addWidget(bar_);
    layout->addWidget(button_);
    setFixedHeight(button_->sizeHint().height());
    showIdle();
}

void ProgressStrip::showProgress(const QString& activity, double fraction) {
    label_->setText(activity);
    bar_->setValue(static_cast<int>(100 * fraction));
    bar_->show();
    button_->setText(tr("Cancel"));
    button_->show();
}

void ProgressStrip::showIdle(const QString& text, const QString& button) {
    label_->setText(text);
    bar_->hide();
    button_->setVisible(!button.isEmpty());
    if (!button.isEmpty()) {
        button_->setText(button);
    }
}

QString ProgressStrip::text() const {
    return label_->text();
}

} // namespace sunder
