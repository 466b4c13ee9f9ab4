#include "core/methods/learning/layers.h"

#include "core/nmf/kernels/time_filter.h"

namespace sunder::learning {
namespace {

/// Calls `getTile` for the tiles around `index` that exist.
kernels::TileNeighborhood findNeighborhood(const Tape& tape, Index index, const auto& getTile) {
    return {index > 0 ? getTile(index - 1) : nullptr, getTile(index),
            index + 1 < tape.tileCount() ? getTile(index + 1) : nullptr};
}

kernels::TileNeighborhood findValueTiles(const Tape& tape, Index index, Sequence& sequence) {
    return findNeighborhood(tape, index, [&](Index tile) { return sequence.getTile(tile).data(); });
}

} // namespace

SequencePtr applyConvolution(Tape& tape, const Convolution& convolution, const SequencePtr& input,
                             const SequencePtr& addend) {
    const PackedPair& packed = tape.getWeights().matrices.at(convolution.name);
    const std::string biasName = convolution.name + "_bias";
    const RowMatrix* bias = tape.getWeights().arrays.contains(biasName) ? &tape.getArray(biasName) : nullptr;
    const Index channelCount = packed.matrix.rows;
    const Index windowRows = packed.matrix.columns;
    const Index positionCount = convolution.positionCount;
    const auto getWindowOffset = [windowRows, step = input->rows() / positionCount](Index position) {
        return (position * step - (windowRows - step) / 2) * tileFrames;
    };

    SequencePtr output = tape.makeSequence(positionCount * channelCount, convolution.outputMarginRows);
    tape.forEachTile([&](Index tile) {
        for (Index position = 0; position < positionCount; ++position) {
            const Index offset = position * channelCount * tileFrames;
            kernels::multiplyAdd(packed.matrix, input->getTile(tile).data() + getWindowOffset(position),
                                 {.rowBiases = bias != nullptr ? bias->row(position % bias->rows()).data() : nullptr,
                                  .tile = addend ? addend->getTile(tile).data() + offset : nullptr},
                                 output->getTile(tile).data() + offset);
        }
    });
    if (!tape.isRecording()) {
        return output;
    }

    // The kernel transposes its right operand, so the narrower of the two goes there.
    const auto transposedGradient = std::make_shared<OuterProductAccumulator>(windowRows, channelCount);
    RowMatrix* biasGradient = bias != nullptr ? &tape.getGradient(biasName) : nullptr;
    const auto backpropagateTile = [=, &packed](Index tile) {
        for (Index position = 0; position < positionCount; ++position) {
            const auto gradient = output->getGradient(tile).middleRows(position * channelCount, channelCount);
            float* windowGradient = input->getGradient(tile).data() + getWindowOffset(position);
            kernels::multiplyAdd(packed.transposed, gradient.data(), {.tile = windowGradient}, windowGradient);
            kernels::accumulateOuterProduct({input->getTile(tile).data() + getWindowOffset(position), windowRows},
                                            {gradient.data(), channelCount}, false, transposedGradient->data());
            if (biasGradient != nullptr) {
                biasGradient->row(position % biasGradient->rows()) += gradient.rowwise().sum().matrix().transpose();
            }
        }
    };
    tape.record(backpropagateTile, [=, &gradient = tape.getGradient(convolution.name)] {
        gradient += transposedGradient->topRows(windowRows).transpose();
        if (addend) {
            addend->takeGradient(*output);
        }
    });
    return output;
}

SequencePtr applyTimeFilter(Tape& tape, const TimeFilter& filter, const SequencePtr& input) {
    const RowMatrix& coefficients = tape.getArray(filter.name);
    const kernels::TimeFilter operands{coefficients.data(), coefficients.rows(), input->rows(), filter.dilation,
                                       filter.rectifiesInput};
    SequencePtr output = tape.makeSequence(input->rows(), filter.outputMarginRows);
    tape.forEachTile([&](Index tile) {
        kernels::applyTimeFilter(operands, findValueTiles(tape, tile, *input),
                                 findNeighborhood(tape, tile, [&](Index i) { return tape.getFrameWeights(i); }),
                                 output->getTile(tile).data());
    });
    if (!tape.isRecording()) {
        return output;
    }

    const auto partialSums = std::make_shared<Matrix>(Matrix::Zero(kernels::maxLaneCount, coefficients.size()));
    const auto backpropagateTile = [=, &tape](Index tile) {
        kernels::backpropagateTimeFilter(
            operands,
            {.input = input->getTile(tile).data(),
             .frameWeights = tape.getFrameWeights(tile),
             .output = findValueTiles(tape, tile, *output),
             .outputGradient = findNeighborhood(tape, tile, [&](Index i) { return output->getGradient(i).data(); }),
             .inputGradient = input->getGradient(tile).data(),
             .coefficientGradients = partialSums->data()});
    };
    tape.record(backpropagateTile, [partialSums, &gradient = tape.getGradient(filter.name)] {
        RowVector::Map(gradient.data(), gradient.size()) += partialSums->colwise().sum();
    });
    return output;
}

} // namespace sunder::learning
