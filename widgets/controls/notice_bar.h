#pragma once

#include <QMap>
#include <QPointer>
#include <QWidget>

#include <functional>
#include <vector>

namespace sunder {

struct Notice {
    enum class Kind { Advice, Warning, Error };

    struct Button {
        QString label;
        std::function<void()> onClick;
    };

    Kind kind = Kind::Advice;
    QString text; ///< plain text
    std::vector<Button> buttons;
};

/// Persistent non-modal messages, each identified by an id that is also its widget's object name. The bar has zero
/// height: while it is visible, its notices are displayed in the window's NoticeOverlay.
class NoticeBar : public QWidget {
    Q_OBJECT

public:
    explicit NoticeBar(QWidget* parent = nullptr);
    ~NoticeBar() override;

    /// Replaces the notice with this `id`, or removes it if `notice.text` is empty. A notice that the user has closed
    /// stays hidden until its text changes.
    void post(const QString& id, const Notice& notice);
    void remove(const QString& id) { post(id, {}); }

    /// Returns an empty string if no notice has this `id`.
    [[nodiscard]] QString text(const QString& id) const { return entries_.value(id).text; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    struct Entry {
        QString text;
        QPointer<QWidget> row; ///< null once the user has closed it
    };

    void showRow(QWidget& row);

    QMap<QString, Entry> entries_;
};

} // namespace sunder
