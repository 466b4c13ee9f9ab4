#include "app/shell/menus.h"

#include "app/shell/manual_window.h"
#include "app/views/common/pin_result.h"
#include "core/base/version.h"
#include "core/io/files.h"
#include "widgets/text.h"

#include <QActionGroup>
#include <QMenu>
#include <QMessageBox>

namespace sunder {
namespace {

QString tr(const char* text) {
    return QObject::tr(text);
}

QString formatShortcutTable() {
    const std::vector<std::pair<QString, QString>> rows{
        {tr("Space, L, Backspace"), tr("play or pause, loop, back to the start")},
        {"1, 2, 3, 4", tr("hear the original, the cleaned speech, the removed sound, the reference")},
        {"Ctrl+R", tr("switch between the simple view and the research controls")},
        {"Ctrl+E", tr("export the cleaned recording, or in the research controls the stems")},
        {tr("5 to 9, [ and ]"), tr("hear one of the first five pins; the previous or the next pin")},
        {"0", tr("hear all of a long recording")},
        {tr("Alt+Left, Alt+Right"), tr("show the previous or the next test file")},
        {"P", tr("pin the result")},
        {"Ctrl+Shift+A", tr("add an external system as a pin")},
        {"Esc", tr("cancel the training")},
        {tr("Ctrl+1 to Ctrl+7"), tr("change the view")},
        {tr("+, −, wheel, Home"), tr("zoom a plot (with Ctrl, vertically), or show all of it")},
        {tr("Arrows, Enter"), tr("move a plot's cursor, and pick")},
        {tr("Shift+arrows, Enter"), tr("mark a time range, while marking is on; Delete removes it")},
        {"Ctrl+Shift+E", tr("export a plot or its data")},
        {"Ctrl+Shift+F", tr("export a figure of the view's plots")},
        {tr("Ctrl+C, Ctrl+Shift+M, Ctrl+Shift+L"), tr("copy a table as CSV, Markdown or LaTeX")},
        {"F1", tr("open the manual")}};
    QString html = "<table cellspacing=6>";
    for (const auto& [keys, effect] : rows) {
        html += QString("<tr><td><nobr><b>%1</b></nobr></td><td><nobr>%2</nobr></td></tr>").arg(keys, effect);
    }
    return html + "</table>";
}

QString formatAboutText() {
    return tr("<h3>Sunder %1</h3><p>Separates speech from noise with discriminative non-negative matrix factorization, "
              "after K. Kwon, J. W. Shin and N. S. Kim, “Target Source Separation Based on Discriminative Nonnegative "
              "Matrix Factorization Incorporating Cross-Reconstruction Error”.</p>"
              "<p>The demo's speech is a LibriVox recording, from Debian's pocketsphinx-testdata.</p>"
              "<p>Free software under the GNU General Public License, version 3, with no warranty.</p>")
        .arg(toQString(getVersion()));
}

} // namespace

void populateEditMenu(QMenu& menu, ApplicationContext& appContext, Workbench& workbench) {
    Session& session = appContext.session;
    Document& document = session.document();
    QAction* undo = document.history().createUndoAction(&menu, tr("&Undo"));
    QAction* redo = document.history().createRedoAction(&menu, tr("&Redo"));
    undo->setShortcut(QKeySequence::Undo);
    redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
    menu.addActions({undo, redo});
    menu.addSeparator();

    QAction* pin = menu.addAction(tr("&Pin the result"), Qt::Key_P, &menu, [&] { pinResult(document, workbench); });
    menu.addAction(tr("Add &system…"), tr("Ctrl+Shift+A"), &menu, [&] { workbench.showAddSystemDialog(); });
    QAction* defaults = menu.addAction(tr("&Default settings"), &menu, [&] {
        document.setSettings(selectMethod({}, document.settings().method), tr("return to the default settings"));
    });
    QAction* cancel = menu.addAction(tr("Cancel the &training"), Qt::Key_Escape, &session, &Session::cancel);
    menu.addAction(tr("Reload the &files"), Qt::Key_F5, &menu, [&] {
        session.recompute();
        appContext.projectManager.checkLinks();
    });

    // Disabled in a view that does not show the document, which may use the unmodified keys itself.
    const auto refresh = [=, &appContext, &document] {
        const bool showsDocument = appContext.playback.isActive();
        pin->setEnabled(showsDocument && !document.isInDenoiseMode() && document.request().canSeparate());
        cancel->setEnabled(showsDocument && appContext.session.state() == Session::State::Working);
        defaults->setEnabled(!document.inputs().model);
    };
    QObject::connect(&session, &Session::stateChanged, &menu, refresh);
    QObject::connect(&document, &Document::changed, &menu, refresh);
    QObject::connect(&appContext.playback, &PlaybackController::changed, &menu, refresh);
    refresh();
}

void populateHelpMenu(QMenu& menu, QWidget& window) {
    menu.addAction(tr("&Manual"), Qt::Key_F1, &window, [&] {
        auto* manual = window.findChild<ManualWindow*>();
        if (manual == nullptr) {
            manual = new ManualWindow(formatPath(getDataDirectory() / "manual"), &window);
        }
        manual->show();
        manual->raise();
        manual->activateWindow();
    });
    menu.addAction(tr("&Keys"), &window, [&] { QMessageBox::about(&window, tr("Keys"), formatShortcutTable()); });
    menu.addAction(tr("&About Sunder"), &window,
                   [&] { QMessageBox::about(&window, tr("About Sunder"), formatAboutText()); });
}

void addChoiceMenu(QMenu& menu, const QString& title, const QStringList& labels, int selectedIndex,
                   const std::function<void(int)>& onSelected) {
    QMenu* choices = menu.addMenu(title);
    auto* group = new QActionGroup(choices);
    for (int index = 0; index < labels.size(); ++index) {
        QAction* action = group->addAction(choices->addAction(labels[index], choices, [=] { onSelected(index); }));
        action->setCheckable(true);
        action->setChecked(index == selectedIndex);
    }
}

} // namespace sunder
