#pragma once

namespace sunder {

class View;
struct ViewContext;

/// Creates the Experiment view, without a parent. The caller owns it.
View* makeExperimentView(const ViewContext& context);

} // namespace sunder
