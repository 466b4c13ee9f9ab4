#include "tests/app/support/screenshot.h"

#include <QDir>

namespace sunder::test {

void saveScreenshot(QWidget& widget, const QString& name) {
    const QString directory = qEnvironmentVariable("SUNDER_SCREENSHOTS");
    if (!directory.isEmpty() && QDir().mkpath(directory)) {
        widget.grab().save(QDir(directory).filePath(name + ".png"));
    }
}

} // namespace sunder::test
