#include "widgets/theme/color_map.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sunder {
namespace {

QList<QRgb> interpolateColorTable(const QList<QRgb>& anchors) {
    QList<QRgb> table(256);
    for (int level = 0; level < 256; ++level) {
        const double position = level / 255.0 * static_cast<double>(anchors.size() - 1);
        const auto lowerIndex = std::min(static_cast<qsizetype>(position), anchors.size() - 2);
        const auto interpolateChannel = [&](int (*channel)(QRgb)) {
            return qRound(
                std::lerp(channel(anchors[lowerIndex]), channel(anchors[lowerIndex + 1]), position - lowerIndex));
        };
        table[level] = qRgb(interpolateChannel(qRed), interpolateChannel(qGreen), interpolateChannel(qBlue));
    }
    return table;
}

} // namespace

// Evenly spaced samples of magma and viridis (Smith and van der Walt, CC0) and of ColorBrewer's RdBu (Brewer).
const QList<QRgb>& getColorTable(ColorMap map) {
    static const std::array tables{interpolateColorTable({0x000004, 0x140e36, 0x3b0f70, 0x641a80, 0x8c2981, 0xb73779,
                                                          0xde4968, 0xf7705c, 0xfe9f6d, 0xfecf92, 0xfcfdbf}),
                                   interpolateColorTable({0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                                          0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725}),
                                   interpolateColorTable({0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7,
                                                          0xf4a582, 0xd6604d, 0xb2182b})};
    return tables[static_cast<std::size_t>(map)];
}

QColor sampleColorMap(ColorMap map, double fraction) {
    return {getColorTable(map)[fraction > 0 ? qRound(255 * std::min(fraction, 1.0)) : 0]};
}

QColor getContrastingTextColor(const QColor& background) {
    const auto linearize = [](float channel) { return std::pow(channel, 2.2F); };
    const float luminance = 0.2126F * linearize(background.redF()) + 0.7152F * linearize(background.greenF()) +
                            0.0722F * linearize(background.blueF());
    // At this luminance the WCAG contrast ratios against black and white are equal.
    return luminance > 0.179F ? Qt::black : Qt::white;
}

} // namespace sunder
