#include "core/methods/universal/examples.h"

#include "core/base/parallel.h"
#include "core/methods/universal/bands.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace sunder::universal {
namespace {

/// Of speech and of noise. Noise is replaced faster, because some mixtures have two.
constexpr std::array<Index, 2> newSegmentsPerStep{2, 3};

enum ExampleStream : std::uint8_t { SpeechSegments, NoiseSegments, Mixtures };

using ExampleRow = Eigen::Array<float, 1, exampleFrameCount>;

float convertFromDb(double db) {
    return static_cast<float>(std::pow(10, db / 20));
}

void analyzeSegment(const Stft& stft, const Signal& segment, SegmentSpectrum& result) {
    const Signal normalized = segment.stableNormalized() / std::sqrt(0.75F * windowSamples);
    result.real.resize(binCount, exampleFrameCount);
    result.imaginary.resize(binCount, exampleFrameCount);
    // Transposes a cache line of frames at a time.
    Eigen::Matrix<std::complex<float>, Eigen::Dynamic, 16> block(binCount, 16);
    for (Index first = 0; first < exampleFrameCount; first += block.cols()) {
        for (Index frame = 0; frame < block.cols(); ++frame) {
            stft.analyzeFrame({normalized.data(), static_cast<std::size_t>(normalized.size())},
                              (first + frame) * stft.hopSamples(), block.col(frame).data());
        }
        result.real.middleCols<16>(first) = block.real();
        result.imaginary.middleCols<16>(first) = block.imag();
    }
    result.binPowers = result.real.rowwise().squaredNorm() + result.imaginary.rowwise().squaredNorm();
}

/// Returns a gain for each bin that interpolates normally distributed levels at 7 points of a logarithmic axis.
Vector makeRandomEqualizer(double deviationDb, Random& random) {
    constexpr int intervalCount = 6;
    const double scale = deviationDb * random.nextUniform(0, 1.5);
    std::array<double, intervalCount + 2> levelsDb{};
    std::ranges::generate(levelsDb, [&] { return scale * random.nextNormal(); });
    return Vector::NullaryExpr(binCount, [&](Index bin) {
        const double position = intervalCount * std::log1p(static_cast<double>(bin) / 8) / std::log1p(binCount / 8.0);
        const auto index = static_cast<std::size_t>(position);
        return convertFromDb(std::lerp(levelsDb[index], levelsDb[index + 1], position - static_cast<double>(index)));
    });
}

/// Returns the gains of a telephone channel, a lower sample rate or a small microphone.
Vector makeBandLimit(Random& random) {
    constexpr double hzPerBin = static_cast<double>(rateHz) / windowSamples;
    const double highHz = random.nextUniform() < 0.5 ? random.nextUniform(3400, 4000) : random.nextUniform(4000, 7800);
    const double lowHz = random.nextUniform() < 0.5 ? random.nextUniform(80, 350) : 1;
    const double stopbandDb = random.nextUniform(-120, -45);
    return Vector::NullaryExpr(binCount, [&](Index bin) {
        const double hz = hzPerBin * static_cast<double>(bin + 1);
        return convertFromDb(stopbandDb * std::clamp((hz - highHz) / 250, 0.0, 1.0) -
                             20 * std::log10(1 + std::pow(lowHz / hz, 3)));
    });
}

/// Returns gains that silence a range of frames, with ramps as long as the window's.
ExampleRow makeGap(Random& random) {
    // A few examples are as short as half a second.
    const Index length = random.nextInt(exampleFrameCount - 24);
    const double choice = random.nextUniform();
    const Index first =
        choice < 0.35 ? 0
                      : exampleFrameCount - length - (choice < 0.7 ? 0 : random.nextInt(exampleFrameCount - length));
    const float gain = random.nextUniform() < 0.6 ? 0 : convertFromDb(random.nextUniform(-80, -30));
    return ExampleRow::NullaryExpr([&](Index frame) {
        const Index distance = std::max(first - frame, frame - (first + length - 1));
        return std::max(gain, std::clamp(0.35F * static_cast<float>(distance), 0.0F, 1.0F));
    });
}

double drawSnrDb(Random& random) {
    const double choice = random.nextUniform();
    if (choice < 0.08) {
        return random.nextUniform(30, 70);
    }
    return choice < 0.16 ? random.nextUniform(18, 30) : random.nextUniform(-6, 18);
}

/// One segment's part in a mixture.
struct Component {
    const SegmentSpectrum* spectrum;
    Vector gains;
};

void addBin(const std::vector<Component>& components, Index bin, Index band, const ExampleRow& frameGains,
            Example& example) {
    const auto scaleRow = [&](const Component& component, const RowMatrix& part) {
        return component.gains[bin] * ExampleRow::Map(part.row(bin).data()) * frameGains;
    };
    const ExampleRow speechReal = scaleRow(components[0], components[0].spectrum->real);
    const ExampleRow speechImaginary = scaleRow(components[0], components[0].spectrum->imaginary);
    ExampleRow real = speechReal;
    ExampleRow imaginary = speechImaginary;
    for (const Component& noise : components | std::views::drop(1)) {
        real += scaleRow(noise, noise.spectrum->real);
        imaginary += scaleRow(noise, noise.spectrum->imaginary);
    }
    const ExampleRow power = real.square() + imaginary.square();
    example.bands.row(band).array() += power.sqrt();
    example.targets.mixturePower.row(band).array() += power;
    example.targets.crossPower.row(band).array() += real * speechReal + imaginary * speechImaginary;
    example.targets.speechPower.row(band).array() += speechReal.square() + speechImaginary.square();
}

/// The first of `components` is the speech.
Example mixComponents(const std::vector<Component>& components, const ExampleRow& frameGains) {
    const RowMatrix zeros = RowMatrix::Zero(bandCount, exampleFrameCount);
    Example example{zeros, {zeros, zeros, zeros}};
    for (Index band = 0; band < bandCount; ++band) {
        for (Index bin = bandEdges[band]; bin < bandEdges[band + 1]; ++bin) {
            addBin(components, bin, band, frameGains, example);
        }
    }
    Targets& targets = example.targets;
    const float scale = binCount * exampleFrameCount / std::max(targets.mixturePower.sum(), 1e-12F);
    for (RowMatrix* power : {&targets.mixturePower, &targets.crossPower, &targets.speechPower}) {
        *power *= scale;
    }
    return example;
}

} // namespace

ExamplePool::ExamplePool(const SegmentSource& source, Index segmentCount, const MixingOptions& options, Random random)
    : source_(source), options_(options), random_(random) {
    spectra_.fill(std::vector<SegmentSpectrum>(segmentCount));
}

void ExamplePool::advanceTo(Index stepIndex, const TaskContext& taskContext) {
    stepIndex_ = stepIndex;
    std::vector<std::pair<ExampleStream, Index>> segments;
    for (const ExampleStream kind : {NoiseSegments, SpeechSegments}) {
        const Index first = stepIndex * newSegmentsPerStep[kind];
        const Index end = first + std::ssize(spectra_[kind]);
        for (Index index = std::max(first, std::exchange(endSegmentIndices_[kind], end)); index < end; ++index) {
            segments.emplace_back(kind, index);
        }
    }
    parallelFor(std::ssize(segments), [&](Index task) {
        taskContext.throwIfCancelled();
        const auto [kind, index] = segments[task];
        const auto& makeSegment = kind == SpeechSegments ? source_.makeSpeech : source_.makeNoise;
        analyzeSegment(stft_, makeSegment((exampleFrameCount - 1) * stft_.hopSamples(), random_.fork(kind).fork(index)),
                       spectra_[kind][index % std::ssize(spectra_[kind])]);
    });
}

Example ExamplePool::makeExample(Index exampleIndex) const {
    Random random = random_.fork(Mixtures).fork(stepIndex_).fork(exampleIndex);
    const Vector channel =
        random.nextUniform() < options_.bandLimitProbability ? makeBandLimit(random) : Vector::Ones(binCount);
    const auto drawComponent = [&](ExampleStream kind, double levelDb) {
        const SegmentSpectrum& spectrum = spectra_[kind][random.nextInt(std::ssize(spectra_[kind]))];
        const double deviationDb =
            kind == SpeechSegments ? options_.speechEqualizationDb : options_.noiseEqualizationDb;
        const Vector gains = makeRandomEqualizer(deviationDb, random);
        const float power = std::max(gains.cwiseAbs2().dot(spectrum.binPowers), 1e-12F);
        return Component{&spectrum, convertFromDb(levelDb) / std::sqrt(power) * gains.cwiseProduct(channel)};
    };
    const double snrDb = drawSnrDb(random);
    std::vector components{drawComponent(SpeechSegments, 0), drawComponent(NoiseSegments, -snrDb)};
    if (random.nextUniform() < options_.secondNoiseProbability) {
        components.push_back(drawComponent(NoiseSegments, -snrDb - random.nextUniform(3, 25)));
    }
    return mixComponents(components,
                         random.nextUniform() < options_.gapProbability ? makeGap(random) : ExampleRow::Ones());
}

} // namespace sunder::universal
