#include "app/views/common/clip_button.h"
#include "tests/app/support/analysis_view_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/curve_plot.h"

#include <QLabel>

using namespace sunder;
using namespace sunder::test;

class ErrorsViewTest : public QObject {
    Q_OBJECT

    /// Parses the error in the title of an error map. `cell` is "SOUND.DICTIONARY".
    static double readTotalError(const WindowFixture& app, const QString& cell) {
        return app.child<MatrixView>("errors." + cell + ".errors").title().section(": ", 1).toDouble();
    }

private Q_SLOTS:
    void crossErrorIncreasesWithSelectedWeight() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        app.showView("errors");
        QVERIFY(app.setParameter("lambda_s", 0));
        QVERIFY(app.child<QLabel>("errors.origin").text().contains("test audio"));
        const double cross = readTotalError(app, "noise.speech");
        VERIFY_NEAR(app.getPlottedMatrix("errors.noise.speech.errors").mean() / cross, 1, 0.01);
        QVERIFY(readTotalError(app, "noise.noise") < cross);
        QCOMPARE(app.child<MatrixView>("errors.noise.speech.errors").heatmap().scaleReference,
                 app.child<MatrixView>("errors.speech.speech.errors").heatmap().scaleReference);
        QVERIFY(app.child<ClipButton>("errors.noise.speech.play").isEnabled());

        QVERIFY(app.showTab("errors.tabs", 1));
        QCOMPARE(app.child<CurvePlot>("errors.iteration.noise").curves().size(), 4U);
        auto& byWeight = app.child<CurvePlot>("errors.weight.speech");
        const QPointF point = byWeight.curves().at(1).points.at(4);
        QTest::mouseClick(&byWeight, Qt::LeftButton, {}, byWeight.mapToWidget(point.x(), point.y()));
        QCOMPARE(app.session().document().settings().lambdaS, 0.2);
        QVERIFY(app.showTab("errors.tabs", 0));
        QVERIFY(readTotalError(app, "noise.speech") > cross);
        QVERIFY(app.selectIndex("errors.audio", 1));
        QVERIFY(app.child<QLabel>("errors.origin").text().contains("training audio"));
    }
};

SUNDER_REGISTER_TEST(ErrorsViewTest)
#include "errors_view_test.moc"
