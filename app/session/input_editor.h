#pragma once

#include "app/session/session.h"

namespace sunder {

/// Edits the document's Inputs, and clears the fields that depend on a replaced one.
class InputEditor : public QObject {
    Q_OBJECT

public:
    enum class Role { Speech, Noise, Recording, TestSpeech, TestNoise, ValidationSpeech, ValidationNoise, Model };

    explicit InputEditor(Session& session);

    [[nodiscard]] std::vector<AudioFileRef> sources(Role role) const;

    /// Replaces the sources of `role`. Replacing training audio also clears the corresponding validation audio.
    /// Recording and TestSpeech take a test set: several files or a directory, which are listed on a worker thread.
    void replaceSources(Role role, const std::vector<AudioFileRef>& sources);

    /// Sets the sources of `role` after some were added or removed. Keeps the validation audio.
    void updateSources(Role role, const std::vector<AudioFileRef>& sources);

    /// Infers a role for `paths`, which were dropped on the window and not on a file picker.
    void assignDroppedFiles(const std::vector<std::filesystem::path>& paths);

    /// Makes `recording` the only input, and selects the Universal method and WindowMode::Denoise, as one undo step.
    void denoiseRecording(const AudioFileRef& recording);

    /// Loads `file` on a worker thread, and applies the settings stored in it to the document.
    void loadModel(const std::filesystem::path& file);

    /// Shows Inputs::testItems[index], in the document and in each pin whose test set has that file. Consecutive calls
    /// are one undo step.
    void showTestItem(std::size_t index);

    /// These two replace the training speech and the validation speech.
    void useDemoSpeech();
    void useBuiltInSpeech();

    /// Replaces the training noise with the pauses that the built-in model finds in the recording's shown time range.
    /// Emits failed() instead if they total less than minTrainingSeconds.
    void usePausesAsNoise();

    void holdOutTestAudio();

    // The ranges below are in seconds from the start of the recording's file.

    /// Adds `range` to the training noise. The first marked range replaces any other training noise.
    void markNoise(TimeRange range);
    void unmarkNoise(int index);
    [[nodiscard]] std::vector<TimeRange> noiseMarks() const;
    void selectTimeRange(TimeRange range);

    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

Q_SIGNALS:
    /// Reports a side effect or a rejected edit that the user may not expect.
    void statusMessagePosted(const QString& message);
    void failed(const QString& message);

private:
    /// Sets the Recording or TestSpeech role. Recordings that remain keep their references if `keepsReferences`.
    void setTestSources(Role role, const std::vector<AudioFileRef>& sources, bool keepsReferences);
    void applyTestItems(Role role, std::vector<TestItem> items);
    /// Copies the training speech and the validation speech of `source`.
    void applySpeechInputs(const Inputs& source, const QString& undoText);

    [[nodiscard]] const Inputs& inputs() const { return session_.document().inputs(); }

    Session& session_;
    JobRunner runner_;
};

} // namespace sunder
