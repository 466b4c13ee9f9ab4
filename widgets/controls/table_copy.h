#pragma once

#include "core/features/report/table.h"

#include <functional>

class QTableView;

namespace sunder {

/// Adds "Copy as CSV", "Copy as Markdown" and "Copy as LaTeX" to the context menu and the shortcuts of `view`. They
/// copy the result of `makeTable`, or the headers and cells that the view displays if it is empty.
void addTableCopyActions(QTableView& view, std::function<Table()> makeTable = {});

} // namespace sunder
