#pragma once

namespace sunder {

class View;
struct ViewContext;

/// Creates the Learn view, without a parent. The caller owns it.
View* makeLearnView(const ViewContext& context);

} // namespace sunder
