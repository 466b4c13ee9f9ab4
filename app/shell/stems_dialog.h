#pragma once

#include "app/session/application_context.h"
#include "app/session/stem_export.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace sunder {

class AudioFilePicker;
class ProgressStrip;

/// Writes stems with the document's model. The dialog is non-modal, and closing it cancels the export.
class StemsDialog : public QDialog {
    Q_OBJECT

public:
    enum class Mode {
        Result, ///< the document's recording, its selected time range, or the test mixture
        Batch   ///< files and directories selected in the dialog
    };

    StemsDialog(ApplicationContext& appContext, Mode mode, QWidget* parent);

    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

    void reject() override;

private:
    void addInputRow(QFormLayout& form);
    void addOutputRows(QFormLayout& form);
    void refresh();
    void startExport();
    [[nodiscard]] StemExportRequest makeExportRequest() const;
    void logItem(const BatchItem& item);
    void showSummary(const std::vector<BatchItem>& items);

    ApplicationContext& appContext_;
    Mode mode_;
    std::vector<AudioFileRef> batchInputs_;
    QWidget* optionsWidget_ = new QWidget;
    QCheckBox* onlyRangeCheckBox_ = nullptr;
    QLineEdit* directoryEdit_ = nullptr;
    QComboBox* format_ = nullptr;
    QComboBox* highBand_ = nullptr;
    QComboBox* channelMode_ = nullptr;
    QSpinBox* trackNumber_ = nullptr;
    QCheckBox* replaceCheckBox_ = nullptr;
    QPlainTextEdit* log_;
    ProgressStrip* progress_;
    QPushButton* startButton_ = nullptr;
    JobRunner runner_;
};

} // namespace sunder
