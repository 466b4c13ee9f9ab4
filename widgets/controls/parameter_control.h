#pragma once

#include "core/model/parameters.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QSlider;

namespace sunder {

/// The editor of one parameter: a combo box for choices, or a slider with a spin box. The child widgets have the object
/// names KEY.choice, KEY.slider and KEY.number.
class ParameterControl : public QWidget {
    Q_OBJECT

public:
    /// `parameter` must outlive the control.
    explicit ParameterControl(const Parameter& parameter, QWidget* parent = nullptr);

    [[nodiscard]] const Parameter& parameter() const { return parameter_; }

    /// Emits no signal.
    void setValue(double value);

Q_SIGNALS:
    void edited(double value);
    /// A mouse or key gesture on the slider started or ended.
    void held(bool down);

private:
    QWidget* makeComboBox();
    QWidget* makeSpinBox();
    QWidget* makeSlider();
    [[nodiscard]] int valueToPosition(double value) const;
    [[nodiscard]] double positionToValue(int position) const;

    const Parameter& parameter_;
    QComboBox* comboBox_ = nullptr;
    QSlider* slider_ = nullptr;
    QDoubleSpinBox* spinBox_ = nullptr;
};

/// Returns the parameter's symbol, or its label if it has no symbol.
QString getParameterShortName(const Parameter& parameter);

} // namespace sunder
