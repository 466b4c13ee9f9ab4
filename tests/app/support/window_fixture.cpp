#include "tests/app/support/window_fixture.h"

#include "app/shell/main_window.h"
#include "core/audio/audio_file.h"
#include "widgets/theme/theme.h"

namespace sunder::test {

Request makeSyntheticRequest(const std::filesystem::path& directory) {
    const auto write = [&](const std::filesystem::path& name, const Signal& samples) {
        createDirectory((directory / name).parent_path());
        writeAudio(directory / name, {16000, samples}, IfExists::Replace);
        return AudioFileRef{directory / name};
    };
    for (int utterance = 1; utterance <= 3; ++utterance) {
        write("speech/talk" + std::to_string(utterance) + ".wav", makeSyntheticSpeech(1.5, utterance));
    }
    return {
        .inputs = {.speech = {{directory / "speech"}},
                   .noise = {write("noise.wav", makeSyntheticNoise(4, 4))},
                   .testSpeech = write("test-speech.wav", makeSyntheticSpeech(1.5, 5)),
                   .testNoise = write("test-noise.wav", makeSyntheticNoise(2, 6))},
        .settings = {
            .rank = 8, .iterations = 12, .separationIterations = 10, .methodParameters = {{"refinement_steps", 10}}}};
}

bool waitUntil(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, 600'000);
}

WindowFixture::WindowFixture(const std::filesystem::path& stateDirectory) {
    applyTheme(qEnvironmentVariable("SUNDER_THEME") == "dark" ? Theme::Dark : Theme::Light);
    context_ =
        std::make_unique<ApplicationContext>(stateDirectory.empty() ? temporaryDirectory_ / "state" : stateDirectory);
    window_ = std::make_unique<MainWindow>(*context_);
    window_->resize(1280, 720);
    window_->show();
    window_->activateWindow();
    if (!QTest::qWaitForWindowActive(window_.get(), 60'000)) {
        qFatal("Timed out waiting for the window to become active");
    }
}

WindowFixture::~WindowFixture() = default;

QMainWindow& WindowFixture::window() const {
    return *window_;
}

Workbench& WindowFixture::workbench() const {
    return *window_;
}

Session& WindowFixture::session() const {
    return context_->session;
}

Player& WindowFixture::player() const {
    return context_->player;
}

bool WindowFixture::openSyntheticProject() const {
    context_->projectManager.createProject({.request = makeSyntheticRequest(temporaryDirectory_.path())});
    return waitUntilIdle() && session().snapshot()->separation;
}

View& WindowFixture::showView(const QString& name) const {
    window_->showView(name);
    return window_->currentView();
}

bool WindowFixture::waitUntilIdle() const {
    QCoreApplication::processEvents();
    return waitUntil([this] { return window_->isIdle(); });
}

} // namespace sunder::test
