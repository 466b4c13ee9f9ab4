#include "widgets/controls/parameter_control.h"

#include "core/model/attenuation_limit.h"
#include "widgets/controls/jump_slider.h"
#include "widgets/controls/no_wheel_without_focus.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>

#include <algorithm>
#include <cmath>
#include <utility>

namespace sunder {
namespace {

constexpr int typedDecimals = 6;
constexpr double positionsPerDecade = 10;

/// Accepts a decimal point or comma in any locale, and displays no trailing zeros.
class NumberBox : public NoWheelWithoutFocus<QDoubleSpinBox> {
public:
    /// A non-empty `maximumText` is displayed in place of the maximum value.
    explicit NumberBox(QString maximumText) : maximumText_(std::move(maximumText)) {}

protected:
    QValidator::State validate(QString& text, int& position) const override {
        if (!text.isEmpty() && maximumText_.startsWith(text)) {
            return text == maximumText_ ? QValidator::Acceptable : QValidator::Intermediate;
        }
        if (decimals() > 0) {
            text.replace(',', '.');
        }
        return QDoubleSpinBox::validate(text, position);
    }

    [[nodiscard]] double valueFromText(const QString& text) const override {
        return !text.isEmpty() && maximumText_.startsWith(text) ? maximum() : QDoubleSpinBox::valueFromText(text);
    }

    [[nodiscard]] QString textFromValue(double value) const override {
        if (!maximumText_.isEmpty() && value >= maximum()) {
            return maximumText_;
        }
        return QString::number(value, 'f', QLocale::FloatingPointShortest);
    }

    bool event(QEvent* event) override {
        // Leave keys that cannot be part of a number to the window's shortcuts, such as Space and Ctrl+Z.
        if (event->type() == QEvent::ShortcutOverride) {
            const auto* key = static_cast<QKeyEvent*>(event);
            const bool letter =
                key->key() >= Qt::Key_A && key->key() <= Qt::Key_Z && key->modifiers() == Qt::NoModifier;
            if (letter || key->key() == Qt::Key_Space || key->key() == Qt::Key_Z) {
                return false;
            }
        }
        return QDoubleSpinBox::event(event);
    }

private:
    QString maximumText_;
};

/// Rounds `value` through its decimal text, so that a slider and a command-line flag produce the same double.
double roundToDecimalText(double value, char format, int digits) {
    return QString::number(value, format, digits).toDouble() + 0.0;
}

} // namespace

QString getParameterShortName(const Parameter& parameter) {
    return toQString(parameter.getShortName());
}

ParameterControl::ParameterControl(const Parameter& parameter, QWidget* parent)
    : QWidget(parent), parameter_(parameter) {
    const QString name = (toQString(parameter.label) + ' ' + toQString(parameter.symbol)).trimmed();
    const QString unit = parameter.unit.empty() ? QString() : QString(" (%1)").arg(toQString(parameter.unit));
    const auto labelWidget = [&](QWidget* widget, const char* nameSuffix) {
        widget->setObjectName(toQString(parameter.key) + nameSuffix);
        widget->setAccessibleName(name + unit);
        widget->setAccessibleDescription(toQString(parameter.help));
        return widget;
    };
    setToolTip(escapeRichText(toQString(parameter.help)));

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(0);
    layout->addWidget(new QLabel(name + unit), 0, 0);
    if (parameter.choices.empty()) {
        layout->addWidget(labelWidget(makeSpinBox(), ".number"), 0, 1, Qt::AlignRight);
        layout->addWidget(labelWidget(makeSlider(), ".slider"), 1, 0, 1, 2);
    } else {
        layout->addWidget(labelWidget(makeComboBox(), ".choice"), 0, 1, Qt::AlignRight);
    }
}

QWidget* ParameterControl::makeComboBox() {
    comboBox_ = new NoWheelWithoutFocus<QComboBox>;
    comboBox_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 12);
    comboBox_->setMaxVisibleItems(20);
    for (const Choice& choice : parameter_.choices) {
        comboBox_->addItem(toQString(choice.label), choice.value);
    }
    connect(comboBox_, &QComboBox::currentIndexChanged, this,
            [this] { Q_EMIT edited(comboBox_->currentData().toDouble()); });
    return comboBox_;
}

QWidget* ParameterControl::makeSpinBox() {
    const QString maximumText = parameter_.key == maxAttenuationKey ? tr("No limit") : QString();
    spinBox_ = new NumberBox(maximumText);
    spinBox_->setLocale(QLocale::c());
    spinBox_->setDecimals(parameter_.step == 1 ? 0 : typedDecimals);
    spinBox_->setRange(parameter_.minimum, parameter_.maximum);
    spinBox_->setSingleStep(parameter_.step);
    spinBox_->setKeyboardTracking(false);
    spinBox_->setCorrectionMode(QAbstractSpinBox::CorrectToNearestValue);
    spinBox_->setButtonSymbols(QAbstractSpinBox::NoButtons);
    spinBox_->setAlignment(Qt::AlignRight);
    spinBox_->setFixedWidth(
        std::max(fontMetrics().horizontalAdvance('0') * 8, fontMetrics().horizontalAdvance(maximumText + "00")));
    connect(spinBox_, &QDoubleSpinBox::valueChanged, this, &ParameterControl::edited);
    return spinBox_;
}

QWidget* ParameterControl::makeSlider() {
    auto* slider = new NoWheelWithoutFocus<JumpSlider>;
    slider->setRange(0, valueToPosition(parameter_.sliderMaximum));
    slider->setPageStep(std::max(1, slider->maximum() / 10));
    connect(slider, &JumpSlider::held, this, &ParameterControl::held);
    connect(slider, &QSlider::valueChanged, this, [this](int position) { Q_EMIT edited(positionToValue(position)); });
    return slider_ = slider;
}

int ParameterControl::valueToPosition(double value) const {
    value = std::min(value, parameter_.sliderMaximum);
    return static_cast<int>(std::lround(parameter_.logarithmic
                                            ? positionsPerDecade * std::log10(value / parameter_.minimum)
                                            : (value - parameter_.minimum) / parameter_.step));
}

double ParameterControl::positionToValue(int position) const {
    if (!parameter_.logarithmic) {
        return roundToDecimalText(parameter_.minimum + position * parameter_.step, 'f', typedDecimals);
    }
    const double value = parameter_.minimum * std::pow(10.0, position / positionsPerDecade);
    return std::min(roundToDecimalText(value, 'g', 2), parameter_.sliderMaximum);
}

void ParameterControl::setValue(double value) {
    const QSignalBlocker blocker(this);
    if (comboBox_ != nullptr) {
        comboBox_->setCurrentIndex(comboBox_->findData(value));
        return;
    }
    slider_->setValue(valueToPosition(value));
    // Setting an unchanged value would discard the text that the user is typing.
    if (spinBox_->value() != value) {
        spinBox_->setValue(value);
    }
}

} // namespace sunder
