#include "core/features/project/overview.h"

#include "core/audio/downmix.h"
#include "core/audio/reader.h"
#include "core/audio/resample.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dsp/stft.h"
#include "core/io/files.h"

#include <sys/mman.h>

#include <vector>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Max-pools the power spectra of a streamed signal. When all columns are in use, adjacent pairs are merged.
class SpectrogramPooler {
public:
    explicit SpectrogramPooler(Index maxColumns) : powers_(stft_.binCount(), maxColumns / 2 * 2) {}

    void push(const Signal& block) {
        pending_.append_range(block);
        addFramesBefore(std::ssize(pending_) - Overview::windowSamples / 2);
    }

    void finishInto(Overview& overview) {
        addFramesBefore(std::ssize(pending_) + 1);
        powers_.conservativeResize(Eigen::NoChange, (frameCount_ + framesPerColumn_ - 1) / framesPerColumn_);
        powers_ = powers_.cwiseSqrt();
        overview.magnitudes = std::move(powers_);
        overview.framesPerColumn = framesPerColumn_;
    }

private:
    /// Adds the frames that are centered before pending_[end].
    void addFramesBefore(Index end) {
        const Index hop = stft_.hopSamples();
        const Index count = std::max<Index>(0, (end - nextCenter_ + hop - 1) / hop);
        ComplexMatrix spectra(stft_.binCount(), count);
        parallelFor(count,
                    [&](Index t) { stft_.analyzeFrame(pending_, nextCenter_ + t * hop, spectra.col(t).data()); });
        for (const auto& spectrum : spectra.colwise()) {
            addFrame(spectrum.cwiseAbs2());
        }
        nextCenter_ += count * hop;
        const Index consumedCount =
            std::clamp<Index>(nextCenter_ - Overview::windowSamples / 2, 0, std::ssize(pending_));
        pending_.erase(pending_.begin(), pending_.begin() + consumedCount);
        nextCenter_ -= consumedCount;
    }

    void addFrame(const auto& power) {
        if (frameCount_ == powers_.cols() * framesPerColumn_) {
            for (Index column = 0; column < powers_.cols() / 2; ++column) {
                powers_.col(column) = powers_.col(2 * column).cwiseMax(powers_.col(2 * column + 1));
            }
            framesPerColumn_ *= 2;
        }
        auto column = powers_.col(frameCount_ / framesPerColumn_);
        if (frameCount_++ % framesPerColumn_ == 0) {
            column.setZero();
        }
        column = column.cwiseMax(power);
    }

    Stft stft_{Overview::windowSamples};
    Matrix powers_;
    std::vector<float> pending_;
    Index nextCenter_ = 0;
    Index frameCount_ = 0;
    Index framesPerColumn_ = 1;
};

std::shared_ptr<const float> mapSamples(const AtomicFile& sampleFile, Index length, const fs::path& file) {
    const std::size_t bytes = length * sizeof(float);
    void* address = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, sampleFile.descriptor(), 0);
    if (address == MAP_FAILED) {
        throw Error(file, "is too long to be memory-mapped for playback");
    }
    return {static_cast<const float*>(address), [address, bytes](const float*) { munmap(address, bytes); }};
}

} // namespace

Overview makeOverview(const fs::path& file, const fs::path& temporaryDirectory, const TaskContext& taskContext,
                      Index maxColumns) {
    constexpr Index blockSamples = 65536;
    AudioReader reader(file, taskContext.stopToken);
    createDirectory(temporaryDirectory);
    AtomicFile sampleFile(temporaryDirectory / "overview", IfExists::Replace); // never committed
    PolarityDetector polarityDetector(reader.channelCount());
    Resampler resampler(reader.rateHz(), Overview::rateHz);
    SpectrogramPooler pooler(maxColumns);

    Overview overview;
    const auto appendBlock = [&](const Signal& block) {
        sampleFile.write({reinterpret_cast<const char*>(block.data()), block.size() * sizeof(float)});
        pooler.push(block);
        overview.length += block.size();
        overview.peak = std::max(overview.peak, block.lpNorm<Eigen::Infinity>());
    };
    const auto expectedLength = static_cast<double>(std::max<Index>(1, reader.expectedLength().value_or(0)));
    for (Matrix block = reader.read(blockSamples); block.rows() > 0; block = reader.read(blockSamples)) {
        polarityDetector.addBlock(block);
        appendBlock(resampler.push(block * polarityDetector.computeWeights()));
        taskContext.reportProgress("Reading the whole recording",
                                   std::min(1.0, static_cast<double>(reader.position()) / expectedLength));
    }
    appendBlock(resampler.finish());
    if (overview.length == 0) {
        appendBlock(Signal::Zero(1));
    }
    pooler.finishInto(overview);
    overview.samples = mapSamples(sampleFile, overview.length, file);
    overview.warning = reader.getWarning();
    return overview;
}

} // namespace sunder
