#include "app/shell/stems_dialog.h"

#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

#include <ranges>

namespace sunder {
namespace {

constexpr auto outputDirectoryKey = "stemFolder";

bool hasFailed(const BatchItem& item) {
    return !item.error.empty();
}

} // namespace

StemsDialog::StemsDialog(ApplicationContext& appContext, Mode mode, QWidget* parent)
    : QDialog(parent), appContext_(appContext), mode_(mode), log_(new QPlainTextEdit), progress_(new ProgressStrip) {
    setWindowTitle(mode == Mode::Batch ? tr("Separate a directory") : tr("Export stems"));
    auto* form = new QFormLayout(optionsWidget_);
    form->setContentsMargins({});
    addInputRow(*form);
    addOutputRows(*form);
    log_->setAccessibleName(tr("Export log"));
    log_->setPlaceholderText(tr("Each recording gives a speech file and a noise file, which sum to it."));
    log_->setReadOnly(true);
    log_->setTabChangesFocus(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    startButton_ =
        buttons->addButton(mode == Mode::Batch ? tr("&Separate") : tr("&Export"), QDialogButtonBox::AcceptRole);
    startButton_->setObjectName("start");
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(optionsWidget_);
    layout->addWidget(log_);
    layout->addWidget(progress_);
    layout->addWidget(buttons);
    startButton_->setDefault(true);
    resize(620, 400);

    connect(buttons, &QDialogButtonBox::accepted, this, &StemsDialog::startExport);
    connect(buttons, &QDialogButtonBox::rejected, this, &StemsDialog::reject);
    connect(directoryEdit_, &QLineEdit::textChanged, this, &StemsDialog::refresh);
    connect(&appContext.session.document(), &Document::requestChanged, this, &StemsDialog::refresh);
    connect(&runner_, &JobRunner::busyChanged, this, &StemsDialog::refresh);
    connect(&runner_, &JobRunner::progressed, progress_, &ProgressStrip::showProgress);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        log_->appendPlainText(message);
        progress_->showIdle(tr("Failed."));
    });
    connect(progress_, &ProgressStrip::cancelled, this, [this] {
        runner_.cancel();
        progress_->showIdle(tr("Stopped. Finished stems remain, and another run skips them."));
    });
    refresh();
}

void StemsDialog::addInputRow(QFormLayout& form) {
    if (mode_ == Mode::Result) {
        onlyRangeCheckBox_ = new QCheckBox(tr("Only the selected &time range, not the whole recording"));
        form.addRow(onlyRangeCheckBox_);
        return;
    }
    auto* picker = new AudioFilePicker(tr("Recordings to separate"), AudioFilePicker::FileMode::FilesAndDirectories,
                                       getThemedColor(ColorRole::Mixture));
    picker->setAutoDefault(false);
    const auto setInputs = [this, picker](const std::vector<AudioFileRef>& sources) {
        batchInputs_ = sources;
        picker->setSources(sources);
        refresh();
    };
    connect(picker, &AudioFilePicker::sourcesReplaced, this, setInputs);
    connect(picker, &AudioFilePicker::sourcesEdited, this, setInputs);
    form.addRow(tr("&Recordings"), picker);
}

void StemsDialog::addOutputRows(QFormLayout& form) {
    directoryEdit_ =
        new QLineEdit(appContext_.preferences.value(outputDirectoryKey, QDir::current().filePath("stems")).toString());
    directoryEdit_->setObjectName("outputDirectory");
    directoryEdit_->setAccessibleName(tr("Output directory"));
    auto* browse = new QPushButton(tr("Ch&oose…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        if (const auto directory = promptForDirectory(this, tr("Output directory"))) {
            directoryEdit_->setText(formatPath(*directory));
        }
    });
    auto* row = new QHBoxLayout;
    row->addWidget(directoryEdit_);
    row->addWidget(browse);
    form.addRow(tr("Output directory"), row);

    format_ = new QComboBox;
    format_->setObjectName("format");
    for (const AudioFormatInfo& format : getAudioFormats()) {
        format_->addItem(toQString(format.label), static_cast<int>(format.format));
    }
    form.addRow(tr("&Format"), format_);

    highBand_ = new QComboBox;
    highBand_->addItem(tr("Split it like the octave below"), static_cast<int>(HighBand::Follow));
    highBand_->addItem(tr("Keep it in the speech"), static_cast<int>(HighBand::Speech));
    highBand_->addItem(tr("Put it in the noise"), static_cast<int>(HighBand::Noise));
    form.addRow(tr("Sound &above the model's range"), highBand_);

    channelMode_ = new QComboBox;
    channelMode_->setObjectName("channels");
    channelMode_->setAccessibleName(tr("Channels"));
    channelMode_->addItem(tr("Link those with the same speech"), static_cast<int>(ChannelMode::Auto));
    channelMode_->addItem(tr("Link all, to keep the stereo image"), static_cast<int>(ChannelMode::Linked));
    channelMode_->addItem(tr("Separate each independently"), static_cast<int>(ChannelMode::Independent));
    form.addRow(tr("Cha&nnels"), channelMode_);

    trackNumber_ = new QSpinBox;
    trackNumber_->setObjectName("track");
    trackNumber_->setAccessibleName(tr("Audio track"));
    trackNumber_->setSpecialValueText(tr("The file's default"));
    form.addRow(tr("Audio trac&k"), trackNumber_);

    replaceCheckBox_ = new QCheckBox(tr("Re&place other files of the same name"));
    form.addRow(replaceCheckBox_);
}

void StemsDialog::refresh() {
    const Request& request = appContext_.session.document().request();
    if (onlyRangeCheckBox_ != nullptr) {
        const std::optional<AudioFileRef>& shown = appContext_.session.snapshot()->request.inputs.mixture;
        static_cast<QFormLayout*>(optionsWidget_->layout())->setRowVisible(onlyRangeCheckBox_, shown && shown->range);
    }
    optionsWidget_->setEnabled(!isBusy());
    startButton_->setEnabled(
        !isBusy() && !directoryEdit_->text().isEmpty() &&
        (mode_ == Mode::Batch ? !batchInputs_.empty() && canSeparateOtherRecordings(request) : request.canSeparate()));
}

StemExportRequest StemsDialog::makeExportRequest() const {
    QString directory = directoryEdit_->text();
    if (directory.startsWith("~/")) {
        directory.replace(0, 1, QDir::homePath());
    }
    return {.request = appContext_.session.document().request(),
            .batch = {.inputs = batchInputs_,
                      .outputDirectory = toNormalAbsolutePath(toPath(directory)),
                      .options = {.format = static_cast<AudioFormat>(format_->currentData().toInt()),
                                  .ifExists = replaceCheckBox_->isChecked() ? IfExists::Replace : IfExists::Fail,
                                  .trackNumber = trackNumber_->value()}},
            .onlySelectedRange = onlyRangeCheckBox_ != nullptr && onlyRangeCheckBox_->isChecked(),
            .highBand = static_cast<HighBand>(highBand_->currentData().toInt()),
            .channelMode = static_cast<ChannelMode>(channelMode_->currentData().toInt())};
}

void StemsDialog::startExport() {
    appContext_.preferences.setValue(outputDirectoryKey, directoryEdit_->text());
    log_->clear();
    progress_->showProgress(tr("Starting"), 0);
    runner_.start(
        [this, &session = appContext_.session, stemExport = makeExportRequest()](const TaskContext& taskContext,
                                                                                 const JobRunner::Post& post) mutable {
            stemExport.batch.onItem = [&](const BatchItem& item) { post([this, item] { logItem(item); }); };
            return runStemExport(session, stemExport, taskContext);
        },
        [this](const std::vector<BatchItem>& items) { showSummary(items); });
}

void StemsDialog::logItem(const BatchItem& item) {
    if (hasFailed(item)) {
        log_->appendPlainText(tr("Failed: %1").arg(toQString(item.error)));
    } else {
        log_->appendPlainText((item.report.skipped ? tr("Already done: %1") : tr("Wrote %1 and its noise"))
                                  .arg(formatPath(item.stems.speech)));
    }
    for (const std::string& warning : item.report.warnings) {
        log_->appendPlainText(tr("Warning: %1").arg(toQString(warning)));
    }
}

void StemsDialog::showSummary(const std::vector<BatchItem>& items) {
    // Repeat the failures at the end, since they scroll out of view in a long log.
    if (items.size() > 1 && std::ranges::any_of(items, hasFailed)) {
        log_->appendPlainText('\n' + tr("These failed:"));
        for (const BatchItem& item : items | std::views::filter(hasFailed)) {
            log_->appendPlainText(toQString(item.error));
        }
    }
    progress_->showIdle(formatBatchSummary(items));
}

void StemsDialog::reject() {
    runner_.cancel();
    QDialog::reject();
}

} // namespace sunder
