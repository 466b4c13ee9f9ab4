#include "tests/support/test_registry.h"
#include "widgets/theme/theme.h"

#include <QApplication>
#include <QTest>

#include <algorithm>
#include <cmath>

using namespace sunder;

class ThemeTest : public QObject {
    Q_OBJECT

    /// The contrast ratio as WCAG defines it.
    static double computeContrastRatio(const QColor& a, const QColor& b) {
        const auto computeLuminance = [](const QColor& color) {
            const auto linearize = [](double c) {
                return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
            };
            return 0.2126 * linearize(color.redF()) + 0.7152 * linearize(color.greenF()) +
                   0.0722 * linearize(color.blueF());
        };
        return (std::max(computeLuminance(a), computeLuminance(b)) + 0.05) /
               (std::min(computeLuminance(a), computeLuminance(b)) + 0.05);
    }

private Q_SLOTS:
    void cleanup() { applyTheme(Theme::Light); }

    void seriesColorsAreDistinct() {
        for (int first = 0; first < 18; ++first) {
            for (int second = 0; second < first; ++second) {
                for (const auto variant : {&ThemedColor::light, &ThemedColor::dark}) {
                    const QColor a = getSeriesColor(first).*variant;
                    const QColor b = getSeriesColor(second).*variant;
                    QVERIFY2(std::hypot(a.red() - b.red(), a.green() - b.green(), a.blue() - b.blue()) > 35,
                             qPrintable(a.name() + ' ' + b.name()));
                }
            }
        }
    }

    void colorRolesHaveSufficientContrastInBothThemes() {
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            applyTheme(theme);
            const QPalette palette = QApplication::palette();
            QCOMPARE(isDark(palette), theme == Theme::Dark);
            for (int role = 0; role <= static_cast<int>(ColorRole::Secondary); ++role) {
                const QColor color = getThemedColor(static_cast<ColorRole>(role)).resolve(palette);
                QVERIFY2(computeContrastRatio(color, palette.color(QPalette::Base)) >= 4.5, qPrintable(color.name()));
            }
        }
    }
};

SUNDER_REGISTER_TEST(ThemeTest)
#include "theme_test.moc"
