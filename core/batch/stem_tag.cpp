#include "core/batch/stem_tag.h"

#include <charconv>
#include <format>

namespace sunder {
namespace {

constexpr std::string_view tagPrefix = "Sunder stem: ";

/// Leaves `value` unchanged if `line` lacks the field, as the tags of earlier releases do.
void parseField(std::string_view line, std::string_view label, auto& value) {
    if (const std::size_t index = line.find(label); index != std::string_view::npos) {
        std::from_chars(line.data() + index + label.size(), line.data() + line.size(), value);
    }
}

} // namespace

std::string formatStemTag(const StemTag& tag) {
    return std::format("{}{}, warning={:d} clipped={:014} peak={:.8e}", tagPrefix, tag.identity, tag.inputHasWarning,
                       tag.clipping.sampleCount, tag.clipping.peak);
}

std::optional<StemTag> parseStemTag(std::string_view comment) {
    if (!comment.starts_with(tagPrefix)) {
        return std::nullopt;
    }
    const std::string_view line = comment.substr(0, comment.find('\n')).substr(tagPrefix.size());
    StemTag tag{std::string(line.substr(0, line.find(','))), line.contains("warning=1")};
    parseField(line, "clipped=", tag.clipping.sampleCount);
    parseField(line, "peak=", tag.clipping.peak);
    return tag;
}

std::string makeStemComment(const StemTag& tag, std::string_view inputComment) {
    if (inputComment.starts_with(tagPrefix)) {
        const std::size_t lineEnd = inputComment.find('\n');
        inputComment = lineEnd == std::string_view::npos ? "" : inputComment.substr(lineEnd + 1);
    }
    return formatStemTag(tag).append(inputComment.empty() ? "" : "\n").append(inputComment);
}

} // namespace sunder
