#include "app/shell/session_status.h"

#include "core/features/analysis/bases.h"

namespace sunder {

SessionStatus::SessionStatus(Session& session) : session_(session) {
    setObjectName("sessionStatus");
    setContentsMargins(0, 0, 8, 0);
    connect(this, &ProgressStrip::cancelled, &session, &Session::cancel);
    connect(this, &ProgressStrip::resumed, &session, &Session::resume);
    connect(&session, &Session::stateChanged, this, &SessionStatus::refresh);
    connect(&session, &Session::progressed, this, &SessionStatus::showActivity);
}

void SessionStatus::refresh() {
    const Snapshot& snapshot = *session_.snapshot();
    switch (session_.state()) {
    case Session::State::Working:
        showActivity(tr("Working"), 0);
        break;
    case Session::State::Cancelled:
        showIdle(snapshot.request.quality == Quality::Preview
                     ? tr("Cancelled. This is a preview.")
                     : tr("Cancelled. This is not the result of these settings."),
                 tr("Resume"));
        break;
    case Session::State::Ready:
        showIdle(snapshot.separation || hasDictionaryModel(snapshot) ? tr("Full result") : QString());
        break;
    case Session::State::Failed:
        showIdle();
        break;
    }
}

void SessionStatus::showActivity(const QString& activity, double fraction) {
    const bool preview = session_.snapshot()->request.quality == Quality::Preview;
    showProgress((preview ? tr("Showing a preview. %1…") : tr("%1…")).arg(activity), fraction);
}

} // namespace sunder
