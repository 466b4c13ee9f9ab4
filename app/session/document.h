#pragma once

#include "core/features/project/project.h"
#include "core/model/method.h"
#include "core/model/presets.h"

#include <QUndoStack>

#include <map>
#include <optional>

namespace sunder {

/// The open project and its undo history. Each change is one undo step, and a change without effect is dropped.
/// `undoText` completes the label "Undo ...".
class Document : public QObject {
    Q_OBJECT

public:
    Document();

    [[nodiscard]] const Project& project() const { return project_; }
    [[nodiscard]] const Request& request() const { return project_.request; }
    [[nodiscard]] const Inputs& inputs() const { return project_.request.inputs; }
    [[nodiscard]] const Settings& settings() const { return project_.request.settings; }
    [[nodiscard]] const std::vector<Pin>& pins() const { return project_.pins; }
    /// If true, the inputs satisfy supportsDenoiseMode(): a change to other inputs also selects WindowMode::Workbench.
    [[nodiscard]] bool isInDenoiseMode() const { return project_.mode == WindowMode::Denoise; }

    /// The document's own request is never a preview or an external system, so these drop `quality` and `system`.
    void setProject(Project project, const QString& undoText);
    void setRequest(Request request, const QString& undoText);
    /// Like setRequest(), but the same undo step pins `request` if it has a system. Throws as addPins() does.
    void openRequest(const Request& request, const QString& undoText);

    /// These four setters unmute all bases if the change alters which basis an index refers to.
    void setInputs(Inputs inputs, const QString& undoText);
    void setSettings(const Settings& settings, const QString& undoText);
    /// Each method keeps its own tuned weights: changing the method restores the new method's last values.
    void setParameter(const Parameter& parameter, double value);
    void applyPreset(const Preset& preset);

    void setMutedBases(std::vector<int> rows);
    void setMode(WindowMode mode);

    /// Pins the current request under a name made from its settings, and returns the pin's index. If the request is
    /// already pinned, returns the existing pin's index. Throws Error if the count would exceed Project::maxPins.
    int pin();
    /// Appends `pins` as one undo step, except those whose request is already pinned. An empty name is replaced by
    /// the request's summary, and a used name gets a number. Throws Error, and adds none, if the count would exceed
    /// Project::maxPins.
    void addPins(std::vector<Pin> pins, const QString& undoText);
    /// The index of the pin of `request`, if there is one.
    [[nodiscard]] std::optional<int> findPin(const Request& request) const;
    void unpin(const std::vector<int>& indices);
    void renamePin(int index, const QString& name);

    /// All changes between beginGesture() and endGesture(), such as a slider drag, are merged into one undo step.
    void beginGesture();
    void endGesture();
    [[nodiscard]] bool isInGesture() const { return inGesture_; }

    /// Replaces the project, clears the undo history and marks the document as unmodified.
    void reset(const Project& project);

    /// The undo stack. It is clean when there are no unsaved changes.
    QUndoStack& history() { return history_; }

Q_SIGNALS:
    void requestChanged();
    void pinsChanged();
    void modeChanged();
    /// Emitted after requestChanged(), pinsChanged() and modeChanged().
    void changed();
    void gestureEnded();

private:
    class ChangeCommand;

    /// The parts of a project that one undo step replaces. Pins can hold thousands of test items each, so a change of
    /// the request does not copy them.
    struct Change {
        std::optional<Request> request;
        std::optional<std::vector<Pin>> pins;
        std::optional<WindowMode> mode;

        [[nodiscard]] bool isEmpty() const { return !request && !pins && !mode; }
    };

    void pushChange(Change change, const QString& undoText);
    /// Swaps the parts in `change` with the project's, so that `change` becomes its own inverse.
    void applyChange(Change& change);
    void dropUnchangedParts(Change& change) const;
    [[nodiscard]] Settings switchMethod(Method method);

    Project project_;
    std::map<Method, Settings> settingsByMethod_; ///< each method's last settings; not saved
    QUndoStack history_;
    int gestureCount_ = 0;
    bool inGesture_ = false;
};

/// Formats the method, its tuned weights and every other setting that differs from its preset, for example "CRE, λS
/// 0.1, λN 0.2, seed 2". For an external system, it gives the name and the settings that define the mixture.
QString formatRequestSummary(const Request& request);

} // namespace sunder
