#include "app/views/denoise/status_texts.h"

#include "core/features/project/noise_analysis.h"
#include "core/metrics/snr_estimate.h"
#include "widgets/controls/audio_file_picker.h"

#include <cmath>

namespace sunder {

QString formatSnrEstimate(std::optional<double> snrDb) {
    if (!snrDb) {
        return QObject::tr("No SNR estimate: the audio is silent");
    }
    const QString text = QObject::tr("Estimated SNR: %1 dB").arg(std::lround(*snrDb));
    if (*snrDb >= maximumSnrEstimateDb) {
        return QObject::tr("%1 or more").arg(text);
    }
    return *snrDb <= minimumSnrEstimateDb ? QObject::tr("%1 or less").arg(text) : text;
}

bool canAdaptModel(const Request& request) {
    return getMethod(request.settings.method).isPretrained() && !request.inputs.model;
}

QString formatModelStatus(const Session& session) {
    const Request& request = session.document().request();
    if (!canAdaptModel(request)) {
        return QObject::tr("Method: %1").arg(formatRequestSummary(request));
    }
    if (request.inputs.noise.empty()) {
        return {};
    }
    const Snapshot& result = *session.snapshot();
    if (result.model && canAdaptModel(result.request) && !result.training.noise.empty() &&
        result.request.inputs.noise == request.inputs.noise) {
        return isImprovedByAdaptation(*result.model)
                   ? QObject::tr("Adapted to %1").arg(formatAudioName(request.inputs.noise))
                   : QObject::tr("Adaptation brought no improvement, so the built-in model is used");
    }
    return session.state() == Session::State::Working && request.usesTrainingAudio() ? QObject::tr("Adapting…")
                                                                                     : QObject::tr("Not adapted");
}

} // namespace sunder
