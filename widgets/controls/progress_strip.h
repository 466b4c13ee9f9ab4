#pragma once

#include <QWidget>

class QLabel;
class QProgressBar;
class QToolButton;

namespace sunder {

/// A fixed-height status line, with a progress bar and a Cancel button while a job runs.
class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    explicit ProgressStrip(QWidget* parent = nullptr);

    void showProgress(const QString& activity, double fraction);

    /// Hides the progress bar and displays `text`. A non-empty `button` labels a button that emits resumed().
    void showIdle(const QString& text = {}, const QString& button = {});

    [[nodiscard]] QString text() const;

Q_SIGNALS:
    void cancelled();
    void resumed();

private:
    QLabel* label_;
    QProgressBar* bar_;
    QToolButton* button_;
};

} // namespace sunder
