#pragma once

namespace sunder {

class View;
struct ViewContext;

/// Creates the Bases view, without a parent. The caller owns it.
View* makeBasesView(const ViewContext& context);

} // namespace sunder
