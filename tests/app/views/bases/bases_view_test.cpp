#include "app/views/common/clip_button.h"
#include "core/io/model_file.h"
#include "tests/app/support/analysis_view_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/matrix_view.h"

#include <QtWidgets>

#include <numeric>

using namespace sunder;
using namespace sunder::test;

class BasesViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void selectedBasisCanBeInspectedMutedAndSoloed() {
        const AnalysisViewFixture app;
        const View& view = app.showView("bases");
        QVERIFY(app.waitUntilIdle() && app.child<MatrixView>("bases.speech").isEmpty());
        QVERIFY(app.openSyntheticProject());
        app.showView("bases");
        QVERIFY(app.waitUntilIdle());
        const SnapshotPtr unmuted = app.session().snapshot();
        const Matrix sorted = app.getPlottedMatrix("bases.noise");
        const Vector centroids =
            (Vector::LinSpaced(sorted.rows(), 0, 1).transpose() * sorted).cwiseQuotient(sorted.colwise().sum());
        QVERIFY(std::ranges::is_sorted(centroids));
        int basis = 0;
        (unmuted->model->noise.bases.transpose() * sorted.col(2)).maxCoeff(&basis);

        auto& noise = app.child<MatrixView>("bases.noise");
        QTest::mouseClick(&noise, Qt::LeftButton, {}, noise.mapToWidget(3, 4000));
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.child<CurvePlot>("bases.spectrum").title(), QString("Noise basis %1").arg(basis + 1));
        QCOMPARE(app.child<CurvePlot>("bases.activation").curves()[0].points[40].y(),
                 unmuted->separation->estimate.activations(8 + basis, 40));
        QVERIFY((app.getPlottedMatrix("bases.part").array() <= 1.001F * unmuted->spectra->magnitudes.array()).all());
        QCOMPARE(app.child<ClipButton>("bases.hear").clip().length, unmuted->spectra->mixture->samples.size());

        clickLabeledButton(view, "Mute");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().snapshot()->request.constraints.mutedBases, std::vector{8 + basis});
        QVERIFY(app.session().snapshot()->separation->estimate.mask.mean() > unmuted->separation->estimate.mask.mean());
        clickLabeledButton(view, "Solo");
        QVERIFY(app.waitUntilIdle());
        std::vector<int> others(8);
        std::ranges::iota(others, 8);
        std::erase(others, 8 + basis);
        QCOMPARE(app.session().snapshot()->request.constraints.mutedBases, others);
        QVERIFY(findButton(view, "Solo").isChecked() && !findButton(view, "Mute").isChecked());
        QVERIFY(app.child<QLabel>("bases.census").text().contains("7 muted"));
        saveScreenshot(app.window(), "bases-solo");
        clickLabeledButton(view, "Unmute all");
        QVERIFY(app.selectIndex("bases.order", 3));
        QVERIFY(app.session().snapshot()->request.constraints.mutedBases.empty());
        QVERIFY(app.getPlottedMatrix("bases.noise") == unmuted->model->noise.bases);
    }

    void standardBaselineUsesSameSeedAndOrder() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        app.showView("bases");
        QVERIFY(app.showTab("bases.tabs", 1));
        QVERIFY(app.getPlottedMatrix("bases.coherence")
                    .isApprox(app.getPlottedMatrix("bases.noise").transpose() * app.getPlottedMatrix("bases.speech"),
                              1e-4F));
        QVERIFY(app.getPlottedMatrix("bases.coherence").mean() <
                app.getPlottedMatrix("bases.standard.coherence").mean());
        QVERIFY(app.showTab("bases.tabs", 2) && app.setParameter("lambda_s", 0));
        QVERIFY(app.getPlottedMatrix("bases.standard.speech") == app.getPlottedMatrix("bases.speech"));
        QVERIFY(app.getPlottedMatrix("bases.standard.noise") != app.getPlottedMatrix("bases.noise"));
    }

    void showsTrainingProgressAndCollapseWarning() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        app.showView("bases");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.child<NoticeBar>("bases.notices").text("collapse").isEmpty());
        bool sawIterationTitle = false;
        connect(&app.session(), &Session::trainingProgressChanged, &app.window(), [&] {
            sawIterationTitle |= app.child<MatrixView>("bases.noise").title().contains("iteration") ||
                                 app.child<MatrixView>("bases.speech").title().contains("iteration");
        });
        QVERIFY(app.setParameter("rank", 32) && app.setParameter("lambda_s", 10) &&
                app.setParameter("iterations", 150));
        QVERIFY(sawIterationTitle);
        saveScreenshot(app.window(), "bases-collapsed");
        QVERIFY(app.child<NoticeBar>("bases.notices").text("collapse").contains("Lower λS"));
        app.showView("errors");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.child<NoticeBar>("errors.notices").text("collapse").contains("Lower λS"));
    }

    void builtInModelNamesItsAdaptiveBases() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        Request request = app.session().document().request();
        request.settings.method = Method::Universal;
        request.settings.methodParameters.set("adaptation_steps", 1);
        app.session().document().reset({request});
        app.showView("bases");
        QVERIFY(app.waitUntilIdle());
        const Index noiseRank = app.session().snapshot()->model->noise.bases.cols();
        auto& noise = app.child<MatrixView>("bases.noise");
        QTest::mouseClick(&noise, Qt::LeftButton, {}, noise.mapToWidget(static_cast<double>(noiseRank - 1), 4000));
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.child<CurvePlot>("bases.spectrum").title(), "Adaptive noise basis 2");
        QVERIFY(app.child<ClipButton>("bases.hear").isEnabled());
        QVERIFY(app.child<QLabel>("bases.census").text().contains("3 adaptive"));
        QVERIFY(app.child<NoticeBar>("bases.notices").text("collapse").isEmpty());
        saveScreenshot(app.window(), "bases-universal");
        QVERIFY(app.showTab("bases.tabs", 2) && app.child<MatrixView>("bases.standard.noise").isEmpty());

        app.showView("errors");
        QVERIFY(app.waitUntilIdle() && !app.child<MatrixView>("errors.noise.noise.rebuilt").isEmpty());
        QVERIFY(app.showTab("errors.tabs", 1));
        QVERIFY(app.child<CurvePlot>("errors.iteration.noise").curves().empty());
        QVERIFY(app.child<CurvePlot>("errors.weight.noise").curves().empty());
    }

    void modelFileWithoutAudioShowsStoredData() {
        const AnalysisViewFixture app;
        QVERIFY(app.openSyntheticProject());
        saveModel(*app.session().snapshot()->model, app.temporaryDirectory() / "model.npz", IfExists::Fail);
        app.session().document().setInputs({.model = app.temporaryDirectory() / "model.npz"}, "Open");
        app.showView("bases");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.getPlottedMatrix("bases.speech").cols(), 8);
        QVERIFY(!app.child<ClipButton>("bases.hear").isEnabled());
        QVERIFY(app.showTab("bases.tabs", 1));
        QVERIFY(app.child<MatrixView>("bases.standard.coherence").isEmpty());
        app.showView("errors");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.child<QLabel>("errors.origin").text().contains("add training"));
        QVERIFY(app.showTab("errors.tabs", 1));
        QCOMPARE(app.child<CurvePlot>("errors.iteration.speech").curves().at(0).points.size(), 12U);
    }
};

SUNDER_REGISTER_TEST(BasesViewTest)
#include "bases_view_test.moc"
