#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "core/base/child_process.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {
namespace {

std::string html_table(const Table& table) {
    const auto row = [&](std::string_view tag, const auto& cell_at) {
        std::string html = "<tr>";
        for (std::size_t at = 0; at < table.columns.size(); ++at) {
            html += fmt::format(R"(<{0} align="{1}">{2}</{0}>)", tag,
                                table.columns[at].align == Table::Align::left ? "left" : "right",
                                escape_html(cell_at(at)));
        }
        return html + "</tr>\n";
    };
    constexpr std::size_t many_columns = 11;
    std::string html = fmt::format(R"(<div class="table"><table cellspacing="0"{}><thead>)",
                                   table.columns.size() >= many_columns ? R"( class="many")" : "") +
                       row("th", [&](std::size_t at) { return table.columns[at].title; }) +
                       "</thead><tbody>\n";
    for (const auto& cells : table.rows) html += row("td", [&](std::size_t at) { return cells.at(at); });
    return html + "</tbody></table></div>";
}

std::string html_code(std::string_view code) {
    std::vector<std::string> lines;
    for (const auto line : split(code, '\n')) lines.push_back(escape_html(line));
    return "<pre>" + join(lines, "\n") + "</pre>";
}

std::string html_columns(const Outline::SideBySide& both) {
    std::string html = R"(<table class="sides" width="100%"><tr>)";
    for (const auto& [title, code] : both.sides)
        html += fmt::format(R"(<td width="50%" valign="top"><b>{}</b>{}</td>)", escape_html(title),
                            html_code(code));
    return html + "</tr></table>";
}

/// A picture that cannot be made narrow keeps a size that can be read, and scrolls.
std::string html_figure(const std::string& title, const std::string& svg, const std::string& narrow = {}) {
    return fmt::format(R"(<figure><figcaption>{}</figcaption><div class="{}">{}</div>{}</figure>)",
                       escape_html(title), narrow.empty() ? "scrolls" : "wide", svg,
                       narrow.empty() ? "" : R"(<div class="narrow">)" + narrow + "</div>");
}

std::string html_scene(const auto& picture) {
    constexpr Scene::Size phone{360, 0};
    const Scene narrow = scene_of(picture, phone);
    return html_figure(picture.title, as_svg(scene_of(picture, page_room)),
                       narrow.size.width <= 1.2 * phone.width ? as_svg(narrow) : "");
}

/// Half a page is too narrow for code at a size that can be read.
Outline with_one_column(Outline outline) {
    for (std::size_t at = outline.blocks.size(); at-- > 0;) {
        const auto* both = std::get_if<Outline::SideBySide>(&outline.blocks[at]);
        if (both == nullptr) continue;
        const auto [first, second] = both->sides;
        outline.blocks[at] = Outline::Paragraph{first.title + ':'};
        outline.blocks.insert(
            outline.blocks.begin() + static_cast<std::ptrdiff_t>(at) + 1,
            {Outline::Code{first.code}, Outline::Paragraph{second.title + ':'}, Outline::Code{second.code}});
        for (auto& part : outline.parts) part.first_block += part.first_block > at ? 3 : 0;
    }
    return outline;
}

}  // namespace

std::string escape_html(std::string_view text) {
    std::string safe;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '&': safe += "&amp;"; break;
            case '<': safe += "&lt;"; break;
            case '>': safe += "&gt;"; break;
            case '"': safe += "&quot;"; break;
            default: safe += letter;
        }
    }
    return safe;
}

std::string as_html_body(const Outline& outline) {
    std::string html;
    auto part = outline.parts.begin();
    for (const auto& block : outline.blocks) {
        for (; part != outline.parts.end() && outline.blocks.data() + part->first_block <= &block; ++part)
            html += part->starts_page ? "<hr class=\"page\">\n" : "";
        html += std::visit(
            Overloaded{
                [](const Outline::Heading& it) {
                    return fmt::format("<h{0}>{1}</h{0}>", it.level, escape_html(it.text));
                },
                [](const Outline::Paragraph& it) {
                    constexpr std::array tones{"plain", "lead", "warning", "aside", "gain", "loss", "note"};
                    return fmt::format(R"(<p class="{}">{}</p>)", tones.at(static_cast<std::size_t>(it.tone)),
                                       escape_html(it.text));
                },
                [](const Outline::List& list) {
                    std::string items;
                    for (const auto& item : list.items) items += "<li>" + escape_html(item) + "</li>";
                    return items.empty()
                               ? items
                               : fmt::format("<{0}>{1}</{0}>", list.is_numbered ? "ol" : "ul", items);
                },
                [](const Outline::Code& code) { return html_code(code.text); },
                [](const Table& table) { return html_table(table); },
                [](const Outline::SideBySide& both) { return html_columns(both); },
                [](const Chart& chart) { return html_figure(chart.title, as_svg(chart)); },
                [](const auto& picture) { return html_scene(picture); }},
            block);
        html += '\n';
    }
    return html;
}

std::string as_html(const Outline& outline) {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style></head><body>
<h1>{0}</h1>
{2}</body></html>
)",
                       escape_html(outline.title), read_file(data_path("report.css")), as_html_body(outline));
}

std::string as_pdf(const Outline& outline) {
    const auto helper = helper_path("pinscope-pdf");
    if (std::error_code problem; !std::filesystem::exists(helper, problem)) {
        throw InputError(
            "this pinscope was built without Qt, which lays out its PDFs: export HTML, and print that from a "
            "browser");
    }
    const File html = File::in_memory(as_html(with_one_column(outline)));
    try {
        return output_of({.arguments = {helper}, .descriptors = {{STDIN_FILENO, html.descriptor()}}});
    } catch (const InputError& error) {
        throw InputError(std::string("the PDF could not be laid out: ") + error.what());
    }
}

}  // namespace pinscope::report
