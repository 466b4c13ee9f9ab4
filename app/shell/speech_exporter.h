#pragma once

#include "app/session/session.h"
#include "widgets/controls/progress_strip.h"

class QAction;

namespace sunder {

class NoticeBar;

/// Writes the speech of the document's whole recording to one file. It is visible while it shows an export's progress.
class SpeechExporter : public ProgressStrip {
    Q_OBJECT

public:
    /// The outcome of an export appears in `notices`.
    SpeechExporter(Session& session, NoticeBar& notices);

    /// Asks for the file and starts the export.
    [[nodiscard]] QAction* getAction() const { return action_; }
    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

private:
    void startExport();
    void refresh();

    Session& session_;
    NoticeBar& notices_;
    QAction* action_;
    JobRunner runner_;
};

} // namespace sunder
