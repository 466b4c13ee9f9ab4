#include "app/shell/main_window.h"
#include "app/shell/stems_dialog.h"
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/audio/audio_file.h"
#include "tests/app/support/block_meter.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QApplication>
#include <QDoubleSpinBox>
#include <QEventLoop>
#include <QLineEdit>
#include <QProcess>
#include <QRegularExpression>
#include <QSlider>

#include <array>
#include <ctime>

using namespace sunder;
using namespace sunder::bench;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view firstFrameFlag = "--first-frame";
constexpr int rateHz = 16000;

struct Workload {
    std::string_view name;
    double trainingFraction; ///< of the paper's 130 s of speech and 118 s of noise
    Index mixtureSeconds;
};

constexpr Workload clipSize{"3 s of each", 3.0 / 130, 3};
constexpr Workload paperSize{"paper's size, 4 s mixture", 1, 4};
constexpr Workload tenfoldSize{"10 x paper, 40 s mixture", 10, 40};

void waitUntilIdle(const WindowFixture& app) {
    runUntil([&] { return app.mainWindow().isIdle(); });
}

void reportBlocks(const std::string& during, std::string_view size, const std::function<void()>& work) {
    const BlockMeter meter;
    work();
    printMeasurement("Window: longest block during " + during, size, meter.longestMilliseconds(), "ms");
    printMeasurement("Window: blocks over 16 ms during " + during, size, meter.countOver(16), "");
}

/// Returns a request for the corpus's speech in babble, truncated or repeated to `size`.
Request makeRequest(const fs::path& corpus, const Workload& size, const WindowFixture& app) {
    Pipeline pipeline;
    const auto loadJoined = [&](const char* source) {
        return joinClips(pipeline.loadClips(std::array{AudioFileRef{corpus / source}}, rateHz))->samples;
    };
    const auto writeInput = [&](const char* name, const Signal& samples) {
        writeAudio(app.temporaryDirectory() / name, {rateHz, samples}, IfExists::Fail);
        return AudioFileRef{app.temporaryDirectory() / name};
    };
    const auto resizeForTraining = [&](const Signal& samples) {
        return repeatToLength(samples, static_cast<Index>(size.trainingFraction * static_cast<double>(samples.size())));
    };
    return {.inputs = {
                .speech = {writeInput("training-speech.wav", resizeForTraining(loadJoined("speech/train")))},
                .noise = {writeInput("training-noise.wav", resizeForTraining(loadJoined("noise/babble/train.flac")))},
                .validationSpeech = {{corpus / "speech/valid"}},
                .validationNoise = {{corpus / "noise/babble/valid.flac"}},
                .testSpeech = writeInput("speech.wav", loadJoined("speech/test").head(size.mixtureSeconds * rateHz)),
                .testNoise = AudioFileRef{corpus / "noise/babble/test.flac"}}};
}

/// Returns the seconds from setting `lambdaS` until its first result is painted.
double measureUpdateSeconds(const WindowFixture& app, double lambdaS) {
    return measureSeconds([&] {
        app.child<QDoubleSpinBox>("lambda_s.number").setValue(lambdaS);
        runUntil([&] {
            return app.session().snapshot()->request.settings.lambdaS == lambdaS && Plot::areAllDrawn(app.window());
        });
        QCoreApplication::sendPostedEvents();
    });
}

void timeSliders(const WindowFixture& app, std::string_view size) {
    std::vector<double> retrains;
    for (const double lambdaS : {0.3, 0.7, 0.85}) {
        retrains.push_back(measureSeconds([&] {
            measureUpdateSeconds(app, lambdaS);
            waitUntilIdle(app);
        }));
    }
    int visit = 0;
    const double revisit = measureMedianSeconds(9, [&] { measureUpdateSeconds(app, ++visit % 2 == 0 ? 0.3 : 0.7); });

    app.session().document().beginGesture();
    const double preview = measureMedianSeconds(15, [&] { measureUpdateSeconds(app, ++visit / 100.0); });
    app.session().document().endGesture();
    std::ranges::sort(retrains);
    printMeasurement("Window: λS to the full result", size, retrains[1], "s");
    printMeasurement("Window: λS to the preview's picture", size, 1000 * preview, "ms");
    printMeasurement("Window: previews for the cost of one retrain", size, retrains[1] / preview, "");
    printMeasurement("Window: λS to a result seen before", size, 1000 * revisit, "ms");
}

void timeBlocks(const WindowFixture& app, const std::string& view, std::string_view size) {
    app.showView(toQString(view));
    waitUntilIdle(app);
    auto& slider = app.child<QSlider>(view == "tune" ? "lambda_n.slider" : "lambda_s.slider");
    int previews = 0;
    const QObject counter;
    QObject::connect(&app.session(), &Session::snapshotChanged, &counter, [&] { ++previews; });
    reportBlocks("a drag in " + view, size, [&] {
        QTest::mousePress(&slider, Qt::LeftButton, {}, getSliderPoint(slider, 0.05));
        runAtFrameRate(90, [&](int frame) { dragMouseTo(slider, getSliderPoint(slider, 0.05 + frame / 100.0)); });
        QTest::mouseRelease(&slider, Qt::LeftButton, {}, getSliderPoint(slider, 0.94));
    });
    printMeasurement("Window: results shown in a 1.5 s drag in " + view, size, previews, "");
    reportBlocks("training in " + view, size, [&] { waitUntilIdle(app); });
}

void timeZoom(const WindowFixture& app, const QString& plot, std::string_view size) {
    reportBlocks("a zoom", size, [&] {
        auto& zoomed = app.child<MatrixView>(plot);
        runAtFrameRate(48, [&](int frame) { QTest::keyClick(&zoomed, frame % 16 < 8 ? Qt::Key_Plus : Qt::Key_Minus); });
        waitUntilIdle(app);
    });
}

double measureExportSeconds(const WindowFixture& app) {
    triggerMenuAction(app.window(), "Export stems…");
    app.child<QLineEdit>("outputDirectory").setText(formatPath(app.temporaryDirectory() / "stems"));
    auto& dialog = *app.window().findChild<StemsDialog*>();
    const double seconds = measureSeconds([&] {
        clickLabeledButton(dialog, "Export");
        waitUntilIdle(app);
    });
    dialog.close();
    return seconds;
}

void timeFiles(const WindowFixture& app, std::string_view size) {
    const auto measureMilliseconds = [&](const std::function<void()>& start) {
        return 1000 * measureSeconds([&] {
                   start();
                   waitUntilIdle(app);
               });
    };
    const fs::path file = app.temporaryDirectory() / "bench.sunder";
    printMeasurement("Window: save the project", size,
                     measureMilliseconds([&] { app.context().projectManager.save(file); }), "ms");
    printMeasurement("Window: export stems", size, 1000 * measureExportSeconds(app), "ms");
    for (const std::string kind : {"png", "pdf", "csv"}) {
        const fs::path target = app.temporaryDirectory() / ("speech." + kind);
        printMeasurement("Window: export a spectrogram as " + kind, size,
                         measureMilliseconds([&] { app.child<MatrixView>("speech").exportTo(target, IfExists::Fail); }),
                         "ms");
    }
}

void timeIdleCpu(std::string_view size) {
    QEventLoop loop;
    QTimer::singleShot(1000, &loop, &QEventLoop::quit); // lets the autosave finish first
    loop.exec();
    const std::clock_t before = std::clock();
    QTimer::singleShot(1000, &loop, &QEventLoop::quit);
    loop.exec();
    printMeasurement("Window: CPU time in an idle second", size, 1000.0 * (std::clock() - before) / CLOCKS_PER_SEC,
                     "ms");
}

void timeWorkbench(const fs::path& corpus, const Workload& audio, bool includeTuningMap) {
    const std::string_view size = audio.name;
    const WindowFixture app;
    const Request request = makeRequest(corpus, audio, app);
    const double firstResult = measureSeconds([&] {
        app.context().projectManager.createProject({request});
        runUntil([&] { return app.session().snapshot()->separation && Plot::areAllDrawn(app.window()); });
    });
    printMeasurement("Window: files to the first preview", size, firstResult, "s");
    waitUntilIdle(app);
    timeSliders(app, size);
    timeBlocks(app, "separate", size);
    timeZoom(app, "speech", size);
    timeFiles(app, size);
    timeIdleCpu(size);
    if (includeTuningMap) {
        const double map = measureSeconds([&] {
            app.showView("tune");
            waitUntilIdle(app);
        });
        printMeasurement("Window: the 7 x 7 map, with some dictionaries cached", size, map, "s");
        timeBlocks(app, "tune", size);
    }
}

/// Returns the anonymous resident memory in MB. It excludes file-backed pages, which the kernel can reclaim.
double readPrivateMegabytes() {
    const QString status = toQString(readFile("/proc/self/status", 100'000));
    return QRegularExpression(R"(RssAnon:\s*(\d+))").match(status).captured(1).toDouble() / 1000;
}

void timeOneHourRecording(const fs::path& corpus) {
    constexpr std::string_view size = "1 h at 16 kHz";
    const WindowFixture app;
    app.context().projectManager.createProject({makeRequest(corpus, paperSize, app)});
    waitUntilIdle(app);
    const fs::path file = app.temporaryDirectory() / "hour.wav";
    AudioWriter writer(file, {rateHz, 1, AudioFormat::Wav16}, IfExists::Fail);
    for (int block = 0; block < 900; ++block) {
        writer.write(app.session().snapshot()->spectra->mixture->samples / 2);
    }
    writer.commit();

    const double before = readPrivateMegabytes();
    double peak = before;
    QTimer sampler;
    QObject::connect(&sampler, &QTimer::timeout, &sampler, [&] { peak = std::max(peak, readPrivateMegabytes()); });
    sampler.start(50);
    const auto reportSecondsUntilIdle = [&](std::string_view feature, const std::function<void()>& start) {
        const double seconds = measureSeconds([&] {
            start();
            waitUntilIdle(app);
        });
        printMeasurement(feature, size, seconds, "s");
    };
    reportBlocks("opening", size, [&] {
        reportSecondsUntilIdle("Window: open, separate 30 s and draw all of it",
                               [&] { app.context().inputs.replaceSources(InputEditor::Role::Recording, {{file}}); });
    });
    timeZoom(app, "wholeRecording", size);
    reportSecondsUntilIdle("Window: select and separate its last 10 s",
                           [&] { app.context().inputs.selectTimeRange({3590, 3600}); });
    printMeasurement("Window: export all of it", size, measureExportSeconds(app), "s");
    printMeasurement("Window: memory that the recording adds at its peak", size, peak - before, "MB");
}

} // namespace

/// Usage: CORPUS [sliders|hour]. "sliders" skips the tuning map and the one-hour recording. "hour" skips the other
/// sizes.
int main(int argc, char** argv) {
    useOffscreenWithoutDisplay();
    const QApplication application(argc, argv);
    if (argc == 2 && argv[1] == firstFrameFlag) {
        const WindowFixture app;
        QCoreApplication::sendPostedEvents();
        return 0;
    }
    const std::string_view part = argc > 2 ? argv[2] : "";
    const fs::path corpus = fs::absolute(parseCorpusArgument(std::min(argc, 2), argv));
    const double startUp = measureMedianSeconds(
        5, [] { QProcess::execute(QCoreApplication::applicationFilePath(), {toQString(firstFrameFlag)}); });
    printMeasurement("Window: start, first frame and exit", "empty project", 1000 * startUp, "ms");
    if (part != "hour") {
        for (const Workload& size : {clipSize, paperSize, tenfoldSize}) {
            timeWorkbench(corpus, size, part != "sliders");
        }
    }
    if (part != "sliders") {
        timeOneHourRecording(corpus);
    }
}
