#include "app/views/learn/typeset.h"

#include "widgets/text.h"
#include "widgets/theme/theme.h"

#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>

namespace sunder {
namespace {

using Kind = Formula::Kind;

// In ems.
constexpr double axisHeight = 0.31;
constexpr double ruleThickness = 0.055;

struct MathStyle {
    double em = 0;
    bool bold = false;
    bool script = false;

    [[nodiscard]] MathStyle toScriptStyle() const { return {em * (script ? 0.85 : 0.72), bold, true}; }
};

FormulaLayout layOutFormula(const Formula& formula, MathStyle style);

void placeBox(FormulaLayout& box, const FormulaLayout& child, QPointF position) {
    box.glyphs.addPath(child.glyphs.translated(position));
    box.highlights.addPath(child.highlights.translated(position));
    box.width = std::max(box.width, position.x() + child.width);
    box.ascent = std::max(box.ascent, child.ascent - position.y());
    box.descent = std::max(box.descent, child.descent + position.y());
}

void appendBox(FormulaLayout& box, const FormulaLayout& child) {
    placeBox(box, child, {box.width, 0});
}

FormulaLayout makeOutlineBox(const QPainterPath& outline, double width) {
    const QRectF bounds = outline.boundingRect();
    return {.glyphs = outline, .width = width, .ascent = -bounds.top(), .descent = bounds.bottom()};
}

FormulaLayout layOutText(const std::string& text, MathStyle style, bool italic) {
    // Glyph outlines are extracted at one large size and scaled, so that their shape is independent of the font size.
    constexpr int referenceSize = 100;
    QFont font("DejaVu Serif");
    font.setStyleHint(QFont::Serif);
    font.setHintingPreference(QFont::PreferNoHinting);
    font.setPixelSize(referenceSize);
    font.setItalic(italic && !style.bold);
    font.setBold(style.bold);
    QPainterPath outline;
    outline.addText(0, 0, font, toQString(text));
    const double advance =
        std::max(QFontMetricsF(font).horizontalAdvance(toQString(text)), outline.boundingRect().right());
    const double scale = style.em / referenceSize;
    return makeOutlineBox(QTransform::fromScale(scale, scale).map(outline), advance * scale);
}

FormulaLayout padBox(const FormulaLayout& child, double padding) {
    FormulaLayout box;
    placeBox(box, child, {padding, 0});
    box.width += padding;
    return box;
}

/// Scales `glyph` to `height`, and centers it on the math axis (the height of fraction bars).
FormulaLayout scaleToHeight(const FormulaLayout& glyph, double height, double horizontalScale, MathStyle style) {
    const double scale = height / (glyph.ascent + glyph.descent);
    const double shift = scale * (glyph.ascent - glyph.descent) / 2 - axisHeight * style.em;
    return makeOutlineBox(QTransform(horizontalScale, 0, 0, scale, 0, shift).map(glyph.glyphs),
                          glyph.width * horizontalScale);
}

FormulaLayout strokePolyline(const QPolygonF& line, MathStyle style) {
    QPainterPath path;
    path.addPolygon(line);
    QPainterPathStroker stroker;
    stroker.setWidth(std::max(1.0, ruleThickness * style.em));
    stroker.setCapStyle(Qt::FlatCap);
    return makeOutlineBox(stroker.createStroke(path), line.boundingRect().right());
}

/// Whether `formula` is a function name such as log, with or without a subscript.
bool isFunctionName(const Formula& formula) {
    const Formula& base = formula.kind == Kind::Scripts ? formula.children[0] : formula;
    return base.kind == Kind::Upright &&
           QStringList{"log", "exp", "min", "max", "sin", "cos"}.contains(toQString(base.text));
}

FormulaLayout layOutRow(const Formula& formula, MathStyle style) {
    FormulaLayout box;
    for (bool afterOperand = false; const Formula& child : formula.children) {
        // An operator with no left operand, as in -1, is unary and gets no spacing.
        const bool spaced = child.kind == Kind::Operator && afterOperand && !style.script;
        appendBox(box, padBox(layOutFormula(child, style), (spaced                  ? 0.22
                                                            : isFunctionName(child) ? 0.14
                                                                                    : 0) *
                                                               style.em));
        afterOperand = child.kind != Kind::Operator && child.text != "(";
    }
    return box;
}

FormulaLayout layOutFraction(const Formula& formula, MathStyle style) {
    const FormulaLayout numerator = layOutFormula(formula.children[0], style);
    const FormulaLayout denominator = layOutFormula(formula.children[1], style);
    const double width = std::max(numerator.width, denominator.width) + 0.2 * style.em;
    const double bar = -axisHeight * style.em;
    const double gap = 0.24 * style.em;
    FormulaLayout box = strokePolyline({QPointF(0, bar), QPointF(width, bar)}, style);
    placeBox(box, numerator, {(width - numerator.width) / 2, bar - gap - std::max(numerator.descent, 0.05 * style.em)});
    placeBox(box, denominator,
             {(width - denominator.width) / 2, bar + gap + std::max(denominator.ascent, 0.7 * style.em)});
    return padBox(box, 0.12 * style.em);
}

FormulaLayout layOutScripts(const Formula& formula, MathStyle style) {
    FormulaLayout box = layOutFormula(formula.children[0], style);
    const FormulaLayout subscript = layOutFormula(formula.children[1], style.toScriptStyle());
    const FormulaLayout superscript = layOutFormula(formula.children[2], style.toScriptStyle());
    const bool hasBothScripts = subscript.width > 0 && superscript.width > 0;
    const QPointF subscriptPosition(box.width, std::max((hasBothScripts ? 0.3 : 0.2) * style.em, box.descent));
    const QPointF superscriptPosition(box.width + 0.04 * style.em,
                                      -std::max(0.44 * style.em, box.ascent - 0.35 * style.em));
    if (subscript.width > 0) {
        placeBox(box, subscript, subscriptPosition);
    }
    if (superscript.width > 0) {
        placeBox(box, superscript, superscriptPosition);
    }
    box.width += 0.06 * style.em;
    return box;
}

FormulaLayout layOutFenced(const Formula& formula, MathStyle style) {
    const FormulaLayout body = layOutFormula(formula.children[1], style);
    const double axis = axisHeight * style.em;
    const double height = std::max(style.em, 2.1 * std::max(body.ascent - axis, body.descent + axis));
    const double horizontalScale = std::min(1.3, std::sqrt(height / style.em));
    FormulaLayout box = scaleToHeight(layOutFormula(formula.children[0], style), height, horizontalScale, style);
    appendBox(box, body);
    appendBox(box, scaleToHeight(layOutFormula(formula.children[2], style), height, horizontalScale, style));
    return box;
}

FormulaLayout layOutDecorated(const Formula& formula, MathStyle style) {
    const FormulaLayout body = layOutFormula(formula.children[0], style);
    const double em = style.em;
    const double top = -body.ascent - 0.14 * em;
    FormulaLayout box;
    if (formula.kind == Kind::Root) {
        box = strokePolyline({QPointF(0.05 * em, -0.25 * em), QPointF(0.2 * em, -0.35 * em),
                              QPointF(0.38 * em, body.descent), QPointF(0.62 * em, top),
                              QPointF(0.8 * em + body.width, top)},
                             style);
        placeBox(box, body, {0.7 * em, 0});
    } else if (formula.kind == Kind::Hat) {
        const QPointF peak(body.width / 2 + 0.08 * em, top - 0.12 * em);
        box = strokePolyline({peak + QPointF(-0.18, 0.15) * em, peak, peak + QPointF(0.18, 0.15) * em}, style);
        placeBox(box, body, {});
    } else {
        box = padBox(body, 0.14 * em);
        box.ascent += 0.12 * em;
        box.descent += 0.12 * em;
        box.highlights.addRoundedRect(0, -box.ascent, box.width, box.ascent + box.descent, 0.2 * em, 0.2 * em);
    }
    return box;
}

FormulaLayout layOutFormula(const Formula& formula, MathStyle style) {
    switch (formula.kind) {
    case Kind::Row:
        return layOutRow(formula, style);
    case Kind::Variable:
    case Kind::Upright:
    case Kind::Operator:
        return layOutText(formula.text, style, formula.kind == Kind::Variable);
    case Kind::LargeOperator:
        return scaleToHeight(layOutText(formula.text, style, false), 1.35 * style.em, 1.4, style);
    case Kind::Fraction:
        return layOutFraction(formula, style);
    case Kind::Scripts:
        return layOutScripts(formula, style);
    case Kind::Fenced:
        return layOutFenced(formula, style);
    case Kind::Bold:
        return layOutFormula(formula.children[0], {style.em, true, style.script});
    default:
        return layOutDecorated(formula, style);
    }
}

} // namespace

void FormulaLayout::paint(QPainter& painter, QPointF origin, const QPalette& palette) const {
    QPainterPath outlines = glyphs.translated(origin);
    outlines.setFillRule(Qt::WindingFill);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(highlights.translated(origin), getHighlightColor(palette));
    painter.fillPath(outlines, palette.color(QPalette::Text));
}

FormulaLayout typesetFormula(const Formula& formula, double em) {
    return layOutFormula(formula, {.em = em});
}

QColor getHighlightColor(const QPalette& palette) {
    return isDark(palette) ? QColor(0x6b5410) : QColor(0xffe9a3);
}

} // namespace sunder
