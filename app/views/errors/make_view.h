#pragma once

namespace sunder {

class View;
struct ViewContext;

/// Creates the Errors view, without a parent. The caller owns it.
View* makeErrorsView(const ViewContext& context);

} // namespace sunder
