#include "widgets/plots/figure_page.h"

#include "core/base/error.h"
#include "widgets/plots/plot.h"

#include <QFontInfo>
#include <QFontMetrics>
#include <QtMath>

#include <algorithm>
#include <cmath>
#include <format>

namespace sunder {
namespace {

constexpr int maxPanelLayoutPassCount = 12;

void validateFigureOption(std::string_view name, double value, FigureOptionRange range) {
    if (std::isnan(value) || value < range.min || value > range.max) {
        throw Error(
            std::format("The figure's {} is {}, but must be from {} to {}.", name, value, range.min, range.max));
    }
}

void validateFigure(const std::vector<Plot*>& plots, const FigureOptions& options) {
    validateFigureOption("panel count", static_cast<double>(plots.size()), figurePanelCountRange);
    validateFigureOption("column count", options.columnCount, figurePanelCountRange);
    validateFigureOption("width in mm", options.widthMm, figureWidthRangeMm);
    validateFigureOption("height in mm", options.heightMm, figureHeightRangeMm);
    validateFigureOption("font size in points", options.fontSizePoints, figureFontSizeRangePoints);
    validateFigureOption("resolution in dpi", options.dpi, figureDpiRange);
    for (const Plot* plot : plots) {
        if (const QString refusal = plot->getExportRefusal(); !refusal.isEmpty()) {
            throw Error(QString("%1: %2").arg(plot->title(), refusal).toStdString());
        }
    }
}

} // namespace

FigurePage::FigurePage(const std::vector<Plot*>& plots, const FigureOptions& options)
    : sizeMm_(options.widthMm, options.heightMm) {
    validateFigure(plots, options);
    font_ = plots.front()->font();
    font_.setPixelSize(QFontInfo(font_).pixelSize());
    font_.setHintingPreference(QFont::PreferNoHinting); // hinted advances do not scale
    pixelsPerMm_ = font_.pixelSize() / options.fontSizePoints * pointsPerInch / mmPerInch;
    for (Plot* plot : plots) {
        QString heading = options.showsTitles ? plot->title() : QString();
        if (options.showsPanelLabels && plots.size() > 1) {
            heading.prepend(QString("(%1) ").arg(QChar(u'a' + static_cast<int>(panels_.size()))));
        }
        panels_.push_back(std::make_unique<FigurePanel>(*plot, font_, heading));
    }
    layOutPanels(std::min(options.columnCount, static_cast<int>(plots.size())));
    validateFigureOption("height in mm", sizeMm_.height(), figureHeightRangeMm);
    const double pixelCount = sizeMm_.width() * sizeMm_.height() * std::pow(options.dpi / mmPerInch, 2);
    if (pixelCount > maxFigurePixelCount) {
        throw Error(std::format("At {} dpi the figure has {:.0f} megapixels, but the limit is {:.0f}.", options.dpi,
                                std::ceil(pixelCount / 1e6), maxFigurePixelCount / 1e6));
    }
}

void FigurePage::layOutPanels(int columnCount) {
    const int line = QFontMetrics(font_).height();
    const int panelCount = static_cast<int>(panels_.size());
    const int rowCount = (panelCount + columnCount - 1) / columnCount;
    const int gap = line / 2;
    const int cellWidth = (qFloor(sizeMm_.width() * pixelsPerMm_) + gap) / columnCount - gap;
    const int fixedHeight = qFloor(sizeMm_.height() * pixelsPerMm_);
    const int maxTextHeight = fixedHeight > 0 ? std::min(10 * line, fixedHeight / rowCount * 3 / 10) : 10 * line;

    // A column shares its left and right margins, and a row its top and bottom margins. The labels depend on the
    // margins and the margins on the labels, so the margins only grow, until they suffice.
    std::vector<QMargins> columnMargins(columnCount);
    std::vector<QMargins> rowMargins(rowCount);
    for (int pass = 0; pass < maxPanelLayoutPassCount; ++pass) {
        const std::vector<QMargins> columns = columnMargins;
        const std::vector<QMargins> rows = rowMargins;
        int marginHeight = (rowCount - 1) * gap;
        for (const QMargins& margins : rows) {
            marginHeight += margins.top() + margins.bottom();
        }
        const int axesHeight = fixedHeight > 0 ? (fixedHeight - marginHeight) / rowCount
                                               : std::clamp(cellWidth * 2 / 5, 7 * line, 18 * line);
        for (int index = 0, top = 0; index < panelCount; ++index) {
            const int row = index / columnCount;
            const int column = index % columnCount;
            const QMargins margins(columns[column].left(), rows[row].top(), columns[column].right(),
                                   rows[row].bottom());
            if (std::min(axesHeight, cellWidth - margins.left() - margins.right()) < 2 * line) {
                throw Error("The panels do not fit. Increase the width or the height, or reduce the font size or the "
                            "number of panels or columns.");
            }
            const QRect cell(column * (cellWidth + gap), top, cellWidth, margins.top() + axesHeight + margins.bottom());
            const QMargins required = panels_[index]->layOut(cell, margins, maxTextHeight);
            columnMargins[column] = columnMargins[column] | QMargins(required.left(), 0, required.right(), 0);
            rowMargins[row] = rowMargins[row] | QMargins(0, required.top(), 0, required.bottom());
            top += column == columnCount - 1 ? cell.height() + gap : 0;
        }
        if (fixedHeight == 0) {
            sizeMm_.setHeight(std::ceil((marginHeight + rowCount * axesHeight) / pixelsPerMm_));
        }
        if (columnMargins == columns && rowMargins == rows) {
            break;
        }
    }
}

} // namespace sunder
