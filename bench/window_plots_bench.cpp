#include "bench/support/timing.h"
#include "tests/app/support/block_meter.h"
#include "tests/app/support/lesson_driver.h"

#include <QtWidgets>

using namespace sunder;
using namespace sunder::bench;
using namespace sunder::test;

namespace {

void paintWhenDrawn(QWidget& root) {
    while (!Plot::areAllDrawn(root)) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    QCoreApplication::processEvents();
}

void timeSpectrograms(const std::string& size, Index columns, int count) {
    QWidget window;
    auto* grid = new QGridLayout(&window);
    std::vector<MatrixView*> views(count);
    for (int index = 0; MatrixView*& view : views) {
        view = new MatrixView("Spectrogram");
        grid->addWidget(view, index / 2, index % 2);
        ++index;
    }
    MatrixView::link(views);
    window.resize(1000, 600);
    window.show();
    const auto values = std::make_shared<const Matrix>(makeRandomMatrix(257, columns, 1));
    const double newDataSeconds = measureMedianSeconds(9, [&] {
        for (MatrixView* view : views) {
            view->clear(); // so that nothing is reused
            view->setHeatmap(makeSpectrogramHeatmap(values, 16000));
        }
        paintWhenDrawn(window);
    });
    printMeasurement("Plots: new data to painted pictures", size, 1000 * newDataSeconds, "ms");

    const auto zoom = [&](int step) { QTest::keyClick(views[0], step % 20 < 10 ? Qt::Key_Plus : Qt::Key_Minus); };
    int step = 0;
    const double zoomSeconds = measureMedianSeconds(40, [&] {
        zoom(step++);
        paintWhenDrawn(window);
    });
    printMeasurement("Plots: zoom to sharp pictures", size, 1000 * zoomSeconds, "ms");
    const BlockMeter meter;
    runAtFrameRate(60, zoom);
    printMeasurement("Plots: longest GUI block while zooming", size, meter.longestMilliseconds(), "ms");
}

/// Opens each lesson in a new window, so that nothing is cached.
void timeLessons() {
    for (int number = 1; number <= std::ssize(listBuiltInLessonFiles()); ++number) {
        const LessonDriver student;
        student.openLesson(number == 1 ? 3 : 1);
        const std::string name = "lesson " + std::to_string(number);
        printMeasurement("Learn: open a lesson", name, 1000 * measureSeconds([&] { student.openLesson(number); }),
                         "ms");
        double slowestStepSeconds = 0;
        while (student.view().step() + 1 < std::ssize(student.view().lesson()->steps)) {
            slowestStepSeconds = std::max(slowestStepSeconds, measureSeconds([&] { student.goToNextStep(); }));
        }
        printMeasurement("Learn: its slowest later step", name, 1000 * slowestStepSeconds, "ms");
    }
}

} // namespace

int main(int argc, char** argv) {
    useOffscreenWithoutDisplay();
    const QApplication application(argc, argv);
    timeSpectrograms("four of 257 x 500", 500, 4);
    timeSpectrograms("one of 257 x 450,000 (an hour)", 450000, 1);
    timeLessons();
}
