#pragma once

#include "app/session/session.h"
#include "core/features/listening/stimulus_source.h"
#include "core/features/listening/test_plan.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QListWidget;
class QSpinBox;

namespace sunder {

/// A form that selects the audio of a test from one kind of source.
class StimulusSourcePage : public QWidget {
    Q_OBJECT

public:
    /// Creates the StimulusSource from a copy of the selection. Call it on a worker thread.
    using SourceFactory = std::function<StimulusSource(const TaskContext&)>;

    /// Throws Error, with a message for the user, if the selection is incomplete.
    [[nodiscard]] virtual SourceFactory makeSourceFactory(const TestOptions& options) const = 0;

    /// The commands that the selection would run, and that the user has not confirmed.
    [[nodiscard]] virtual QStringList listUnconfirmedCommands() const { return {}; }
};

class PinnedSourcePage : public StimulusSourcePage {
    Q_OBJECT

public:
    explicit PinnedSourcePage(Session& session);
    [[nodiscard]] SourceFactory makeSourceFactory(const TestOptions& options) const override;
    [[nodiscard]] QStringList listUnconfirmedCommands() const override;

    /// Reloads the list from the document's pins.
    void refreshPins();

    /// Unchecks the mixture for ABX, which compares only two systems, and checks it for the other kinds.
    void applyKindDefaults(TestKind kind);

Q_SIGNALS:
    void failed(const QString& message);

private:
    [[nodiscard]] std::vector<PinnedSystem> listCheckedPins() const;
    void addExternalSystem();

    Session& session_;
    QLabel* hint_;
    QListWidget* list_;
    QCheckBox* mixture_;
    QSpinBox* maxUtteranceCount_;
    std::vector<Pin> pins_; ///< one per row of `list_`
    std::vector<AudioFileRef> additionalSpeech_;
};

class ExperimentSourcePage : public StimulusSourcePage {
    Q_OBJECT

public:
    ExperimentSourcePage();
    [[nodiscard]] SourceFactory makeSourceFactory(const TestOptions& options) const override;

private:
    void selectExperiment();

    QLabel* hint_;
    QListWidget* list_;
    QSpinBox* utteranceCount_;
    std::filesystem::path directory_;
    JobRunner runner_;
};

class FileSourcePage : public StimulusSourcePage {
    Q_OBJECT

public:
    FileSourcePage();
    [[nodiscard]] SourceFactory makeSourceFactory(const TestOptions& options) const override;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addSystems(std::span<const std::filesystem::path> paths);

    QListWidget* list_;
    std::vector<AudioFileRef> reference_;
};

} // namespace sunder
