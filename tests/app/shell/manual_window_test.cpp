#include "app/shell/manual_window.h"
#include "core/io/files.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/text.h"
#include "widgets/theme/theme.h"

#include <QApplication>
#include <QDesktopServices>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

using namespace sunder;
using namespace sunder::test;

class ManualWindowTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    std::unique_ptr<ManualWindow> window_;
    QTextBrowser* browser_ = nullptr;
    QListWidget* pageList_ = nullptr;
    QUrl openedUrl_;

    [[nodiscard]] QString getPageTitle() const { return browser_->document()->begin().text(); }
    [[nodiscard]] QString getStatusText() const { return window_->findChild<QLabel*>("manualStatus")->text(); }

    /// The format of the first fragment on the current page that has `property`.
    [[nodiscard]] QTextCharFormat findFormat(QTextFormat::Property property) const {
        for (const QTextFragment& fragment : listTextFragments(*browser_->document())) {
            if (fragment.charFormat().hasProperty(property)) {
                return fragment.charFormat();
            }
        }
        return {};
    }

    static bool hasAnchor(const QTextDocument& document, const QString& name) {
        return std::ranges::any_of(listTextFragments(document), [&](const QTextFragment& fragment) {
            return fragment.charFormat().anchorNames().contains(name);
        });
    }

public Q_SLOTS:
    void recordOpenedUrl(const QUrl& url) { openedUrl_ = url; }

private Q_SLOTS:
    void initTestCase() {
        const std::string filler = QString("Filler paragraph.\n\n").repeated(100).toStdString();
        writeFile(directory_ / "index.md", "# Index\n\n[Usage](usage.md#the-λs-weight), [API](api.md)\n",
                  IfExists::Fail);
        writeFile(directory_ / "usage.md", "# Usage\n\n" + filler + "## The `λS` weight\n\nPolarity\n\n" + filler,
                  IfExists::Fail);
        writeFile(directory_ / "api.md", "# API\n\n![Plot](wide.png)\n\n| A | B |\n| --- | --- |\n| polarity | 2 |\n",
                  IfExists::Fail);
        writeFile(directory_ / "appendix.md", "# Appendix\n\nA <placeholder> is text.\n", IfExists::Fail);
        QImage image(3000, 300, QImage::Format_RGB32);
        image.fill(Qt::red);
        QVERIFY(image.save(formatPath(directory_ / "wide.png")));
    }

    void init() {
        window_ = std::make_unique<ManualWindow>(formatPath(directory_.path()));
        browser_ = window_->findChild<QTextBrowser*>();
        pageList_ = window_->findChild<QListWidget*>();
        window_->show();
        window_->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window_.get()));
    }

    void cleanup() { window_.reset(); }

    void pagesAreListedInIndexOrder() {
        QStringList titles;
        for (int row = 0; row < pageList_->count(); ++row) {
            titles << pageList_->item(row)->text();
        }
        QCOMPARE(titles, (QStringList{"Index", "Usage", "API", "Appendix"}));
        QCOMPARE(getPageTitle(), "Index");
        QTest::keyClick(pageList_, Qt::Key_End);
        QVERIFY(browser_->toPlainText().contains("A <placeholder> is text."));
    }

    void linkScrollsToAnchorAndHistoryRestoresPosition() {
        QTest::keyClick(browser_, Qt::Key_Tab);
        QTest::keyClick(browser_, Qt::Key_Return);
        QCOMPARE(getPageTitle(), "Usage");
        QCOMPARE(pageList_->currentRow(), 1);
        const int headingTop = browser_->cursorRect(browser_->document()->find("weight")).top();
        QVERIFY2(std::abs(headingTop) < 50, qPrintable(QString::number(headingTop)));
        const int scrollPosition = browser_->verticalScrollBar()->value();

        QTest::keyClick(browser_, Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(getPageTitle(), "Index");
        QTest::keyClick(browser_, Qt::Key_Right, Qt::AltModifier);
        QCOMPARE(getPageTitle(), "Usage");
        QCOMPARE(browser_->verticalScrollBar()->value(), scrollPosition);
    }

    void onlyWebLinksOpenExternally() {
        for (const char* scheme : {"https", "file"}) {
            QDesktopServices::setUrlHandler(scheme, this, "recordOpenedUrl");
        }
        window_->openLink(QUrl("https://example.invalid/page"));
        window_->openLink(QUrl::fromLocalFile(formatPath(directory_ / "wide.png")));
        for (const char* scheme : {"https", "file"}) {
            QDesktopServices::unsetUrlHandler(scheme);
        }
        QCOMPARE(openedUrl_, QUrl("https://example.invalid/page"));
        window_->openLink(QUrl("absent.md"));
        QVERIFY(getStatusText().contains("absent.md"));
        QCOMPARE(getPageTitle(), "Index");
    }

    void tablesRenderAndImagesFitTheWidth() {
        window_->openLink(QUrl("api.md"));
        QVERIFY(qobject_cast<QTextTable*>(browser_->document()->rootFrame()->childFrames().value(0)));
        for (const int width : {900, 700}) {
            window_->resize(width, 500);
            QCoreApplication::processEvents();
            const QTextImageFormat image = findFormat(QTextFormat::ImageName).toImageFormat();
            VERIFY_NEAR(image.width(), browser_->viewport()->width() - 25, 25);
            VERIFY_NEAR(image.height(), image.width() / 10, 1);
        }
    }

    void findContinuesAcrossPagesAndWraps() {
        QTest::keyClick(browser_, Qt::Key_F, Qt::ControlModifier);
        auto* findEdit = window_->findChild<QLineEdit*>();
        QVERIFY(findEdit->hasFocus());
        QTest::keyClicks(findEdit, "polarity");
        for (const char* expectedTitle : {"Usage", "API", "Usage"}) {
            QTest::keyClick(findEdit, Qt::Key_Return);
            QCOMPARE(getPageTitle(), expectedTitle);
            QCOMPARE(browser_->textCursor().selectedText().toLower(), "polarity");
        }
        QTest::keyClick(findEdit, Qt::Key_F3, Qt::ShiftModifier);
        QCOMPARE(getPageTitle(), "API");
        findEdit->setText("nonesuch");
        QTest::keyClick(findEdit, Qt::Key_Return);
        QVERIFY(getStatusText().contains("No match"));
    }

    void linksContrastWithBackgroundInBothThemes() {
        for (const Theme theme : {Theme::Dark, Theme::Light}) {
            applyTheme(theme);
            QCoreApplication::processEvents();
            const QColor link = findFormat(QTextFormat::AnchorHref).foreground().color();
            QCOMPARE(link, browser_->palette().link().color());
            QVERIFY(std::abs(qGray(link.rgb()) - qGray(browser_->palette().base().color().rgb())) > 80);
        }
    }

    void controlsHaveAccessibleNames() {
        for (const QWidget* widget :
             std::initializer_list<const QWidget*>{browser_, pageList_, window_->findChild<QLineEdit*>()}) {
            QVERIFY(!widget->accessibleName().isEmpty());
        }
    }

    void missingManualReportsItsPath() {
        const ManualWindow window(formatPath(directory_ / "absent"));
        const auto getText = [&] { return window.findChild<QTextBrowser*>()->toPlainText().toStdString(); };
        VERIFY_CONTAINS(getText(), "Cannot read the manual");
        VERIFY_CONTAINS(getText(), (directory_ / "absent/index.md").string());
    }

    void f1OpensInstalledManual() {
        window_.reset();
        const WindowFixture app;
        QTest::keyClick(&app.window(), Qt::Key_F1);
        auto* manual = app.window().findChild<ManualWindow*>();
        QVERIFY(manual != nullptr && manual->isVisible() && !manual->isModal());
        QVERIFY(manual->findChild<QListWidget*>()->count() > 1);
        manual->openLink(QUrl("window.md"));
        saveScreenshot(*manual, "manual");
    }

    void everyLinkAndImageOfInstalledManualResolves() {
        const QDir directory(formatPath(getDataDirectory() / "manual"));
        const std::vector<ManualPage> pages = listManualPages(directory);
        QVERIFY(!pages.empty());
        QStringList brokenLinks;
        for (const ManualPage& page : pages) {
            QTextDocument document;
            QVERIFY(loadManualPage(directory.filePath(page.fileName), document));
            for (const QTextFragment& fragment : listTextFragments(document)) {
                const QTextCharFormat format = fragment.charFormat();
                if (const QString name = format.toImageFormat().name();
                    format.isImageFormat() && !directory.exists(name)) {
                    brokenLinks << page.fileName + ": " + name;
                }
                const QUrl link(format.anchorHref());
                if (link.isEmpty() || link.scheme().startsWith("http")) {
                    continue;
                }
                const QString fileName = link.path().isEmpty() ? page.fileName : link.path();
                QTextDocument target;
                if (!std::ranges::contains(pages, fileName, &ManualPage::fileName) ||
                    !loadManualPage(directory.filePath(fileName), target) ||
                    (link.hasFragment() && !hasAnchor(target, link.fragment(QUrl::FullyDecoded)))) {
                    brokenLinks << page.fileName + ": " + link.toString();
                }
            }
        }
        QVERIFY2(brokenLinks.isEmpty(), qPrintable(brokenLinks.join('\n')));
    }
};

SUNDER_REGISTER_TEST(ManualWindowTest)
#include "manual_window_test.moc"
