#pragma once

#include "app/shell/export_actions.h"
#include "app/shell/project_actions.h"
#include "app/views/common/view.h"
#include "widgets/plots/heatmap_data.h"

#include <QMainWindow>

class QStackedWidget;
class QTabBar;

namespace sunder {

class ModeButton;

/// Assembles the tabs, the side panel, the views, the transport and the menus.
class MainWindow : public QMainWindow, public Workbench {
    Q_OBJECT

public:
    /// `firstView` is one of viewNames.
    explicit MainWindow(ApplicationContext& appContext, const QString& firstView = "separate");
    ~MainWindow() override;

    [[nodiscard]] View& currentView() const;

    /// Whether all visible content has been computed and drawn.
    [[nodiscard]] bool isIdle() const;

    void showView(const QString& name) override;
    void openRequest(const Request& request) override;
    void startQuickAbx(const PinnedResult& a, const PinnedResult& b) override;
    void setImmersive(bool immersive) override;
    void showMessage(const QString& text) override;
    void showError(const QString& text) override;
    void openProject(const std::filesystem::path& file) override { projectActions_.open(file); }
    void showOpenProjectDialog() override { projectActions_.showOpenDialog(); }
    void openDemo() override { projectActions_.openDemo(); }
    void showOpenRecordingDialog() override { projectActions_.showOpenRecordingDialog(); }
    [[nodiscard]] QStringList getRecentProjects() const override { return projectActions_.recentFiles(); }
    void showStemExportDialog() override { exportActions_.exportStems(); }
    void showSpeechExportDialog() override { exportActions_.exportSpeech(); }
    void showAddSystemDialog() override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void createLayout();
    void makeMenus();
    void makeViewMenu(QMenu& menu);
    void connectAppContext();
    View* makeView(const QString& name);
    [[nodiscard]] bool isInDenoiseMode() const { return appContext_.session.document().isInDenoiseMode(); }
    [[nodiscard]] std::size_t getCurrentViewIndex() const;
    void activateCurrentView();
    void resetFocus();
    void updateVisibility();
    void updateTitle();
    [[nodiscard]] bool confirmStoppingJobs();

    ApplicationContext& appContext_;
    QTabBar* tabs_;
    QStackedWidget* stack_;
    NoticeBar* notices_;
    QWidget* transport_;
    QWidget* sidePanel_;
    ModeButton* modeButton_;
    std::vector<QWidget*> documentWidgets_; ///< visible only with views that show the document
    std::vector<View*> views_;              ///< by tab index, then the DenoiseView; null until first shown
    ProjectActions projectActions_;
    ExportActions exportActions_;
    FrequencyScale frequencyScale_ = FrequencyScale::Linear;
    bool immersive_ = false;
    bool isCloseConfirmed_ = false;
};

} // namespace sunder
