#include "widgets/plots/figure_panel.h"

#include "widgets/plots/canvas.h"
#include "widgets/plots/figure_text.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace sunder {
namespace {

/// The distance between a panel's text and the edge of its cell.
constexpr int panelPadding = 3;
constexpr int axisTitleGap = 2;

/// Gives access to QCPLayer::draw(). Hiding the other layers instead would also hide their items' children.
struct DrawableLayer : QCPLayer {
    using QCPLayer::draw;
};

/// Exported figures are black on white, regardless of the window's theme.
QPalette makeExportPalette() {
    QPalette exportPalette(Qt::white, Qt::white);
    exportPalette.setColor(QPalette::Text, Qt::black);
    exportPalette.setColor(QPalette::PlaceholderText, Qt::darkGray);
    return exportPalette;
}

} // namespace

FigurePanel::FigurePanel(Plot& plot, const QFont& font, QString heading)
    : plot_(plot), canvas_(plot.canvas()), signalBlocker_(plot), font_(font), headingFont_(font),
      heading_(std::move(heading)) {
    headingFont_.setBold(true);
    plot.prepareExport();
    canvas_.exportPixelRatio_ = 1;
    plot.applyStyle(makeExportPalette());
    canvas_.axisRect()->setAutoMargins(QCP::msNone);
    for (QCPAxis* axis : {canvas_.xAxis, canvas_.yAxis, canvas_.yAxis2}) {
        if (axis->visible()) {
            axes_.push_back({axis, axis->label(), axis->tickLabels()});
            axis->setLabel({});
            axis->setTickLabels(false);
        }
    }
}

FigurePanel::~FigurePanel() {
    for (const AxisState& state : axes_) {
        state.axis->setLabel(state.label);
        state.axis->setTickLabels(state.hasTickLabels);
    }
    canvas_.axisRect()->setAutoMargins(QCP::msAll);
    canvas_.exportPixelRatio_.reset();
    plot_.applyStyle(plot_.palette());
}

QRect FigurePanel::getAxesRect() const {
    return canvas_.axisRect()->rect();
}

QMargins FigurePanel::layOut(const QRect& cell, const QMargins& margins, int maxTextHeight) {
    canvas_.setViewport(cell);
    canvas_.axisRect()->setMargins(margins);
    canvas_.updateLayout();

    labels_.clear();
    for (const AxisState& state : axes_) {
        layOutAxis(state, cell, maxTextHeight);
    }
    canvas_.updateLayout(); // the tick marks and the grid must follow the tick counts that the labels chose
    const QRectF axes = getAxesRect();
    QRectF bounds = axes;
    for (const FigureLabel& label : labels_) {
        bounds |= label.computeBounds(font_);
    }

    const QRect textArea = cell.adjusted(panelPadding, panelPadding, -panelPadding, 0);
    headingLabel_ = {fitFigureText(headingFont_, heading_, textArea.width(), 3), textArea.topLeft(),
                     Qt::AlignLeft | Qt::AlignTop};
    const int headingHeight = qCeil(measureFigureText(headingFont_, headingLabel_.text).height());
    legendArea_ = {textArea.left(), textArea.top() + headingHeight, textArea.width(), maxTextHeight};
    const int legendHeight = canvas_.layOutLegend(legendArea_, font_, nullptr);
    const int topOverhang = std::max({qCeil(axes.top() - bounds.top()), canvas_.headroom_, panelPadding});
    return QMargins(qCeil(axes.left() - bounds.left()), headingHeight + legendHeight + topOverhang + 1,
                    qCeil(bounds.right() - axes.right()), qCeil(bounds.bottom() - axes.bottom())) +
           panelPadding;
}

QString FigurePanel::fitAxisTitle(const AxisState& state, double width) const {
    // The label of a described axis may be shortened for the screen.
    const auto found = canvas_.descriptions_.find(state.axis);
    const PlotAxis description = found == canvas_.descriptions_.end() ? PlotAxis{state.label} : found->second;
    const QString title = fitFigureText(font_, description.text(), width, 2);
    const bool isElided = title.simplified() != description.text().simplified();
    return isElided && !description.unit.isEmpty()
               ? fitFigureText(font_, description.label, width) + '\n' +
                     fitFigureText(font_, QString("(%1)").arg(description.unit), width)
               : title;
}

void FigurePanel::layOutAxis(const AxisState& state, const QRect& cell, int maxTextHeight) {
    const bool isHorizontal = state.axis->orientation() == Qt::Horizontal;
    const QRectF axes = getAxesRect();
    const double tickExtent = state.axis->offset() + state.axis->tickLengthOut();
    QRectF bounds = axes + QMarginsF(tickExtent, 0, tickExtent, tickExtent);
    for (const FigureLabel& label :
         layOutTickLabels(*state.axis, font_, isHorizontal ? maxTextHeight : 0.3 * cell.width())) {
        bounds |= label.computeBounds(font_);
        labels_.push_back(label);
    }
    // A title is centered on its axis, and may extend a little past both ends.
    const double overhang = QFontMetricsF(font_).height();
    const QString title = fitAxisTitle(state, (isHorizontal ? axes.width() : axes.height()) + overhang);
    if (title.isEmpty()) {
        return;
    }
    if (isHorizontal) {
        labels_.push_back({title, {axes.center().x(), bounds.bottom() + 1}, Qt::AlignHCenter | Qt::AlignTop});
    } else if (state.axis->axisType() == QCPAxis::atLeft) {
        labels_.push_back(
            {title, {bounds.left() - axisTitleGap, axes.center().y()}, Qt::AlignHCenter | Qt::AlignBottom, 90});
    } else {
        labels_.push_back(
            {title, {bounds.right() + axisTitleGap, axes.center().y()}, Qt::AlignHCenter | Qt::AlignTop, 90});
    }
}

void FigurePanel::paint(QCPPainter& painter, Part part, double pixelRatio) {
    canvas_.exportPixelRatio_ = pixelRatio;
    const int firstFrameLayer = canvas_.layer("axes")->index();
    for (int index = 0; index < canvas_.layerCount(); ++index) {
        if ((index >= firstFrameLayer) == (part == Part::Frame)) {
            std::invoke(&DrawableLayer::draw, canvas_.layer(index), &painter);
        }
    }
    if (part == Part::Frame) {
        canvas_.layOutLegend(legendArea_, font_, &painter);
        painter.setPen(QColor(Qt::black));
        painter.setFont(headingFont_);
        headingLabel_.draw(painter);
        painter.setFont(font_);
        for (const FigureLabel& label : labels_) {
            label.draw(painter);
        }
    }
}

} // namespace sunder
