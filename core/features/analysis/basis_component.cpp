#include "core/features/analysis/basis_component.h"

#include "core/features/analysis/reconstruction.h"
#include "core/model/arrays.h"
#include "core/nmf/factorization.h"

#include <limits>

namespace sunder {
namespace {

/// The fraction of each bin of its source's stem that `row` explains. The spectrum of an adaptive basis changes with
/// each frame and is not kept, so such a basis takes its fraction of the frame's activations from every bin.
Matrix computeStemFractions(const Model& model, const Matrix& H, Source source, int row,
                            const TaskContext& taskContext) {
    constexpr float minDenominator = std::numeric_limits<float>::min();
    const BasisLayout layout = model.getBasisLayout();
    const Matrix W = getFixedBases(model, source);
    const Matrix sourceH = H(layout.getRows(source), Eigen::all);
    const Eigen::RowVectorXf totals = sourceH.colwise().sum().cwiseMax(minDenominator);
    const Index column = row - layout.getRow(source, 0);
    if (column >= W.cols()) {
        return sourceH.row(column).cwiseQuotient(totals).replicate(W.rows(), 1);
    }
    const Matrix fixedH = sourceH.topRows(W.cols());
    const Eigen::RowVectorXf fixedFractions = fixedH.colwise().sum().cwiseQuotient(totals);
    const Matrix part = W.col(column) * fixedH.row(column).cwiseProduct(fixedFractions);
    return part.cwiseQuotient(reconstructSpectrogram(W, fixedH, taskContext).cwiseMax(minDenominator));
}

} // namespace

Track extractBasisComponent(const Snapshot& snapshot, int row, const TaskContext& taskContext) {
    const Model& model = *snapshot.model;
    const MixtureSpectra& spectra = *snapshot.spectra;
    const Index sampleCount = spectra.mixture->samples.size();
    const Matrix& H = snapshot.separation->estimate.activations;
    if (getMethod(model.settings.method).adaptiveNoiseRank == 0) {
        return extractComponent(spectra.spectrum, sampleCount, concatenateDictionaries(model), H, {&row, 1},
                                taskContext);
    }
    // W H lacks the adaptive bases' spectra, so the mask divides the mixture between the sources.
    const Source source = row < model.getBasisLayout().speechRank ? Source::Speech : Source::Noise;
    const Separation& separation = *snapshot.unlimitedSeparation;
    const Track& stem = source == Source::Speech ? separation.speech : separation.noise;
    return resynthesizeWithPhase(spectra.spectrum, sampleCount,
                                 stem.magnitudes.cwiseProduct(computeStemFractions(model, H, source, row, taskContext)),
                                 taskContext);
}

} // namespace sunder
