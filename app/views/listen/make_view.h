#pragma once

namespace sunder {

class AbxHost;
struct ViewContext;

/// Creates the Listen view, without a parent. The caller owns it.
AbxHost* makeListenView(const ViewContext& context);

} // namespace sunder
