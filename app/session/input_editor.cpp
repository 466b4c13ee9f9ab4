#include "app/session/input_editor.h"

#include "app/session/test_items.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dataset/built_in_speech.h"
#include "core/features/demo/demo.h"
#include "core/features/project/noise_analysis.h"
#include "core/features/project/segments.h"
#include "core/methods/universal/universal.h"
#include "core/pipeline/test_set_scores.h"
#include "core/pipeline/training_checks.h"

#include <algorithm>

namespace sunder {
namespace fs = std::filesystem;
namespace {

using Role = InputEditor::Role;

bool isTestSetRole(Role role) {
    return role == Role::Recording || role == Role::TestSpeech;
}

/// The test items after `files` replace the sources of `role` in `previousItems`. Throws Error.
std::vector<TestItem> makeEditedTestItems(Role role, std::span<const AudioFileRef> files,
                                          std::vector<TestItem> previousItems, bool keepsReferences) {
    const bool hadRecordings = !previousItems.empty() && previousItems.front().mixture;
    if (role == Role::TestSpeech) {
        return hadRecordings ? assignTestReferences(std::move(previousItems), files) : makeSpeechTestItems(files);
    }
    if (files.empty() && !hadRecordings) {
        return previousItems;
    }
    return makeRecordingTestItems(files, keepsReferences ? std::span(previousItems) : std::span<TestItem>());
}

/// `role` is not a test set role.
void assignSources(Inputs& inputs, Role role, const std::vector<AudioFileRef>& sources) {
    const auto single = sources.empty() ? std::nullopt : std::optional(sources.front());
    switch (role) {
    case Role::Speech:
    case Role::Noise:
        (role == Role::Speech ? inputs.speech : inputs.noise) = sources;
        if (single) {
            inputs.model.reset();
        }
        break;
    case Role::Recording:
    case Role::TestSpeech:
        std::unreachable();
    case Role::TestNoise:
        inputs.testNoise = single;
        if (single || !inputs.mixture) {
            setTestItems(inputs, makeSpeechTestItems(listTestFiles(inputs, &TestItem::testSpeech)));
        }
        break;
    case Role::ValidationSpeech:
        inputs.validationSpeech = sources;
        break;
    case Role::ValidationNoise:
        inputs.validationNoise = sources;
        break;
    case Role::Model:
        inputs.model = single.transform([](const AudioFileRef& source) { return source.path; });
        break;
    }
}

std::vector<AudioFileRef> makeWholeFileSources(const std::vector<fs::path>& paths) {
    std::vector<AudioFileRef> sources;
    sources.reserve(paths.size());
    for (const fs::path& path : paths) {
        sources.push_back({path});
    }
    return sources;
}

/// Whether the user has given no audio and has selected no method that denoiseRecording() would replace.
bool isUnconfiguredRequest(const Request& request) {
    const Method method = request.settings.method;
    return request.inputs == Inputs() && (method == Settings().method || method == Method::Universal);
}

constexpr double minSelectionSeconds = 0.1;

} // namespace

InputEditor::InputEditor(Session& session) : session_(session) {
    connect(&runner_, &JobRunner::failed, this, &InputEditor::failed);
}

std::vector<AudioFileRef> InputEditor::sources(Role role) const {
    const auto toSourceList = [](const auto& single) {
        return single ? std::vector(1, AudioFileRef{*single}) : std::vector<AudioFileRef>();
    };
    switch (role) {
    case Role::Speech:
        return inputs().speech;
    case Role::Noise:
        return inputs().noise;
    case Role::Recording:
        return listTestFiles(inputs(), &TestItem::mixture);
    case Role::TestSpeech:
        return listTestFiles(inputs(), &TestItem::testSpeech);
    case Role::TestNoise:
        return toSourceList(inputs().testNoise);
    case Role::ValidationSpeech:
        return inputs().validationSpeech;
    case Role::ValidationNoise:
        return inputs().validationNoise;
    case Role::Model:
        return toSourceList(inputs().model);
    }
    std::unreachable();
}

void InputEditor::replaceSources(Role role, const std::vector<AudioFileRef>& sources) {
    if (role == Role::Model && !sources.empty()) {
        loadModel(sources.front().path);
        return;
    }
    if (isTestSetRole(role)) {
        setTestSources(role, sources, false);
        return;
    }
    Inputs next = inputs();
    if ((role == Role::Speech || role == Role::Noise) && !this->sources(role).empty() &&
        sources != this->sources(role)) {
        assignSources(next, role == Role::Speech ? Role::ValidationSpeech : Role::ValidationNoise, {});
        if (next != inputs()) {
            Q_EMIT statusMessagePosted(tr("The validation audio of the previous training audio was removed too."));
        }
    }
    assignSources(next, role, sources);
    session_.document().setInputs(std::move(next), tr("choice of audio"));
}

void InputEditor::updateSources(Role role, const std::vector<AudioFileRef>& sources) {
    if (isTestSetRole(role)) {
        setTestSources(role, sources, true);
        return;
    }
    Inputs next = inputs();
    assignSources(next, role, sources);
    session_.document().setInputs(std::move(next), tr("change of audio"));
}

void InputEditor::setTestSources(Role role, const std::vector<AudioFileRef>& sources, bool keepsReferences) {
    const std::vector<TestItem> previousItems = listTestItems(inputs());
    std::error_code ignoredError;
    if (sources.empty() || (sources.size() == 1 && !fs::is_directory(sources.front().path, ignoredError))) {
        try {
            applyTestItems(role, makeEditedTestItems(role, sources, previousItems, keepsReferences));
        } catch (const Error& error) {
            Q_EMIT failed(QString::fromUtf8(error.what()));
        }
        return;
    }
    runner_.start(
        [=](const TaskContext&) {
            return makeEditedTestItems(role, expandDirectories(sources), previousItems, keepsReferences);
        },
        [this, role, previousItems](std::vector<TestItem> items) {
            if (previousItems == listTestItems(inputs())) { // otherwise a later edit takes precedence
                applyTestItems(role, std::move(items));
            }
        });
}

void InputEditor::applyTestItems(Role role, std::vector<TestItem> items) {
    const auto unmatchedCount = std::ranges::count_if(items, [](const TestItem& item) { return !item.testSpeech; });
    if (unmatchedCount > 0 && unmatchedCount < std::ssize(items)) {
        Q_EMIT statusMessagePosted(
            tr("%1 of %2 recordings have no reference of the same name, and are excluded from the scores.")
                .arg(unmatchedCount)
                .arg(items.size()));
    }
    Inputs next = inputs();
    setTestItems(next, std::move(items));
    if (role == Role::Recording && (next.mixture || inputs().mixture)) {
        next.testNoise.reset();
    }
    session_.document().setInputs(std::move(next), tr("choice of audio"));
}

void InputEditor::showTestItem(std::size_t index) {
    Document& document = session_.document();
    const TestItem item = inputs().testItems.at(index);
    if (item == inputs().getShownTestItem()) {
        return;
    }
    Project next = document.project();
    next.request.inputs.showTestItem(item);
    for (Pin& pin : next.pins) {
        Inputs& pinInputs = pin.request.inputs;
        if (const auto pinItemIndex = findTestItem(pinInputs.testItems, item);
            pinItemIndex && coversTestSet(pin.request)) {
            pinInputs.showTestItem(pinInputs.testItems[*pinItemIndex]);
        }
    }
    // Each undo step holds a copy of every pin's test set, so browsing must not add a step for each item.
    const QString undoText = tr("choice of a test file");
    if (QUndoStack& history = document.history(); history.undoText() == undoText && !history.isClean()) {
        history.undo();
    }
    document.setProject(std::move(next), undoText);
}

void InputEditor::assignDroppedFiles(const std::vector<fs::path>& paths) {
    const Document& document = session_.document();
    const std::vector<AudioFileRef> dropped = makeWholeFileSources(paths);
    std::error_code errorCode;
    const bool single = paths.size() == 1 && !fs::is_directory(paths.front(), errorCode);
    const bool needsTrainingAudio = getMethod(document.settings().method).needsTrainingAudio();
    if (single && toLowerCase(paths.front().extension().string()) == ".npz") {
        replaceSources(Role::Model, dropped);
    } else if (single && (document.isInDenoiseMode() || isUnconfiguredRequest(document.request()))) {
        denoiseRecording(dropped.front());
    } else if (needsTrainingAudio && !inputs().speech.empty() && inputs().noise.empty() && !inputs().model &&
               !inputs().mixture) {
        replaceSources(Role::Noise, dropped);
        Q_EMIT statusMessagePosted(
            tr("Assigned as the training noise. To assign another role, drop it on a field of the side panel."));
    } else if (single || !needsTrainingAudio) {
        replaceSources(Role::Recording, dropped);
        Q_EMIT statusMessagePosted(
            tr("Assigned as the recording to separate. To assign another role, drop it on a field of the side panel."));
    } else {
        replaceSources(Role::Speech, dropped);
        Q_EMIT statusMessagePosted(
            tr("Assigned as the training speech. To assign another role, drop it on a field of the side panel."));
    }
}

void InputEditor::denoiseRecording(const AudioFileRef& recording) {
    runner_.cancel();
    Project next = session_.document().project();
    next.request = {.inputs = {.mixture = recording},
                    .settings = selectMethod(next.request.settings, Method::Universal)};
    next.mode = WindowMode::Denoise;
    session_.document().setProject(std::move(next), tr("opening of a recording"));
}

void InputEditor::loadModel(const fs::path& file) {
    runner_.start([this, file](const TaskContext&) { return session_.pipeline().loadModel(file); },
                  [this, file](const ModelPtr& model) {
                      Request next{.inputs = inputs(), .settings = model->settings};
                      next.inputs.model = file;
                      next.settings.snrDb = session_.document().settings().snrDb;
                      session_.document().setRequest(std::move(next), tr("loading of a model"));
                  });
}

void InputEditor::useDemoSpeech() {
    runner_.start([](const TaskContext&) { return makeDemoRequest().inputs; },
                  [this](const Inputs& demo) { applySpeechInputs(demo, tr("choice of the demo's speech")); });
}

void InputEditor::useBuiltInSpeech() {
    runner_.start([](const TaskContext&) { return findBuiltInSpeech(); },
                  [this](const BuiltInSpeech& speech) {
                      applySpeechInputs({.speech = makeWholeFileSources(speech.training),
                                         .validationSpeech = makeWholeFileSources(speech.validation)},
                                        tr("choice of the built-in speech"));
                  });
}

void InputEditor::applySpeechInputs(const Inputs& source, const QString& undoText) {
    Inputs next = inputs();
    assignSources(next, Role::Speech, source.speech);
    assignSources(next, Role::ValidationSpeech, source.validationSpeech);
    session_.document().setInputs(std::move(next), undoText);
}

void InputEditor::usePausesAsNoise() {
    const std::optional<AudioFileRef> recording = inputs().mixture;
    if (!recording) {
        return;
    }
    runner_.start(
        [this, recording](const TaskContext& taskContext) {
            const SnapshotPtr result = session_.compute({{.mixture = recording}, makeUniversalSettings()}, taskContext);
            return makeTimeRangeSources(recording->path, analyzeNoise(*result).pauses);
        },
        [this, recording](const std::vector<AudioFileRef>& pauses) {
            if (recording != inputs().mixture) {
                return; // a later edit takes precedence
            }
            if (mayHaveTrainingDuration(pauses)) {
                replaceSources(Role::Noise, pauses);
            } else {
                Q_EMIT failed(tr("The pauses that were found total less than %1 s. Mark time ranges in which nobody "
                                 "speaks, or give a recording of the noise alone.")
                                  .arg(minTrainingSeconds));
            }
        });
}

void InputEditor::holdOutTestAudio() {
    runner_.start(
        [this, before = inputs(), rateHz = session_.document().settings().rateHz](const TaskContext& taskContext) {
            return sunder::holdOutTestAudio(before, rateHz, session_.pipeline(), taskContext);
        },
        [this, before = inputs()](Inputs after) {
            if (before == inputs()) {
                session_.document().setInputs(std::move(after), tr("holding out of test audio"));
                Q_EMIT statusMessagePosted(tr("The test audio was held out from the training audio."));
            }
        });
}

std::vector<TimeRange> InputEditor::noiseMarks() const {
    return inputs().mixture ? listTimeRanges(inputs().noise, inputs().mixture->path) : std::vector<TimeRange>();
}

void InputEditor::markNoise(TimeRange range) {
    if (!inputs().mixture || range.endSeconds - range.startSeconds < minSelectionSeconds) {
        Q_EMIT statusMessagePosted(tr("Mark at least %1 s of the recording.").arg(minSelectionSeconds));
        return;
    }
    Inputs next = inputs();
    const auto hasMarks = [&](const AudioFileRef& recording) {
        return !listTimeRanges(next.noise, recording.path).empty();
    };
    if (!next.noise.empty() && std::ranges::none_of(sources(Role::Recording), hasMarks)) {
        next.noise = next.validationNoise = {};
        Q_EMIT statusMessagePosted(tr("The marked time range replaced the previous training noise."));
    }
    assignSources(next, Role::Noise, addTimeRange(next.noise, next.mixture->path, roundToMilliseconds(range)));
    session_.document().setInputs(std::move(next), tr("marking of noise"));
}

void InputEditor::unmarkNoise(int index) {
    Inputs next = inputs();
    std::erase(next.noise, AudioFileRef{next.mixture->path, noiseMarks().at(index)});
    session_.document().setInputs(std::move(next), tr("removal of a noise mark"));
}

void InputEditor::selectTimeRange(TimeRange range) {
    if (!inputs().mixture || range.endSeconds - range.startSeconds < minSelectionSeconds) {
        Q_EMIT statusMessagePosted(tr("Select at least %1 s of the recording.").arg(minSelectionSeconds));
        return;
    }
    if (range.endSeconds - range.startSeconds > maxSegmentSeconds) {
        range.endSeconds = range.startSeconds + maxSegmentSeconds;
        Q_EMIT statusMessagePosted(
            tr("The selection was limited to its first %1 s. Exported stems can cover the whole recording.")
                .arg(maxSegmentSeconds));
    }
    Inputs next = inputs();
    const std::optional<std::size_t> shownIndex = findTestItem(next.testItems, next.getShownTestItem());
    next.mixture->range = roundToMilliseconds(range);
    if (shownIndex) {
        next.testItems[*shownIndex] = next.getShownTestItem();
    }
    session_.document().setInputs(std::move(next), tr("selection of a time range"));
}

} // namespace sunder
