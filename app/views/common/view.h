#pragma once

#include "app/session/session.h"

#include <QWidget>

namespace sunder {

class Player;

/// The interface through which a view calls the main window.
class Workbench {
public:
    virtual ~Workbench() = default;

    /// `name` is a value of --view. Selects WindowMode::Workbench.
    virtual void showView(const QString& name) = 0;

    /// Sets the document's request, as one undo step, and switches to the Separate view. An external system
    /// becomes a pin.
    virtual void openRequest(const Request& request) = 0;

    /// Shows the listen view with an ABX test of two finished results.
    virtual void startQuickAbx(const PinnedResult& a, const PinnedResult& b) = 0;

    /// While `immersive`, the current view fills the window: the menus, tabs, side panel, status bar and project name
    /// are hidden, and drops and the window's shortcuts are disabled.
    virtual void setImmersive(bool immersive) = 0;

    /// Shows `text` temporarily in the status bar, as plain text.
    virtual void showMessage(const QString& text) = 0;

    /// Shows `text` as plain text in a non-blocking notice above the view, until it is dismissed.
    virtual void showError(const QString& text) = 0;

    /// These three replace the document, after a confirmation if it has unsaved changes.
    virtual void openProject(const std::filesystem::path& file) = 0;
    virtual void showOpenProjectDialog() = 0;
    virtual void openDemo() = 0;

    /// Asks for a recording, and opens it in WindowMode::Denoise.
    virtual void showOpenRecordingDialog() = 0;

    /// The paths of recently opened or saved projects, newest first.
    [[nodiscard]] virtual QStringList getRecentProjects() const = 0;

    /// Does nothing unless the document has the inputs for a result.
    virtual void showStemExportDialog() = 0;

    /// Asks for one file, and writes the speech of the whole recording to it. Does nothing unless the document has a
    /// recording and the inputs for a result.
    virtual void showSpeechExportDialog() = 0;

    /// Asks for an external system, and pins its result for the document's inputs. Without a mixture, it shows a
    /// message instead.
    virtual void showAddSystemDialog() = 0;
};

/// The referenced objects outlive the view.
struct ViewContext {
    Session& session;
    Player& player;
    Workbench& workbench;
};

/// One tab of the window, or the page of WindowMode::Denoise. It is constructed when first shown, and does no work
/// while hidden.
class View : public QWidget {
    Q_OBJECT

public:
    explicit View(const ViewContext& context) : context_(context) {}

    /// Whether the view shows the document's result. If true, the side panel and the transport bar are visible, and
    /// Space, L, P and the digits are shortcuts. If false, both are hidden and the view has exclusive use of the
    /// player.
    [[nodiscard]] virtual bool usesSettingsPanel() const { return true; }

    /// False while the view is computing content to display. Screenshots and tests wait until it is true.
    [[nodiscard]] virtual bool isIdle() const { return true; }

    /// Called before the window closes; false keeps it open. It may show a confirmation dialog.
    virtual bool confirmClose() { return true; }

protected:
    [[nodiscard]] Session& session() const { return context_.session; }
    [[nodiscard]] Player& player() const { return context_.player; }
    [[nodiscard]] Workbench& workbench() const { return context_.workbench; }
    [[nodiscard]] const ViewContext& context() const { return context_; }

    /// Calls `refresh` on each `signal` while the view is visible. It is also called when the view is first shown, and
    /// when it is shown again after it has missed a signal.
    template <class Sender, class Signal>
    void refreshOn(const Sender& sender, Signal signal, std::function<void()> refresh) {
        refreshers_.push_back({.refresh = std::move(refresh)});
        connect(&sender, signal, this, [this, index = refreshers_.size() - 1] { refreshIfVisible(index); });
    }

    /// An override must call this implementation.
    void showEvent(QShowEvent* event) override;

private:
    struct Refresher {
        std::function<void()> refresh;
        bool isStale = true;
    };

    void refreshIfVisible(std::size_t index);

    ViewContext context_;
    std::vector<Refresher> refreshers_;
};

/// The view that handles Workbench::startQuickAbx().
class AbxHost : public View {
    Q_OBJECT

public:
    using View::View;

    /// Called once the view is visible.
    virtual void startQuickAbx(const PinnedResult& a, const PinnedResult& b) = 0;
};

} // namespace sunder
