#include "app/views/denoise/adaptation_panel.h"

#include "app/session/playback_controller.h"
#include "app/views/common/clip_button.h"
#include "core/features/project/segments.h"
#include "core/pipeline/training_checks.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QScrollArea>

#include <algorithm>

namespace sunder {
namespace {

bool isRangeOfShownRecording(const AudioFileRef& source, const Snapshot& result) {
    const std::optional<AudioFileRef>& recording = result.request.inputs.mixture;
    return source.range && recording && recording->path == source.path;
}

/// The part of `result`'s mixture that `source` covers, which may be empty.
PlaybackTrack makeTimeRangeClip(const AudioFileRef& source, const Snapshot& result) {
    if (!result.spectra || !isRangeOfShownRecording(source, result)) {
        return {};
    }
    const Mixture& mixture = *result.spectra->mixture;
    const auto getSampleIndex = [&](double seconds) {
        const auto index = static_cast<Index>((seconds - getRecordingOffsetSeconds(result)) * mixture.rateHz);
        return std::clamp<Index>(index, 0, mixture.samples.size());
    };
    const Index first = getSampleIndex(source.range->startSeconds);
    const Index length = getSampleIndex(source.range->endSeconds) - first;
    return length > 0 ? makePlaybackTrack(Signal(mixture.samples.segment(first, length))) : PlaybackTrack();
}

} // namespace

AdaptationPanel::AdaptationPanel(Player& player)
    : player_(player), rowLayout_(new QVBoxLayout(new QWidget)), summary_(makeNote()),
      addFilesButton_(new QPushButton(tr("Add noise files…"))), acceptButton_(new QPushButton(tr("Adapt"))) {
    setObjectName("adaptationPanel");
    setFixedWidth(fontMetrics().horizontalAdvance('0') * 36);
    summary_->setObjectName("adaptationSummary");
    rowLayout_->setSpacing(2);
    rowLayout_->addStretch();
    auto* scrollArea = new QScrollArea;
    scrollArea->setWidget(rowLayout_->parentWidget());
    scrollArea->setWidgetResizable(true);
    scrollArea->setFocusPolicy(Qt::NoFocus);
    scrollArea->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* cancelButton = new QPushButton(tr("Cancel"));
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(cancelButton);
    buttons->addWidget(acceptButton_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 0, 0, 0);
    layout->addWidget(makeHeading(tr("Adapt to this noise")));
    layout->addWidget(makeNote(
        tr("Check the time ranges in which nobody speaks. Drag across the upper spectrogram to add another.")));
    layout->addWidget(addFilesButton_);
    layout->addWidget(scrollArea, 1);
    layout->addWidget(summary_);
    layout->addLayout(buttons);

    connect(addFilesButton_, &QPushButton::clicked, this, [this] {
        for (const std::filesystem::path& file :
             promptForFiles(this, tr("Recordings of the noise alone"), makeAudioFileFilter())) {
            addSource({file});
        }
    });
    connect(acceptButton_, &QPushButton::clicked, this, &AdaptationPanel::accepted);
    connect(cancelButton, &QPushButton::clicked, this, &AdaptationPanel::rejected);
}

void AdaptationPanel::resetSources(const std::vector<AudioFileRef>& currentNoise) {
    for (const Row& row : std::exchange(rows_, {})) {
        delete row.checkBox->parentWidget();
    }
    checksNewPauses_ = currentNoise.empty();
    for (const AudioFileRef& source : currentNoise) {
        appendRow(source, true);
    }
    refresh();
}

void AdaptationPanel::addPauses(const std::filesystem::path& recording, const std::vector<TimeRange>& pauses) {
    for (const TimeRange& pause : pauses) {
        const auto overlapsPause = [&](const Row& row) {
            const std::optional<TimeRange>& range = row.source.range;
            return row.source.path == recording && range && range->startSeconds < pause.endSeconds &&
                   pause.startSeconds < range->endSeconds;
        };
        if (std::ranges::none_of(rows_, overlapsPause)) {
            appendRow({recording, pause}, checksNewPauses_);
        }
    }
    refresh();
}

void AdaptationPanel::addSource(const AudioFileRef& source) {
    if (const auto listed = std::ranges::find(rows_, source, &Row::source); listed != rows_.end()) {
        listed->checkBox->setChecked(true);
    } else {
        appendRow(source, true);
        refresh();
    }
}

std::vector<AudioFileRef> AdaptationPanel::listCheckedSources() const {
    std::vector<AudioFileRef> sources;
    for (const Row& row : rows_) {
        const AudioFileRef& source = row.source;
        if (!row.checkBox->isChecked()) {
            continue;
        }
        if (source.range) {
            sources = addTimeRange(std::move(sources), source.path, *source.range);
        } else {
            sources.push_back(source);
        }
    }
    return sources;
}

void AdaptationPanel::appendRow(const AudioFileRef& source, bool isChecked) {
    const QString name =
        isRangeOfShownRecording(source, *result_)
            ? tr("%1 to %2 s").arg(source.range->startSeconds, 0, 'f', 1).arg(source.range->endSeconds, 0, 'f', 1)
            : formatAudioName(source);
    auto* checkBox = new QCheckBox(QString(name).replace('&', "&&"));
    checkBox->setChecked(isChecked);
    checkBox->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // a long name must not widen the list
    connect(checkBox, &QCheckBox::toggled, this, &AdaptationPanel::refresh);

    auto* playButton = new ClipButton(player_, {});
    playButton->setAccessibleName(tr("Play %1").arg(name));
    playButton->setClip(makeTimeRangeClip(source, *result_), result_->spectra ? result_->spectra->mixture->rateHz : 0);

    auto* layout = new QHBoxLayout(new QWidget);
    layout->setContentsMargins({});
    layout->addWidget(checkBox, 1);
    layout->addWidget(playButton);
    rowLayout_->insertWidget(rowLayout_->count() - 1, layout->parentWidget());
    playButton->setVisible(source.range.has_value());
    // A new widget is last in the window's tab order.
    setTabOrder(rows_.empty() ? addFilesButton_ : rows_.back().playButton, checkBox);
    setTabOrder(checkBox, playButton);
    rows_.push_back({source, checkBox, playButton});
}

void AdaptationPanel::refresh() {
    const std::vector<AudioFileRef> sources = listCheckedSources();
    const bool isSufficient = mayHaveTrainingDuration(sources);
    acceptButton_->setEnabled(isSufficient);
    if (rows_.empty()) {
        summary_->setText(tr("No pause was found. Mark a time range, or add a file."));
    } else {
        summary_->setText(isSufficient ? tr("More noise gives a better adaptation.")
                                       : tr("Select at least %1 s of noise.").arg(minTrainingSeconds));
    }
    Q_EMIT checkedSourcesChanged();
}

} // namespace sunder
