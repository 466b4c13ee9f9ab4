#include "app/shell/side_panel.h"

#include "widgets/controls/section.h"
#include "widgets/controls/settings_panel.h"

#include <QAction>
#include <QFormLayout>
#include <QLabel>

namespace sunder {
namespace {

QFormLayout* makePickerForm(const QString& heading = {}) {
    auto* form = new QFormLayout(new QWidget);
    form->setContentsMargins({});
    form->setVerticalSpacing(4);
    if (!heading.isEmpty()) {
        form->addRow(makeHeading(heading));
    }
    return form;
}

AudioFilePicker::FileMode getFileMode(InputEditor::Role role) {
    using enum InputEditor::Role;
    if (role == Model) {
        return AudioFilePicker::FileMode::Model;
    }
    return role == TestNoise ? AudioFilePicker::FileMode::OneFile : AudioFilePicker::FileMode::FilesAndDirectories;
}

} // namespace

SidePanel::SidePanel(ApplicationContext& appContext)
    : appContext_(appContext), advancedSection_(new CollapsibleSection(tr("Validation audio and model"))),
      settings_(new SettingsPanel) {
    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(12, 8, 12, 8);
    layout->addWidget(makeTrainingRows());
    layout->addWidget(makeMixtureRows());
    advancedSection_->addWidget(makeAdvancedRows());
    layout->addWidget(advancedSection_);
    layout->addWidget(makeHeading(tr("Settings")));
    layout->addWidget(settings_);
    layout->addStretch();

    setObjectName("sidePanel");
    setAccessibleName(tr("Audio and settings"));
    setWidget(body);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFixedWidth(std::max(fontMetrics().horizontalAdvance('0') * 38, body->minimumSizeHint().width() + 16));

    Document& document = appContext.session.document();
    connect(settings_, &SettingsPanel::edited, this,
            [&document](const Parameter* parameter, double value) { document.setParameter(*parameter, value); });
    connect(settings_, &SettingsPanel::presetChosen, this,
            [&document](const Preset* preset) { document.applyPreset(*preset); });
    connect(settings_, &SettingsPanel::held, this,
            [&document](bool down) { down ? document.beginGesture() : document.endGesture(); });
    connect(&document, &Document::requestChanged, this, &SidePanel::refresh);
    refresh();
}

QWidget* SidePanel::makeTrainingRows() {
    QFormLayout* form = makePickerForm(tr("Train on"));
    addFilePicker(form, Role::Speech, tr("Speech"), tr("Training speech"), ColorRole::Speech);
    addFilePicker(form, Role::Noise, tr("Noise"), tr("Training noise"), ColorRole::Noise);
    rows_[Role::Speech].picker->addAction(tr("&Built-in speech (many voices, synthetic)"), &appContext_.inputs,
                                          &InputEditor::useBuiltInSpeech);
    usePausesAction_ = rows_[Role::Noise].picker->addAction(tr("Use the recording's &pauses"), &appContext_.inputs,
                                                            &InputEditor::usePausesAsNoise);
    rows_[Role::Speech].picker->addAction(tr("Use the &demo's speech"), &appContext_.inputs,
                                          &InputEditor::useDemoSpeech);
    return form->parentWidget();
}

QWidget* SidePanel::makeMixtureRows() {
    QFormLayout* form = makePickerForm(tr("Separate"));
    addFilePicker(form, Role::Recording, tr("Recording"), tr("Recording to separate"), ColorRole::Mixture);
    addFilePicker(form, Role::TestSpeech, tr("or speech"), tr("Test speech"), ColorRole::Reference);
    addFilePicker(form, Role::TestNoise, tr("with noise"), tr("Test noise"), ColorRole::Noise);
    return form->parentWidget();
}

QWidget* SidePanel::makeAdvancedRows() {
    QFormLayout* form = makePickerForm();
    addFilePicker(form, Role::ValidationSpeech, tr("Speech"), tr("Validation speech"), ColorRole::Speech);
    addFilePicker(form, Role::ValidationNoise, tr("Noise"), tr("Validation noise"), ColorRole::Noise);
    addFilePicker(form, Role::Model, tr("Model"), tr("Model to use instead of training"), ColorRole::Mixture);
    return form->parentWidget();
}

void SidePanel::addFilePicker(QFormLayout* form, Role role, const QString& label, const QString& name,
                              ColorRole colorRole) {
    auto* picker = new AudioFilePicker(name, getFileMode(role), getThemedColor(colorRole));
    picker->setObjectName(name);
    connect(picker, &AudioFilePicker::sourcesReplaced, this,
            [this, role](const auto& sources) { appContext_.inputs.replaceSources(role, sources); });
    connect(picker, &AudioFilePicker::sourcesEdited, this,
            [this, role](const auto& sources) { appContext_.inputs.updateSources(role, sources); });
    auto* text = new QLabel(label);
    text->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 9);
    form->addRow(text, picker);
    rows_[role] = {form, picker};
}

void SidePanel::refresh() {
    const Document& document = appContext_.session.document();
    const Inputs& inputs = document.inputs();
    for (const auto& [role, row] : rows_) {
        row.picker->setSources(appContext_.inputs.sources(role));
    }
    using enum AudioFilePicker::Requirement;
    const MethodDescriptor& method = getMethod(document.settings().method);
    const auto noiseRequirement = method.inputs.noise ? Required : Optional;
    rows_[Role::Speech].picker->setRequirement(method.inputs.speech && !inputs.model ? Required : Unused);
    rows_[Role::Noise].picker->setRequirement(method.acceptsTrainingAudio() && !inputs.model ? noiseRequirement
                                                                                             : Unused);
    usePausesAction_->setEnabled(inputs.mixture.has_value());
    const auto& [form, testSpeech] = rows_[Role::TestSpeech];
    static_cast<QLabel*>(form->labelForField(testSpeech))->setText(inputs.mixture ? tr("Reference") : tr("or speech"));
    testSpeech->setAccessibleName(inputs.mixture ? tr("The recording's clean speech, for scores") : tr("Test speech"));
    form->setRowVisible(rows_[Role::TestNoise].picker, !inputs.mixture);
    if (inputs.model) {
        advancedSection_->expand();
    }
    settings_->setSettings(document.settings(), inputs.model.has_value());
}

} // namespace sunder
