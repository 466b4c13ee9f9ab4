#include "app/views/experiment/corpus_form.h"

#include "app/views/experiment/corpus_description.h"
#include "app/views/experiment/form_controls.h"
#include "core/base/error.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>
#include <QVBoxLayout>

#include <algorithm>

namespace sunder {

CorpusForm::CorpusForm() {
    QVBoxLayout& layout = form::makeColumnLayout(*this);
    kindSelector_ = form::addControl<QComboBox>(layout, "corpusKind", tr("Audio"), tr("The kind of corpus."));
    kindSelector_->addItems(
        {tr("Loaded audio"), tr("Corpus directory"), tr("Speech directory and noise"), tr("Clean and noisy pairs")});
    addCorpusDirectoryPage(layout);
    addSpeechDirectoryPage(layout);
    addPairedDirectoriesPage(layout);
    trainingSeconds_ = form::addControl<QSpinBox>(layout, "trainingSeconds", tr("Training speech"),
                                                  tr("The duration that is sampled from the directory for training."));
    trainingSeconds_->setRange(1, 1'000'000);
    trainingSeconds_->setSuffix(tr(" s"));
    trainingSeconds_->setKeyboardTracking(false);
    trainingSeconds_->setValue(qRound(CorpusRequest::defaultTrainingSeconds));
    description_ = makeNote();
    description_->setObjectName("experiment.splits");
    description_->setMinimumWidth(1); // a long file name must not widen the form
    layout.addWidget(description_);
    connectControls();
    showNoises({});
    selectKind(Kind::CorpusDirectory);
}

QVBoxLayout& CorpusForm::addPage(QVBoxLayout& layout, Kind kind) {
    QWidget* page = pages_.emplace_back(kind, new QWidget).second;
    layout.addWidget(page);
    return form::makeColumnLayout(*page);
}

void CorpusForm::addCorpusDirectoryPage(QVBoxLayout& layout) {
    QVBoxLayout& page = addPage(layout, Kind::CorpusDirectory);
    corpusDirectory_ = form::addDirectoryField(
        page, "corpus", tr("Corpus"),
        tr("A directory with speech/train, valid and test and noise/NAME/train, valid and test; or TIMIT."));
    corpusDirectory_->setPlaceholderText(tr("Directory with speech/ and noise/"));
    noises_ = form::addControl<QListWidget>(page, "noises", tr("Noises"),
                                            tr("Dictionaries are trained separately for each noise."));
    QVBoxLayout& timit = form::addCollapsedSection(page, tr("TIMIT and NOISEX-92"));
    noiseDirectory_ = form::addDirectoryField(timit, "noiseFolder", tr("Noise directory"),
                                              tr("If the noises are not inside the corpus."));
    paperPreset_ = new QCheckBox(tr("The paper's split and noises"));
    timit.addWidget(paperPreset_);
}

void CorpusForm::addSpeechDirectoryPage(QVBoxLayout& layout) {
    QVBoxLayout& page = addPage(layout, Kind::SpeechDirectory);
    speechDirectory_ = form::addDirectoryField(page, "speech", tr("Speech directory"),
                                               tr("Clean speech, which is split into training, validation and test."));
    noisePicker_ = new AudioFilePicker(tr("Noise files"), AudioFilePicker::FileMode::FilesAndDirectories,
                                       getThemedColor(ColorRole::Noise));
    form::addCaptionedRow(page, *noisePicker_, "noiseFiles", tr("Noise files"),
                          tr("Each file is one noise, which is split in the same way."));
}

void CorpusForm::addPairedDirectoriesPage(QVBoxLayout& layout) {
    QVBoxLayout& page = addPage(layout, Kind::PairedDirectories);
    const QString testHelp = tr("The clean and the noisy files are matched by name.");
    const QString trainingHelp = tr("Noisy minus clean is the training noise.");
    cleanTestDirectory_ = form::addDirectoryField(page, "clean", tr("Clean test directory"), testHelp);
    noisyTestDirectory_ = form::addDirectoryField(page, "noisy", tr("Noisy test directory"), testHelp);
    cleanTrainingDirectory_ = form::addDirectoryField(page, "trainClean", tr("Clean training directory"), trainingHelp);
    noisyTrainingDirectory_ = form::addDirectoryField(page, "trainNoisy", tr("Noisy training directory"), trainingHelp);
    cleanTrainingDirectory_->setPlaceholderText(tr("Optional"));
    noisyTrainingDirectory_->setPlaceholderText(tr("Optional"));
}

void CorpusForm::connectControls() {
    connect(kindSelector_, &QComboBox::activated, this, [this] { hasUserChosenCorpus_ = true; });
    connect(kindSelector_, &QComboBox::currentIndexChanged, this, &CorpusForm::refreshCorpus);
    for (const QLineEdit* field : {corpusDirectory_, noiseDirectory_, speechDirectory_, cleanTestDirectory_,
                                   noisyTestDirectory_, cleanTrainingDirectory_, noisyTrainingDirectory_}) {
        connect(field, &QLineEdit::editingFinished, this, &CorpusForm::refreshCorpus);
        connect(field, &QLineEdit::textChanged, this, [this] {
            hasUserChosenCorpus_ = true;
            descriptionRunner_.cancel();
            description_->clear();
            Q_EMIT changed();
        });
    }
    for (const QLineEdit* field : {corpusDirectory_, noiseDirectory_}) {
        connect(field, &QLineEdit::textChanged, this, [this] {
            noiseListRunner_.cancel();
            noiseOrder_.clear();
            noises_->clear();
        });
    }
    connect(noises_, &QListWidget::itemChanged, this, &CorpusForm::refreshDescription);
    connect(paperPreset_, &QCheckBox::toggled, noises_, &QWidget::setDisabled);
    connect(paperPreset_, &QCheckBox::toggled, this, &CorpusForm::refreshDescription);
    connect(trainingSeconds_, &QSpinBox::valueChanged, this, &CorpusForm::refreshDescription);
    connect(noisePicker_, &AudioFilePicker::sourcesReplaced, this, &CorpusForm::setNoiseFiles);
    connect(noisePicker_, &AudioFilePicker::sourcesEdited, this, &CorpusForm::setNoiseFiles);
    connect(&noiseListRunner_, &JobRunner::failed, this, [this] { showNoises({}); }); // the description has the error
    connect(&descriptionRunner_, &JobRunner::failed, description_, &QLabel::setText);
}

CorpusForm::Kind CorpusForm::getKind() const {
    return static_cast<Kind>(kindSelector_->currentIndex());
}

void CorpusForm::selectKind(Kind kind) {
    {
        const QSignalBlocker blocker(kindSelector_);
        kindSelector_->setCurrentIndex(static_cast<int>(kind));
    }
    refreshCorpus();
}

void CorpusForm::selectFixedFiles(const CorpusRequest& request) {
    fixedFiles_ = request;
    hasUserChosenCorpus_ = true;
    if (kindSelector_->count() == static_cast<int>(Kind::FixedFiles)) {
        kindSelector_->addItem(tr("The experiment's files"));
    }
    selectKind(Kind::FixedFiles);
}

void CorpusForm::setNoiseFiles(const std::vector<AudioFileRef>& sources) {
    noiseFiles_ = sources;
    noisePicker_->setSources(sources);
    refreshCorpus();
}

std::vector<std::string> CorpusForm::listSelectedNoises() const {
    return noises_->count() == 0 || paperPreset_->isChecked()
               ? noiseOrder_
               : form::sortByOrder(form::listCheckedKeys(*noises_), noiseOrder_);
}

CorpusRequest CorpusForm::makeRequest() const {
    using form::getFieldPath;
    const auto trainingSeconds = static_cast<double>(trainingSeconds_->value());
    switch (getKind()) {
    case Kind::LoadedAudio:
        return loadedAudio_;
    case Kind::CorpusDirectory:
        return {.directory = getFieldPath(*corpusDirectory_),
                .noiseDirectory = getFieldPath(*noiseDirectory_),
                .noises = listSelectedNoises(),
                .paperPreset = paperPreset_->isChecked()};
    case Kind::SpeechDirectory:
        return {.directory = getFieldPath(*speechDirectory_),
                .extraNoises = noiseFiles_,
                .trainingSeconds = trainingSeconds};
    case Kind::PairedDirectories:
        return {.testPairs = {getFieldPath(*cleanTestDirectory_), getFieldPath(*noisyTestDirectory_)},
                .trainingPairs = {getFieldPath(*cleanTrainingDirectory_), getFieldPath(*noisyTrainingDirectory_)},
                .trainingSeconds = trainingSeconds};
    case Kind::FixedFiles:
        break;
    }
    return fixedFiles_;
}

CorpusRequest CorpusForm::requireCompleteRequest() const {
    CorpusRequest request = makeRequest();
    const auto requireInput = [this](Kind kind, bool isPresent, const char* message) {
        if (getKind() == kind && !isPresent) {
            throw Error(message);
        }
    };
    requireInput(Kind::LoadedAudio, request.hasSpeech(),
                 "No clean speech is loaded. Load speech and noise in the Separate view, or select other audio here");
    requireInput(Kind::LoadedAudio, request.isPaired() || !request.noiseFiles.empty(),
                 "No noise is loaded. Load noise in the Separate view, or select other audio here");
    requireInput(Kind::CorpusDirectory, !request.directory.empty(), "Choose the corpus first");
    requireInput(Kind::CorpusDirectory, noises_->count() == 0 || request.paperPreset || !request.noises.empty(),
                 "Select at least one noise");
    requireInput(Kind::SpeechDirectory, !request.directory.empty(), "Choose the speech directory");
    requireInput(Kind::SpeechDirectory, !request.extraNoises.empty(), "Choose at least one noise file");
    requireInput(Kind::PairedDirectories, !request.testPairs.clean.empty() && !request.testPairs.noisy.empty(),
                 "Choose the clean and the noisy test directory");
    requireInput(Kind::PairedDirectories, request.trainingPairs.clean.empty() == request.trainingPairs.noisy.empty(),
                 "Choose both training directories, or neither");
    return request;
}

void CorpusForm::setRequest(const CorpusRequest& request) {
    const Kind kind = request.isPaired()            ? Kind::PairedDirectories
                      : request.extraNoises.empty() ? Kind::CorpusDirectory
                                                    : Kind::SpeechDirectory;
    const bool isCorpusDirectory = kind == Kind::CorpusDirectory;
    corpusDirectory_->setText(isCorpusDirectory ? formatPath(request.directory) : QString());
    speechDirectory_->setText(isCorpusDirectory ? QString() : formatPath(request.directory));
    noiseDirectory_->setText(formatPath(request.noiseDirectory));
    paperPreset_->setChecked(request.paperPreset);
    cleanTestDirectory_->setText(formatPath(request.testPairs.clean));
    noisyTestDirectory_->setText(formatPath(request.testPairs.noisy));
    cleanTrainingDirectory_->setText(formatPath(request.trainingPairs.clean));
    noisyTrainingDirectory_->setText(formatPath(request.trainingPairs.noisy));
    trainingSeconds_->setValue(qRound(std::min<double>(request.trainingSeconds, trainingSeconds_->maximum())));
    noiseOrder_ = request.noises;
    showNoises({});
    setNoiseFiles(request.extraNoises);
    hasUserChosenCorpus_ = true;
    selectKind(kind);
    if (makeRequest() != request) {
        selectFixedFiles(request);
    }
}

void CorpusForm::setLoadedAudio(const CorpusRequest& request) {
    if (request == loadedAudio_) {
        return;
    }
    loadedAudio_ = request;
    if (!hasUserChosenCorpus_) {
        selectKind(request.hasSpeech() ? Kind::LoadedAudio : Kind::CorpusDirectory);
    } else if (getKind() == Kind::LoadedAudio) {
        refreshCorpus();
    }
}

void CorpusForm::detachFromLoadedAudio() {
    if (getKind() == Kind::LoadedAudio) {
        selectFixedFiles(loadedAudio_);
    }
}

bool CorpusForm::isPaired() const {
    return getKind() == Kind::PairedDirectories || makeRequest().isPaired();
}

bool CorpusForm::lacksTrainingAudio() const {
    const CorpusRequest request = makeRequest();
    if (getKind() == Kind::PairedDirectories) {
        return request.trainingPairs.empty();
    }
    return request.directory.empty() && request.hasSpeech() && !request.hasTrainingAudio();
}

QString CorpusForm::suggestName() const {
    if (getKind() == Kind::LoadedAudio) {
        return "loaded-audio";
    }
    const CorpusRequest request = makeRequest();
    const std::filesystem::path& directory = request.directory.empty() ? request.testPairs.noisy : request.directory;
    return directory.empty() ? QString() : formatPath(toNormalAbsolutePath(directory).filename());
}

void CorpusForm::refreshCorpus() {
    const Kind kind = getKind();
    for (const auto& [pageKind, page] : pages_) {
        page->setVisible(pageKind == kind);
    }
    const CorpusRequest request = makeRequest();
    form::setRowVisible(*trainingSeconds_, kind == Kind::SpeechDirectory ||
                                               (kind == Kind::PairedDirectories && !request.trainingPairs.empty()));
    if (kind == Kind::CorpusDirectory && !request.directory.empty()) {
        noiseListRunner_.start([request](const TaskContext&) { return listNoiseNames(request); },
                               [this](const form::NameList& names) { showNoises(names); });
    }
    refreshDescription();
    Q_EMIT changed();
}

void CorpusForm::refreshDescription() {
    descriptionRunner_.cancel();
    description_->clear();
    try {
        descriptionRunner_.start([request = requireCompleteRequest()](
                                     const TaskContext&) { return describeCorpusSplits(findCorpus(request)); },
                                 [this](const QString& text) { description_->setText(text); });
    } catch (const Error& error) {
        // The other kinds have a visible empty field.
        if (getKind() == Kind::LoadedAudio) {
            description_->setText(toQString(error.what()));
        }
    }
}

void CorpusForm::showNoises(const form::NameList& names) {
    form::NameList currentNames(noises_->count());
    for (int row = 0; row < noises_->count(); ++row) {
        currentNames[row] = form::getItemKey(*noises_->item(row));
    }
    if (currentNames != names) {
        const QSignalBlocker blocker(noises_);
        const bool checksAll = std::ranges::find_first_of(names, noiseOrder_) == names.end();
        noises_->clear();
        for (const std::string& name : names) {
            form::addCheckItem(*noises_, name, toQString(name), checksAll || std::ranges::contains(noiseOrder_, name));
        }
    }
    form::setVisibleRowCount(*noises_, std::clamp(noises_->count(), 2, 6));
}

} // namespace sunder
