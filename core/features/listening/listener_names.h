#pragma once

#include "core/features/listening/response_table.h"

#include <map>

namespace sunder {

/// Maps a session id to its display name: the listener code, or the id itself if the code is empty.
class ListenerNames {
public:
    /// `responses` must outlive this object.
    explicit ListenerNames(const ResponseTable& responses) {
        for (const ResponseRecord& record : responses.records) {
            names_.try_emplace(record.listener, record.listenerCode.empty() ? record.listener : record.listenerCode);
        }
    }

    /// Throws std::out_of_range if no record has `sessionId`.
    [[nodiscard]] const std::string& getName(std::string_view sessionId) const { return names_.at(sessionId); }

private:
    std::map<std::string_view, std::string> names_;
};

} // namespace sunder
