#include "app/shell/launch_options.h"

#include "core/base/version.h"
#include "core/model/parameters.h"

#include <CLI/CLI.hpp>

#include <map>
#include <sstream>

namespace sunder {
namespace {

void declareLaunchFlags(CLI::App& flags, LaunchOptions& options) {
    const std::map<std::string, Theme> themes{
        {"system", Theme::System}, {"light", Theme::Light}, {"dark", Theme::Dark}};
    const auto validatePngName = [](const std::string& name) {
        return name.ends_with(".png") ? "" : "the name must end in .png";
    };
    flags.set_version_flag("--version", "sunder " + std::string(getVersion()));
    auto* project = flags.add_option("project", options.project, "A recording to clean up, or a project file to open")
                        ->type_name("FILE");
    flags.add_flag("--demo", options.demo, "Open the demo")->excludes(project);
    flags.add_option("--speech", options.speech, "Training speech: files, directories or FILE@START-END")
        ->type_name("PATH");
    flags.add_option("--noise", options.noise, "Training noise, in the same forms")->type_name("PATH");
    flags.add_option("--mixture", options.mixture, "The recording to separate")->type_name("FILE");
    flags.add_option("--seed", options.seed, "The seed of the random initialization")
        ->check(CLI::Range(0.0, getParameter("seed").maximum).description(""))
        ->type_name("N");
    flags.add_option("--threads", options.threadCount, "The maximum number of compute threads")
        ->check(CLI::NonNegativeNumber.description(""))
        ->type_name("N");
    flags.add_option("--view", options.view, "The initial view")
        ->check(CLI::IsMember(std::vector<std::string>(viewNames.begin(), viewNames.end())))
        ->type_name("NAME");
    flags
        .add_option_function<std::string>(
            "--theme", [&options, themes](const std::string& name) { options.theme = themes.at(name); },
            "The color theme")
        ->check(CLI::IsMember(themes))
        ->type_name("NAME");
    flags
        .add_option_function<std::vector<int>>(
            "--size", [&options](const std::vector<int>& size) { options.size = QSize(size.at(0), size.at(1)); },
            "The window's size, such as 1280x720")
        ->delimiter('x')
        ->expected(2)
        ->allow_extra_args(false)
        ->check(CLI::Range(300, 8192).description(""))
        ->type_name("WxH");
    flags
        .add_option("--screenshot", options.screenshot,
                    "Wait for the full result, save an image of the window and exit")
        ->check(validatePngName)
        ->type_name("FILE.png");
    flags.footer(
        "Examples:\n  sunder memo.m4a\n  sunder --demo\n  sunder --speech talks/ --noise fan.wav --mixture memo.m4a\n"
        "  sunder study.sunder --view tune --screenshot tune.png");
}

} // namespace

std::expected<LaunchOptions, LaunchMessage> parseLaunchOptions(std::span<const std::string> arguments) {
    LaunchOptions options;
    CLI::App flags("Separates speech from noise with discriminative NMF.", "sunder");
    declareLaunchFlags(flags, options);
    try {
        // CLI11 takes a vector in reverse order.
        flags.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        std::ostringstream text;
        const bool isError = flags.exit(error, text, text) != 0;
        return std::unexpected(LaunchMessage{text.str(), isError});
    }
    options.hasViewFlag = flags.count("--view") > 0;
    return options;
}

} // namespace sunder
