#include "app/shell/document_notices.h"

#include "app/shell/relink_dialog.h"
#include "app/views/common/system_dialogs.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/text.h"

#include <algorithm>

namespace sunder {
namespace {

/// Replaces the lines past the limit by `summaryFormat`, whose %1 is their count.
QStringList limitNoticeLines(const QStringList& lines, const QString& summaryFormat) {
    constexpr qsizetype maxLineCount = 3;
    return lines.size() <= maxLineCount ? lines
                                        : lines.first(maxLineCount) << summaryFormat.arg(lines.size() - maxLineCount);
}

/// The warnings of the current result, then the other warnings of the pinned external systems.
QStringList listResultWarnings(const Session& session) {
    const std::vector<std::string>& currentWarnings = session.snapshot()->warnings;
    QStringList lines;
    for (const std::string& warning : currentWarnings) {
        lines << toQString(warning);
    }
    for (const PinnedResult& pin : session.pinned()) {
        if (!pin.request.system || !pin.snapshot) {
            continue;
        }
        for (const std::string& warning : pin.snapshot->warnings) {
            if (!std::ranges::contains(currentWarnings, warning)) {
                lines << DocumentNotices::tr("The pin “%1”: %2").arg(pin.name, toQString(warning));
            }
        }
    }
    return lines;
}

} // namespace

DocumentNotices::DocumentNotices(ApplicationContext& appContext) : appContext_(appContext) {
    setObjectName("documentNotices");
    connect(&appContext.session.document(), &Document::requestChanged, this, &DocumentNotices::refresh);
    connect(&appContext.session, &Session::snapshotChanged, this, &DocumentNotices::refresh);
    connect(&appContext.session, &Session::pinnedChanged, this, &DocumentNotices::refresh);
    connect(&appContext.projectManager, &ProjectFileManager::linksChanged, this, &DocumentNotices::refresh);
    connect(&appContext.player, &Player::deviceStateChanged, this, &DocumentNotices::refresh);
}

void DocumentNotices::refresh() {
    post("links", makeBrokenLinksNotice());
    post("failure", makeFailureNotice());
    post("confirmation", makeConfirmationNotice());
    post("pinFailure", makePinFailureNotice());
    post("warnings", makeWarningsNotice());
    post("device", {Notice::Kind::Warning, appContext_.player.deviceMessage()});
    post("nextStep", makeNextStepNotice());
}

Notice DocumentNotices::makeNextStepNotice() {
    const Request& request = appContext_.session.document().request();
    const Inputs& inputs = request.inputs;
    const MethodDescriptor& method = getMethod(request.settings.method);
    const RequiredInputs missing = request.findMissingInputs();
    const auto makeAdvice = [](const QString& text, std::vector<Notice::Button> buttons = {}) {
        return Notice{Notice::Kind::Advice, text, std::move(buttons)};
    };
    if (inputs == Inputs()) {
        return {};
    }
    if (method.isOracle() && inputs.mixture && !inputs.testSpeech) {
        return makeAdvice(tr("%1 needs the clean reference of the recording. Give it as the test speech, or choose "
                             "another method.")
                              .arg(toQString(method.label)));
    }
    if (request.canSeparate()) {
        return {};
    }
    if (inputs.model) {
        return makeAdvice(tr("Next, give a recording to separate."));
    }
    if (missing.speech) {
        return makeAdvice(
            tr("Next, give clean speech to train on."),
            {{tr("Built-in speech (many voices, synthetic)"), [this] { appContext_.inputs.useBuiltInSpeech(); }},
             {tr("Use the demo's speech"), [this] { appContext_.inputs.useDemoSpeech(); }}});
    }
    if (missing.noise && inputs.mixture) {
        return makeAdvice(tr("Next, drag across time ranges of the recording in which nobody speaks, or give "
                             "a recording of the noise alone."),
                          {{tr("Use the recording's pauses"), [this] { appContext_.inputs.usePausesAsNoise(); }}});
    }
    if (missing.noise) {
        return makeAdvice(tr("Next, give a recording of the noise alone to train on."));
    }
    if (inputs.speech.empty() || inputs.noise.empty()) {
        return makeAdvice(method.isOracle()
                              ? tr("Next, give test speech and noise to mix, or a recording with its clean reference.")
                              : tr("Next, give a recording to separate, or test speech and noise to mix."));
    }
    return makeAdvice(tr("To see and hear a result, give a recording to separate, or test speech and noise to mix."),
                      {{tr("Take them from the training audio"), [this] { appContext_.inputs.holdOutTestAudio(); }}});
}

Notice DocumentNotices::makeBrokenLinksNotice() {
    const std::vector<BrokenLink>& links = appContext_.projectManager.brokenLinks();
    if (links.empty()) {
        return {};
    }
    const QString text = links.size() == 1 ? describeBrokenLink(links.front())
                                           : tr("%1 Others have moved or changed too, %2 in all.")
                                                 .arg(describeBrokenLink(links.front()), QString::number(links.size()));
    return {Notice::Kind::Warning,
            text,
            {{tr("Relink…"), [this] { showRelinkDialog(appContext_.projectManager, window()); }}}};
}

bool DocumentNotices::hasMissingFile() const {
    return std::ranges::contains(appContext_.projectManager.brokenLinks(), BrokenLink::Cause::Missing,
                                 &BrokenLink::cause);
}

Notice DocumentNotices::makeFailureNotice() {
    if (appContext_.session.state() != Session::State::Failed || hasMissingFile()) {
        return {};
    }
    return {Notice::Kind::Error,
            appContext_.session.error(),
            {{tr("Try again"), [this] { appContext_.session.recompute(); }}}};
}

Notice DocumentNotices::makeConfirmationNotice() {
    const qsizetype commandCount = appContext_.session.listUnconfirmedCommands().size();
    if (commandCount == 0) {
        return {};
    }
    const auto reviewCommands = [this] {
        // Only the commands that the dialog shows are confirmed, even if the pins change while it is open.
        const QStringList commands = appContext_.session.listUnconfirmedCommands();
        showCommandConfirmation(*window(), commands, appContext_.projectManager.title(),
                                [this, commands] { appContext_.session.confirmCommands(commands); });
    };
    return {Notice::Kind::Warning,
            commandCount == 1
                ? tr("This project contains a command, which does not run until you confirm it.")
                : tr("This project contains %1 commands, which do not run until you confirm them.").arg(commandCount),
            {{tr("Review…"), reviewCommands}}};
}

Notice DocumentNotices::makePinFailureNotice() {
    const Session& session = appContext_.session;
    QStringList lines;
    for (const PinnedResult& pin : session.pinned()) {
        if (!pin.error.isEmpty() && !pin.needsConfirmation && pin.error != session.error()) {
            lines << tr("The pin “%1” failed: %2").arg(pin.name, pin.error);
        }
    }
    if (lines.isEmpty() || hasMissingFile()) {
        return {};
    }
    return {Notice::Kind::Error,
            limitNoticeLines(lines, tr("%1 more pins failed.")).join('\n'),
            {{tr("Try again"), [this] { appContext_.session.retryFailedPins(); }}}};
}

Notice DocumentNotices::makeWarningsNotice() const {
    const Snapshot& result = *appContext_.session.snapshot();
    QStringList lines =
        limitNoticeLines(listResultWarnings(appContext_.session), tr("There are %1 more such warnings."));
    const Inputs& requestedInputs = appContext_.session.document().inputs();
    const std::optional<AudioFileRef>& usedTestSpeech = result.request.inputs.testSpeech;
    if (!requestedInputs.mixture && requestedInputs.testSpeech && usedTestSpeech &&
        usedTestSpeech->path == requestedInputs.testSpeech->path && usedTestSpeech != requestedInputs.testSpeech &&
        result.spectra) {
        lines
            << tr("The test speech is long, so only a time range is mixed: %1.").arg(formatAudioName(*usedTestSpeech));
    }
    return {Notice::Kind::Warning, lines.join('\n')};
}

} // namespace sunder
