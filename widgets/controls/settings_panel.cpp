#include "widgets/controls/settings_panel.h"

#include "core/model/method.h"
#include "widgets/controls/no_wheel_without_focus.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QLabel>
#include <QVBoxLayout>

namespace sunder {

SettingsPanel::SettingsPanel(QWidget* parent) : QWidget(parent), presets_(new NoWheelWithoutFocus<QComboBox>) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(makePresetRow());
    auto* advanced = new CollapsibleSection(tr("More settings"));
    for (const Parameter& parameter : getParameters()) {
        auto* control = controls_.emplace_back(new ParameterControl(parameter));
        connect(control, &ParameterControl::edited, this,
                [this, &parameter](double value) { Q_EMIT edited(&parameter, value); });
        connect(control, &ParameterControl::held, this, &SettingsPanel::held);
        if (parameter.advanced) {
            advanced->addWidget(control);
        } else {
            layout->addWidget(control);
        }
    }
    layout->addWidget(advanced);
    presets_->setMinimumWidth(findChild<QComboBox*>("method.choice")->sizeHint().width()); // align with the box below
}

QLayout* SettingsPanel::makePresetRow() {
    presets_->setObjectName("preset");
    presets_->setAccessibleName(tr("Preset"));
    presets_->setToolTip(tr("Recommended preserves clean speech. Paper is the method as published."));
    for (const Preset& preset : getPresets()) {
        presets_->addItem(toQString(preset.label));
    }
    connect(presets_, &QComboBox::currentIndexChanged, this,
            [this](int index) { Q_EMIT presetChosen(&getPresets()[index]); });
    auto* row = new QHBoxLayout;
    row->addWidget(new QLabel(tr("Preset")), 1);
    row->addWidget(presets_);
    return row;
}

void SettingsPanel::setSettings(const Settings& settings, bool trained) {
    const QSignalBlocker blocker(presets_);
    const Preset& preset = findBasePreset(settings);
    presets_->setPlaceholderText(tr("%1, edited").arg(toQString(preset.label)));
    presets_->setCurrentIndex(preset.applyTo(settings) == settings ? static_cast<int>(&preset - getPresets().data())
                                                                   : -1);
    presets_->setEnabled(!trained);
    for (ParameterControl* control : controls_) {
        const Parameter& parameter = control->parameter();
        control->setValue(parameter.get(settings));
        control->setVisible(getMethod(settings.method).usesParameter(parameter.key));
        control->setEnabled(!trained || parameter.stage != Stage::Training);
    }
}

} // namespace sunder
