#pragma once

#include "core/pipeline/snapshot.h"

#include <string>
#include <vector>

namespace sunder {

/// A result saved for comparison. It is stored as the request that produces it.
struct Pin {
    std::string name;
    Request request;

    bool operator==(const Pin&) const = default;
};

enum class WindowMode {
    Workbench, ///< the tabs and the side panel
    Denoise    ///< one recording before and after, and the attenuation limit
};

/// Whether `inputs` have exactly one recording, which WindowMode::Denoise requires.
inline bool supportsDenoiseMode(const Inputs& inputs) {
    return inputs.mixture && inputs.testItems.empty();
}

/// The user's inputs, settings and pins. No request in a project is a preview, and only a pin's has a system.
struct Project {
    static constexpr std::size_t maxPins = 64;
    static constexpr std::size_t maxTestItems = 2000; ///< in one request

    Request request;
    std::vector<Pin> pins;
    WindowMode mode = WindowMode::Workbench;

    bool operator==(const Project&) const = default;
};

} // namespace sunder
