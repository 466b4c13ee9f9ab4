#pragma once

#include <QWidget>

namespace sunder::test {

/// Saves `name`.png in the directory given by SUNDER_SCREENSHOTS, for visual inspection. Does nothing if the variable
/// is unset.
void saveScreenshot(QWidget& widget, const QString& name);

} // namespace sunder::test
