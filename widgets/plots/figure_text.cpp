#include "widgets/plots/figure_text.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <QPainter>
#include <QRegularExpression>

#include <algorithm>

namespace sunder {
namespace {

constexpr double subscriptSizeFraction = 0.72;
constexpr double subscriptDropFraction = 0.2; // of the ascent

/// Returns the width of `line`. Also draws it, with the baseline starting at `origin`, if `painter` is not null.
double layOutFigureLine(const QFont& font, const QString& line, QPainter* painter = nullptr, QPointF origin = {}) {
    static const QRegularExpression subscriptPattern(R"((?<![\p{L}\p{N}_])λ([SN])(?![\p{L}\p{N}_]))");
    double width = 0;
    const auto appendRun = [&](const QFont& runFont, const QString& text, double drop) {
        if (painter && !text.isEmpty()) {
            painter->setFont(runFont);
            painter->drawText(origin + QPointF(width, drop), text);
        }
        width += QFontMetricsF(runFont).horizontalAdvance(text);
    };
    qsizetype start = 0;
    for (auto matches = subscriptPattern.globalMatch(line); matches.hasNext();) {
        const QRegularExpressionMatch match = matches.next();
        QFont subscriptFont = font;
        subscriptFont.setPixelSize(std::max(1, qRound(subscriptSizeFraction * QFontInfo(font).pixelSize())));
        appendRun(font, line.mid(start, match.capturedStart(1) - start), 0);
        appendRun(subscriptFont, match.captured(1), subscriptDropFraction * QFontMetricsF(font).ascent());
        start = match.capturedEnd(1);
    }
    appendRun(font, line.mid(start), 0);
    return width;
}

/// Returns the offset of an item in a box that is `freeSpace` larger.
double computeAlignmentOffset(double freeSpace, bool isAtEnd, bool isCentered) {
    return isAtEnd ? freeSpace : (isCentered ? freeSpace / 2 : 0);
}

} // namespace

QSizeF measureFigureText(const QFont& font, const QString& text) {
    QSizeF size(0, 0);
    for (const QString& line : text.isEmpty() ? QStringList() : text.split('\n')) {
        size = {std::max(size.width(), layOutFigureLine(font, line)), size.height() + QFontMetricsF(font).height()};
    }
    return size;
}

void drawFigureText(QPainter& painter, const QRectF& box, Qt::Alignment alignment, const QString& text) {
    const QFont font = painter.font();
    const QFontMetricsF metrics(font);
    const QStringList lines = text.split('\n');
    double baseline = box.top() + metrics.ascent() +
                      computeAlignmentOffset(box.height() - static_cast<double>(lines.size()) * metrics.height(),
                                             alignment.testFlag(Qt::AlignBottom), alignment.testFlag(Qt::AlignVCenter));
    for (const QString& line : lines) {
        const double offset =
            computeAlignmentOffset(box.width() - layOutFigureLine(font, line), alignment.testFlag(Qt::AlignRight),
                                   alignment.testFlag(Qt::AlignHCenter));
        layOutFigureLine(font, line, &painter, {box.left() + offset, baseline});
        baseline += metrics.height();
    }
    painter.setFont(font);
}

QString fitFigureText(const QFont& font, const QString& text, double width, int maxLineCount) {
    QStringList lines;
    for (const QString& paragraph : text.split('\n')) {
        bool startsParagraph = true;
        for (const QString& word : paragraph.simplified().split(' ', Qt::SkipEmptyParts)) {
            if (lines.isEmpty() || (lines.size() < maxLineCount &&
                                    (startsParagraph || layOutFigureLine(font, lines.last() + ' ' + word) > width))) {
                lines << word;
            } else {
                lines.last() += ' ' + word;
            }
            startsParagraph = false;
        }
    }
    for (QString& line : lines) {
        if (layOutFigureLine(font, line) > width) {
            line = QFontMetricsF(font).elidedText(line, Qt::ElideRight, std::max(width, 0.0));
        }
    }
    return lines.join('\n');
}

} // namespace sunder
