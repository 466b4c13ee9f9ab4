#pragma once

#include "app/shell/view_names.h"
#include "widgets/theme/theme.h"

#include <QSize>

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sunder {

/// The command line of `sunder`. Paths keep their bytes, whatever their encoding.
struct LaunchOptions {
    std::string project; ///< a project file or a recording
    bool demo = false;
    std::vector<std::string> speech;
    std::vector<std::string> noise;
    std::string mixture;
    std::optional<std::uint32_t> seed;
    int threadCount = 0;
    std::string view{viewNames.front()};
    bool hasViewFlag = false;
    std::optional<Theme> theme;
    std::optional<QSize> size;
    std::string screenshot;
};

/// What the program prints in place of opening the window: the help, the version or a usage error.
struct LaunchMessage {
    std::string text;
    bool isError = false;
};

/// `arguments` excludes the program's name. Needs no QApplication.
std::expected<LaunchOptions, LaunchMessage> parseLaunchOptions(std::span<const std::string> arguments);

} // namespace sunder
