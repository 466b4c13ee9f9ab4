#include "app/cli/listening_build_command.h"

#include "core/features/listening/test_builder.h"
#include "core/features/project/project_file.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace sunder::cli {
namespace fs = std::filesystem;
namespace {

struct ListeningBuildArguments {
    std::vector<std::string> systems;
    fs::path reference;
    fs::path noisy;
    std::vector<std::string> externalSystems;
    int systemTimeoutSeconds = ExternalSystem::defaultTimeoutSeconds;
    fs::path project;
    std::vector<std::string> pinNames;
    bool areCommandsConfirmed = false;
    bool omitsMixture = false;
    std::optional<int> utteranceCount;
    ExperimentSourceOptions experiment;
    fs::path instructionsFile;
    fs::path consentFile;
    fs::path questionnaireFile;
    std::vector<std::string> questions;
    std::string kind = "mushra";
    TestOptions options;
    fs::path outputDirectory;
};

/// Parses NAME=PATH or PATH. If `text` is an existing path, it is not split at '='.
SystemFiles parseSystemArgument(const std::string& text) {
    const std::size_t separatorIndex = text.find('=');
    std::error_code ignoredError;
    if (separatorIndex == std::string::npos || fs::exists(text, ignoredError)) {
        return {.path = text};
    }
    return {text.substr(0, separatorIndex), text.substr(separatorIndex + 1)};
}

Briefing readBriefingArguments(const ListeningBuildArguments& arguments, Console& console) {
    const auto readText = [&](const fs::path& file) {
        DecodedText decoded = file.empty() ? DecodedText() : readBriefingFile(file);
        if (!decoded.guessedEncoding.empty()) {
            console.printWarning(
                std::format("{}: is not UTF-8, and was decoded as {}", file.string(), decoded.guessedEncoding));
        }
        return std::move(decoded.text);
    };
    Briefing briefing{.instructions = readText(arguments.instructionsFile), .consent = readText(arguments.consentFile)};
    const std::string fileQuestions = readText(arguments.questionnaireFile);
    try {
        briefing.questions = parseQuestions(fileQuestions);
    } catch (const Error& error) {
        throw Error(arguments.questionnaireFile, error.what());
    }
    try {
        briefing.questions.append_range(
            parseQuestions(std::string(std::from_range, arguments.questions | std::views::join_with('\n'))));
    } catch (const Error& error) {
        throw CLI::ValidationError("--question", error.what());
    }
    validateBriefing(briefing);
    return briefing;
}

/// Parses the values of --system, and confirms their commands, which the user has typed.
std::vector<ExternalSystem> parseTypedSystems(const ListeningBuildArguments& arguments, SystemRunner& runner) {
    std::vector<ExternalSystem> systems;
    for (const std::string& text : arguments.externalSystems) {
        try {
            systems.push_back(parseExternalSystem(text));
        } catch (const Error& error) {
            throw CLI::ValidationError("--system", error.what());
        }
        systems.back().timeoutSeconds = arguments.systemTimeoutSeconds;
        requireAvailableSystem(systems.back());
        if (systems.back().isCommand()) {
            runner.confirmCommand(systems.back().command);
        }
    }
    return systems;
}

std::vector<PinnedSystem> selectProjectPins(const Project& project, const ListeningBuildArguments& arguments) {
    const auto allNames = project.pins | std::views::transform(&Pin::name);
    std::vector<PinnedSystem> pins;
    for (const std::string& name : arguments.pinNames) {
        const auto found = std::ranges::find(project.pins, name, &Pin::name);
        if (found == project.pins.end()) {
            throw Error(arguments.project, std::format("has no pin named {:?}. Its pins are {}", name, allNames));
        }
        pins.push_back({name, found->request});
    }
    if (arguments.pinNames.empty()) {
        for (const Pin& pin : project.pins) {
            pins.push_back({pin.name, pin.request});
        }
    }
    return pins;
}

StimulusSource makeProjectSource(const ListeningBuildArguments& arguments, Pipeline& pipeline, Console& console) {
    const LinkedProject linked = loadProject(arguments.project);
    PinnedSourceOptions pinned{.pins = selectProjectPins(linked.project, arguments),
                               .includeMixture = !arguments.omitsMixture,
                               .maxUtteranceCount = arguments.utteranceCount.value_or(listeningLimits::items),
                               .seed = arguments.options.seed};
    const Request mixtureRequest = pinned.pins.empty() ? linked.project.request : pinned.pins.front().request;
    for (const ExternalSystem& system : parseTypedSystems(arguments, pipeline.systemRunner())) {
        pinned.pins.push_back(makeExternalSystemPin(mixtureRequest, system));
    }
    const std::vector<std::string> commands = listUnconfirmedPinCommands(pinned.pins, pipeline.systemRunner());
    if (!commands.empty() && !arguments.areCommandsConfirmed) {
        // Formatting the range escapes control characters, which could hide a part of a command.
        throw Error(arguments.project, std::format("contains commands, which run with your permissions: {:n}. If you "
                                                   "trust them, add --confirm-commands",
                                                   commands));
    }
    for (const std::string& command : commands) {
        pipeline.systemRunner().confirmCommand(command);
    }
    for (const BrokenLink& link : findBrokenLinks(linked, pipeline, console.startTask())) {
        if (link.cause == BrokenLink::Cause::Changed) {
            console.printWarning(link.path.string() + ": has changed since the project was saved");
        }
    }
    return makePinnedStimulusSource(pipeline, pinned, console.startTask());
}

StimulusSource makeFileArgumentSource(const ListeningBuildArguments& arguments, SystemRunner& runner) {
    std::vector<SystemFiles> files(std::from_range, arguments.systems | std::views::transform(parseSystemArgument));
    std::vector<ExternalSystem> commands;
    for (const ExternalSystem& system : parseTypedSystems(arguments, runner)) {
        if (system.isCommand()) {
            commands.push_back(system);
        } else {
            files.push_back({system.name, system.path});
        }
    }
    if (!commands.empty() && arguments.noisy.empty()) {
        throw CLI::ValidationError("--system", "a command needs its input from --noisy or --project");
    }
    const auto reference = arguments.reference.empty() ? std::nullopt : std::optional(arguments.reference);
    if (arguments.noisy.empty()) {
        return makeFileStimulusSource(reference, files);
    }
    files.push_back({.path = arguments.noisy});
    return addCommandSystems(makeFileStimulusSource(reference, files), commands, !arguments.omitsMixture, runner);
}

void runListeningBuildCommand(ListeningBuildArguments arguments, Console& console) {
    ExperimentSourceOptions& experiment = arguments.experiment;
    const bool hasFiles = arguments.project.empty() && experiment.directory.empty();
    if (hasFiles && arguments.systems.empty() && arguments.externalSystems.empty()) {
        throw CLI::ValidationError("Give the systems' audio, --project or --experiment");
    }
    if (hasFiles && arguments.utteranceCount) {
        throw CLI::ValidationError("--utterances", "requires --project or --experiment");
    }
    arguments.options.kind = std::ranges::find(listTestKinds(), arguments.kind, &TestKindInfo::key)->kind;
    arguments.options.briefing = readBriefingArguments(arguments, console);
    arguments.omitsMixture = arguments.omitsMixture || arguments.options.kind == TestKind::Abx;
    experiment.seed = arguments.options.seed;
    experiment.utteranceCount = arguments.utteranceCount.value_or(experiment.utteranceCount);
    Pipeline pipeline;
    const StimulusSource source = hasFiles ? makeFileArgumentSource(arguments, pipeline.systemRunner())
                                  : arguments.project.empty()
                                      ? makeExperimentStimulusSource(experiment, console.startTask())
                                      : makeProjectSource(arguments, pipeline, console);
    const TestPlan plan = buildListeningTest(source, arguments.options, arguments.outputDirectory, console.startTask());
    std::ranges::for_each(plan.notes, [&](const std::string& note) {
        isOmissionNote(note) ? console.printWarning(note) : console.printNote(note);
    });
    std::ranges::for_each(plan.listProtocolDeviations(),
                          [&](const std::string& deviation) { console.printWarning(deviation); });
    console.printResult({{"folder", plan.directory.string()},
                         {"id", plan.id},
                         {"conditions", plan.conditions},
                         {"items", plan.items.size()},
                         {"departures", plan.listProtocolDeviations()},
                         {"notes", plan.notes}},
                        std::format("{}: {} items in {} conditions", plan.directory.string(), plan.items.size(),
                                    plan.conditions.size()));
}

void addDesignFlags(CLI::App& command, ListeningBuildArguments& arguments) {
    TestOptions& options = arguments.options;
    const auto kinds =
        std::ranges::to<std::vector<std::string>>(listTestKinds() | std::views::transform(&TestKindInfo::key));
    command.add_option("--kind", arguments.kind, "The kind of test")
        ->check(CLI::IsMember(kinds))
        ->capture_default_str();
    command.add_option("--name", options.name, "The test's title, which listeners see");
    command.add_option("--seed", options.seed, "Seeds each listener's order")->capture_default_str();
    command.add_option("--abx-trials", options.abxTrials, "ABX trials for each item")
        ->check(CLI::Range(1, listeningLimits::abxTrials))
        ->capture_default_str();
    command
        .add_option("--longest", options.excerptSeconds,
                    "Cut longer recordings into items of at most this many seconds")
        ->check(CLI::Range(1.0, listeningLimits::excerptSeconds))
        ->capture_default_str();
    const auto addDisableFlag = [&](const char* flag, bool& option, const char* help) {
        command.add_flag_callback(flag, [&option] { option = false; }, help);
    };
    addDisableFlag("--no-training", options.training, "Omit the training phase");
    addDisableFlag("--no-anchors", options.anchors, "Omit MUSHRA's low-passed anchors");
    addDisableFlag("--no-hidden-reference", options.hiddenReference, "Omit the reference from the rated stimuli");
    addDisableFlag("--keep-levels", options.equalLoudness, "Keep the systems' differences in loudness");
}

void addBriefingFlags(CLI::App& command, ListeningBuildArguments& arguments) {
    addPathOption(command, "--instructions", arguments.instructionsFile, "Plain text that listeners read first")
        ->type_name("FILE");
    addPathOption(command, "--consent", arguments.consentFile, "Plain text that listeners must consent to")
        ->type_name("FILE");
    addPathOption(command, "--questionnaire", arguments.questionnaireFile, "Plain text with one question on each line")
        ->type_name("FILE");
    command
        .add_option("--question", arguments.questions,
                    "A question: 'Headphones', 'Age [18..99]' or 'Hearing [normal | impaired]',\nwith '(optional)' at "
                    "its end if it needs no answer. Repeatable")
        ->type_name("TEXT")
        ->allow_extra_args(false);
}

void addStimulusSourceFlags(CLI::App& command, ListeningBuildArguments& arguments) {
    CLI::Option* systems =
        command
            .add_option("systems", arguments.systems, "Each system's file, or its directory of files matched by name")
            ->type_name("[NAME=]PATH");
    CLI::Option* reference =
        addPathOption(command, "--reference", arguments.reference, "The clean speech: a file or a directory")
            ->type_name("PATH");
    CLI::Option* noisy =
        addPathOption(command, "--noisy", arguments.noisy, "The input of commands: a file or a directory")
            ->type_name("PATH");
    CLI::Option* external =
        command
            .add_option("--system", arguments.externalSystems,
                        "An external system: 'NAME=COMMAND {input} {output}' or NAME=PATH. Repeatable")
            ->type_name("SYSTEM")
            ->allow_extra_args(false);
    command
        .add_option("--system-timeout", arguments.systemTimeoutSeconds, "Seconds for each run of a --system command")
        ->check(CLI::PositiveNumber)
        ->capture_default_str()
        ->needs(external);
    CLI::Option* mixture =
        command.add_flag("--no-mixture", arguments.omitsMixture, "Omit the untouched mixture of --project or --noisy");
    CLI::Option* project =
        addPathOption(command, "--project", arguments.project, "A project, whose pins are the systems")
            ->type_name("FILE")
            ->excludes(systems, reference, noisy);
    command.add_option("--pin", arguments.pinNames, "One of the project's pins (default: all). Repeatable")
        ->type_name("NAME")
        ->allow_extra_args(false)
        ->needs(project);
    command.add_flag("--confirm-commands", arguments.areCommandsConfirmed,
                     "Run the commands that the project contains");
    CLI::Option* experiment =
        addPathOption(command, "--experiment", arguments.experiment.directory, "An experiment's output directory")
            ->type_name("DIR")
            ->excludes(systems, reference, noisy, external, mixture, project);
    command
        .add_option("--methods", arguments.experiment.conditions, "Which of the experiment's methods (default: all)")
        ->delimiter(',')
        ->needs(experiment);
    command
        .add_option_function<int>(
            "--utterances", [&arguments](const int& count) { arguments.utteranceCount = count; },
            std::format("The number of mixtures to sample (default: {} of an experiment, up to {} of a project)",
                        ExperimentSourceOptions().utteranceCount, listeningLimits::items))
        ->check(CLI::Range(1, listeningLimits::items));
}

} // namespace

void addListeningBuildCommand(CLI::App& parent, Console& console) {
    CLI::App& command = addCommand(
        parent, console,
        {.name = "build",
         .summary = "Render and freeze a test, to take in the window or export",
         .examples = {
             "listening build CRE=stems other-system noisy --reference clean -o fan-test",
             "listening build --project fan.sunder --system rival=rival-outputs --consent consent.txt -o pin-test",
             "listening build --experiment results --methods standard,cre --kind abx -o abx-test"}});
    const auto arguments = std::make_shared<ListeningBuildArguments>();
    addStimulusSourceFlags(command, *arguments);
    addPathOption(command, "-o,--output", arguments->outputDirectory, "A new directory for the test")
        ->type_name("DIR")
        ->required();
    addDesignFlags(command, *arguments);
    addBriefingFlags(command, *arguments);
    command.callback([arguments, &console] { runListeningBuildCommand(*arguments, console); });
}

} // namespace sunder::cli
