#pragma once

#include <QFont>
#include <QPointF>
#include <QRectF>
#include <QString>

#include <vector>

class QCPAxis;
class QPainter;

namespace sunder {

/// A text of a figure, in logical pixels.
struct FigureLabel {
    QString text;
    QPointF anchor;
    Qt::Alignment alignment; ///< the point of the unrotated text that lies on `anchor`
    double degrees = 0;      ///< counterclockwise, around `anchor`

    [[nodiscard]] QRectF computeBounds(const QFont& font) const;

    /// Uses the painter's font and pen.
    void draw(QPainter& painter) const;
};

/// Sets the tick count of `axis`, which must be laid out, and returns tick labels that do not overlap. Names are
/// wrapped, rotated or elided to extend at most `maxDepth` from the axis, and not past the left of the viewport.
std::vector<FigureLabel> layOutTickLabels(QCPAxis& axis, const QFont& font, double maxDepth);

} // namespace sunder
