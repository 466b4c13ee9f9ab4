#include "app/views/listen/stimulus_source_pages.h"

#include "app/views/common/system_dialogs.h"
#include "core/base/error.h"
#include "core/features/experiment/results.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDropEvent>
#include <QFormLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

namespace sunder {
namespace {

QListWidget* makeList(const QString& objectName, const QString& accessibleName) {
    auto* list = new QListWidget;
    list->setObjectName(objectName);
    list->setAccessibleName(accessibleName);
    list->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    list->setMinimumHeight(70);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return list;
}

QVBoxLayout* makeColumn(QWidget* page, std::initializer_list<QWidget*> widgets) {
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    for (QWidget* widget : widgets) {
        layout->addWidget(widget, qobject_cast<QListWidget*>(widget) == nullptr ? 0 : 1);
    }
    return layout;
}

QListWidgetItem* addCheckableItem(QListWidget& list, const QString& text, bool checked = true) {
    auto* item = new QListWidgetItem(text, &list);
    item->setCheckState(checked ? Qt::Checked : Qt::Unchecked);
    return item;
}

std::vector<int> listCheckedRows(const QListWidget& list) {
    const auto isChecked = [&](int row) { return list.item(row)->checkState() == Qt::Checked; };
    return {std::from_range, std::views::iota(0, list.count()) | std::views::filter(isChecked)};
}

/// Creates a file picker that writes its selection to `sources`, which must outlive it.
AudioFilePicker* makeFilePicker(const QString& role, ColorRole colorRole, std::vector<AudioFileRef>& sources) {
    auto* picker = new AudioFilePicker(role, AudioFilePicker::FileMode::FilesAndDirectories, getThemedColor(colorRole));
    const auto setSelection = [picker, &sources](const std::vector<AudioFileRef>& selected) {
        sources = selected;
        picker->setSources(sources);
    };
    QObject::connect(picker, &AudioFilePicker::sourcesReplaced, picker, setSelection);
    QObject::connect(picker, &AudioFilePicker::sourcesEdited, picker, setSelection);
    return picker;
}

} // namespace

PinnedSourcePage::PinnedSourcePage(Session& session)
    : session_(session), hint_(makeNote()), list_(makeList("testPins", tr("Pinned results to compare"))),
      mixture_(new QCheckBox(tr("Add the untouched mixture"))), maxUtteranceCount_(new QSpinBox) {
    mixture_->setChecked(true);
    AudioFilePicker* speechPicker =
        makeFilePicker(tr("More test speech (optional)"), ColorRole::Speech, additionalSpeech_);
    speechPicker->setObjectName("moreSpeech");
    speechPicker->setToolTip(
        tr("Each file is mixed with the test noise and becomes one more item. Use none that trained the models."));
    auto* addSystem = new QPushButton(tr("Add an external system…"));
    addSystem->setObjectName("addTestSystem");
    addSystem->setToolTip(tr("Pins a file, a directory of files or a command."));
    maxUtteranceCount_->setObjectName("testMaxMixtures");
    maxUtteranceCount_->setRange(1, listeningLimits::items);
    maxUtteranceCount_->setValue(PinnedSourceOptions().maxUtteranceCount);
    maxUtteranceCount_->setToolTip(tr("If the pins have more mixtures, this many are drawn with the seed."));
    auto* form = new QFormLayout;
    form->addRow(tr("Mi&xtures, at most"), maxUtteranceCount_);
    makeColumn(this, {hint_, list_, addSystem, mixture_, new QLabel(tr("More test speech (optional)")), speechPicker})
        ->addLayout(form);
    connect(addSystem, &QPushButton::clicked, this, &PinnedSourcePage::addExternalSystem);
}

void PinnedSourcePage::addExternalSystem() {
    const std::vector<PinnedSystem> checked = listCheckedPins();
    const Request mixtureRequest = checked.empty() ? session_.document().request() : checked.front().request;
    if (!mixtureRequest.inputs.hasMixtureInputs()) {
        Q_EMIT failed(tr("An external system needs a mixture. Load one in the Separate view first."));
        return;
    }
    QStringList usedNames;
    for (const Pin& pin : pins_) {
        usedNames << toQString(pin.name);
    }
    showSystemDialog(*this, usedNames, [this, mixtureRequest](const ExternalSystem& system) {
        if (system.isCommand()) {
            session_.confirmCommands({toQString(system.command)});
        }
        const PinnedSystem pin = makeExternalSystemPin(mixtureRequest, system);
        try {
            session_.document().addPins({{pin.name, pin.request}}, tr("Add a system"));
        } catch (const Error& error) {
            Q_EMIT failed(toQString(error.what()));
        }
    });
}

std::vector<PinnedSystem> PinnedSourcePage::listCheckedPins() const {
    std::vector<PinnedSystem> checked;
    for (const int row : listCheckedRows(*list_)) {
        checked.push_back({pins_[row].name, pins_[row].request});
    }
    return checked;
}

QStringList PinnedSourcePage::listUnconfirmedCommands() const {
    QStringList commands;
    for (const std::string& command :
         listUnconfirmedPinCommands(listCheckedPins(), session_.pipeline().systemRunner())) {
        commands << toQString(command);
    }
    return commands;
}

void PinnedSourcePage::refreshPins() {
    const std::vector<int> checked = listCheckedRows(*list_);
    const std::vector<Pin> previousPins = std::exchange(pins_, session_.document().pins());
    list_->clear();
    for (const Pin& pin : pins_) {
        const auto row = std::ranges::find(previousPins, pin.request, &Pin::request) - previousPins.begin();
        addCheckableItem(*list_, toQString(pin.name),
                         row == std::ssize(previousPins) || std::ranges::contains(checked, row));
    }
    hint_->setText(pins_.empty() ? tr("Nothing is pinned yet. Press P in the Separate or Tune view to pin a result.")
                                 : tr("Tick the results to compare."));
}

void PinnedSourcePage::applyKindDefaults(TestKind kind) {
    mixture_->setChecked(kind != TestKind::Abx);
}

StimulusSourcePage::SourceFactory PinnedSourcePage::makeSourceFactory(const TestOptions& options) const {
    const PinnedSourceOptions pinned{
        .pins = listCheckedPins(),
        .additionalSpeech = {std::from_range, additionalSpeech_ | std::views::transform(&AudioFileRef::path)},
        .includeMixture = mixture_->isChecked(),
        .maxUtteranceCount = maxUtteranceCount_->value(),
        .seed = options.seed};
    if (pinned.pins.empty()) {
        throw Error("Pin the results to compare, and tick them here");
    }
    return [&pipeline = session_.pipeline(), pinned](const TaskContext& taskContext) {
        return makePinnedStimulusSource(pipeline, pinned, taskContext);
    };
}

ExperimentSourcePage::ExperimentSourcePage()
    : hint_(makeNote(tr("Its methods will be listed here."))), list_(makeList("testMethods", tr("Methods to compare"))),
      utteranceCount_(new QSpinBox) {
    auto* button = new QPushButton(tr("Choose an experiment directory…"));
    button->setObjectName("chooseExperiment");
    utteranceCount_->setRange(1, listeningLimits::items);
    utteranceCount_->setValue(ExperimentSourceOptions().utteranceCount);
    auto* form = new QFormLayout;
    form->addRow(tr("Mi&xtures to draw"), utteranceCount_);
    makeColumn(this, {button, hint_, list_})->addLayout(form);
    connect(button, &QPushButton::clicked, this, &ExperimentSourcePage::selectExperiment);
    connect(&runner_, &JobRunner::failed, hint_, &QLabel::setText);
}

void ExperimentSourcePage::selectExperiment() {
    const auto directory = promptForDirectory(this, tr("Experiment output directory"));
    if (!directory) {
        return;
    }
    directory_ = *directory;
    list_->clear();
    runner_.start(
        [directory = directory_](const TaskContext& taskContext) {
            return readExperiment(directory, taskContext).plan.conditions;
        },
        [this](const std::vector<Condition>& conditions) {
            hint_->setText(tr("Tick the methods of %1 to compare.").arg(formatPath(directory_.filename())));
            for (const Condition& condition : conditions) {
                addCheckableItem(*list_, toQString(condition.label))->setData(Qt::UserRole, toQString(condition.key));
            }
        });
}

StimulusSourcePage::SourceFactory ExperimentSourcePage::makeSourceFactory(const TestOptions& options) const {
    ExperimentSourceOptions experiment{
        .directory = directory_, .utteranceCount = utteranceCount_->value(), .seed = options.seed};
    for (const int row : listCheckedRows(*list_)) {
        experiment.conditions.push_back(list_->item(row)->data(Qt::UserRole).toString().toStdString());
    }
    if (experiment.conditions.empty()) {
        throw Error("Choose an experiment's output directory, and tick the methods to compare");
    }
    return
        [experiment](const TaskContext& taskContext) { return makeExperimentStimulusSource(experiment, taskContext); };
}

FileSourcePage::FileSourcePage() : list_(makeList("testSystems", tr("Systems to compare"))) {
    setAcceptDrops(true);
    AudioFilePicker* reference = makeFilePicker(tr("Clean reference"), ColorRole::Reference, reference_);
    reference->setObjectName("testReference");
    auto* buttons = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const QString& objectName, const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(objectName);
        connect(button, &QPushButton::clicked, this, action);
        buttons->addWidget(button);
    };
    addButton(tr("Add files…"), "addSystemFiles",
              [this] { addSystems(promptForFiles(this, tr("One file for each system"), makeAudioFileFilter())); });
    addButton(tr("Add directory…"), "addSystemDirectory", [this] {
        if (const auto directory = promptForDirectory(this, tr("Directory of one system"))) {
            addSystems({&*directory, 1});
        }
    });
    addButton(tr("Remove"), "removeSystem", [this] { delete list_->currentItem(); });
    QLabel* hint =
        makeNote(tr("Each system is one file, or a directory of files named like the reference files. F2 renames it."));
    makeColumn(this, {new QLabel(tr("Clean reference")), reference, hint, list_})->addLayout(buttons);
}

void FileSourcePage::addSystems(std::span<const std::filesystem::path> paths) {
    for (const std::filesystem::path& path : paths) {
        auto* item = new QListWidgetItem(toQString(deriveSystemName(path)), list_);
        item->setData(Qt::UserRole, formatPath(path));
        item->setToolTip(escapeRichText(formatPath(path)));
        item->setFlags(item->flags() | Qt::ItemIsEditable);
    }
}

void FileSourcePage::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!getDroppedPaths(*event->mimeData()).empty());
}

void FileSourcePage::dropEvent(QDropEvent* event) {
    addSystems(getDroppedPaths(*event->mimeData()));
}

StimulusSourcePage::SourceFactory FileSourcePage::makeSourceFactory(const TestOptions&) const {
    if (reference_.size() > 1) {
        throw Error("The clean reference must be one file or one directory");
    }
    std::vector<SystemFiles> systems;
    systems.reserve(list_->count());
    for (int row = 0; row < list_->count(); ++row) {
        systems.push_back(
            {list_->item(row)->text().toStdString(), toPath(list_->item(row)->data(Qt::UserRole).toString())});
    }
    if (systems.empty()) {
        throw Error("Add a file or a directory for each system");
    }
    const auto reference = reference_.empty() ? std::nullopt : std::optional(reference_.front().path);
    return [reference, systems](const TaskContext&) { return makeFileStimulusSource(reference, systems); };
}

} // namespace sunder
