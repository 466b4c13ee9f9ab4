#include "app/shell/main_window.h"

#include "app/shell/document_notices.h"
#include "app/shell/menus.h"
#include "app/shell/mode_button.h"
#include "app/shell/session_status.h"
#include "app/shell/shortcut_filter.h"
#include "app/shell/side_panel.h"
#include "app/shell/theme_preference.h"
#include "app/shell/transport_bar.h"
#include "app/shell/view_names.h"
#include "app/views/bases/make_view.h"
#include "app/views/common/pin_result.h"
#include "app/views/common/system_dialogs.h"
#include "app/views/denoise/denoise_view.h"
#include "app/views/errors/make_view.h"
#include "app/views/experiment/make_view.h"
#include "app/views/learn/make_view.h"
#include "app/views/listen/make_view.h"
#include "app/views/separate/separate_view.h"
#include "app/views/tune/tune_view.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/features/project/project_file.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_overlay.h"
#include "widgets/plots/figure_export_dialog.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>

namespace sunder {
namespace {

constexpr auto geometryKey = "geometry";

int findViewIndex(const QString& name) {
    return static_cast<int>(std::ranges::find(viewNames, name.toStdString()) - viewNames.begin());
}

QString formatViewTitle(std::string_view name) {
    return toQString(name.substr(0, 1)).toUpper() + toQString(name.substr(1));
}

} // namespace

MainWindow::MainWindow(ApplicationContext& appContext, const QString& firstView)
    : appContext_(appContext), tabs_(new QTabBar), stack_(new QStackedWidget), notices_(new NoticeBar),
      transport_(new TransportBar(appContext)), sidePanel_(new SidePanel(appContext)),
      modeButton_(new ModeButton(appContext.session.document(), *this, statusBar())), views_(viewNames.size() + 1),
      projectActions_(appContext, *this, *notices_), exportActions_(appContext, *this, *this, *notices_) {
    createLayout();
    makeMenus();
    connectAppContext();
    new ShortcutFilter(this);
    setAcceptDrops(true);
    if (!restoreGeometry(appContext.preferences.value(geometryKey).toByteArray())) {
        resize(QSize(1520, 900).boundedTo(screen()->availableSize() - QSize(0, 32)));
    }
    tabs_->setCurrentIndex(findViewIndex(firstView));
    connect(tabs_, &QTabBar::currentChanged, this, &MainWindow::activateCurrentView);
    activateCurrentView();
    resetFocus();
}

MainWindow::~MainWindow() {
    // A view may call the Workbench when it is hidden or destroyed, so delete the views while this object is intact.
    hide();
    const QSignalBlocker signalBlocker(tabs_);
    for (View*& view : views_) {
        delete std::exchange(view, nullptr);
    }
}

void MainWindow::createLayout() {
    tabs_->setObjectName("views");
    tabs_->setAccessibleName(tr("Views"));
    tabs_->setDocumentMode(true);
    tabs_->setExpanding(false);
    for (const std::string_view name : viewNames) {
        tabs_->addTab("  " + formatViewTitle(name) + "  ");
    }
    notices_->setObjectName("notices");
    auto* documentNotices = new DocumentNotices(appContext_);
    auto* status = new SessionStatus(appContext_.session);
    documentWidgets_ = {documentNotices, transport_, status};
    status->setFixedWidth(fontMetrics().horizontalAdvance('0') * 70);
    statusBar()->addPermanentWidget(status);
    statusBar()->addPermanentWidget(modeButton_);
    statusBar()->setSizeGripEnabled(false);

    setCentralWidget(new QWidget);
    const auto removeMargins = [](QBoxLayout* layout) {
        layout->setContentsMargins({});
        layout->setSpacing(0);
        return layout;
    };
    QBoxLayout* page = removeMargins(new QVBoxLayout(centralWidget()));
    QBoxLayout* row = removeMargins(new QHBoxLayout);
    QBoxLayout* column = removeMargins(new QVBoxLayout);
    page->addWidget(tabs_);
    page->addWidget(notices_);
    page->addLayout(row, 1);
    row->addWidget(sidePanel_);
    row->addLayout(column, 1);
    column->addWidget(documentNotices);
    column->addWidget(stack_, 1);
    column->addWidget(transport_);
    new NoticeOverlay(*centralWidget(), tabs_->sizeHint().width());
}

void MainWindow::makeMenus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    projectActions_.addToMenu(*file);
    file->addSeparator();
    exportActions_.addToMenu(*file);
    file->addAction(tr("Export &figure…"), tr("Ctrl+Shift+F"), this, [this] { showFigureExportDialog(currentView()); });
    file->addSeparator();
    file->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    populateEditMenu(*edit, appContext_, *this);
    edit->addSeparator();
    edit->addAction(exportActions_.copyCommandAction());

    makeViewMenu(*menuBar()->addMenu(tr("&View")));

    menuBar()->addMenu(tr("&Play"))->addActions(transport_->actions());
    populateHelpMenu(*menuBar()->addMenu(tr("&Help")), *this);
}

void MainWindow::makeViewMenu(QMenu& menu) {
    menu.addAction(modeButton_->defaultAction());
    menu.addSeparator();
    for (int index = 0; index < std::ssize(viewNames); ++index) {
        const QKeySequence key(QString("Ctrl+%1").arg(index + 1));
        menu.addAction(formatViewTitle(viewNames[index]), key, this,
                       [this, index] { showView(toQString(viewNames[index])); });
        tabs_->setTabToolTip(index, key.toString(QKeySequence::NativeText));
    }
    menu.addSeparator();
    addChoiceMenu(menu, tr("&Frequency axes"), {tr("&Linear"), tr("Lo&g"), tr("&Mel")}, 0, [this](int choice) {
        frequencyScale_ = static_cast<FrequencyScale>(choice);
        for (MatrixView* plot : findChildren<MatrixView*>()) {
            plot->setFrequencyScale(frequencyScale_);
        }
    });
    addChoiceMenu(menu, tr("&Theme"), {tr("&System"), tr("&Light"), tr("Dar&k")},
                  static_cast<int>(readThemePreference(appContext_.preferences)), [this](int choice) {
                      writeThemePreference(appContext_.preferences, static_cast<Theme>(choice));
                      applyTheme(static_cast<Theme>(choice));
                  });
}

void MainWindow::connectAppContext() {
    const ProjectFileManager* projectManager = &appContext_.projectManager;
    connect(projectManager, &ProjectFileManager::statusChanged, this, &MainWindow::updateTitle);
    connect(projectManager, &ProjectFileManager::failed, this, &MainWindow::showError);
    connect(projectManager, &ProjectFileManager::replaced, this, [this] { notices_->remove("error"); });
    connect(projectManager, &ProjectFileManager::saved, this, [this] {
        notices_->remove("error");
        showMessage(tr("Saved %1").arg(formatPath(appContext_.projectManager.file())));
    });
    connect(&appContext_.session.document(), &Document::modeChanged, this, [this] {
        activateCurrentView();
        resetFocus();
    });
    connect(&appContext_.inputs, &InputEditor::failed, this, &MainWindow::showError);
    connect(&appContext_.inputs, &InputEditor::statusMessagePosted, this, &MainWindow::showMessage);
}

View* MainWindow::makeView(const QString& name) {
    const ViewContext context{appContext_.session, appContext_.player, *this};
    const std::map<QString, std::function<View*()>> factories{
        {"denoise", [&] { return new DenoiseView(context, appContext_); }},
        {"separate", [&] { return new SeparateView(context, appContext_); }},
        {"tune", [&] { return new TuneView(context, appContext_.playback); }},
        {"bases", [&] { return makeBasesView(context); }},
        {"errors", [&] { return makeErrorsView(context); }},
        {"experiment", [&] { return makeExperimentView(context); }},
        {"listen", [&] { return makeListenView(context); }},
        {"learn", [&] { return makeLearnView(context); }},
    };
    return factories.at(name)();
}

std::size_t MainWindow::getCurrentViewIndex() const {
    return isInDenoiseMode() ? viewNames.size() : static_cast<std::size_t>(tabs_->currentIndex());
}

void MainWindow::resetFocus() {
    // Hiding the focused widget moves the focus to a button as Tab does, and Space would click it instead of playing.
    isInDenoiseMode() ? currentView().setFocus() : tabs_->setFocus();
}

void MainWindow::activateCurrentView() {
    const std::size_t index = getCurrentViewIndex();
    View*& view = views_[index];
    if (view == nullptr) {
        view = makeView(isInDenoiseMode() ? QString("denoise") : toQString(viewNames[index]));
        for (MatrixView* plot : view->findChildren<MatrixView*>()) {
            if (frequencyScale_ != FrequencyScale::Linear) {
                plot->setFrequencyScale(frequencyScale_);
            }
        }
        stack_->addWidget(view);
    }
    // Release the player before a view that loads its own tracks is shown, and reclaim it after that view is hidden.
    if (!view->usesSettingsPanel()) {
        appContext_.playback.setActive(false);
        appContext_.player.pause();
    }
    // QStackedWidget takes the size of its largest page, unless the hidden pages have the Ignored size policy.
    stack_->currentWidget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    view->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    updateVisibility();
    stack_->setCurrentWidget(view);
    appContext_.playback.setActive(view->usesSettingsPanel());
}

View& MainWindow::currentView() const {
    return *views_[getCurrentViewIndex()];
}

void MainWindow::updateVisibility() {
    const View* view = views_[getCurrentViewIndex()];
    const bool showsDocument = !immersive_ && view != nullptr && view->usesSettingsPanel();
    for (QWidget* widget : documentWidgets_) {
        widget->setVisible(showsDocument);
    }
    sidePanel_->setVisible(showsDocument && !isInDenoiseMode());
    tabs_->setVisible(!immersive_ && !isInDenoiseMode());
    for (QWidget* widget : std::initializer_list<QWidget*>{menuBar(), notices_, statusBar()}) {
        widget->setVisible(!immersive_);
    }
    updateTitle();
}

void MainWindow::updateTitle() {
    setWindowModified(false);
    setWindowTitle(immersive_ ? tr("Sunder")
                              : tr("%1[*] – Sunder").arg(appContext_.projectManager.title().replace("[*]", "[*][*]")));
    setWindowModified(!immersive_ && appContext_.projectManager.isModified());
}

bool MainWindow::isIdle() const {
    return appContext_.isIdle() && !exportActions_.isBusy() && currentView().isIdle() && Plot::areAllDrawn(*this);
}

void MainWindow::showView(const QString& name) {
    tabs_->setCurrentIndex(findViewIndex(name));
    appContext_.session.document().setMode(WindowMode::Workbench);
}

void MainWindow::openRequest(const Request& request) {
    Document& document = appContext_.session.document();
    try {
        document.openRequest(request, tr("opening of a result"));
    } catch (const Error& error) {
        showError(toQString(error.what()));
        return;
    }
    showView("separate");
    if (const std::optional<int> pinIndex = document.findPin(request); pinIndex && request.system) {
        appContext_.playback.selectTrack(PlaybackController::FirstPin + *pinIndex);
    }
}

void MainWindow::showAddSystemDialog() {
    if (!appContext_.session.document().inputs().hasMixtureInputs()) {
        showError(tr("An external system needs a mixture. Give a recording, or test speech and noise, first."));
        return;
    }
    QStringList usedNames;
    for (const Pin& pin : appContext_.session.document().pins()) {
        usedNames << toQString(pin.name);
    }
    showSystemDialog(*this, usedNames,
                     [this](const ExternalSystem& system) { pinSystem(system, appContext_.session, *this); });
}

void MainWindow::startQuickAbx(const PinnedResult& a, const PinnedResult& b) {
    showView("listen");
    static_cast<AbxHost&>(currentView()).startQuickAbx(a, b);
}

void MainWindow::setImmersive(bool immersive) {
    immersive_ = immersive;
    setAcceptDrops(!immersive);
    updateVisibility();
}

void MainWindow::showMessage(const QString& text) {
    constexpr int milliseconds = 10'000;
    statusBar()->showMessage(text, milliseconds);
}

void MainWindow::showError(const QString& text) {
    notices_->remove("error"); // shows the error again even if it was dismissed
    notices_->post("error", {Notice::Kind::Error, text});
}

bool MainWindow::confirmStoppingJobs() {
    const auto confirmsClose = [](View* view) { return view == nullptr || view->confirmClose(); };
    return std::ranges::all_of(views_, confirmsClose) &&
           (!exportActions_.isBusy() ||
            QMessageBox::question(this, tr("Export in progress"), tr("An export is not finished. Stop it and quit?"),
                                  QMessageBox::Yes | QMessageBox::No, QMessageBox::No) == QMessageBox::Yes);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!isCloseConfirmed_ && confirmStoppingJobs()) {
        projectActions_.confirmUnsavedChanges([this] {
            isCloseConfirmed_ = true;
            QTimer::singleShot(0, this, &QWidget::close); // this callback may run after an asynchronous save
        });
    }
    event->setAccepted(isCloseConfirmed_);
    if (isCloseConfirmed_) {
        appContext_.player.pause();
        appContext_.preferences.setValue(geometryKey, saveGeometry());
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(currentView().usesSettingsPanel() && !getDroppedPaths(*event->mimeData()).empty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    // Deferred, so that a modal dialog does not block the drag's source application.
    QTimer::singleShot(0, this, [this, paths = getDroppedPaths(*event->mimeData())] {
        if (paths.size() == 1 && toLowerCase(paths.front().extension().string()) == projectExtension) {
            projectActions_.open(paths.front());
        } else {
            appContext_.inputs.assignDroppedFiles(paths);
        }
    });
}

} // namespace sunder
