#include "app/views/experiment/experiment_form.h"

#include "app/views/experiment/corpus_form.h"
#include "app/views/experiment/form_controls.h"
#include "app/views/experiment/method_list.h"
#include "app/views/experiment/system_list.h"
#include "core/base/error.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/parameter_control.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSpinBox>
#include <QStandardPaths>
#include <QVBoxLayout>

#include <algorithm>
#include <ranges>

namespace sunder {

ExperimentForm::ExperimentForm(QWidget* parent)
    : QWidget(parent), corpusForm_(new CorpusForm), methodList_(new MethodList), systemList_(new SystemList) {
    QVBoxLayout& layout = form::makeColumnLayout(*this);
    layout.addWidget(corpusForm_);
    snrs_ = form::addControl<QLineEdit>(layout, "snrs", tr("SNRs (dB), comma-separated"),
                                        tr("Settings are chosen for each SNR."));
    output_ = form::addDirectoryField(layout, "output", tr("Output directory"),
                                      tr("An interrupted run in this directory is resumed."));
    layout.addWidget(methodList_);
    layout.addWidget(systemList_);
    layout.addSpacing(4);
    addProtocolControls(form::addCollapsedSection(layout, tr("Protocol")));
    addModelControls(form::addCollapsedSection(layout, tr("Model settings")));
    addPesqControls(form::addCollapsedSection(layout, tr("PESQ")));
    layout.addStretch();
    connect(corpusForm_, &CorpusForm::changed, this, &ExperimentForm::adaptToCorpus);
    setProtocol({});
    adaptToCorpus();
}

void ExperimentForm::addProtocolControls(QVBoxLayout& layout) {
    additionalMethods_ =
        form::addControl<QLineEdit>(layout, "more", tr("Additional methods, with fixed settings"),
                                    tr("Such as standard:window=1024, cre:lambda_s=0.3/0.5:lambda_n=0.1"));
    additionalMethods_->setPlaceholderText("standard:window=1024");
    baseline_ = form::addControl<QLineEdit>(layout, "baseline", tr("Baseline"),
                                            tr("The method or system that the others are compared with."));
    baseline_->setPlaceholderText(toQString(getMethod(Method::Standard).key));
    repeats_ = form::addControl<QSpinBox>(layout, "repeats", tr("Repeats"), tr("Runs with this many seeds."));
    repeats_->setRange(1, ExperimentOptions::maxRepeats);
    tuningMetric_ =
        form::addControl<QComboBox>(layout, "tuneBy", tr("Tune by"), tr("The validation score that chooses settings."));
    for (const Metric& metric : listMetrics()) {
        tuningMetric_->addItem(toQString(metric.label), toQString(metric.key));
    }
    validationSnr_ = form::addControl<QLineEdit>(
        layout, "validationSnr", tr("Validation SNR (dB)"),
        tr("The test audio is recorded, so this sets only the SNR of the mixtures that choose settings."));
}

void ExperimentForm::addModelControls(QVBoxLayout& layout) {
    for (const Parameter& parameterInfo : getParameters()) {
        if (isSharedSetting(parameterInfo.key)) {
            ParameterControl* control = controls_.emplace_back(new ParameterControl(parameterInfo));
            for (QWidget* child : control->findChildren<QWidget*>(QRegularExpression("\\."))) {
                child->setObjectName("experiment." + child->objectName());
            }
            connect(control, &ParameterControl::edited, this,
                    [this, &parameterInfo](double value) { parameterInfo.set(settings_, value); });
            layout.addWidget(control);
        }
    }
}

void ExperimentForm::addPesqControls(QVBoxLayout& layout) {
    layout.addWidget(makeNote(tr("Sunder cannot include PESQ because of its license. Enter an external program.")));
    pesqCommand_ = form::addControl<QLineEdit>(layout, "pesq", tr("Command"),
                                               tr("The reference's and the estimate's WAV files are appended."));
    pesqVariants_ = form::addControl<QLineEdit>(layout, "pesqVariants", tr("Output variants"),
                                                tr("In the order of the program's last output line."));
    pesqVariants_->setPlaceholderText("p862, p862.1, p862.2");
    // The field shows only a part of a long command, so an edit confirms nothing until it has replaced all of it.
    connect(pesqCommand_, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (!isPesqCommandTyped_ && text.size() <= 1) {
            isPesqCommandTyped_ = true;
            pesqCommand_->setText(QString(text)); // clears the undo history, which holds the file's command
        }
    });
}

void ExperimentForm::adaptToCorpus() {
    const bool isPaired = corpusForm_->isPaired();
    const CorpusRequest corpus = corpusForm_->makeRequest();
    form::setRowVisible(*snrs_, !isPaired);
    form::setRowVisible(*validationSnr_, isPaired && corpus.trainingPairs.empty() && corpus.hasValidationAudio());
    methodList_->setTrainingAvailable(!corpusForm_->lacksTrainingAudio());
    const QString name = corpusForm_->suggestName();
    if (!name.isEmpty() && (output_->text().isEmpty() || output_->text() == suggestedOutput_)) {
        suggestedOutput_ =
            QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation) + '/' + name + "-results";
        output_->setText(suggestedOutput_);
    }
}

ExperimentOptions ExperimentForm::options() const {
    ExperimentOptions options{
        .corpus = corpusForm_->requireCompleteRequest(),
        .conditions = methodList_->listCheckedMethods(),
        .settings = settings_,
        .repeats = repeats_->value(),
        .tuningMetric = tuningMetric_->currentData().toString().toStdString(),
        .baseline = baseline_->text().trimmed().toStdString(),
        .pesq = {pesqCommand_->text().trimmed().toStdString(), form::splitCommaList(*pesqVariants_)},
        .systems = systemList_->listCheckedSystems()};
    options.conditions.append_range(form::splitCommaList(*additionalMethods_));
    options.conditions = form::sortByOrder(options.conditions, methodOrder_);
    if (options.conditions.empty() && options.systems.empty()) {
        throw Error("Select at least one method or system");
    }
    if (options.corpus.isPaired()) {
        options.validationSnrDb = getParameter("snr").parse(validationSnr_->text().trimmed().toStdString());
        return options;
    }
    options.snrsDb.clear();
    for (const std::string& snr : form::splitCommaList(*snrs_)) {
        options.snrsDb.push_back(getParameter("snr").parse(snr));
    }
    return options;
}

std::filesystem::path ExperimentForm::outputDirectory() const {
    if (form::getFieldPath(*output_).empty()) {
        throw Error("Choose an output directory");
    }
    return toNormalAbsolutePath(form::getFieldPath(*output_));
}

void ExperimentForm::setOptions(const ExperimentOptions& options, const std::filesystem::path& outputDirectory) {
    corpusForm_->setRequest(options.corpus);
    suggestedOutput_.clear();
    output_->setText(formatPath(outputDirectory));
    methodOrder_ = options.conditions;
    methodList_->setCheckedMethods(options.conditions);
    systemList_->setSystems(options.systems);
    setProtocol(options);
}

void ExperimentForm::setProtocol(const ExperimentOptions& options) {
    form::NameList additionalMethods = options.conditions;
    for (const MethodDescriptor& method : getMethods()) {
        std::erase(additionalMethods, method.key);
    }
    additionalMethods_->setText(form::joinCommaList(additionalMethods));
    const auto formatValue = [](double snrDb) { return getParameter("snr").format(snrDb); };
    if (!options.corpus.isPaired()) {
        snrs_->setText(form::joinCommaList({std::from_range, options.snrsDb | std::views::transform(formatValue)}));
    }
    validationSnr_->setText(toQString(formatValue(options.validationSnrDb)));
    baseline_->setText(toQString(options.baseline));
    repeats_->setValue(options.repeats);
    tuningMetric_->setCurrentIndex(tuningMetric_->findData(toQString(options.tuningMetric)));
    pesqCommand_->setText(toQString(options.pesq.command));
    isPesqCommandTyped_ = options.pesq.command.empty();
    pesqVariants_->setText(form::joinCommaList(options.pesq.variants));
    settings_ = options.settings;
    for (ParameterControl* control : controls_) {
        control->setValue(control->parameter().get(settings_));
    }
}

} // namespace sunder
