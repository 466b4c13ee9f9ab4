#pragma once

#include "core/audio/writer.h"

namespace sunder {

/// The first line of a stem's comment tag. It lets a later run recognize the stem and repeat its warnings.
struct StemTag {
    std::string identity; ///< which stem it is, and the hash of all that it depends on
    bool inputHasWarning = false;
    Clipping clipping;
};

/// The length depends only on `identity`, so the line can be overwritten once the other members are known.
std::string formatStemTag(const StemTag& tag);

/// Nothing if `comment` does not start with such a line.
std::optional<StemTag> parseStemTag(std::string_view comment);

/// A stem's whole comment: `tag`, and the input's comment without any tag of its own.
std::string makeStemComment(const StemTag& tag, std::string_view inputComment);

} // namespace sunder
