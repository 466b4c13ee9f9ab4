#pragma once

#include "core/features/lessons/formula.h"

#include <QPainterPath>
#include <QPalette>

namespace sunder {

/// A typeset formula as glyph outlines, with its baseline at y = 0 and its left edge at x = 0.
struct FormulaLayout {
    QPainterPath glyphs;
    QPainterPath highlights; ///< the boxes behind highlighted terms
    double width = 0;
    double ascent = 0;
    double descent = 0;

    void paint(QPainter& painter, QPointF origin, const QPalette& palette) const;
};

/// `em` is the font size in pixels.
FormulaLayout typesetFormula(const Formula& formula, double em);

/// The background color of a highlighted term and of its matrix.
QColor getHighlightColor(const QPalette& palette);

} // namespace sunder
