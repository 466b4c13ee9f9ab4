#include "app/views/listen/build_panel.h"

#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace sunder {
namespace {

QCheckBox* makeCheckedBox(const QString& text, const QString& objectName) {
    auto* box = new QCheckBox(text);
    box->setObjectName(objectName);
    box->setChecked(true);
    return box;
}

QSpinBox* makeOptionSpinBox(const QString& objectName, int value, int maximum) {
    auto* box = new QSpinBox;
    box->setObjectName(objectName);
    box->setRange(1, maximum);
    box->setValue(value);
    return box;
}

} // namespace

BuildPanel::BuildPanel(Session& session)
    : pins_(new PinnedSourcePage(session)), sources_(new QStackedWidget), kind_(new QComboBox), purpose_(makeNote()),
      name_(new QLineEdit(toQString(TestOptions().name))),
      training_(makeCheckedBox(tr("Training phase"), "testTraining")),
      equalLoudness_(makeCheckedBox(tr("Equal loudness"), "testEqualLoudness")),
      hiddenReference_(makeCheckedBox(tr("Hidden reference"), "testHiddenReference")),
      anchors_(makeCheckedBox(tr("Anchors at 3.5 and 7 kHz"), "testAnchors")),
      abxTrials_(makeOptionSpinBox("testAbxTrials", TestOptions().abxTrials, listeningLimits::abxTrials)),
      excerptSeconds_(makeOptionSpinBox("testLongestItem", static_cast<int>(TestOptions().excerptSeconds),
                                        static_cast<int>(listeningLimits::excerptSeconds))),
      seed_(makeOptionSpinBox("testSeed", static_cast<int>(TestOptions().seed), 999'999'999)),
      briefingNote_(makeNote()) {
    auto* source = new QComboBox;
    source->setObjectName("testSource");
    source->addItems({tr("Pinned results"), tr("An experiment"), tr("Audio files")});
    sources_->addWidget(pins_);
    sources_->addWidget(new ExperimentSourcePage);
    sources_->addWidget(new FileSourcePage);
    kind_->setObjectName("testKind");
    for (const TestKindInfo& kind : listTestKinds()) {
        kind_->addItem(toQString(kind.label));
    }
    name_->setObjectName("testName");
    name_->setMaxLength(60);
    name_->setToolTip(tr("Listeners see this, so it should name no system."));
    auto* build = new QPushButton(tr("&Build the test…"));
    build->setObjectName("buildTest");

    auto* briefing = new QPushButton(tr("&Instructions, consent, questions…"));
    briefing->setObjectName("editBriefing");
    briefingNote_->setObjectName("briefingNote");

    auto* form = new QFormLayout;
    form->addRow(tr("&Name"), name_);
    form->addRow(tr("&Kind"), kind_);
    form->addRow(purpose_);
    form->addRow(tr("S&ounds"), source);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(makeHeading(tr("New test"), 1.2));
    layout->addLayout(form);
    layout->addWidget(sources_, 1);
    layout->addWidget(briefing);
    layout->addWidget(briefingNote_);
    layout->addWidget(makeOptions());
    layout->addWidget(build);

    connect(source, &QComboBox::currentIndexChanged, sources_, &QStackedWidget::setCurrentIndex);
    connect(kind_, &QComboBox::currentIndexChanged, this, &BuildPanel::updateForKind);
    connect(build, &QPushButton::clicked, this, &BuildPanel::buildRequested);
    connect(briefing, &QPushButton::clicked, this, &BuildPanel::editBriefing);
    connect(pins_, &PinnedSourcePage::failed, this, &BuildPanel::failed);
    updateForKind();
    updateBriefingNote();
}

void BuildPanel::editBriefing() {
    showBriefingDialog(*this, briefing_, [this](BriefingDraft draft) {
        briefing_ = std::move(draft);
        updateBriefingNote();
    });
}

void BuildPanel::updateBriefingNote() {
    const Briefing briefing = briefing_.makeBriefing();
    QStringList parts;
    if (!briefing.instructions.empty()) {
        parts << tr("instructions");
    }
    if (!briefing.consent.empty()) {
        parts << tr("consent");
    }
    if (!briefing.questions.empty()) {
        parts << tr("questions (%1)").arg(briefing.questions.size());
    }
    briefingNote_->setText(tr("Before the trials: %1.").arg(parts.join(", ")));
    briefingNote_->setVisible(!parts.isEmpty());
}

QWidget* BuildPanel::makeOptions() {
    auto* rows = new QWidget;
    optionRows_ = new QFormLayout(rows);
    optionRows_->setContentsMargins({});
    for (QCheckBox* box : {training_, equalLoudness_, hiddenReference_, anchors_}) {
        optionRows_->addRow(box);
    }
    excerptSeconds_->setSuffix(tr(" s"));
    optionRows_->addRow(tr("T&rials for each item"), abxTrials_);
    optionRows_->addRow(tr("Lon&gest item"), excerptSeconds_);
    optionRows_->addRow(tr("See&d"), seed_);
    auto* section = new CollapsibleSection(tr("Options"));
    section->addWidget(rows);
    return section;
}

void BuildPanel::updateForKind() {
    const TestKindInfo& kind = listTestKinds()[kind_->currentIndex()];
    purpose_->setText(toQString(kind.purpose));
    optionRows_->setRowVisible(hiddenReference_, !kind.scales.empty());
    optionRows_->setRowVisible(anchors_, kind.kind == TestKind::Mushra);
    optionRows_->setRowVisible(abxTrials_, kind.kind == TestKind::Abx);
    pins_->applyKindDefaults(kind.kind);
}

TestOptions BuildPanel::options() const {
    const QString name = name_->text().trimmed();
    return {.name = name.isEmpty() ? TestOptions().name : name.toStdString(),
            .kind = listTestKinds()[kind_->currentIndex()].kind,
            .seed = static_cast<std::uint64_t>(seed_->value()),
            .training = training_->isChecked(),
            .equalLoudness = equalLoudness_->isChecked(),
            .hiddenReference = hiddenReference_->isChecked(),
            .anchors = anchors_->isChecked(),
            .abxTrials = abxTrials_->value(),
            .excerptSeconds = static_cast<double>(excerptSeconds_->value()),
            .briefing = briefing_.makeBriefing()};
}

StimulusSourcePage::SourceFactory BuildPanel::makeSourceFactory() const {
    return static_cast<const StimulusSourcePage*>(sources_->currentWidget())->makeSourceFactory(options());
}

QStringList BuildPanel::listUnconfirmedCommands() const {
    return static_cast<const StimulusSourcePage*>(sources_->currentWidget())->listUnconfirmedCommands();
}

} // namespace sunder
