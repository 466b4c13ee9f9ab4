#pragma once

#include "app/session/application_context.h"
#include "widgets/controls/notice_bar.h"

namespace sunder {

/// Shows the document's errors, warnings and unconfirmed commands, and the next step while its inputs are incomplete.
class DocumentNotices : public NoticeBar {
    Q_OBJECT

public:
    explicit DocumentNotices(ApplicationContext& appContext);

private:
    void refresh();
    [[nodiscard]] Notice makeNextStepNotice();
    [[nodiscard]] Notice makeBrokenLinksNotice();
    [[nodiscard]] Notice makeFailureNotice();
    [[nodiscard]] Notice makeConfirmationNotice();
    [[nodiscard]] Notice makePinFailureNotice();
    [[nodiscard]] bool hasMissingFile() const;
    [[nodiscard]] Notice makeWarningsNotice() const;

    ApplicationContext& appContext_;
};

} // namespace sunder
