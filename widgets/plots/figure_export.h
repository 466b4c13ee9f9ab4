#pragma once

#include "core/io/files.h"

#include <QImage>
#include <QSizeF>

#include <optional>
#include <vector>

namespace sunder {

// These functions paint the plots, so call them on the GUI thread. They throw Error if a plot refuses the export, an
// option is out of range, or the panels do not fit.

class Plot;

inline constexpr double mmPerInch = 25.4;
inline constexpr double pointsPerInch = 72;

struct FigureOptionRange {
    int min = 0;
    int max = 0;
};

inline constexpr FigureOptionRange figureWidthRangeMm{30, 500};
inline constexpr FigureOptionRange figureHeightRangeMm{0, 1000};
inline constexpr FigureOptionRange figureFontSizeRangePoints{5, 24};
inline constexpr FigureOptionRange figureDpiRange{72, 1200};
inline constexpr FigureOptionRange figurePanelCountRange{1, 26};
inline constexpr double maxFigurePixelCount = 64e6;

struct FigureOptions {
    double widthMm = 88;
    double heightMm = 0; ///< 0 derives it from the width and the panels
    double fontSizePoints = 8;
    int dpi = 300; ///< of a PNG file, and of the heatmaps in PDF and SVG files
    int columnCount = 1;
    bool showsTitles = true;
    bool showsPanelLabels = true; ///< (a), (b), ...; a single panel has none
};

enum class FigureFormat { Pdf, Svg, Png };

/// Returns the extension with its dot, such as ".pdf".
std::string_view getFigureExtension(FigureFormat format);

/// Returns the format that the extension of `file` names, in any letter case.
std::optional<FigureFormat> findFigureFormat(const std::filesystem::path& file);

/// Atomically writes a figure with one panel for each of the distinct `plots`, in the format that `file` names.
void exportFigure(const std::vector<Plot*>& plots, const FigureOptions& options, const std::filesystem::path& file,
                  IfExists ifExists);

struct FigurePreview {
    QImage image;
    QSizeF sizeMm;
};

/// Renders the same page as exportFigure(), at the resolution at which it fits `maxPixels`.
FigurePreview renderFigurePreview(const std::vector<Plot*>& plots, const FigureOptions& options, QSize maxPixels);

} // namespace sunder
