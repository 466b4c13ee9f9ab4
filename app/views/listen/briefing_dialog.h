#pragma once

#include "core/features/listening/briefing.h"

#include <QString>

#include <functional>

class QWidget;

namespace sunder {

/// A briefing as the experimenter typed it.
struct BriefingDraft {
    QString instructions;
    QString consent;
    QString questions; ///< in the syntax of parseQuestions()

    /// Throws Error if the draft is invalid.
    [[nodiscard]] Briefing makeBriefing() const;
};

/// Opens a window-modal editor for `draft`, with a preview of the questionnaire. `onAccepted` receives a valid draft.
void showBriefingDialog(QWidget& parent, const BriefingDraft& draft, std::function<void(BriefingDraft)> onAccepted);

} // namespace sunder
