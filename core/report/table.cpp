#include "core/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pinscope::report {

std::string Table::as_text() const {
    std::vector<std::vector<std::string>> lines(1);
    for (const auto& column : columns) lines.front().push_back(column.title);
    lines.insert(lines.end(), rows.begin(), rows.end());

    std::vector<std::size_t> widths(columns.size());
    for (auto& line : lines) {
        for (std::size_t at = 0; at < line.size(); ++at) {
            line[at] = printable(line[at]);
            widths.at(at) = std::max(widths.at(at), display_width(line[at]));
        }
    }
    std::string text;
    for (const auto& line : lines) {
        std::string written;
        for (std::size_t at = 0; at < line.size(); ++at) {
            const std::string padding(widths[at] - display_width(line[at]), ' ');
            written += "  " + (columns[at].align == Align::left ? line[at] + padding : padding + line[at]);
        }
        text += written.erase(written.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string shortened(std::string_view text, std::size_t most) {
    return display_width(text) > most ? fmt::format("{:.{}}…", text, most - 1) : std::string(text);
}

std::string paragraph(std::string_view text, std::string_view first_indent, std::string_view indent) {
    constexpr std::size_t width = 110;
    const std::string safe = printable(text);
    std::string done;
    std::string line(first_indent);
    bool has_words = false;
    for (const auto word : split(safe, ' ')) {
        if (has_words && display_width(line) + 1 + display_width(word) > width) {
            done += line + '\n';
            line = indent;
        } else if (has_words) {
            line += ' ';
        }
        line += word;
        has_words = true;
    }
    return done + line + '\n';
}

}  // namespace pinscope::report
