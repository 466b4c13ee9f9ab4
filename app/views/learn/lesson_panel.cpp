#include "app/views/learn/lesson_panel.h"

#include "app/views/common/clip_button.h"
#include "core/features/demo/demo.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/parameter_control.h"

#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

Scene makeScene(const SceneInput& input) {
    static const std::map<std::string_view, Scene (*)(const SceneInput&)> factories{
        {"spectrogram", makeSpectrogramScene},
        {"factorisation", makeFactorizationScene},
        {"updates", makeUpdatesScene},
        {"cone", makeConeScene},
        {"two-cones", makeTwoConesScene},
        {"separation", makeSeparationScene},
        {"cross", makeCrossScene},
        {"weight", makeWeightScene},
        {"methods", makeMethodsScene},
        {"scores", makeScoresScene},
        {"tuning", makeTuningScene},
        {"abx", makeAbxScene},
        {"universal", makeUniversalScene}};
    return factories.at(input.config.kind->name)(input);
}

QString formatReadoutsHtml(const std::vector<Scene::Readout>& readouts) {
    QStringList parts;
    for (const Scene::Readout& readout : readouts) {
        const QString value =
            std::isfinite(readout.value)
                ? QString::number(readout.value, 'f', readout.decimals).replace('-', "−") + ' ' + readout.unit
                : LessonPanel::tr("none");
        parts << QString("%1 <b>%2</b>").arg(readout.label, value.trimmed()).replace(' ', "&nbsp;");
    }
    return parts.join("&nbsp;&nbsp;&nbsp;&nbsp; ");
}

} // namespace

LessonPanel::LessonPanel(const ViewContext& context, PanelConfig setup, std::optional<Inputs> inputs)
    : context_(context), config_(std::move(setup)), inputs_(std::move(inputs)), notices_(new NoticeBar),
      plots_(new ScenePlots), readoutLabel_(new QLabel), progress_(new QProgressBar), buttonRow_(new QHBoxLayout) {
    readoutLabel_->setTextFormat(Qt::RichText);
    readoutLabel_->setWordWrap(true);
    readoutLabel_->setObjectName("learn.figures");
    progress_->setAccessibleName(tr("Progress"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(5);
    QSizePolicy progressSizePolicy = progress_->sizePolicy();
    progressSizePolicy.setRetainSizeWhenHidden(true);
    progress_->setSizePolicy(progressSizePolicy);
    buttonRow_->addStretch();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(makeControls());
    layout->addWidget(notices_);
    layout->addWidget(plots_, 1);
    layout->addWidget(progress_);
    layout->addWidget(readoutLabel_);
    layout->addLayout(buttonRow_);
    progress_->hide();

    connect(plots_, &ScenePlots::edited, this, &LessonPanel::applyEdit);
    connect(&runner_, &JobRunner::progressed, this, [this](const QString& /*activity*/, double fraction) {
        progress_->setValue(qRound(100 * fraction));
        progress_->show();
    });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        showScene(std::make_shared<const Scene>());
        notices_->post("panel", {.kind = Notice::Kind::Error, .text = message});
    });
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (!busy) {
            progress_->hide();
            computeSceneIfStale();
        }
    });
}

QLayout* LessonPanel::makeControls() {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(24);
    for (const std::string& key : config_.controls) {
        auto* control = new ParameterControl(config_.kind->getOption(key).parameter);
        control->setValue(config_.values[key]);
        connect(control, &ParameterControl::edited, this,
                [this, key](double value) { applyEdit([&](PanelValues& values) { values[key] = value; }); });
        // A combo box stays next to its label, and a slider expands to fill the column.
        const bool isComboBox = !control->parameter().choices.empty();
        const auto [row, column] = std::div(static_cast<int>(controls_.size()), 3);
        grid->addWidget(control, row, column, isComboBox ? Qt::AlignLeft | Qt::AlignVCenter : Qt::Alignment());
        grid->setColumnStretch(column, std::max(grid->columnStretch(column), isComboBox ? 0 : 1));
        controls_.push_back(control);
    }
    return grid;
}

bool LessonPanel::isIdle() const {
    return !isVisible() || (!isStale_ && !runner_.isBusy() && plots_->isIdle());
}

void LessonPanel::setInputs(std::optional<Inputs> inputs) {
    inputs_ = std::move(inputs);
    isStale_ = true;
    computeSceneIfStale();
}

void LessonPanel::applyEdit(const ScenePlots::Edit& change) {
    change(config_.values);
    for (const PanelOption& option : config_.kind->options) {
        double& value = config_.values.find(option.parameter.key)->second;
        value = std::clamp(value, option.parameter.minimum, option.parameter.maximum);
    }
    for (ParameterControl* control : controls_) {
        control->setValue(config_.values.find(control->parameter().key)->second);
    }
    isStale_ = true;
    computeSceneIfStale();
}

// A running job is not canceled by a newer edit, so that the scene keeps updating during a drag.
void LessonPanel::computeSceneIfStale() {
    if (!isVisible() || runner_.isBusy() || !std::exchange(isStale_, false)) {
        return;
    }
    runner_.start(
        [&pipeline = context_.session.pipeline(), setup = config_, inputs = inputs_](const TaskContext& taskContext) {
            const Request request{inputs ? *inputs : makeDemoRequest().inputs,
                                  makeLessonSettings(setup.kind, setup.values)};
            return std::make_shared<const Scene>(makeScene({pipeline, setup, request, taskContext}));
        },
        [this](const std::shared_ptr<const Scene>& scene) { showScene(scene); });
}

void LessonPanel::showScene(std::shared_ptr<const Scene> scene) {
    const bool sameButtons =
        scene->sounds.size() == scene_->sounds.size() && scene->actions.size() == scene_->actions.size();
    scene_ = std::move(scene);
    notices_->post("panel", {.kind = Notice::Kind::Warning, .text = scene_->warning});
    plots_->setScene(scene_);
    readoutLabel_->setText(formatReadoutsHtml(scene_->readouts));
    if (!sameButtons) {
        makeButtons();
    }
    for (const auto& [button, sound] : std::views::zip(clipButtons_, scene_->sounds)) {
        button->setText(sound.label);
        button->setClip(sound.track, scene_->rateHz);
    }
}

void LessonPanel::makeButtons() {
    qDeleteAll(std::exchange(buttons_, {}));
    clipButtons_.clear();
    const auto add = [this](QPushButton* button, const QString& name) {
        button->setObjectName(name);
        buttonRow_->insertWidget(static_cast<int>(buttons_.size()), button);
        button->show();
        buttons_.push_back(button);
        return button;
    };
    for (std::size_t index = 0; index < scene_->sounds.size(); ++index) {
        clipButtons_.push_back(new ClipButton(context_.player, {}));
        add(clipButtons_.back(), QString("learn.sound%1").arg(index));
        connect(clipButtons_.back(), &ClipButton::positionChanged, plots_, &ScenePlots::setPlayhead);
    }
    for (std::size_t index = 0; index < scene_->actions.size(); ++index) {
        connect(add(new QPushButton(scene_->actions[index].label), QString("learn.action%1").arg(index)),
                &QPushButton::clicked, this, [this, index] { applyEdit(scene_->actions[index].apply); });
    }
}

void LessonPanel::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    computeSceneIfStale();
}

void LessonPanel::hideEvent(QHideEvent* event) {
    if (runner_.isBusy() && !isVisible()) {
        isStale_ = true;
        runner_.cancel();
    }
    QWidget::hideEvent(event);
}

} // namespace sunder
