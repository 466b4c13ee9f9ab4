#pragma once

#include "app/session/session.h"
#include "core/pipeline/tuning_comparison.h"

#include <QStringList>

#include <utility>
#include <vector>

namespace sunder {

/// Tunes each method for the document's audio, and pins each one as soon as it is finished. The pins form one undo
/// step, unless the document is edited between two of them. A change of the audio or of a shared setting cancels it.
class ComparisonController : public QObject {
    Q_OBJECT

public:
    explicit ComparisonController(Session& session);

    /// Does nothing while it is running.
    void start(const ComparisonTuning& tuning);

    /// Keeps the pins that were added.
    void cancel();

    [[nodiscard]] bool isRunning() const { return isRunning_; }

Q_SIGNALS:
    void progressed(const QString& activity, double fraction);

    /// Emitted once for each start(). `notes` names the methods that were skipped, not tuned or failed, with the
    /// reasons, and may be empty.
    void finished(const QString& summary, const QString& notes);

private:
    void startNextMethod();
    void reportProgress(double methodFraction);
    void pinMethod(const TunedRequest& tuned);
    void addPinToUndoStep(Pin pin);
    void addMethodNote(Method method, const QString& note);
    void finishComparison(const QString& cancellationText = {});
    [[nodiscard]] Method getRunningMethod() const { return plan_.requests[requestIndex_].settings.method; }

    Session& session_;
    ComparisonTuning tuning_;
    ComparisonPlan plan_;
    std::size_t requestIndex_ = 0;
    int pinnedCount_ = 0;
    bool isRunning_ = false;
    std::vector<std::pair<QString, QStringList>> notes_; ///< each note, with the labels of the methods that it concerns
    std::vector<Pin> lastUndoStepPins_; ///< the pins that the latest undo step added; empty if it is another edit
    JobRunner runner_;
};

} // namespace sunder
