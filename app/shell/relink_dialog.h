#pragma once

#include "app/session/project_file_manager.h"

namespace sunder {

/// A sentence that names the file of `link` and says whether it is missing or changed.
QString describeBrokenLink(const BrokenLink& link);

/// Lists the project's missing and changed files, and lets the user locate each. It returns immediately, and the dialog
/// closes when no broken link remains.
void showRelinkDialog(ProjectFileManager& projectManager, QWidget* parent);

} // namespace sunder
