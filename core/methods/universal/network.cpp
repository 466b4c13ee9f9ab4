#include "core/methods/universal/network.h"

#include "core/methods/learning/layers.h"
#include "core/nmf/kernels/elementwise.h"

namespace sunder::universal {
namespace {

using learning::applyConvolution;
using learning::applyTimeFilter;

/// Muting bases can empty the reconstruction, and the mask network has not seen contrasts beyond this.
constexpr float maxReconstructionContrast = 4;

/// The logit z enters the mask network as z / (logitScale + |z| / 2), which lies between -2 and 2.
constexpr float logitScale = 3;

/// Returns 2 log(S / N), and fills the mask inputs that depend on the sources.
SequencePtr compareSources(Tape& tape, const Features& features, const Sources& sources) {
    SequencePtr logits = tape.makeSequence(bandCount);
    const SequencePtr inputs = features.maskInputs;
    tape.forEachTile([&](Index tile) {
        for (Index band = 0; band < bandCount; ++band) {
            const auto S = sources.S->getTile(tile).row(band);
            const auto N = sources.N->getTile(tile).row(band);
            auto logs = inputs->getTile(tile).middleRows<2>(band * MaskInputCount + ReconstructionContrast);
            logs.row(0) = features.X->getTile(tile).row(band) / (S + N);
            logs.row(1) = S / N;
            kernels::computeLogarithms(logs.data(), logs.size(), logs.data());
            auto logit = logits->getTile(tile).row(band);
            logit = 2 * logs.row(1);
            logs.row(0) = (0.5F * logs.row(0)).min(maxReconstructionContrast);
            logs.row(1) = logit / (logitScale + 0.5F * logit.abs());
        }
    });
    tape.record([=](Index tile) {
        for (Index band = 0; band < bandCount; ++band) {
            const auto S = sources.S->getTile(tile).row(band);
            const auto N = sources.N->getTile(tile).row(band);
            const Index row = band * MaskInputCount + ReconstructionContrast;
            const auto gradientInputs = inputs->getGradient(tile).middleRows<2>(row);
            const FrameValues gradientLogRatio =
                2 * (logits->getGradient(tile).row(band) +
                     gradientInputs.row(1) * logitScale /
                         (logitScale + 0.5F * logits->getTile(tile).row(band).abs()).square());
            // 1 below the limit and 0 at it, without a branch.
            const FrameValues isBelowLimit =
                (1e9F * (maxReconstructionContrast - inputs->getTile(tile).row(row))).min(1);
            const FrameValues gradientSum = -0.5F * isBelowLimit * gradientInputs.row(0) / (S + N);
            sources.S->getGradient(tile).row(band) += gradientSum + gradientLogRatio / S;
            sources.N->getGradient(tile).row(band) += gradientSum - gradientLogRatio / N;
        }
    });
    return logits;
}

} // namespace

SequencePtr inferActivations(Tape& tape, const Features& features) {
    const AdaptiveBases bases = makeAdaptiveBases(tape, features, "analysis_gains");
    SequencePtr logH = makeInitialLogActivations(tape);
    SequencePtr state;
    for (Index i = 0; i < std::ssize(priorDilations); ++i) {
        const auto formatName = [i](std::string_view part) { return formatArrayName("prior", i, part); };
        logH = updateLogActivations(tape, features.X, bases, logH, i);
        SequencePtr hidden = applyConvolution(tape, {formatName("input")}, compressActivations(tape, logH), state);
        hidden = applyTimeFilter(
            tape, {.name = formatName("filter"), .dilation = priorDilations[i], .rectifiesInput = true}, hidden);
        state = applyConvolution(tape, {formatName("mix")}, hidden, state);
        logH = applyConvolution(tape, {formatName("output")}, state, logH);
    }
    return computeActivations(tape, logH);
}

SequencePtr computeMaskLogits(Tape& tape, const Features& features, const SequencePtr& H) {
    const SequencePtr logits = compareSources(
        tape, features, synthesizeSources(tape, makeAdaptiveBases(tape, features, "synthesis_gains"), H));
    SequencePtr state = applyConvolution(tape, {"mask_input", patchCount}, features.maskInputs);
    for (Index i = 0; i < std::ssize(maskDilations); ++i) {
        const SequencePtr hidden = applyTimeFilter(tape,
                                                   {.name = formatArrayName("mask", i, "filter"),
                                                    .dilation = maskDilations[i],
                                                    .outputMarginRows = maskChannelCount},
                                                   state);
        state = applyConvolution(tape, {formatArrayName("mask", i, "mix"), patchCount}, hidden, state);
    }
    return applyConvolution(tape, {"mask_output", patchCount}, state, logits);
}

} // namespace sunder::universal
