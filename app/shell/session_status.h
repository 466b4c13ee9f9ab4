#pragma once

#include "app/session/session.h"
#include "widgets/controls/progress_strip.h"

namespace sunder {

/// Shows whether the displayed result is final, and the progress of the next one.
class SessionStatus : public ProgressStrip {
    Q_OBJECT

public:
    explicit SessionStatus(Session& session);

private:
    void refresh();
    void showActivity(const QString& activity, double fraction);

    Session& session_;
};

} // namespace sunder
