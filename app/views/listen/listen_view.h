#pragma once

#include "app/views/common/view.h"
#include "app/views/listen/results_panel.h"

class QPushButton;
class QStackedLayout;

namespace sunder {

class BuildPanel;
class NoticeBar;
class ProgressStrip;
class QuickAbx;
class ListenerSessionPage;

/// Builds, runs and analyzes listening tests. During a session it fills the window, and the other views are hidden.
class ListenView : public AbxHost {
    Q_OBJECT

public:
    explicit ListenView(const ViewContext& context);

    [[nodiscard]] bool usesSettingsPanel() const override { return false; }
    [[nodiscard]] bool isIdle() const override;
    void startQuickAbx(const PinnedResult& a, const PinnedResult& b) override;

    /// Analyzes `paths` with analyzeListeningFiles() on a worker thread, and shows the results.
    void openPaths(std::vector<std::filesystem::path> paths);

private:
    QWidget* makeHomePage();
    QLayout* makeCommands();
    QWidget* makeBlindPage();
    void showResults(const ListeningResultsPtr& results);
    void showWarnings(const std::vector<std::string>& warnings);
    void showOmittedUtterances(const TestPlan& plan);
    void updateCommands();
    void buildTest();
    void addResults();
    void exportReport();
    void exportForWeb();
    void enterBlindPage(QWidget* content);
    void leaveBlindPage();

    QStackedLayout* pages_;
    QStackedLayout* blindPages_;
    BuildPanel* builder_;
    QLabel* title_;
    QLabel* headline_;
    ListeningResultsPanel* resultsPanel_;
    ProgressStrip* progress_;
    std::vector<QPushButton*> planButtons_;
    QPushButton* reportButton_ = nullptr;
    ListenerSessionPage* sessionPage_;
    QuickAbx* quickAbx_;
    NoticeBar* notices_;
    ListeningResultsPtr results_;
    JobRunner runner_;
    JobRunner abxRunner_;
};

} // namespace sunder
