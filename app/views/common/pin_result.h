#pragma once

namespace sunder {

class Document;
class Session;
class Workbench;
struct ExternalSystem;

/// Pins the document's result, and shows the key that plays the pin or the reason why pinning failed.
void pinResult(Document& document, Workbench& workbench);

/// The same for the result of `system` on the document's inputs. The user must have typed its command, which this
/// confirms.
void pinSystem(const ExternalSystem& system, Session& session, Workbench& workbench);

} // namespace sunder
