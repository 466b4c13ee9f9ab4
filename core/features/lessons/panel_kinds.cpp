#include "core/features/lessons/panel_kinds.h"

#include "core/base/error.h"
#include "core/model/method.h"
#include "core/model/presets.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

PanelOption makeNumberOption(Parameter parameter, double initialValue) {
    parameter.sliderMaximum = parameter.maximum;
    return {std::move(parameter), initialValue};
}

PanelOption makeChoiceOption(std::string_view key, std::string_view label, std::vector<Choice> choices) {
    for (int index = 0; Choice& choice : choices) {
        choice.value = index++;
    }
    const auto last = choices.back().value;
    return {{.key = key, .label = label, .help = label, .maximum = last, .choices = std::move(choices)}};
}

PanelOption makeSoundOption(LessonSound initialValue) {
    PanelOption option = makeChoiceOption(
        "sound", "Sound",
        {{"tones", "Tones and clicks"}, {"phrase", "Three notes"}, {"speech", "The speech"}, {"noise", "The noise"}});
    option.initialValue = static_cast<double>(initialValue);
    return option;
}

/// Copies the engine parameter `key` into a panel option that does not write to Settings.
PanelOption makePanelOnlyOption(std::string_view key, double initialValue, double maximum) {
    Parameter copy = getParameter(key);
    copy.maximum = maximum;
    std::erase_if(copy.choices,
                  [&](const Choice& choice) { return choice.value <= longWindow || choice.value > maximum; });
    return makeNumberOption(std::move(copy), initialValue);
}

/// Copies the engine parameter `key` into a panel option that writes to Settings.
PanelOption makeSettingOption(std::string_view key) {
    // Low upper limits bound the run time and the memory of any lesson.
    const std::map<std::string_view, double> upperLimits{
        {"lambda_s", 2},          {"lambda_n", 1}, {"rank", 128}, {"iterations", 200}, {"refinement_steps", 1000},
        {"adaptation_steps", 200}};
    const Parameter& original = getParameter(key);
    PanelOption option{original, original.get(makeLessonSettings()), true};
    if (upperLimits.contains(key)) {
        option.parameter.maximum = option.parameter.sliderMaximum = upperLimits.at(key);
    }
    return option;
}

std::vector<PanelOption> makeEngineOptions(std::vector<PanelOption> options = {}) {
    for (const std::string_view key : {"method", "lambda_s", "lambda_n", "mu", "sparsity", "rank", "iterations",
                                       "refinement_steps", "window", "seed", "gain_exponent", "snr"}) {
        PanelOption& option = options.emplace_back(makeSettingOption(key));
        if (key == "method") {
            std::erase_if(option.parameter.choices, [](const Choice& choice) {
                return !trainsLessonDictionaries(static_cast<Method>(static_cast<int>(choice.value)));
            });
        }
    }
    return options;
}

std::vector<PanelKind> makeToyPanels() {
    return {
        {"spectrogram",
         {makeSoundOption(LessonSound::Tones), makePanelOnlyOption("window", 512, 4096),
          makeNumberOption({.key = "time", .label = "Column at", .unit = "s", .maximum = 4, .step = 0.01}, 0.25),
          makeNumberOption({.key = "frequency", .label = "Row at", .unit = "Hz", .maximum = 8000, .step = 10}, 3000)},
         {"sound", "window"}},
        {"factorisation",
         {makeSoundOption(LessonSound::Phrase), makePanelOnlyOption("rank", 3, 12), makePanelOnlyOption("seed", 1, 100),
          makeNumberOption({.key = "part", .label = "Part", .minimum = 1, .maximum = 12}, 1),
          makeChoiceOption("show", "Show",
                           {{"all", "All parts"}, {"part", "This part alone"}, {"sum", "Parts up to this"}})},
         {"rank", "part", "show"}},
        {"updates",
         {makeNumberOption({.key = "update", .label = "Update", .minimum = 1, .maximum = 80}, 1),
          makeNumberOption({.key = "term", .label = "Term", .minimum = 1, .maximum = 5}, 1),
          makePanelOnlyOption("seed", 1, 100)},
         {"update", "seed"}},
        {"cone",
         {makeNumberOption({.key = "dimensions",
                            .label = "Dimensions",
                            .minimum = 2,
                            .maximum = 3,
                            .choices = {{"2", "2", 2}, {"3", "3", 3}}},
                           2),
          makeNumberOption({.key = "bases", .label = "Bases", .minimum = 1, .maximum = 4}, 2)},
         {"dimensions", "bases"}},
        {"two-cones",
         {makeNumberOption({.key = "lambda", .label = "Weight", .symbol = "λ", .maximum = 0.25, .step = 0.005}, 0)},
         {"lambda"}},
    };
}

PanelKind makeUniversalPanel() {
    return {
        "universal",
        {makeChoiceOption("show", "Show", {{"gain", "The mask"}, {"bases", "Bases"}, {"activations", "Activations"}}),
         makeChoiceOption("mute", "Mute",
                          {{"nothing", "Nothing"}, {"adaptive", "Adaptive noise bases"}, {"noise", "All noise bases"}}),
         makeChoiceOption("interference", "Interference", {{"noise", "The noise"}, {"speech", "Other speech"}}),
         makeSettingOption("adaptation_steps"), makeSettingOption("gain_exponent"), makeSettingOption("snr")},
        {"show", "mute", "interference"},
        Method::Universal};
}

std::vector<PanelKind> makeEnginePanels() {
    return {
        {"separation",
         makeEngineOptions({makeChoiceOption(
             "show", "Show", {{"activations", "Activations"}, {"parts", "The two parts"}, {"gain", "The mask"}})}),
         {"show", "gain_exponent"}},
        {"cross", makeEngineOptions(), {"rank"}},
        {"weight", makeEngineOptions(), {"lambda_s"}},
        {"methods",
         makeEngineOptions({makeChoiceOption("among", "Methods", {{"paper", "Those of the paper"}, {"all", "All"}})}),
         {"mu", "sparsity"}},
        {"scores",
         {makeNumberOption({.key = "interference", .label = "Noise left", .unit = "dB", .minimum = -40, .maximum = 0},
                           -40),
          makeNumberOption({.key = "holes", .label = "Holes", .unit = "%", .maximum = 90}, 1)},
         {"interference", "holes"}},
        {"tuning", makeEngineOptions(), {"snr"}},
        {"abx", makeEngineOptions(), {"lambda_s"}},
        makeUniversalPanel(),
    };
}

std::string joinNames(auto&& names) {
    return names | std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
}

} // namespace

const PanelOption& PanelKind::getOption(std::string_view key) const {
    const auto getKey = [](const PanelOption& candidate) { return candidate.parameter.key; };
    const auto found = std::ranges::find(options, key, getKey);
    if (found == options.end()) {
        throw Error("the " + std::string(name) + " panel has no option \"" + std::string(key) + "\". It has " +
                    joinNames(options | std::views::transform(getKey)));
    }
    return *found;
}

std::span<const PanelKind> getPanelKinds() {
    static const std::vector<PanelKind> registry = [] {
        std::vector<PanelKind> kinds = makeToyPanels();
        kinds.append_range(makeEnginePanels());
        return kinds;
    }();
    return registry;
}

const PanelKind& getPanelKind(std::string_view name) {
    const auto found = std::ranges::find(getPanelKinds(), name, &PanelKind::name);
    if (found == getPanelKinds().end()) {
        throw Error("there is no panel \"" + std::string(name) + "\". There are " +
                    joinNames(getPanelKinds() | std::views::transform(&PanelKind::name)));
    }
    return *found;
}

bool trainsLessonDictionaries(Method method) {
    return getMethod(method).hasDictionaries() && !getMethod(method).isPretrained();
}

Settings makeLessonSettings(const PanelKind* kind, const PanelValues& values) {
    Settings settings = applyPaperPreset({.rank = 32,
                                          .iterations = 50,
                                          .precision = Precision::Float32,
                                          .methodParameters = {{"adaptation_steps", 0}, {"refinement_steps", 100}}});
    settings.frameStride = 2;
    if (kind != nullptr && kind->method) {
        settings.method = *kind->method;
    }
    for (const PanelOption& option : kind ? std::span(kind->options) : std::span<const PanelOption>()) {
        if (const auto found = values.find(option.parameter.key); found != values.end() && option.isSetting) {
            option.parameter.set(settings, found->second);
        }
    }
    return selectMethod(settings, settings.method);
}

} // namespace sunder
