#pragma once

#include "widgets/plots/plot.h"
#include "widgets/theme/theme.h"

#include <vector>

namespace sunder {

/// A bar or a box. The plot computes no statistics.
struct CategoryValue {
    double value = 0;                 ///< the bar's height or the box's median; NaN leaves a gap
    std::optional<Extent> interval;   ///< the error bar, or the box's whiskers
    std::optional<Extent> box;        ///< the quartiles; if set, a box is drawn instead of a bar
    std::vector<double> points;       ///< drawn as dots, such as outliers or individual ratings
    std::optional<ThemedColor> color; ///< overrides the series color
};

struct CategorySeries {
    QString name; ///< an empty name is omitted from the legend
    ThemedColor color = getSeriesColor(0);
    std::vector<CategoryValue> values; ///< one for each category
};

/// Bars with intervals, or box plots, grouped by category. Category i is centered on x = i.
class CategoryPlot : public Plot {
    Q_OBJECT
public:
    explicit CategoryPlot(const QString& title, QWidget* parent = nullptr);

    void setAxes(const QString& categoryLabel, PlotAxis y);
    void setData(QStringList categories, std::vector<CategorySeries> series);
    void clear() { setData({}, {}); }
    [[nodiscard]] const QStringList& categories() const { return categories_; }
    [[nodiscard]] const std::vector<CategorySeries>& series() const { return series_; }
    [[nodiscard]] bool isEmpty() const override { return categories_.isEmpty() || series_.empty(); }

Q_SIGNALS:
    void picked(int category, int series);

protected:
    void applyPalette(const QPalette& plotPalette) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;
    void onViewChanged() override;

private:
    void updateAxes();
    void setCursorSlot(int slot);
    [[nodiscard]] Extent getSlotExtent(int slot) const;
    [[nodiscard]] const CategoryValue* findSlotValue(int slot) const;
    [[nodiscard]] int slotCount() const;
    void drawValues(QPainter& painter) const;

    QString categoryLabel_;
    PlotAxis y_;
    QStringList categories_;
    std::vector<CategorySeries> series_;
    int cursorSlot_ = -1; ///< category * series count + series; -1 if there is no cursor
};

} // namespace sunder
