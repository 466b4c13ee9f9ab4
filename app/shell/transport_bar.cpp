#include "app/shell/transport_bar.h"

#include "app/shell/device_menu.h"
#include "app/views/common/track_keys.h"
#include "widgets/controls/jump_slider.h"
#include "widgets/controls/section.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QToolButton>

namespace sunder {
namespace {

constexpr double positionsPerSecond = 10;

QString formatPlaybackTime(double seconds) {
    const auto tenths = static_cast<qint64>(seconds * 10);
    return QString("%1:%2.%3").arg(tenths / 600).arg(tenths / 10 % 60, 2, 10, QChar('0')).arg(tenths % 10);
}

QString getTrackName(int track, bool isInDenoiseMode) {
    const QStringList names{isInDenoiseMode ? TransportBar::tr("Original") : TransportBar::tr("Mixture"),
                            isInDenoiseMode ? TransportBar::tr("Cleaned") : TransportBar::tr("Speech"),
                            isInDenoiseMode ? TransportBar::tr("Removed sound") : TransportBar::tr("Noise"),
                            TransportBar::tr("Reference"), TransportBar::tr("Whole recording")};
    return names.value(track, TransportBar::tr("Pin %1").arg(track - PlaybackController::FirstPin + 1));
}

} // namespace

TransportBar::TransportBar(ApplicationContext& appContext)
    : appContext_(appContext), position_(new JumpSlider), time_(new QLabel) {
    setObjectName("transport");
    auto* row = new QHBoxLayout(this);
    row->setSpacing(4);
    makeActions();
    row->addSpacing(12);
    makeTrackActions();
    addAction(QString())->setSeparator(true);
    for (const AudioDirection direction : {AudioDirection::Output, AudioDirection::Input}) {
        addAction((new DeviceMenu(appContext, direction, this))->menuAction());
    }
    row->addSpacing(12);
    position_->setAccessibleName(tr("Position"));
    row->addWidget(position_, 1);
    time_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    row->addWidget(time_);

    const Player* player = &appContext.player;
    connect(position_, &QSlider::valueChanged, this,
            [this](int step) { appContext_.player.seek(step / positionsPerSecond); });
    connect(player, &Player::positionChanged, this, &TransportBar::showPosition);
    connect(player, &Player::playingChanged, this, &TransportBar::refresh);
    connect(player, &Player::loopingChanged, this, &TransportBar::refresh);
    connect(&appContext.playback, &PlaybackController::changed, this, &TransportBar::refresh);
    connect(&appContext.session.document(), &Document::modeChanged, this, &TransportBar::refresh);
    qApp->installEventFilter(this);
    refresh();
}

void TransportBar::makeActions() {
    play_ = addAction(tr("&Play"), Qt::Key_Space, &appContext_.player, &Player::togglePlaying);
    play_->setObjectName("play");
    play_->setAutoRepeat(false);
    addButton(play_)->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 10);
    loop_ = addAction(tr("&Loop"), Qt::Key_L, &appContext_.player, &Player::setLooping);
    loop_->setObjectName("loop");
    loop_->setCheckable(true);
    addButton(loop_);
    addAction(tr("Back to the s&tart"), Qt::Key_Backspace, this, [this] { appContext_.player.seek(0); });
    addAction(QString())->setSeparator(true);
}

void TransportBar::makeTrackActions() {
    for (int track = 0; track < trackKeys.size(); ++track) {
        const QString name = getTrackName(track, false);
        QAction* action =
            addAction(name, getTrackKey(track), this, [this, track] { appContext_.playback.selectTrack(track); });
        action->setCheckable(true);
        tracks_.push_back(action);
        if (track < PlaybackController::FirstPin) {
            trackButtons_.push_back(addButton(action));
        }
    }
    addAction(tr("Previous pin"), Qt::Key_BracketLeft, this, [this] { selectAdjacentPin(-1); });
    addAction(tr("Next pin"), Qt::Key_BracketRight, this, [this] { selectAdjacentPin(1); });

    pinButton_ = makeButton({}, tr("Hear the next pin (]), at the loudness of the current speech"));
    pinButton_->setCheckable(true);
    pinButton_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 8); // a long name must not widen the window

    connect(pinButton_, &QToolButton::clicked, this, [this] { selectAdjacentPin(1); });
    layout()->addWidget(pinButton_);
}

QToolButton* TransportBar::addButton(QAction* action) {
    action->setToolTip(
        QString("%1 (%2)").arg(action->toolTip(), action->shortcut().toString(QKeySequence::NativeText)));
    QToolButton* button = makeButton({}, {});
    button->setDefaultAction(action);
    layout()->addWidget(button);
    return button;
}

void TransportBar::selectAdjacentPin(int step) {
    const auto pinCount = static_cast<int>(appContext_.session.pinned().size());
    const int activePinIndex = appContext_.playback.activeTrack() - PlaybackController::FirstPin;
    int pin = activePinIndex >= 0 ? activePinIndex : std::min(0, -step);
    for (int attempt = 0; attempt < pinCount; ++attempt) {
        pin = (pin + step + pinCount) % pinCount;
        if (appContext_.playback.hasTrack(PlaybackController::FirstPin + pin)) {
            appContext_.playback.selectTrack(PlaybackController::FirstPin + pin);
            return;
        }
    }
    refresh();
}

void TransportBar::refresh() {
    const PlaybackController& playback = appContext_.playback;
    const bool usable = playback.isActive() && playback.hasTrack(playback.activeTrack());
    for (QAction* action : actions()) {
        if (action->menu() != nullptr) {
            continue; // the device menus stay enabled without a track
        }
        const auto track = static_cast<int>(std::ranges::find(tracks_, action) - tracks_.begin());
        action->setEnabled(usable && (track == std::ssize(tracks_) || playback.hasTrack(track)));
        action->setChecked(action == loop_ ? appContext_.player.isLooping()
                                           : usable && track == playback.activeTrack());
    }
    play_->setText(appContext_.player.isPlaying() ? tr("&Pause") : tr("&Play"));
    play_->setIconText(appContext_.player.isPlaying() ? tr("❚❚  Pause") : tr("▶  Play"));
    showTrackButtons();

    const std::vector<PinnedResult>& pins = appContext_.session.pinned();
    const int pin = playback.activeTrack() - PlaybackController::FirstPin;
    const int shownPinIndex = std::max(pin, 0);
    pinButton_->setVisible(shownPinIndex < std::ssize(pins));
    pinButton_->setChecked(pin >= 0);
    if (shownPinIndex < std::ssize(pins)) {
        const QString name = fontMetrics().elidedText(pins[shownPinIndex].name, Qt::ElideRight, 160).replace('&', "&&");
        pinButton_->setText((getTrackKey(PlaybackController::FirstPin + shownPinIndex) + "  " + name).trimmed());
    }
    position_->setEnabled(usable);
    showPosition();
}

void TransportBar::showTrackButtons() {
    const PlaybackController& playback = appContext_.playback;
    const bool isInDenoiseMode = appContext_.session.document().isInDenoiseMode();
    for (int track = 0; track < PlaybackController::FirstPin; ++track) {
        const QString name = getTrackName(track, isInDenoiseMode);
        tracks_[track]->setText(name);
        tracks_[track]->setIconText(getTrackKey(track) + "  " + name);
        tracks_[track]->setToolTip(QString("%1 (%2)").arg(name, getTrackKey(track)));
    }
    trackButtons_[PlaybackController::Reference]->setVisible(!isInDenoiseMode ||
                                                             playback.hasTrack(PlaybackController::Reference));
    trackButtons_[PlaybackController::WholeRecording]->setVisible(
        playback.hasTrack(PlaybackController::WholeRecording));
    layout()->setContentsMargins(isInDenoiseMode ? 8 : 0, 4, 8, 4); // the side panel otherwise gives the left margin
}

void TransportBar::showPosition() {
    const PlaybackController& playback = appContext_.playback;
    if (!playback.isActive()) {
        return;
    }
    const QSignalBlocker signalBlocker(position_);
    position_->setRange(0, static_cast<int>(appContext_.player.durationSeconds() * positionsPerSecond));
    position_->setPageStep(std::max(1, position_->maximum() / 10));
    if (!position_->isSliderDown()) {
        position_->setValue(static_cast<int>(std::lround(appContext_.player.positionSeconds() * positionsPerSecond)));
    }
    const QString end = formatPlaybackTime(playback.startSeconds() + appContext_.player.durationSeconds());
    time_->setFixedWidth(fontMetrics().horizontalAdvance(end + " / " + end) + 8);
    time_->setText(formatPlaybackTime(playback.positionSeconds()) + " / " + end);
}

bool TransportBar::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::FocusIn && watched->isWidgetType()) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        isKeyboardFocus_ = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
    } else if (event->type() == QEvent::ShortcutOverride && isKeyboardFocus_ &&
               static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space &&
               (qobject_cast<QAbstractButton*>(watched) != nullptr || qobject_cast<QComboBox*>(watched) != nullptr)) {
        event->accept();
        return true;
    }
    return false;
}

} // namespace sunder
