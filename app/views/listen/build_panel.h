#pragma once

#include "app/views/listen/briefing_dialog.h"
#include "app/views/listen/stimulus_source_pages.h"

class QComboBox;
class QFormLayout;
class QLineEdit;
class QStackedWidget;

namespace sunder {

/// The form that describes a new test.
class BuildPanel : public QWidget {
    Q_OBJECT

public:
    explicit BuildPanel(Session& session);

    void refreshPins() { pins_->refreshPins(); }

    [[nodiscard]] TestOptions options() const;

    /// Throws Error, with a message for the user, if the selection is incomplete.
    [[nodiscard]] StimulusSourcePage::SourceFactory makeSourceFactory() const;

    /// The commands that the selected source would run, and that the user has not confirmed.
    [[nodiscard]] QStringList listUnconfirmedCommands() const;

Q_SIGNALS:
    void buildRequested();
    void failed(const QString& message);

private:
    QWidget* makeOptions();
    void updateForKind();
    void editBriefing();
    void updateBriefingNote();

    PinnedSourcePage* pins_;
    QStackedWidget* sources_;
    QComboBox* kind_;
    QLabel* purpose_;
    QLineEdit* name_;
    QFormLayout* optionRows_ = nullptr;
    QCheckBox* training_;
    QCheckBox* equalLoudness_;
    QCheckBox* hiddenReference_;
    QCheckBox* anchors_;
    QSpinBox* abxTrials_;
    QSpinBox* excerptSeconds_;
    QSpinBox* seed_;
    QLabel* briefingNote_;
    BriefingDraft briefing_;
};

} // namespace sunder
