#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pinscope::report {

/// Cells of plain text, for a terminal or the window.
struct Table {
    enum class Align : std::uint8_t { left, right };
    struct Column {
        std::string title;
        Align align = Align::right;
    };

    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows{};

    /// Aligned and indented, with control characters made harmless.
    [[nodiscard]] std::string as_text() const;
};

/// Cut to so many letters, with a mark that says so.
std::string shortened(std::string_view text, std::size_t most);

/// Breaks a paragraph into lines for a terminal, with control characters made harmless.
std::string paragraph(std::string_view text, std::string_view first_indent = "",
                      std::string_view indent = "");

}  // namespace pinscope::report
