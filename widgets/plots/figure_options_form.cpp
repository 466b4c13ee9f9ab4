#include "widgets/plots/figure_options_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QSpinBox>

namespace sunder {
namespace {

QDoubleSpinBox* makeFigureLengthBox(FigureOptionRange range, double value, const QString& suffix) {
    auto* box = new QDoubleSpinBox;
    box->setDecimals(1);
    box->setRange(range.min, range.max);
    box->setSuffix(suffix);
    box->setValue(value);
    return box;
}

QSpinBox* makeFigureCountBox(FigureOptionRange range, int value, const QString& suffix) {
    auto* box = new QSpinBox;
    box->setRange(range.min, range.max);
    box->setSuffix(suffix);
    box->setValue(value);
    return box;
}

} // namespace

FigureOptionsForm::FigureOptionsForm(const FigureOptions& options, FigureFormat format, QWidget* parent)
    : QWidget(parent), widthPreset_(new QComboBox),
      width_(makeFigureLengthBox(figureWidthRangeMm, options.widthMm, tr(" mm"))),
      height_(makeFigureLengthBox(figureHeightRangeMm, options.heightMm, tr(" mm"))),
      fontSize_(makeFigureLengthBox(figureFontSizeRangePoints, options.fontSizePoints, tr(" pt"))),
      columnCount_(makeFigureCountBox(figurePanelCountRange, options.columnCount, {})),
      titles_(new QCheckBox(tr("Show &titles"))), panelLabels_(new QCheckBox(tr("&Label the panels (a), (b)"))),
      format_(new QComboBox), dpi_(makeFigureCountBox(figureDpiRange, options.dpi, tr(" dpi"))) {
    widthPreset_->addItem(tr("Single column (88 mm)"), 88.0);
    widthPreset_->addItem(tr("One and a half (140 mm)"), 140.0);
    widthPreset_->addItem(tr("Double column (180 mm)"), 180.0);
    widthPreset_->setPlaceholderText(tr("Custom"));
    showWidthPreset();
    height_->setSpecialValueText(tr("Automatic"));
    height_->setToolTip(tr("0 derives the height from the width and the panels."));
    height_->setSingleStep(5);
    fontSize_->setSingleStep(0.5);
    titles_->setChecked(options.showsTitles);
    panelLabels_->setChecked(options.showsPanelLabels);
    format_->addItems({"PDF", "SVG", "PNG"});
    format_->setCurrentIndex(static_cast<int>(format));
    dpi_->setSingleStep(100);
    dpi_->setToolTip(tr("The resolution of a PNG file, and of the heatmaps in PDF and SVG files."));

    auto* form = new QFormLayout(this);
    form->setContentsMargins({});
    const auto addRow = [form](const QString& label, QWidget* control, const char* objectName) {
        control->setObjectName(objectName);
        control->setAccessibleName(QString(label).remove('&'));
        form->addRow(label, control);
    };
    addRow(tr("Colum&ns"), columnCount_, "figure.columns");
    addRow(tr("Width pre&set"), widthPreset_, "figure.preset");
    addRow(tr("&Width"), width_, "figure.width");
    addRow(tr("&Height"), height_, "figure.height");
    addRow(tr("&Font size"), fontSize_, "figure.fontSize");
    form->addRow(titles_);
    form->addRow(panelLabels_);
    addRow(tr("For&mat"), format_, "figure.format");
    addRow(tr("&Resolution"), dpi_, "figure.dpi");
    connectControls();
}

void FigureOptionsForm::connectControls() {
    connect(widthPreset_, &QComboBox::activated, this,
            [this](int index) { width_->setValue(widthPreset_->itemData(index).toDouble()); });
    connect(width_, &QDoubleSpinBox::valueChanged, this, &FigureOptionsForm::showWidthPreset);
    for (const QDoubleSpinBox* box : {width_, height_, fontSize_}) {
        connect(box, &QDoubleSpinBox::valueChanged, this, &FigureOptionsForm::changed);
    }
    for (const QSpinBox* box : {columnCount_, dpi_}) {
        connect(box, &QSpinBox::valueChanged, this, &FigureOptionsForm::changed);
    }
    for (const QCheckBox* box : {titles_, panelLabels_}) {
        connect(box, &QCheckBox::toggled, this, &FigureOptionsForm::changed);
    }
    connect(format_, &QComboBox::currentIndexChanged, this, &FigureOptionsForm::changed);
}

void FigureOptionsForm::showWidthPreset() {
    widthPreset_->setCurrentIndex(widthPreset_->findData(width_->value()));
}

FigureOptions FigureOptionsForm::getOptions() const {
    return {.widthMm = width_->value(),
            .heightMm = height_->value(),
            .fontSizePoints = fontSize_->value(),
            .dpi = dpi_->value(),
            .columnCount = columnCount_->value(),
            .showsTitles = titles_->isChecked(),
            .showsPanelLabels = panelLabels_->isChecked()};
}

FigureFormat FigureOptionsForm::getFormat() const {
    return static_cast<FigureFormat>(format_->currentIndex());
}

} // namespace sunder
