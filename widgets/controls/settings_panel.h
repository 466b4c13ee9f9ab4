#pragma once

#include "core/model/presets.h"
#include "widgets/controls/parameter_control.h"

#include <vector>

namespace sunder {

/// A preset selector and one control per entry of the parameter table. Parameters that the method does not use are
/// hidden.
class SettingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit SettingsPanel(QWidget* parent = nullptr);

    /// Emits no signal. If `trained` is true, as for a loaded model, the training parameters are disabled.
    void setSettings(const Settings& settings, bool trained = false);

Q_SIGNALS:
    void edited(const sunder::Parameter* parameter, double value);
    void presetChosen(const sunder::Preset* preset);
    void held(bool down);

private:
    QLayout* makePresetRow();

    QComboBox* presets_;
    std::vector<ParameterControl*> controls_;
};

} // namespace sunder
