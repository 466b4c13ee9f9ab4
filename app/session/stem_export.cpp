#include "app/session/stem_export.h"

#include "app/session/session.h"
#include "core/base/error.h"
#include "core/features/project/links.h"
#include "core/features/project/mixture_stems.h"
#include "core/features/project/segments.h"

#include <algorithm>
#include <format>

namespace sunder {
namespace {

constexpr double trainingProgressFraction = 0.05;

/// The recording to export with its clean reference, if there is one.
Inputs selectExportedRecording(Session& session, const StemExportRequest& stemExport, const TaskContext& taskContext) {
    if (stemExport.onlySelectedRange) {
        return limitSegmentDuration(stemExport.request, session.pipeline(), taskContext).inputs;
    }
    const Inputs& inputs = stemExport.request.inputs;
    Inputs whole{.mixture = AudioFileRef{inputs.mixture->path}, .testSpeech = inputs.testSpeech};
    if (whole.testSpeech && whole.testSpeech->range == inputs.mixture->range) {
        whole.testSpeech->range.reset();
    }
    return whole;
}

/// Trains the model unless it is cached. Only an oracle reads `recording`.
Separator makeExportSeparator(Session& session, const StemExportRequest& stemExport, const Inputs& recording,
                              const TaskContext& taskContext) {
    const Request& request = stemExport.request;
    const ModelPtr model = session.computeModel(request, taskContext);
    const MethodDescriptor& method = getMethod(model->settings.method);
    SeparatorConfig config{.model = model,
                           .settings = model->settings,
                           .constraints = method.hasDictionaries() ? request.constraints : SeparationConstraints(),
                           .highBand = stemExport.highBand,
                           .channelMode = stemExport.channelMode};
    if (method.isOracle()) {
        if (!recording.testSpeech || stemExport.batch.options.trackNumber != 0) {
            throw Error("An oracle separates only the default audio track of a recording that has a clean reference");
        }
        const MixturePtr mixture = session.pipeline().loadMixture(recording, model->settings, taskContext);
        config.reference = mixture->speech;
        config.mixture = mixture->samples;
    }
    return Separator(std::move(config));
}

void rejectInputAsOutput(Inputs inputs, const std::filesystem::path& file) {
    forEachPath(inputs, [&file](const std::filesystem::path& input) {
        if (std::error_code ignoredError; std::filesystem::equivalent(input, file, ignoredError)) {
            throw Error(file, "is an input, so it is not replaced");
        }
    });
}

} // namespace

bool canSeparateOtherRecordings(const Request& request) {
    return request.hasModelInputs() && !getMethod(request.settings.method).isOracle();
}

std::vector<BatchItem> runStemExport(Session& session, StemExportRequest stemExport, const TaskContext& taskContext) {
    const Request& request = stemExport.request;
    BatchRequest& batch = stemExport.batch;
    // A test mixture exists only in memory, so it cannot be streamed from a file.
    if (batch.inputs.empty() && !request.inputs.mixture) {
        const BatchItem item =
            writeMixtureStems(*session.compute(request, taskContext), batch.outputDirectory, batch.options);
        if (batch.onItem) {
            batch.onItem(item);
        }
        return {item};
    }
    Inputs recording;
    if (batch.inputs.empty()) {
        recording = selectExportedRecording(session, stemExport, taskContext);
        batch.inputs = {*recording.mixture};
    }
    const Separator separator =
        makeExportSeparator(session, stemExport, recording, taskContext.makeSubrange(0, trainingProgressFraction));
    return separateBatch(separator, batch, taskContext.makeSubrange(trainingProgressFraction, 1));
}

std::filesystem::path proposeSpeechPath(const std::filesystem::path& recording) {
    const AudioFormat format = findFormatByExtension(recording).value_or(AudioFormat::FloatWav);
    for (int number = 1;; ++number) {
        std::filesystem::path file =
            recording.parent_path() / std::format("{}.denoised{}{}", recording.stem().string(),
                                                  number == 1 ? std::string() : std::format("-{}", number),
                                                  getAudioFormatInfo(format).extension);
        if (std::error_code ignoredError; !std::filesystem::exists(file, ignoredError)) {
            return file;
        }
    }
}

std::vector<std::string> runSpeechExport(Session& session, const Request& request, const std::filesystem::path& file,
                                         const TaskContext& taskContext) {
    const std::optional<AudioFormat> format = findFormatByExtension(file);
    if (!format) {
        throw Error(file, "does not have the extension of an audio format that can be written");
    }
    rejectInputAsOutput(request.inputs, file);
    const StemExportRequest stemExport{.request = request};
    const Inputs recording = selectExportedRecording(session, stemExport, taskContext);
    const Separator separator =
        makeExportSeparator(session, stemExport, recording, taskContext.makeSubrange(0, trainingProgressFraction));
    return separateFile(separator, *recording.mixture, {.speech = file},
                        {.format = *format, .ifExists = IfExists::Replace},
                        taskContext.makeSubrange(trainingProgressFraction, 1))
        .warnings;
}

QString formatBatchSummary(const std::vector<BatchItem>& items) {
    const auto failureCount = std::ranges::count_if(items, [](const BatchItem& item) { return !item.error.empty(); });
    const auto warningCount =
        std::ranges::count_if(items, [](const BatchItem& item) { return !item.report.warnings.empty(); });
    QString summary = QObject::tr("%1 of %2 done").arg(std::ssize(items) - failureCount).arg(items.size());
    summary += failureCount > 0 ? QObject::tr(", %1 failed").arg(failureCount) : QString();
    summary += warningCount > 0 ? QObject::tr(", %1 with warnings").arg(warningCount) : QString();
    return summary + '.';
}

} // namespace sunder
