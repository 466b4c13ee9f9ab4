#include "app/views/learn/user_audio_bar.h"

#include "app/views/common/analysis_page.h"
#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "widgets/controls/elided_label.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/text.h"

#include <QDateTime>
#include <QGridLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QStandardPaths>

#include <cmath>

namespace sunder {
namespace {

constexpr int meterFloorDb = -60;

std::filesystem::path makeRecordingPath(Source source) {
    return toPath(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) / "sunder" / "recordings" /
           toPath(getSourceLabel(source).toLower() + QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss-zzz") +
                  ".wav");
}

} // namespace

UserAudioBar::UserAudioBar(Pipeline& pipeline, QWidget* parent) : QWidget(parent), pipeline_(pipeline) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setColumnStretch(1, 1);
    for (const Source source : bothSources) {
        addRow(*grid, source);
    }
    connect(&runner_, &JobRunner::failed, this, &UserAudioBar::failed);
    connect(&runner_, &JobRunner::busyChanged, this, &UserAudioBar::updateControls);
    connect(&recorder_, &Recorder::failed, this, &UserAudioBar::failed);
    connect(&recorder_, &Recorder::recordingChanged, this, &UserAudioBar::updateControls);
    connect(&recorder_, &Recorder::levelChanged, this, &UserAudioBar::showLevel);
    connect(&recorder_, &Recorder::finished, this, [this](std::shared_ptr<const Audio> recording) {
        if (recording->seconds() < UserAudio::minSeconds) {
            Q_EMIT failed(
                tr("That recording was too short. Record for at least %1 seconds.").arg(UserAudio::minSeconds));
        } else if (recording->samples.isZero(0)) {
            Q_EMIT failed(tr("That recording was silent. Is the microphone muted?"));
        } else {
            loadAudio(recordedSource_, makeRecordingPath(recordedSource_), std::move(recording));
        }
    });
    updateControls();
}

void UserAudioBar::addRow(QGridLayout& grid, Source source) {
    const Row& row = rows_[source] = {new ElidedLabel, new QProgressBar, new QPushButton,
                                      new QPushButton(tr("Open a file…")), new QPushButton(tr("Use the demo's"))};
    const QString key = source == Source::Speech ? "learn.speech." : "learn.noise.";
    grid.addWidget(new QLabel(getSourceLabel(source)), static_cast<int>(source), 0);
    int column = 0;
    const auto add = [&](QWidget* widget, const char* name, const QString& purpose) {
        widget->setObjectName(key + name);
        widget->setAccessibleName(getSourceLabel(source) + ": " + purpose);
        grid.addWidget(widget, static_cast<int>(source), ++column);
    };
    add(row.name, "name", tr("the recording in use"));
    add(row.level, "level", tr("microphone level"));
    add(row.record, "record", tr("record or stop"));
    add(row.open, "open", tr("open a file"));
    add(row.demo, "demo", tr("use the demo's"));
    row.level->setRange(meterFloorDb, 0);
    row.level->setFixedWidth(200);
    connect(row.record, &QPushButton::clicked, this, [this, source] { toggleRecording(source); });
    connect(row.demo, &QPushButton::clicked, this, [this, source] { setAudioFile(source, std::nullopt); });
    connect(row.open, &QPushButton::clicked, this, [this, source] {
        if (const auto file =
                promptForFile(this, tr("Your own %1").arg(getSourceLabel(source).toLower()), makeAudioFileFilter())) {
            setAudioFile(source, file);
        }
    });
}

void UserAudioBar::setAudioFile(Source source, const std::optional<std::filesystem::path>& file) {
    loadAudio(source, file, nullptr);
}

void UserAudioBar::loadAudio(Source source, const std::optional<std::filesystem::path>& file,
                             std::shared_ptr<const Audio> recording) {
    UserAudio requested = userAudio_;
    (source == Source::Speech ? requested.speech : requested.noise) = file;
    runner_.start(
        [&pipeline = pipeline_, requested, file, recording = std::move(recording)](const TaskContext& taskContext) {
            if (recording) {
                createDirectory(file->parent_path());
                writeAudio(*file, *recording, IfExists::Fail);
            }
            return makeLessonInputs(pipeline, requested, taskContext);
        },
        [this, requested](const Inputs& inputs) {
            userAudio_ = requested;
            Q_EMIT changed(inputs);
        });
}

void UserAudioBar::toggleRecording(Source source) {
    if (recorder_.isRecording()) {
        recorder_.stop();
        return;
    }
    recordedSource_ = source;
    Q_EMIT recordingStarted();
    recorder_.start(makeLessonSettings().rateHz, UserAudio::maxSeconds);
}

void UserAudioBar::showLevel(float peak, double seconds) {
    const Row& row = rows_[recordedSource_];
    const int decibels = qRound(std::clamp<double>(20 * std::log10(peak), meterFloorDb, 0));
    row.level->setValue(decibels);
    row.level->setFormat(peak >= 0.99F ? tr("Too loud") : tr("%1 dB").arg(decibels));
    row.name->setText(tr("Recording: %1 s. Keep going for %2 to %3 s.")
                          .arg(seconds, 0, 'f', 1)
                          .arg(UserAudio::minSeconds)
                          .arg(UserAudio::maxSeconds));
}

void UserAudioBar::updateControls() {
    const bool idle = !recorder_.isRecording() && !runner_.isBusy();
    for (const Source source : bothSources) {
        const Row& row = rows_[source];
        const auto& file = source == Source::Speech ? userAudio_.speech : userAudio_.noise;
        const bool recording = recorder_.isRecording() && source == recordedSource_;
        row.name->setText(file ? formatPath(*file) : tr("The demo's"));
        row.level->reset();
        row.level->setEnabled(recording);
        row.record->setText(recording ? tr("Stop") : tr("Record"));
        row.record->setEnabled(idle || recording);
        row.open->setEnabled(idle);
        row.demo->setEnabled(idle && file);
    }
}

void UserAudioBar::hideEvent(QHideEvent* event) {
    recorder_.stop();
    QWidget::hideEvent(event);
}

} // namespace sunder
