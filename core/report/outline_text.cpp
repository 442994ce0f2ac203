#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {
namespace {

std::string indented_code(std::string_view code) {
    std::string text;
    for (const auto line : split(code, '\n')) text += "      " + printable(line) + '\n';
    return text;
}

/// One under the other where a terminal is too narrow for both.
std::string two_columns(const Outline::SideBySide& both) {
    std::array<std::vector<std::string_view>, 2> lines;
    std::array<std::size_t, 2> widths{};
    for (std::size_t side = 0; side < 2; ++side) {
        lines.at(side) = split(both.sides.at(side).code, '\n');
        widths.at(side) = std::ranges::max(lines.at(side), {}, &std::string_view::size).size();
    }
    if (widths[0] + widths[1] > 112)
        return paragraph(both.sides[0].title + ':', "    ") + indented_code(both.sides[0].code) +
               paragraph(both.sides[1].title + ':', "    ") + indented_code(both.sides[1].code);
    Table table{.columns = {{both.sides[0].title, Table::Align::left},
                            {"|", Table::Align::left},
                            {both.sides[1].title, Table::Align::left}}};
    for (auto& column : lines) column.resize(std::max(lines[0].size(), lines[1].size()));
    for (std::size_t row = 0; row < lines[0].size(); ++row)
        table.rows.push_back({std::string(lines[0][row]), "|", std::string(lines[1][row])});
    return table.as_text();
}

std::string mark_of(const Outline::List& list, const std::string& item) {
    return list.is_numbered ? fmt::format("{}. ", &item - list.items.data() + 1) : "- ";
}

std::string drawn_bars(const Bars& bars) {
    Table table{.columns = {{bars.title, Table::Align::left}, {""}, {"", Table::Align::left}}};
    for (const auto& bar : bars.bars)
        table.rows.push_back(
            {bar.label, bar.shown,
             std::string(static_cast<std::size_t>(std::lround(40 * bars.share_of(bar))), '#')});
    return table.as_text();
}

/// Every ASCII punctuation mark that Markdown, or a site that shows it, gives a meaning to.
std::string escape_markdown(std::string_view text) {
    std::string safe;
    for (const char letter : printable(text)) {
        if (contains("\\`*_[]<>|#&~@$!", std::string_view(&letter, 1)) ||
            (safe.empty() && (letter == '-' || letter == '+' || letter == '=')))
            safe += '\\';
        safe += letter;
    }
    return safe;
}

std::string markdown_table(const Table& table) {
    std::string text = "|";
    std::string rule = "|";
    for (const auto& column : table.columns) {
        text += ' ' + escape_markdown(column.title) + " |";
        rule += column.align == Table::Align::left ? "---|" : "--:|";
    }
    text += '\n' + rule + '\n';
    for (const auto& row : table.rows) {
        for (const auto& cell : row) text += "| " + (cell == "-" ? cell : escape_markdown(cell)) + ' ';
        text += "|\n";
    }
    return text;
}

std::string fenced(const std::string& code) {
    std::string fence = "```";
    while (contains(code, fence)) fence += '`';
    std::string text = fence + '\n';
    for (const auto line : split(code, '\n')) text += printable(line) + '\n';
    return text + fence + '\n';
}

}  // namespace

std::string as_text(const Outline& outline) {
    std::string text;
    std::string indent;
    const auto gap = [&] { text += text.empty() || text.ends_with("\n\n") ? "" : "\n"; };
    for (const auto& block : outline.blocks) {
        std::visit(
            Overloaded{[&](const Outline::Heading& heading) {
                           gap();
                           text += paragraph(heading.text, heading.level > 2 ? "  " : "", "  ");
                           indent = heading.level > 2 ? "    " : "  ";
                       },
                       [&](const Outline::Paragraph& it) {
                           if (it.leads() && indent.empty()) gap();
                           text += it.tone == Tone::warning ? paragraph(it.text, "! ", "  ")
                                                            : paragraph(it.text, indent, indent);
                       },
                       [&](const Outline::List& list) {
                           for (const auto& item : list.items) {
                               const std::string mark = mark_of(list, item);
                               text += paragraph(item, indent + mark, indent + std::string(mark.size(), ' '));
                           }
                       },
                       [&](const Outline::Code& code) { text += indented_code(code.text); },
                       [&](const Table& table) {
                           gap();
                           text += table.as_text() + '\n';
                       },
                       [&](const Outline::SideBySide& both) {
                           gap();
                           text += two_columns(both) + '\n';
                       },
                       [&](const Bars& bars) {
                           gap();
                           text += drawn_bars(bars) + '\n';
                       },
                       [&](const BudgetPicture& picture) { text += table_of(picture).as_text() + '\n'; },
                       [&](const PathPicture& picture) {
                           text += paragraph(picture.title + ':', indent, indent);
                           for (const auto& line : path_in_words(picture))
                               text += paragraph(line, indent + "  ", indent + "      ");
                       },
                       [](const auto& /*picture*/) {}},
            block);
    }
    return text.ends_with("\n\n") ? text.substr(0, text.size() - 1) : text;
}

std::string as_markdown(const Outline& outline) {
    std::string text = "# " + escape_markdown(outline.title) + '\n';
    for (const auto& block : outline.blocks) {
        const std::string part =
            std::visit(Overloaded{[](const Outline::Heading& it) {
                                      return std::string(static_cast<std::size_t>(it.level), '#') + ' ' +
                                             escape_markdown(it.text) + '\n';
                                  },
                                  [](const Outline::Paragraph& it) {
                                      const std::string safe = escape_markdown(trim(it.text));
                                      if (it.leads()) return "**" + safe + "**\n";
                                      return (it.tone == Tone::warning || it.tone == Tone::note ? "> " : "") +
                                             safe + '\n';
                                  },
                                  [](const Outline::List& list) {
                                      std::string items;
                                      for (const auto& item : list.items)
                                          items += mark_of(list, item) + escape_markdown(item) + '\n';
                                      return items;
                                  },
                                  [](const Outline::Code& code) { return fenced(code.text); },
                                  [](const Table& table) { return markdown_table(table); },
                                  [](const Outline::SideBySide& both) {
                                      std::string parts;
                                      for (const auto& [title, code] : both.sides)
                                          parts += escape_markdown(title) + ":\n" + fenced(code);
                                      return parts;
                                  },
                                  [](const Bars& bars) {
                                      const std::string drawn = drawn_bars(bars);
                                      return fenced(drawn.substr(0, drawn.size() - 1));
                                  },
                                  [](const BudgetPicture& picture) {
                                      const std::string drawn = table_of(picture).as_text();
                                      return fenced(drawn.substr(0, drawn.size() - 1));
                                  },
                                  [](const PathPicture& picture) {
                                      return escape_markdown(picture.title) + ":\n" +
                                             fenced(join(path_in_words(picture), "\n"));
                                  },
                                  [](const auto& /*picture*/) { return std::string(); }},
                       block);
        if (!part.empty()) text += '\n' + part;
    }
    return text;
}

}  // namespace pinscope::report
