#pragma once

class QString;
class QWidget;

namespace sunder {

class Plot;

/// Opens the export dialog for the visible, non-empty plots under `root`, and returns immediately. Shows a message
/// instead if there is no such plot. Initially `checkedPlot` is checked, or all exportable plots if it is null.
void showFigureExportDialog(QWidget& root, Plot* checkedPlot);
void showFigureExportDialog(QWidget& root);

/// Opens a message box with the plain text `message`, and returns immediately.
void showExportFailure(QWidget* parent, const QString& message);

} // namespace sunder
