#pragma once

#include "app/views/common/view.h"
#include "tests/support/test_data.h"

#include <QMainWindow>
#include <QTest>

namespace sunder {
struct ApplicationContext;
class MainWindow;
} // namespace sunder

namespace sunder::test {

/// Writes short synthetic training and test audio to `directory`. The request's settings train in milliseconds.
Request makeSyntheticRequest(const std::filesystem::path& directory);

/// Runs the event loop until `condition` is true. Returns false after ten minutes, which allows for sanitizers.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition);

/// The real main window, shown at 1280 x 720, with an empty project and by default no saved state.
class WindowFixture {
public:
    /// Preferences and recovery files are stored in `stateDirectory`, or in the temporary directory if that is empty.
    /// SUNDER_THEME=dark selects the dark theme.
    explicit WindowFixture(const std::filesystem::path& stateDirectory = {});
    ~WindowFixture();

    [[nodiscard]] QMainWindow& window() const;
    [[nodiscard]] MainWindow& mainWindow() const { return *window_; }
    [[nodiscard]] ApplicationContext& context() const { return *context_; }
    [[nodiscard]] Workbench& workbench() const;
    [[nodiscard]] Session& session() const;
    [[nodiscard]] Player& player() const;
    [[nodiscard]] const TemporaryDirectory& temporaryDirectory() const { return temporaryDirectory_; }

    /// Opens makeSyntheticRequest() and waits for its full-quality result.
    [[nodiscard]] bool openSyntheticProject() const;

    /// Switches to the view that --view calls `name`.
    View& showView(const QString& name) const;

    /// Waits until the session and the current view are idle. Returns false on a timeout.
    [[nodiscard]] bool waitUntilIdle() const;

    /// Returns the window's descendant named `objectName`. Aborts the test program if there is none.
    template <class T>
    [[nodiscard]] T& child(const QString& objectName) const {
        T* found = window().findChild<T*>(objectName);
        if (found == nullptr) {
            qFatal("The window has no %s named %s", T::staticMetaObject.className(), qPrintable(objectName));
        }
        return *found;
    }

private:
    TemporaryDirectory temporaryDirectory_;
    std::unique_ptr<ApplicationContext> context_;
    std::unique_ptr<MainWindow> window_;
};

} // namespace sunder::test
