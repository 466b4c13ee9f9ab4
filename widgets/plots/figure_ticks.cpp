#include "widgets/plots/figure_ticks.h"

#include "widgets/plots/figure_text.h"

#include <qcustomplot.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace sunder {
namespace {

constexpr double tickLabelGap = 3;

using FigureLabels = std::vector<FigureLabel>;

FigureLabels generateTickLabels(const QCPAxis& axis) {
    QVector<double> ticks;
    QVector<QString> texts;
    axis.ticker()->generate(axis.range(), axis.parentPlot()->locale(), 'g', axis.numberPrecision(), ticks, nullptr,
                            &texts);
    const QRectF axes = axis.axisRect()->rect();
    const double distance = axis.offset() + axis.tickLengthOut() + tickLabelGap;
    FigureLabels labels;
    for (qsizetype index = 0; index < std::min(ticks.size(), texts.size()); ++index) {
        const double pixel = axis.coordToPixel(ticks[index]);
        if (axis.orientation() == Qt::Horizontal) {
            labels.push_back({texts[index], {pixel, axes.bottom() + distance - 2}, Qt::AlignHCenter | Qt::AlignTop});
        } else if (axis.axisType() == QCPAxis::atLeft) {
            labels.push_back({texts[index], {axes.left() - distance, pixel}, Qt::AlignRight | Qt::AlignVCenter});
        } else {
            labels.push_back({texts[index], {axes.right() + distance, pixel}, Qt::AlignLeft | Qt::AlignVCenter});
        }
    }
    return labels;
}

bool hasOverlappingLabels(const FigureLabels& labels, const QFont& font) {
    const double line = QFontMetricsF(font).height();
    const auto overlap = [&](const FigureLabel& a, const FigureLabel& b) {
        if (a.degrees != 0) { // rotated labels are parallel lines
            return std::abs(a.anchor.x() - b.anchor.x()) * std::sin(qDegreesToRadians(a.degrees)) < 0.9 * line;
        }
        return a.computeBounds(font).adjusted(-line / 3, 0, line / 3, 0).intersects(b.computeBounds(font));
    };
    return std::ranges::adjacent_find(labels, overlap) != labels.end();
}

/// Keeps every nth label, for the least n that leaves no overlap.
FigureLabels thinOutLabels(const FigureLabels& labels, const QFont& font) {
    FigureLabels kept = labels;
    for (int stride = 2; hasOverlappingLabels(kept, font); ++stride) {
        kept = labels | std::views::stride(stride) | std::ranges::to<FigureLabels>();
    }
    return kept;
}

FigureLabels layOutNumberLabels(QCPAxis& axis, const QFont& font) {
    const double line = QFontMetricsF(font).height();
    const double idealCount = axis.orientation() == Qt::Horizontal ? axis.axisRect()->width() / (4 * line)
                                                                   : axis.axisRect()->height() / (2.2 * line);
    FigureLabels labels;
    for (int count = std::clamp(static_cast<int>(idealCount), 3, 8); count >= 2; --count) {
        axis.ticker()->setTickCount(count);
        labels = generateTickLabels(axis);
        if (!hasOverlappingLabels(labels, font)) {
            break;
        }
    }
    return labels;
}

FigureLabels rotateNameLabels(FigureLabels labels, const QFont& font, double maxDepth, double leftEdge) {
    const double line = QFontMetricsF(font).height();
    const double spacing = labels.size() > 1 ? std::abs(labels[1].anchor.x() - labels[0].anchor.x()) : 2 * line;
    const bool isDiagonal = spacing >= 0.9 * std::numbers::sqrt2 * line + 0.1;
    for (FigureLabel& label : labels) {
        const double maxLength =
            isDiagonal ? std::numbers::sqrt2 * std::min(maxDepth, label.anchor.x() - leftEdge) - line : maxDepth;
        label = {fitFigureText(font, label.text, maxLength), label.anchor + QPointF(0, isDiagonal ? line / 3 : 2),
                 Qt::AlignRight | Qt::AlignVCenter, isDiagonal ? 45.0 : 90.0};
    }
    return labels;
}

FigureLabels layOutNameLabels(const QCPAxis& axis, const QFont& font, double maxDepth) {
    FigureLabels labels = generateTickLabels(axis);
    if (axis.orientation() == Qt::Vertical) {
        for (FigureLabel& label : labels) {
            label.text = fitFigureText(font, label.text, maxDepth);
        }
        return labels;
    }
    const double line = QFontMetricsF(font).height();
    const double spacing = labels.size() > 1 ? std::abs(labels[1].anchor.x() - labels[0].anchor.x())
                                             : static_cast<double>(axis.axisRect()->width());
    FigureLabels wrapped = labels;
    bool isElided = false;
    for (FigureLabel& label : wrapped) {
        const QString fitted = fitFigureText(font, label.text, spacing - line / 3 - 0.1, 3);
        isElided = isElided || fitted.simplified() != label.text.simplified();
        label.text = fitted;
    }
    return isElided ? rotateNameLabels(std::move(labels), font, maxDepth, axis.parentPlot()->viewport().left() + 2)
                    : wrapped;
}

} // namespace

QRectF FigureLabel::computeBounds(const QFont& font) const {
    QRectF box({}, measureFigureText(font, text));
    box.moveCenter({});
    if (!alignment.testFlag(Qt::AlignHCenter)) {
        box.moveLeft(alignment.testFlag(Qt::AlignRight) ? -box.width() : 0);
    }
    if (!alignment.testFlag(Qt::AlignVCenter)) {
        box.moveTop(alignment.testFlag(Qt::AlignBottom) ? -box.height() : 0);
    }
    return QTransform().translate(anchor.x(), anchor.y()).rotate(-degrees).mapRect(box);
}

void FigureLabel::draw(QPainter& painter) const {
    painter.save();
    painter.translate(anchor);
    painter.rotate(-degrees);
    drawFigureText(painter, QRectF(0, 0, 0, 0), alignment, text);
    painter.restore();
}

std::vector<FigureLabel> layOutTickLabels(QCPAxis& axis, const QFont& font, double maxDepth) {
    const bool hasNames = dynamic_cast<const QCPAxisTickerText*>(axis.ticker().data()) != nullptr;
    return thinOutLabels(hasNames ? layOutNameLabels(axis, font, maxDepth) : layOutNumberLabels(axis, font), font);
}

} // namespace sunder
