#include "app/views/common/basis_heatmaps.h"

namespace sunder {

HeatmapData makeDictionaryHeatmap(MatrixPtr bases, int rateHz, const QString& columnLabel) {
    HeatmapData heatmap = makeSpectrogramHeatmap(std::move(bases), rateHz);
    heatmap.columns = {.label = columnLabel};
    heatmap.scale.decibelReference = 1;
    heatmap.scale.range = Extent{-60, 0};
    return heatmap;
}

HeatmapData makeCoherenceHeatmap(MatrixPtr coherence) {
    return {.values = std::move(coherence),
            .columns = {.label = Plot::tr("Speech basis")},
            .rows = {.label = Plot::tr("Noise basis")},
            .scale = {.label = Plot::tr("Cosine"), .range = Extent{0, 1}}};
}

} // namespace sunder
