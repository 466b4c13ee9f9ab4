#pragma once

#include "core/features/lessons/toy_problems.h"

#include <QWidget>

namespace sunder {

/// Shows an update equation above its matrices. The current term and its matrix are highlighted, and the matrices of
/// later terms are blank.
class UpdateBoard : public QWidget {
    Q_OBJECT

public:
    /// The product, the ratio, the numerator, the denominator and the result.
    static constexpr int termCount = 5;

    explicit UpdateBoard(QWidget* parent = nullptr);

    /// `term` is 1-based.
    void setUpdate(ToyUpdate toy, int term);

    [[nodiscard]] QSize sizeHint() const override { return {600, 340}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {400, 220}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Entry {
        std::string tex;
        const Matrix* values;
        int term; ///< 0 for the inputs V, W and H
    };

    [[nodiscard]] std::vector<Entry> listEntries() const;
    [[nodiscard]] std::string formatEquation() const;
    void paintEntry(QPainter& painter, const Entry& entry, const QRectF& area) const;

    ToyUpdate toy_;
    int term_ = 1;
};

} // namespace sunder
