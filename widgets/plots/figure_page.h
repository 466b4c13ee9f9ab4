#pragma once

#include "widgets/plots/figure_export.h"
#include "widgets/plots/figure_panel.h"

#include <memory>
#include <vector>

namespace sunder {

/// The panels of a figure, laid out in a grid with aligned axes. The layout is in the logical pixels of the screen, and
/// is scaled as a whole so that the plots' font has the requested point size. FigurePanel's lifetime rule applies.
class FigurePage {
public:
    /// Throws Error if a plot refuses the export, an option is out of range, or the panels do not fit.
    FigurePage(const std::vector<Plot*>& plots, const FigureOptions& options);

    [[nodiscard]] QSizeF getSizeMm() const { return sizeMm_; }
    [[nodiscard]] double getPixelsPerMm() const { return pixelsPerMm_; }
    [[nodiscard]] const QFont& getFont() const { return font_; }
    [[nodiscard]] const std::vector<std::unique_ptr<FigurePanel>>& getPanels() const { return panels_; }

private:
    void layOutPanels(int columnCount);

    QFont font_;
    double pixelsPerMm_ = 1;
    QSizeF sizeMm_;
    std::vector<std::unique_ptr<FigurePanel>> panels_;
};

} // namespace sunder
