#pragma once

#include "widgets/plots/figure_export.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QSpinBox;

namespace sunder {

/// The controls for a figure's options and file format.
class FigureOptionsForm : public QWidget {
    Q_OBJECT
public:
    FigureOptionsForm(const FigureOptions& options, FigureFormat format, QWidget* parent = nullptr);

    [[nodiscard]] FigureOptions getOptions() const;
    [[nodiscard]] FigureFormat getFormat() const;

Q_SIGNALS:
    void changed();

private:
    void connectControls();
    void showWidthPreset();

    QComboBox* widthPreset_;
    QDoubleSpinBox* width_;
    QDoubleSpinBox* height_;
    QDoubleSpinBox* fontSize_;
    QSpinBox* columnCount_;
    QCheckBox* titles_;
    QCheckBox* panelLabels_;
    QComboBox* format_;
    QSpinBox* dpi_;
};

} // namespace sunder
