#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

namespace sunder {

/// Converts UTF-8, the encoding of all strings in core.
QString toQString(std::string_view text);

QString formatPath(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);

/// Escapes `text` so that it displays literally in tooltips and other widgets that auto-detect HTML.
QString escapeRichText(const QString& text);

} // namespace sunder
