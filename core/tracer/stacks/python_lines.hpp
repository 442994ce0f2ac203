#pragma once

#include <cstdint>
#include <optional>
#include <span>

// Decodes a code object's line table. PyCode_Addr2Line would read the object itself, which may be gone.
// Both return the line's distance from the code's first, or none for an instruction that has no line.
namespace pinscope::capture {

/// 3.10: pairs of a length in bytes and a change of line, in which -128 stands for no line.
inline std::optional<std::int64_t> line_in_pairs(std::span<const std::uint8_t> table, std::int64_t offset) {
    constexpr std::uint8_t no_line = 0x80;
    std::int64_t line = 0;
    for (; table.size() >= 2; table = table.subspan(2)) {
        if (table[1] != no_line) line += table[1] < no_line ? table[1] : table[1] - 0x100;
        offset -= table[0];
        if (offset < 0) return table[1] != no_line ? std::optional(line) : std::nullopt;
    }
    return std::nullopt;
}

/// From 3.11: each entry begins with the bits 1, a form (4) and one less than its instructions (3).
inline std::optional<std::int64_t> line_in_locations(std::span<const std::uint8_t> table,
                                                     std::int64_t offset) {
    constexpr unsigned same_line = 10;
    constexpr unsigned first_long_form = 13;
    constexpr unsigned no_line = 15;
    std::int64_t line = 0;
    for (std::size_t at = 0; at < table.size(); ++at) {
        if (table[at] < 0x80) continue;
        const unsigned form = (table[at] >> 3U) & 15U;
        if (form > same_line && form < first_long_form) line += form - same_line;
        if (form >= first_long_form && form != no_line) {
            // Six bits to a byte, the lowest first, and the sign lowest of all.
            std::uint64_t change = 0;
            for (std::size_t next = at + 1, shift = 0; next < table.size() && shift < 36;
                 ++next, shift += 6) {
                change |= std::uint64_t{table[next] & 63U} << shift;
                if ((table[next] & 64U) == 0) break;
            }
            line += ((change & 1U) != 0 ? -1 : 1) * static_cast<std::int64_t>(change >> 1U);
        }
        offset -= 2 * (std::int64_t{table[at] & 7U} + 1);
        if (offset < 0) return form != no_line ? std::optional(line) : std::nullopt;
    }
    return std::nullopt;
}

}  // namespace pinscope::capture
