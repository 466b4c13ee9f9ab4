#include "app/views/common/pin_result.h"

#include "app/session/playback_controller.h"
#include "app/views/common/track_keys.h"
#include "app/views/common/view.h"
#include "core/base/error.h"
#include "widgets/text.h"

namespace sunder {
namespace {

/// `addPin` returns the pin's index, or throws Error.
void addPinAndReport(const Document& document, Workbench& workbench, const std::function<int()>& addPin) {
    try {
        const int index = addPin();
        const QString key = getTrackKey(PlaybackController::FirstPin + index);
        workbench.showMessage(QObject::tr("Pinned “%1”. Press %2 to hear it, and 2 for the current speech.")
                                  .arg(toQString(document.pins()[index].name), key.isEmpty() ? "[" : key));
    } catch (const Error& error) {
        workbench.showError(toQString(error.what()));
    }
}

} // namespace

void pinResult(Document& document, Workbench& workbench) {
    addPinAndReport(document, workbench, [&] { return document.pin(); });
}

void pinSystem(const ExternalSystem& system, Session& session, Workbench& workbench) {
    if (system.isCommand()) {
        session.confirmCommands({toQString(system.command)});
    }
    Document& document = session.document();
    const Request request{.inputs = document.inputs(), .settings = document.settings(), .system = system};
    addPinAndReport(document, workbench, [&] {
        document.addPins({Pin{system.name, request}}, QObject::tr("addition of a system"));
        return document.findPin(request).value();
    });
}

} // namespace sunder
