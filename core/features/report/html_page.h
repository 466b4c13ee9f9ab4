#pragma once

#include "core/base/matrix.h"
#include "core/features/report/table.h"

#include <span>

namespace sunder {

/// A self-contained HTML report, with no scripts or external resources, that follows the browser's light or dark
/// scheme. Every string argument is plain text, except the `svg` of addFigure().
class HtmlPage {
public:
    struct AudioExample {
        std::string label;
        Signal samples;
    };

    explicit HtmlPage(std::string title) : title_(std::move(title)) {}

    /// Level 2 starts a section, which is listed in the table of contents. Level 3 is a heading within a section.
    void addHeading(std::string_view text, int level = 2);
    void addParagraph(std::string_view text);
    void addList(std::span<const std::string> items);
    void addCode(std::string_view text);
    void addTable(const Table& table);

    /// Adds a table that is collapsed to its caption until the reader expands it.
    void addCollapsibleTable(Table table);

    /// `svg` comes from toSvg(). Consecutive figures are laid out in a row if they fit.
    void addFigure(std::string_view svg, std::string_view caption = {});

    /// Adds a row of audio players. A common gain prevents clipping and preserves the relative levels.
    void addAudioPlayers(std::span<const AudioExample> examples, int rateHz);

    [[nodiscard]] std::string render() const;

private:
    std::string title_;
    std::string tableOfContents_;
    std::string body_;
    int sectionCount_ = 0;
};

} // namespace sunder
