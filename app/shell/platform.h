#pragma once

#include <QApplication>

#include <memory>

namespace sunder {

/// Connects to the display. If none is set, uses the offscreen platform if `allowsOffscreen`, and otherwise throws
/// Error. If Qt cannot use the display, prints the cause and exits with status 1. `argc` and `argv` must outlive the
/// result.
std::unique_ptr<QApplication> createApplication(int& argc, char** argv, bool allowsOffscreen);

} // namespace sunder
