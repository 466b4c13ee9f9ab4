#include "app/shell/speech_exporter.h"

#include "app/session/stem_export.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/text.h"

#include <QAction>

namespace sunder {
namespace {

constexpr auto speechExportNoticeId = "speechExport";

/// One filter for each extension, in the format that findFormatByExtension() selects.
QString makeSpeechFileFilter() {
    QStringList filters;
    for (const AudioFormatInfo& info : getAudioFormats()) {
        if (findFormatByExtension("speech" + std::string(info.extension)) == info.format) {
            filters << QString("%1 (*%2)").arg(toQString(info.label), toQString(info.extension));
        }
    }
    return filters.join(";;");
}

} // namespace

SpeechExporter::SpeechExporter(Session& session, NoticeBar& notices)
    : session_(session), notices_(notices), action_(new QAction(tr("E&xport the cleaned recording…"), this)) {
    setObjectName("speechExporter");
    setFixedWidth(fontMetrics().horizontalAdvance('0') * 38);
    connect(action_, &QAction::triggered, this, &SpeechExporter::startExport);
    connect(this, &ProgressStrip::cancelled, this, [this] {
        runner_.cancel();
        refresh();
    });
    connect(&runner_, &JobRunner::progressed, this,
            [this](const QString& /*activity*/, double fraction) { showProgress(tr("Exporting…"), fraction); });
    connect(&runner_, &JobRunner::failed, this,
            [this](const QString& message) { notices_.post(speechExportNoticeId, {Notice::Kind::Error, message}); });
    connect(&runner_, &JobRunner::busyChanged, this, &SpeechExporter::refresh);
    connect(&session.document(), &Document::requestChanged, this, [this] {
        notices_.remove(speechExportNoticeId); // the file no longer holds the shown result
        refresh();
    });
    refresh();
}

void SpeechExporter::refresh() {
    const Request& request = session_.document().request();
    action_->setEnabled(request.inputs.mixture && request.canSeparate());
    setVisible(isBusy());
}

void SpeechExporter::startExport() {
    notices_.remove(speechExportNoticeId);
    if (isBusy()) {
        notices_.post(speechExportNoticeId,
                      {Notice::Kind::Advice, tr("An export is running. Wait for it, or cancel it in the status bar.")});
        return;
    }
    const Request request = session_.document().request();
    const auto file = promptForSavePath(window(), tr("Export the cleaned recording"), makeSpeechFileFilter(),
                                        proposeSpeechPath(request.inputs.mixture->path));
    if (!file) {
        return;
    }
    showProgress(tr("Exporting…"), 0);
    runner_.start(
        [this, request, file = *file](const TaskContext& taskContext) {
            return runSpeechExport(session_, request, file, taskContext);
        },
        [this, file = *file](const std::vector<std::string>& warnings) {
            QStringList lines{tr("Wrote %1").arg(formatPath(file))};
            for (const std::string& warning : warnings) {
                lines << toQString(warning);
            }
            notices_.post(speechExportNoticeId,
                          {warnings.empty() ? Notice::Kind::Advice : Notice::Kind::Warning, lines.join('\n')});
        });
    refresh();
}

} // namespace sunder
