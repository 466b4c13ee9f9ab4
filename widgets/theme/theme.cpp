#include "widgets/theme/theme.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

#include <array>
#include <utility>

namespace sunder {
namespace {

ThemedColor makeThemedColor(QRgb light, QRgb dark) {
    return {.light = QColor(light), .dark = QColor(dark)};
}

/// Adds a light outline to check boxes and radio buttons. Fusion's own outline is darker than the window, so it is
/// invisible with a dark palette.
class OutlinedFusion : public QProxyStyle {
public:
    OutlinedFusion() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool isRadio = element == PE_IndicatorRadioButton;
        if ((isRadio || element == PE_IndicatorCheckBox) && isDark(option->palette)) {
            const QRectF frame = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
            const double radius = isRadio ? frame.width() / 2 : 0;
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(frame, radius, radius);
            painter->restore();
        }
    }
};

QPalette makeThemePalette(bool dark) {
    const auto selectColor = [dark](QRgb onLight, QRgb onDark) { return QColor(dark ? onDark : onLight); };
    QPalette palette(selectColor(0xf7f8fa, 0x383d45), selectColor(0xf1f2f5, 0x26292f));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, selectColor(0x1b1e24, 0xe8eaee));
        palette.setColor(QPalette::Disabled, role, selectColor(0x8d939c, 0x7b828c));
    }
    palette.setColor(QPalette::Base, selectColor(0xffffff, 0x1a1c21));
    palette.setColor(QPalette::Disabled, QPalette::Base, palette.color(QPalette::Window));
    palette.setColor(QPalette::AlternateBase, selectColor(0xf4f6f9, 0x22252b));
    palette.setColor(QPalette::ToolTipBase, selectColor(0xffffff, 0x383d45));
    palette.setColor(QPalette::PlaceholderText, selectColor(0x646b76, 0x9aa1ac));
    palette.setColor(QPalette::Mid, selectColor(0xc6cad1, 0x4b515b));
    palette.setColor(QPalette::Highlight, selectColor(0x2563c9, 0x3574d6));
    palette.setColor(QPalette::Disabled, QPalette::Highlight, selectColor(0xa9aeb6, 0x565c66));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, selectColor(0x1c56b4, 0x86b7ff));
    palette.setColor(QPalette::LinkVisited, selectColor(0x6b3fb0, 0xc3a6f5));
    return palette;
}

} // namespace

void applyTheme(Theme theme) {
    static const bool desktopIsDark = isDark(QApplication::palette());
    if (dynamic_cast<OutlinedFusion*>(QApplication::style()) == nullptr) {
        QApplication::setStyle(new OutlinedFusion);
    }
    const QPalette palette = makeThemePalette(theme == Theme::System ? desktopIsDark : theme == Theme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

bool isDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

// Speech and noise are blue and orange, which are distinguishable with all common color vision deficiencies.
ThemedColor getThemedColor(ColorRole role) {
    switch (role) {
    case ColorRole::Speech:
        return makeThemedColor(0x0b6bb8, 0x5cb3f5);
    case ColorRole::Noise:
        return makeThemedColor(0xbf5300, 0xffa04d);
    case ColorRole::Mixture:
        return makeThemedColor(0x596270, 0xaab2bf);
    case ColorRole::Reference:
    case ColorRole::Good:
        return makeThemedColor(0x187a3c, 0x62d08a);
    case ColorRole::Current:
        return makeThemedColor(0x14161a, 0xffffff);
    case ColorRole::Warning:
        return makeThemedColor(0x8f6200, 0xf2c94c);
    case ColorRole::Error:
        return makeThemedColor(0xc1272d, 0xff8585);
    case ColorRole::Secondary:
        return makeThemedColor(0x646b76, 0x9aa1ac);
    case ColorRole::SelfError:
        return makeThemedColor(0x0d8585, 0x4fd1c9);
    case ColorRole::CrossError:
        return makeThemedColor(0xc42f79, 0xf780b8);
    }
    std::unreachable();
}

ThemedColor getThemedColor(Source source) {
    return getThemedColor(source == Source::Speech ? ColorRole::Speech : ColorRole::Noise);
}

ThemedColor getThemedColor(Method method) {
    return getSeriesColor(static_cast<int>(method));
}

ThemedColor getSeriesColor(int index) {
    static const std::array colors{
        makeThemedColor(0x0d8585, 0x4fd1c9), makeThemedColor(0x8c7a12, 0xd6c55a), makeThemedColor(0x7445c4, 0xb596f7),
        makeThemedColor(0xc42f79, 0xf780b8), makeThemedColor(0x558b12, 0xa3d962), makeThemedColor(0x8a5233, 0xd4a07e),
        makeThemedColor(0x303f9f, 0x80c8ff), makeThemedColor(0x37474f, 0xcfd8dc), makeThemedColor(0xe02020, 0xff4d4d),
        makeThemedColor(0xf28e00, 0xff9500), makeThemedColor(0x3fa7f0, 0x1f8fff), makeThemedColor(0xf48fd0, 0xe040fb),
        makeThemedColor(0xd4c800, 0xfff200), makeThemedColor(0x7a0f2b, 0xb0485f), makeThemedColor(0x3fcf8f, 0x00a86b),
        makeThemedColor(0xa596f0, 0x7a5cff), makeThemedColor(0x0b4d14, 0x2f7f8f), makeThemedColor(0xe8a880, 0x9c7a1e)};
    return colors[static_cast<std::size_t>(index) % colors.size()];
}

} // namespace sunder
