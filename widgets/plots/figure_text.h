#pragma once

#include <QFont>
#include <QRectF>
#include <QString>

class QPainter;

namespace sunder {

// Plain text in which the symbols λS and λN have subscripts. A symbol must be a whole word, and no
// markup is interpreted. Lines are separated by '\n'.

QSizeF measureFigureText(const QFont& font, const QString& text);

/// Draws `text` with the painter's font and pen, aligned in `box`. It is neither wrapped nor clipped.
void drawFigureText(QPainter& painter, const QRectF& box, Qt::Alignment alignment, const QString& text);

/// Wraps `text` at spaces into at most `maxLineCount` lines, and elides each line that is still wider than `width`.
QString fitFigureText(const QFont& font, const QString& text, double width, int maxLineCount = 1);

} // namespace sunder
