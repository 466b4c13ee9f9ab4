#include "widgets/plots/figure_export.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "widgets/plots/figure_page.h"
#include "widgets/plots/plot.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>
#include <qcustomplot.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace sunder {
namespace {

constexpr std::array figurePanelParts{FigurePanel::Part::Data, FigurePanel::Part::Frame};

/// All formats use the same modes, so that they have the same geometry.
void setUpFigurePainter(QCPPainter& painter) {
    if (!painter.isActive()) {
        throw Error("There is not enough memory to render the figure.");
    }
    painter.setModes(QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic | QCPPainter::pmVectorized);
    painter.setRenderHint(QPainter::LosslessImageRendering);
}

double computeFigurePixelRatio(const FigurePage& page, double dpi) {
    return dpi / mmPerInch / page.getPixelsPerMm();
}

void paintFigurePanels(const FigurePage& page, QCPPainter& painter, double pixelRatio) {
    for (const auto& panel : page.getPanels()) {
        for (const FigurePanel::Part part : figurePanelParts) {
            panel->paint(painter, part, pixelRatio);
        }
    }
}

QImage renderFigureImage(const FigurePage& page, double dpi) {
    QImage image((page.getSizeMm() * dpi / mmPerInch).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(Qt::white);
    {
        QCPPainter painter(&image);
        setUpFigurePainter(painter);
        const double pixelRatio = computeFigurePixelRatio(page, dpi);
        painter.scale(pixelRatio, pixelRatio);
        paintFigurePanels(page, painter, pixelRatio);
    }
    // Set the resolution last, because it would scale the fonts that have a point size.
    image.setDotsPerMeterX(qRound(dpi / mmPerInch * 1000));
    image.setDotsPerMeterY(qRound(dpi / mmPerInch * 1000));
    return image;
}

QByteArray renderFigurePng(const FigurePage& page, int dpi) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (!renderFigureImage(page, dpi).save(&buffer, "PNG")) {
        throw Error("The figure could not be encoded as PNG.");
    }
    return buffer.data();
}

/// Qt rounds the page size to whole points. The new entry has the old one's length, which keeps the offsets in the
/// cross-reference table valid.
void setPdfMediaBox(QByteArray& pdf, QSizeF sizePoints) {
    const QByteArray prefix = "/MediaBox [0 0 ";
    const qsizetype prefixIndex = pdf.lastIndexOf(prefix);
    const qsizetype start = prefixIndex + prefix.size();
    const qsizetype length = pdf.indexOf(']', start) - start;
    const QByteArray size =
        QByteArray::number(sizePoints.width(), 'f', 3) + ' ' + QByteArray::number(sizePoints.height(), 'f', 3);
    if (prefixIndex < 0 || size.size() > length) {
        throw Error("The page size could not be set in the PDF file.");
    }
    pdf.replace(start, length, size.leftJustified(length));
}

/// `screenDpi` makes the fonts that have a point size as large as on the screen.
QByteArray renderFigurePdf(const FigurePage& page, int dpi, int screenDpi) {
    const QSizeF sizePoints = page.getSizeMm() * pointsPerInch / mmPerInch;
    const QSize wholePoints(qCeil(sizePoints.width()), qCeil(sizePoints.height()));
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter writer(&buffer);
        writer.setCreator("Sunder");
        writer.setResolution(screenDpi);
        writer.setPageSize(QPageSize(wholePoints, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        QCPPainter painter(&writer);
        setUpFigurePainter(painter);
        // A PDF page's origin is at the bottom, so setPdfMediaBox() removes the excess from the top.
        painter.translate(0, (wholePoints.height() - sizePoints.height()) * screenDpi / pointsPerInch);
        const double scale = computeFigurePixelRatio(page, screenDpi);
        painter.scale(scale, scale);
        painter.fillRect(QRectF({}, page.getSizeMm() * page.getPixelsPerMm()), Qt::white);
        paintFigurePanels(page, painter, computeFigurePixelRatio(page, dpi));
    }
    QByteArray pdf = buffer.data();
    setPdfMediaBox(pdf, sizePoints);
    return pdf;
}

/// Returns the SVG elements that `paint` draws, without the root element.
QString renderSvgElements(QSizeF size, int screenDpi, const std::function<void(QCPPainter&)>& paint) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setResolution(screenDpi);
        generator.setSize(size.toSize());
        QCPPainter painter(&generator);
        setUpFigurePainter(painter);
        paint(painter);
    }
    const QString document = QString::fromUtf8(buffer.data());
    const qsizetype start = document.indexOf("<defs>");
    return document.mid(start, document.lastIndexOf("</svg>") - start);
}

/// QSvgGenerator ignores clipping and rounds the size to pixels, so it generates only the contents of each part.
QByteArray renderFigureSvg(const FigurePage& page, int dpi, int screenDpi) {
    const QSizeF size = page.getSizeMm() * page.getPixelsPerMm();
    QString svg = QString(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" version="1.1"
 width="%1mm" height="%2mm" viewBox="0 0 %3 %4">
<rect width="%3" height="%4" fill="#ffffff"/>
)")
                      .arg(page.getSizeMm().width())
                      .arg(page.getSizeMm().height())
                      .arg(size.width())
                      .arg(size.height());
    for (int index = 0; const auto& panel : page.getPanels()) {
        const auto renderPart = [&](FigurePanel::Part part) {
            return renderSvgElements(size, screenDpi, [&](QCPPainter& painter) {
                panel->paint(painter, part, computeFigurePixelRatio(page, dpi));
            });
        };
        const QRect axes = panel->getAxesRect();
        svg += QString(R"svg(<defs><clipPath id="axes%1"><rect x="%2" y="%3" width="%4" height="%5"/></clipPath></defs>
<g clip-path="url(#axes%1)">
)svg")
                   .arg(index++)
                   .arg(axes.x())
                   .arg(axes.y())
                   .arg(axes.width())
                   .arg(axes.height());
        svg += renderPart(FigurePanel::Part::Data) + "</g>\n";
        svg += renderPart(FigurePanel::Part::Frame);
    }
    // Qt writes the requested family, which may be an alias that only Qt knows. Quotes in text are escaped.
    const QString family = QFontInfo(page.getFont()).family().remove(QRegularExpression(R"([^\p{L}\p{N} _-])"));
    svg.replace(QRegularExpression(R"(font-family="[^"]*")"), QString(R"(font-family="'%1', sans-serif")").arg(family));
    svg.remove(QRegularExpression(R"([\x00-\x08\x0b\x0c\x0e-\x1f])")); // not allowed in XML
    return (svg + "</svg>\n").toUtf8();
}

} // namespace

std::string_view getFigureExtension(FigureFormat format) {
    return std::array{".pdf", ".svg", ".png"}[static_cast<std::size_t>(format)];
}

std::optional<FigureFormat> findFigureFormat(const std::filesystem::path& file) {
    for (const FigureFormat format : {FigureFormat::Pdf, FigureFormat::Svg, FigureFormat::Png}) {
        if (toLowerCase(file.extension().string()) == getFigureExtension(format)) {
            return format;
        }
    }
    return std::nullopt;
}

void exportFigure(const std::vector<Plot*>& plots, const FigureOptions& options, const std::filesystem::path& file,
                  IfExists ifExists) {
    const std::optional<FigureFormat> format = findFigureFormat(file);
    if (!format) {
        throw Error(file, "the file name must end in .pdf, .svg or .png");
    }
    AtomicFile output(file, ifExists);
    const FigurePage page(plots, options);
    const int screenDpi = plots.front()->logicalDpiY();
    const QByteArray bytes = format == FigureFormat::Pdf   ? renderFigurePdf(page, options.dpi, screenDpi)
                             : format == FigureFormat::Svg ? renderFigureSvg(page, options.dpi, screenDpi)
                                                           : renderFigurePng(page, options.dpi);
    output.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    output.commit();
}

FigurePreview renderFigurePreview(const std::vector<Plot*>& plots, const FigureOptions& options, QSize maxPixels) {
    const FigurePage page(plots, options);
    const QSizeF sizeMm = page.getSizeMm();
    const double pixelsPerMm = std::min(maxPixels.width() / sizeMm.width(), maxPixels.height() / sizeMm.height());
    return {renderFigureImage(page, pixelsPerMm * mmPerInch), sizeMm};
}

} // namespace sunder
