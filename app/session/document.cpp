#include "app/session/document.h"

#include "core/base/error.h"
#include "core/pipeline/tuning.h"

#include <QFile>
#include <QUndoCommand>

#include <algorithm>

namespace sunder {
namespace {

/// Whether each row of the activations refers to the same basis in `a` and `b`. Dictionaries that are trained from the
/// same random initialization on the same audio keep their basis order when the penalty weights change.
bool haveSameBasisOrder(const Request& a, const Request& b) {
    const MethodDescriptor& methodA = getMethod(a.settings.method);
    const MethodDescriptor& methodB = getMethod(b.settings.method);
    return methodA.hasDictionaries() == methodB.hasDictionaries() && methodA.isPretrained() == methodB.isPretrained() &&
           a.inputs.speech == b.inputs.speech && a.inputs.noise == b.inputs.noise && a.inputs.model == b.inputs.model &&
           a.settings.rank == b.settings.rank && a.settings.seed == b.settings.seed &&
           a.settings.rateHz == b.settings.rateHz &&
           resolveWindowSamples(a.settings) == resolveWindowSamples(b.settings);
}

Request clearStaleMutes(Request next, const Request& previous) {
    if (!haveSameBasisOrder(next, previous)) {
        next.constraints.mutedBases.clear();
    }
    return next;
}

/// Copies each weight that `target`'s method uses and that any method tunes. The others are unchanged, since they
/// belong to another method.
void copyWeights(const Settings& source, Settings& target) {
    for (const MethodDescriptor& method : getMethods()) {
        for (const TuningAxis& axis : method.tuningAxes) {
            if (getMethod(target.method).usesParameter(axis.key)) {
                getParameter(axis.key).set(target, getParameter(axis.key).get(source));
            }
        }
    }
}

/// Resets to `target`'s preset each weight that `target`'s method uses and that still has the value tuned for
/// `previous`'s method.
void resetTunedWeights(const Settings& previous, Settings& target) {
    for (const TuningAxis& axis : getSweepAxes(previous)) {
        const Parameter& weight = getParameter(axis.key);
        if (getMethod(target.method).usesParameter(axis.key) && weight.get(target) == weight.get(previous)) {
            weight.set(target, weight.get(findBasePreset(target).settings));
        }
    }
}

/// Implements the rules of Document::addPins().
std::vector<Pin> appendUniquePins(std::vector<Pin> pins, std::vector<Pin> addedPins) {
    for (Pin& pin : addedPins) {
        pin.request.quality = Quality::Full;
        if (std::ranges::contains(pins, pin.request, &Pin::request)) {
            continue;
        }
        if (pins.size() >= Project::maxPins) {
            throw Error(
                Document::tr("A project holds at most %1 pins. Remove one first.").arg(Project::maxPins).toStdString());
        }
        const std::string baseName = pin.name.empty() ? formatRequestSummary(pin.request).toStdString() : pin.name;
        pin.name = baseName;
        for (int suffixNumber = 2; std::ranges::contains(pins, pin.name, &Pin::name); ++suffixNumber) {
            pin.name = baseName + " (" + std::to_string(suffixNumber) + ")";
        }
        pins.push_back(std::move(pin));
    }
    return pins;
}

/// Whether `parameter` affects the result of `request`, given that the request's method uses it.
bool affectsResult(const Parameter& parameter, const Request& request) {
    if (parameter.stage == Stage::Mixing) {
        return !request.inputs.mixture;
    }
    if (request.system) {
        return parameter.key == "rate";
    }
    return parameter.stage != Stage::Training || !request.inputs.model;
}

/// The short name without its initial capital, unless it is a symbol or starts with an acronym.
QString formatNameInSentence(const Parameter& parameter) {
    const QString name = QString::fromUtf8(parameter.getShortName());
    const bool keepsCase = !parameter.symbol.empty() || parameter.stage == Stage::Mixing || name.left(2).isUpper();
    return keepsCase ? name : name.toLower();
}

QString formatSeparatorName(const Request& request) {
    if (request.system) {
        return QString::fromStdString(request.system->name);
    }
    return request.inputs.model ? QFile::decodeName(request.inputs.model->filename().c_str())
                                : QString::fromUtf8(getMethod(request.settings.method).label);
}

} // namespace

class Document::ChangeCommand : public QUndoCommand {
public:
    ChangeCommand(Document& document, Change change, const QString& text)
        : QUndoCommand(text), document_(document), change_(std::move(change)),
          id_(document.inGesture_ ? document.gestureCount_ : -1) {}

    void undo() override { document_.applyChange(change_); }
    void redo() override { document_.applyChange(change_); }
    [[nodiscard]] int id() const override { return id_; }

    // Both commands have been applied, so each holds the values from before it.
    bool mergeWith(const QUndoCommand* nextCommand) override {
        const Change& next = static_cast<const ChangeCommand*>(nextCommand)->change_;
        if (!change_.request) {
            change_.request = next.request;
        }
        if (!change_.pins) {
            change_.pins = next.pins;
        }
        if (!change_.mode) {
            change_.mode = next.mode;
        }
        document_.dropUnchangedParts(change_);
        setObsolete(change_.isEmpty());
        return true;
    }

private:
    Document& document_;
    Change change_;
    int id_;
};

Document::Document() {
    history_.setUndoLimit(1000);
}

void Document::setProject(Project project, const QString& undoText) {
    pushChange({.request = std::move(project.request), .pins = std::move(project.pins), .mode = project.mode},
               undoText);
}

void Document::setRequest(Request request, const QString& undoText) {
    pushChange({.request = std::move(request)}, undoText);
}

void Document::openRequest(const Request& request, const QString& undoText) {
    Change change{.request = request};
    if (request.system) {
        change.pins = appendUniquePins(pins(), {Pin{request.system->name, request}});
    }
    pushChange(std::move(change), undoText);
}

void Document::setInputs(Inputs inputs, const QString& undoText) {
    Request next = request();
    next.inputs = std::move(inputs);
    setRequest(clearStaleMutes(std::move(next), request()), undoText);
}

void Document::setSettings(const Settings& settings, const QString& undoText) {
    Request next = request();
    next.settings = settings;
    setRequest(clearStaleMutes(std::move(next), request()), undoText);
}

void Document::setParameter(const Parameter& parameter, double value) {
    Settings next = settings();
    parameter.set(next, value);
    setSettings(next.method == settings().method ? next : switchMethod(next.method),
                tr("change of %1").arg(QString::fromUtf8(parameter.getShortName())));
}

Settings Document::switchMethod(Method method) {
    settingsByMethod_[settings().method] = settings();
    Settings next = settings();
    next.method = method;
    const auto stored = settingsByMethod_.find(method);
    if (stored != settingsByMethod_.end() && stored->second.protection == next.protection) {
        copyWeights(stored->second, next);
    } else {
        // A weight keeps its value through methods that do not use it, so check every earlier method.
        for (const auto& [earlierMethod, earlierSettings] : settingsByMethod_) {
            if (earlierMethod != method) {
                resetTunedWeights(earlierSettings, next);
            }
        }
    }
    return selectMethod(next, method);
}

void Document::applyPreset(const Preset& preset) {
    settingsByMethod_.clear();
    setSettings(preset.applyTo(settings()), tr("choice of a preset"));
}

void Document::setMutedBases(std::vector<int> rows) {
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    Request next = request();
    next.constraints.mutedBases = std::move(rows);
    setRequest(std::move(next), tr("change of muted bases"));
}

void Document::setMode(WindowMode mode) {
    pushChange({.mode = mode}, tr("change of the window mode"));
}

int Document::pin() {
    addPins({Pin{.request = request()}}, tr("pin"));
    return findPin(request()).value();
}

void Document::addPins(std::vector<Pin> pins, const QString& undoText) {
    pushChange({.pins = appendUniquePins(project_.pins, std::move(pins))}, undoText);
}

std::optional<int> Document::findPin(const Request& request) const {
    const auto found = std::ranges::find(pins(), request, &Pin::request);
    return found == pins().end() ? std::nullopt : std::optional(static_cast<int>(found - pins().begin()));
}

void Document::unpin(const std::vector<int>& indices) {
    std::vector<Pin> remainingPins;
    for (int index = 0; const Pin& pin : pins()) {
        if (!std::ranges::contains(indices, index++)) {
            remainingPins.push_back(pin);
        }
    }
    pushChange({.pins = std::move(remainingPins)}, tr("removal of a pin"));
}

void Document::renamePin(int index, const QString& name) {
    std::vector<Pin> renamedPins = pins();
    renamedPins.at(index).name = name.toStdString();
    pushChange({.pins = std::move(renamedPins)}, tr("renaming of a pin"));
}

void Document::beginGesture() {
    ++gestureCount_;
    inGesture_ = true;
}

void Document::endGesture() {
    if (std::exchange(inGesture_, false)) {
        Q_EMIT gestureEnded();
    }
}

void Document::reset(const Project& project) {
    endGesture();
    history_.clear();
    settingsByMethod_.clear();
    Change change{.request = project.request,
                  .pins = project.pins,
                  .mode = supportsDenoiseMode(project.request.inputs) ? project.mode : WindowMode::Workbench};
    change.request->system.reset();
    dropUnchangedParts(change);
    applyChange(change);
}

void Document::pushChange(Change change, const QString& undoText) {
    if (change.request) {
        change.request->quality = Quality::Full;
        change.request->system.reset();
    }
    if (!supportsDenoiseMode(change.request ? change.request->inputs : inputs())) {
        change.mode = WindowMode::Workbench;
    }
    dropUnchangedParts(change);
    if (!change.isEmpty()) {
        history_.push(new ChangeCommand(*this, std::move(change), undoText));
    }
}

void Document::dropUnchangedParts(Change& change) const {
    if (change.request == project_.request) {
        change.request.reset();
    }
    if (change.pins == project_.pins) {
        change.pins.reset();
    }
    if (change.mode == project_.mode) {
        change.mode.reset();
    }
}

void Document::applyChange(Change& change) {
    // A slot may modify the history, which owns `change`.
    const bool isRequestChanged = change.request.has_value();
    const bool arePinsChanged = change.pins.has_value();
    const bool isModeChanged = change.mode.has_value();
    if (change.request) {
        std::swap(project_.request, *change.request);
    }
    if (change.pins) {
        std::swap(project_.pins, *change.pins);
    }
    if (change.mode) {
        std::swap(project_.mode, *change.mode);
    }
    if (isModeChanged) {
        Q_EMIT modeChanged();
    }
    if (arePinsChanged) {
        Q_EMIT pinsChanged();
    }
    if (isRequestChanged) {
        Q_EMIT requestChanged();
    }
    Q_EMIT changed();
}

QString formatRequestSummary(const Request& request) {
    const Settings& settings = request.settings;
    QStringList parts{formatSeparatorName(request)};
    for (const Parameter* shownParameter : listDistinguishingParameters(settings)) {
        if (affectsResult(*shownParameter, request)) {
            parts << formatNameInSentence(*shownParameter) + ' ' +
                         QString::fromUtf8(shownParameter->format(shownParameter->get(settings)));
        }
    }
    if (request.system) {
        return parts.join(", ");
    }
    if (!request.constraints.mutedBases.empty() && getMethod(settings.method).hasDictionaries()) {
        parts << Document::tr("%1 muted").arg(request.constraints.mutedBases.size());
    }
    if (const Preset& preset = findBasePreset(settings); !request.inputs.model && &preset != &getPresets().front()) {
        parts << QString::fromUtf8(preset.key);
    }
    return parts.join(", ");
}

} // namespace sunder
