#include "core/model/attenuation_limit.h"
#include "core/model/method.h"
#include "core/model/parameters.h"

#include <algorithm>
#include <limits>
#include <type_traits>

namespace sunder {
namespace {

/// Binds `parameter` to a member of Settings, whose initializer is its default.
template <auto Member>
Parameter bindMember(Parameter parameter) {
    using Value = std::remove_reference_t<decltype(Settings().*Member)>;
    using Number = std::conditional_t<std::is_enum_v<Value>, int, Value>;
    parameter.getMember = [](const Settings& settings) {
        return static_cast<double>(static_cast<Number>(settings.*Member));
    };
    parameter.setMember = [](Settings& settings, double value) {
        settings.*Member = static_cast<Value>(static_cast<Number>(value));
    };
    parameter.defaultValue = parameter.getMember({});
    return parameter;
}

Choice makeChoice(std::string_view name, std::string_view label, auto value) {
    return {std::string(name), std::string(label), static_cast<double>(static_cast<int>(value))};
}

std::vector<Choice> makeNumericChoices(std::initializer_list<int> values, std::vector<Choice> choices = {}) {
    for (const int value : values) {
        choices.push_back(makeChoice(std::to_string(value), std::to_string(value), value));
    }
    return choices;
}

std::vector<Choice> listMethodChoices() {
    std::vector<Choice> choices;
    for (const MethodDescriptor& descriptor : getMethods()) {
        choices.push_back(makeChoice(descriptor.key, descriptor.label, descriptor.method));
    }
    return choices;
}

std::vector<Parameter> listObjectiveParameters() {
    return {
        bindMember<&Settings::method>({.key = "method",
                                       .label = "Method",
                                       .help = "How the speech is separated from the noise.",
                                       .choices = listMethodChoices()}),
        bindMember<&Settings::lambdaS>(
            {.key = "lambda_s",
             .label = "Speech weight",
             .symbol = "λS",
             .help = "The weight of the speech bases' error on noise. A larger value leaves less residual noise.",
             .maximum = 10,
             .sliderMaximum = 1,
             .step = 0.01}),
        bindMember<&Settings::lambdaN>(
            {.key = "lambda_n",
             .label = "Noise weight",
             .symbol = "λN",
             .help = "The weight of the noise bases' error on speech. A larger value distorts the speech less.",
             .maximum = 10,
             .sliderMaximum = 0.4,
             .step = 0.005}),
        {.key = "mu",
         .label = "Coherence penalty",
         .symbol = "μ",
         .help = "The weight of Ortho's penalty on the similarity of the two dictionaries.",
         .minimum = 0.001,
         .maximum = 1000,
         .sliderMaximum = 30,
         .step = 0.001,
         .logarithmic = true,
         .defaultValue = 0.03},
        bindMember<&Settings::sparsity>(
            {.key = "sparsity",
             .label = "Sparsity",
             .help = "Penalizes activations, so that fewer bases explain each frame. 0 is off.",
             .maximum = 1000,
             .sliderMaximum = 20,
             .step = 0.1}),
    };
}

std::vector<Parameter> listBaselineParameters() {
    return {
        {.key = "over_subtraction",
         .label = "Over-subtraction",
         .help = "The multiple of the noise power that spectral subtraction removes from a frame at 0 dB SNR.",
         .stage = Stage::Separation,
         .minimum = 1,
         .maximum = 30,
         .sliderMaximum = 12,
         .step = 0.1,
         .defaultValue = 4},
        {.key = "spectral_floor",
         .label = "Spectral floor",
         .unit = "dB",
         .help = "The lowest power that spectral subtraction leaves, relative to the noise.",
         .stage = Stage::Separation,
         .minimum = -40,
         .maximum = 0,
         .step = 0.5,
         .defaultValue = -20},
        {.key = "snr_smoothing",
         .label = "SNR smoothing",
         .help = "The weight of the previous 16 ms in the a priori SNR. A larger value leaves less musical noise.",
         .stage = Stage::Separation,
         .minimum = 0,
         .maximum = 0.999,
         .step = 0.001,
         .defaultValue = 0.98},
        {.key = "snr_floor",
         .label = "SNR floor",
         .unit = "dB",
         .help = "The lowest a priori SNR of Wiener and log-MMSE, which limits their attenuation.",
         .stage = Stage::Separation,
         .minimum = -40,
         .maximum = 0,
         .step = 0.5,
         .defaultValue = -25},
        {.key = "ratio_exponent",
         .label = "Ratio exponent",
         .help = "The ideal ratio mask is the speech's fraction of the power, raised to this exponent.",
         .stage = Stage::Separation,
         .minimum = 0.05,
         .maximum = 4,
         .sliderMaximum = 2,
         .step = 0.05,
         .defaultValue = 0.5},
        {.key = "local_criterion",
         .label = "Local criterion",
         .unit = "dB",
         .help = "The ideal binary mask keeps the bins whose SNR exceeds this value.",
         .stage = Stage::Separation,
         .minimum = -30,
         .maximum = 30,
         .step = 0.5,
         .defaultValue = 0},
    };
}

std::vector<Parameter> listSizeParameters() {
    return {
        bindMember<&Settings::rank>({.key = "rank",
                                     .label = "Rank",
                                     .unit = "bases",
                                     .help = "The number of bases in each dictionary.",
                                     .minimum = 1,
                                     .maximum = 1024,
                                     .sliderMaximum = 256}),
        bindMember<&Settings::iterations>(
            {.key = "iterations",
             .label = "Iterations",
             .help = "Passes over the training frames.",
             .minimum = 1,
             .maximum = 10000,
             .sliderMaximum = 300,
             .computePreviewValue = [](int count) { return std::max(count * 18 / 100, std::min(count, 10)); }}),
        {.key = "refinement_steps",
         .label = "Refinement steps",
         .help = "Refined's gradient steps through the separation.",
         .minimum = 1,
         .maximum = 100000,
         .sliderMaximum = 3000,
         .defaultValue = 600,
         .computePreviewValue = [](int steps) { return (steps + 15) / 16; }},
        {.key = "adaptation_steps",
         .label = "Adaptation steps",
         .help = "Universal's gradient steps on the training noise, if there is any. 0 keeps the built-in model.",
         .maximum = 10000,
         .sliderMaximum = 300,
         .defaultValue = 60,
         .computePreviewValue = [](int /*steps*/) { return 0; }},
        bindMember<&Settings::windowSamples>(
            {.key = "window",
             .label = "Window",
             .unit = "samples",
             .help = "The STFT's Hann window, with 75% overlap. Auto is about 32 ms, long 64 ms; both are 96 ms for "
                     "Refined.",
             .choices =
                 makeNumericChoices({64, 128, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 8192},
                                    {makeChoice("auto", "Auto", autoWindow), makeChoice("long", "Long", longWindow)})}),
        bindMember<&Settings::rateHz>(
            {.key = "rate",
             .label = "Model rate",
             .unit = "Hz",
             .help = "The sample rate at which the model works. Audio is converted to it.",
             .advanced = true,
             .choices = makeNumericChoices({8000, 16000, 22050, 24000, 32000, 44100, 48000})}),
    };
}

std::vector<Parameter> listSolverParameters() {
    return {
        bindMember<&Settings::protection>(
            {.key = "protection",
             .label = "Speech protection",
             .help = "Limits the attenuation of clean speech, and of bands that the training audio lacks.",
             .advanced = true,
             .choices = {makeChoice("off", "Off", Protection::Off), makeChoice("on", "On", Protection::On)}}),
        bindMember<&Settings::frameStride>(
            {.key = "frame_stride",
             .label = "Frame stride",
             .help = "Trains on every n-th frame, but on at least 512 frames of each source.",
             .advanced = true,
             .minimum = 1,
             .maximum = 4096,
             .sliderMaximum = 32,
             .computePreviewValue = [](int stride) { return stride * 16; }}),
        bindMember<&Settings::solver>(
            {.key = "solver",
             .label = "Solver",
             .help = "Full is the paper's. Mini-batch reaches the same fit in a tenth of the iterations.",
             .advanced = true,
             .choices = {makeChoice("full", "Full", Solver::Full),
                         makeChoice("minibatch", "Mini-batch", Solver::MiniBatch)}}),
        bindMember<&Settings::precision>(
            {.key = "precision",
             .label = "Precision",
             .help = "Fastest multiplies in bfloat16 where the CPU can. Sums are always float32.",
             .advanced = true,
             .choices = {makeChoice("fastest", "Fastest", Precision::Fastest),
                         makeChoice("float32", "Float32", Precision::Float32)}}),
        bindMember<&Settings::seed>({.key = "seed",
                                     .label = "Seed",
                                     .help = "Seeds the random initialization.",
                                     .advanced = true,
                                     .maximum = std::numeric_limits<std::int32_t>::max(),
                                     .sliderMaximum = 100}),
    };
}

std::vector<Parameter> listSeparationParameters() {
    return {
        {.key = maxAttenuationKey,
         .label = "Maximum attenuation",
         .unit = "dB",
         .help = "The most by which any sound is reduced. A lower value leaves more noise and fewer artifacts. 100 is "
                 "no limit.",
         .stage = Stage::Separation,
         .isStoredInModel = false,
         .maximum = unlimitedAttenuationDb,
         .step = 0.5,
         .defaultValue = unlimitedAttenuationDb},
        bindMember<&Settings::separationIterations>(
            {.key = "separation_iterations",
             .label = "Separation iterations",
             .help = "Updates of the activations for each frame of the mixture.",
             .stage = Stage::Separation,
             .advanced = true,
             .minimum = 1,
             .maximum = 10000,
             .sliderMaximum = 200}),
        bindMember<&Settings::gainExponent>(
            {.key = "gain_exponent",
             .label = "Gain exponent",
             .symbol = "p",
             .help = "The mask is S^p / (S^p + N^p). A larger exponent makes the mask more binary.",
             .stage = Stage::Separation,
             .advanced = true,
             .minimum = 0.1,
             .maximum = 20,
             .sliderMaximum = 6,
             .step = 0.1}),
        bindMember<&Settings::snrDb>(
            {.key = "snr",
             .label = "SNR",
             .unit = "dB",
             .help = "The speech-to-noise ratio of generated mixtures, for testing and for tuning.",
             .stage = Stage::Mixing,
             .minimum = -30,
             .maximum = 60,
             .sliderMaximum = 20,
             .step = 0.5}),
    };
}

} // namespace

std::span<const Parameter> getParameters() {
    static const std::vector<Parameter> table = [] {
        std::vector<Parameter> parameters;
        for (const auto listGroup : {listObjectiveParameters, listBaselineParameters, listSizeParameters,
                                     listSolverParameters, listSeparationParameters}) {
            parameters.append_range(listGroup());
        }
        for (Parameter& parameter : parameters) {
            if (!parameter.choices.empty()) {
                parameter.minimum = parameter.choices.front().value;
                parameter.maximum = parameter.choices.back().value;
            }
            if (parameter.sliderMaximum == 0) {
                parameter.sliderMaximum = parameter.maximum;
            }
        }
        return parameters;
    }();
    return table;
}

} // namespace sunder
