#include "core/features/report/html_page.h"

#include "core/audio/writer.h"
#include "core/io/escaping.h"

#include <openssl/evp.h>

#include <algorithm>
#include <utility>

namespace sunder {
namespace {

constexpr std::string_view pageStyleSheet = R"(
:root{color-scheme:light dark;--paper:#fff;--ink:#1c2128;--faint:#59636e;--rule:#d5dae0;--tint:#f4f6f8;--link:#0b62a4}
@media(prefers-color-scheme:dark){:root{--paper:#16191d;--ink:#e3e6ea;--faint:#9aa4af;--rule:#373e47;--tint:#1f242a;--link:#6cb6f5}}
body{background:var(--paper);color:var(--ink);font:15px/1.5 system-ui,sans-serif;max-width:80rem;margin:2rem auto;padding:0 1.5rem}
h2{border-bottom:1px solid var(--rule);margin-top:2.5rem}p,ul{max-width:56rem}a{color:var(--link)}
nav{display:flex;flex-wrap:wrap;gap:.2rem 1.2rem}.note,figcaption{color:var(--faint);font-size:.9em}.note{margin:.3rem 0}
.table{overflow-x:auto;margin:1.2rem 0 .5rem}table{border-collapse:collapse}
caption{text-align:left;font-weight:600;padding-bottom:.4rem;min-width:20rem}summary{cursor:pointer;margin:.5rem 0}
th,td{padding:.3rem .8rem;text-align:left;border-bottom:1px solid var(--rule)}th{background:var(--tint)}
.number{text-align:right;font-variant-numeric:tabular-nums}td.number{white-space:nowrap}
figure{display:inline-block;vertical-align:top;margin:1rem 1rem 0 0;max-width:100%}svg{max-width:100%;height:auto}
figcaption{width:0;min-width:100%}.sounds figure{margin-top:.4rem;vertical-align:bottom}audio{width:15rem;height:2.2rem}
pre{background:var(--tint);padding:.8rem;white-space:pre-wrap;overflow-wrap:anywhere}
@media print{nav,.sounds{display:none}figure,table{break-inside:avoid}}
)";

/// Encodes `samples` as FLAC, which every current browser plays, in Base64.
std::string encodeFlacBase64(const Signal& samples, int rateHz) {
    const std::string bytes = encodeAudio({rateHz, samples}, AudioFormat::Flac16).bytes;
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
    return text;
}

std::string formatHtmlElement(const std::string& tag, std::string_view text) {
    return '<' + tag + '>' + escapeHtml(text) + "</" + tag + ">\n";
}

} // namespace

void HtmlPage::addHeading(std::string_view text, int level) {
    if (level != 2) {
        body_ += formatHtmlElement('h' + std::to_string(level), text);
        return;
    }
    const std::string id = "section" + std::to_string(++sectionCount_);
    tableOfContents_ += "<a href=\"#" + id + "\">" + escapeHtml(text) + "</a>\n";
    body_ += "<h2 id=\"" + id + "\">" + escapeHtml(text) + "</h2>\n";
}

void HtmlPage::addParagraph(std::string_view text) {
    body_ += formatHtmlElement("p", text);
}

void HtmlPage::addList(std::span<const std::string> items) {
    body_ += "<ul>\n";
    for (const std::string& item : items) {
        body_ += formatHtmlElement("li", item);
    }
    body_ += "</ul>\n";
}

void HtmlPage::addCode(std::string_view text) {
    body_ += formatHtmlElement("pre", text);
}

void HtmlPage::addTable(const Table& table) {
    body_ += toHtml(table);
}

void HtmlPage::addCollapsibleTable(Table table) {
    body_ += "<details>" + formatHtmlElement("summary", std::exchange(table.caption, {}));
    body_ += toHtml(table) + "</details>\n";
}

void HtmlPage::addFigure(std::string_view svg, std::string_view caption) {
    body_.append("<figure>").append(svg).append(caption.empty() ? "" : formatHtmlElement("figcaption", caption));
    body_ += "</figure>\n";
}

void HtmlPage::addAudioPlayers(std::span<const AudioExample> examples, int rateHz) {
    float peak = 1e-30F;
    for (const AudioExample& example : examples) {
        peak = std::max(peak, example.samples.lpNorm<Eigen::Infinity>());
    }
    body_ += "<div class=\"sounds\">\n";
    for (const AudioExample& example : examples) {
        body_ += "<figure>" + formatHtmlElement("figcaption", example.label) + "<audio controls aria-label=\"" +
                 escapeHtml(example.label) + "\" src=\"data:audio/flac;base64," +
                 encodeFlacBase64(example.samples / peak * 0.7F, rateHz) + "\"></audio></figure>\n";
    }
    body_ += "</div>\n";
}

std::string HtmlPage::render() const {
    return "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n" +
           formatHtmlElement("title", title_) + "<style>" + std::string(pageStyleSheet) +
           "</style>\n</head>\n<body>\n" + formatHtmlElement("h1", title_) + "<nav>\n" + tableOfContents_ + "</nav>\n" +
           body_ + "</body>\n</html>\n";
}

} // namespace sunder
