#include "widgets/plots/plot.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "widgets/plots/canvas.h"
#include "widgets/plots/figure_export.h"
#include "widgets/plots/figure_export_dialog.h"
#include "widgets/plots/plot_worker.h"

namespace sunder {

Plot::CsvWriter Plot::makeTextWriter(std::string text) {
    return [text = std::move(text)](AtomicFile& file, const TaskContext&) { file.write(text); };
}

bool Plot::isExporting() const {
    return canvas_->getExportPixelRatio().has_value();
}

double Plot::getPixelRatio() const {
    return canvas_->getExportPixelRatio().value_or(devicePixelRatioF());
}

void Plot::setExportDisabledReason(const QString& reason) {
    if (std::exchange(exportDisabledReason_, reason) != reason) {
        Q_EMIT changed();
    }
}

QString Plot::getExportRefusal() const {
    return exportDisabledReason_.isEmpty() && isEmpty() ? tr("The plot is empty, so there is nothing to export.")
                                                        : exportDisabledReason_;
}

void Plot::exportTo(const std::filesystem::path& file, IfExists ifExists) {
    if (const QString refusal = getExportRefusal(); !refusal.isEmpty()) {
        throw Error(file, refusal.toStdString());
    }
    if (toLowerCase(file.extension().string()) == ".csv") {
        AtomicFile output(file, ifExists);
        makeCsvWriter()(output, {});
        output.commit();
    } else if (findFigureFormat(file)) {
        exportFigure({this}, {.widthMm = 140}, file, ifExists);
    } else {
        throw Error(file, "the file name must end in .svg, .png, .pdf or .csv");
    }
}

void Plot::exportDataInBackground(const std::filesystem::path& file) {
    if (const QString refusal = getExportRefusal(); !refusal.isEmpty()) {
        showExportFailure(this, refusal);
        return;
    }
    auto* progress = new QProgressDialog(tr("Writing the data…"), tr("Cancel"), 0, 0, this);
    progress->setMinimumDuration(400);
    progress->setValue(0);
    connect(progress, &QProgressDialog::canceled, progress, &QObject::deleteLater);
    const auto onFailure = [this, progress](const QString& message) {
        progress->deleteLater();
        showExportFailure(this, message);
    };
    (new PlotWorker(onFailure, progress))->start([progress, file, write = makeCsvWriter()](const TaskContext& context) {
        AtomicFile output(file, IfExists::Replace);
        write(output, context);
        output.commit();
        return [progress] { progress->deleteLater(); };
    });
}

void Plot::showExportDialog() {
    if (const QString refusal = getExportRefusal(); !refusal.isEmpty()) {
        showExportFailure(this, refusal);
    } else {
        showFigureExportDialog(*window(), this);
    }
}

} // namespace sunder
