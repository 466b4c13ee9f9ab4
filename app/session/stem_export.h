#pragma once

#include "core/batch/batch.h"
#include "core/pipeline/snapshot.h"

#include <QString>

namespace sunder {

class Session;

struct StemExportRequest {
    /// Defines the model and the muted bases, and the mixture if `batch.inputs` is empty.
    Request request;
    BatchRequest batch;
    /// Exports only the time range of `request`'s recording that the window shows, instead of the whole file.
    bool onlySelectedRange = false;
    HighBand highBand = HighBand::Follow;
    ChannelMode channelMode = ChannelMode::Auto;
};

/// Whether `request` gives a model that is not an oracle, which StemExportRequest::batch needs for its own inputs.
bool canSeparateOtherRecordings(const Request& request);

/// Writes the stems of `batch.inputs` or, if that is empty, of the request's recording or test mixture. Trains the
/// model unless it is cached. Blocks, so call it on a worker thread. A recording that fails is a BatchItem with an
/// `error`; other failures throw Error, such as an oracle without the clean reference of its input.
std::vector<BatchItem> runStemExport(Session& session, StemExportRequest stemExport, const TaskContext& taskContext);

/// NAME.denoised.EXT beside `recording`, numbered if that file exists. It has the recording's extension if that format
/// can be written, and otherwise .wav.
std::filesystem::path proposeSpeechPath(const std::filesystem::path& recording);

/// Writes the speech of the whole recording of `request` to `file`, in the format of its extension, and returns the
/// warnings. It replaces an existing file unless that is an input of `request`. Blocks, and throws Error.
std::vector<std::string> runSpeechExport(Session& session, const Request& request, const std::filesystem::path& file,
                                         const TaskContext& taskContext);

/// For example, "3 of 4 done, 1 failed."
QString formatBatchSummary(const std::vector<BatchItem>& items);

} // namespace sunder
