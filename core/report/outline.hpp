#pragma once

#include <variant>

#include "core/report/chart.hpp"
#include "core/report/pictures/bars.hpp"
#include "core/report/pictures/map_picture.hpp"
#include "core/report/pictures/path_picture.hpp"
#include "core/report/table.hpp"

namespace pinscope::report {

/// What a report says, before it has a format. All of it is plain text, and each format keeps it so.
struct Outline {
    struct Heading {
        std::string text;
        int level = 2;
    };
    struct Paragraph {
        enum class Tone : std::uint8_t { plain, lead, warning, aside };
        std::string text;
        Tone tone = Tone::plain;
    };
    struct List {
        std::vector<std::string> items;
    };
    struct Code {
        std::string text;
    };
    struct SideBySide {
        struct Side {
            std::string title;
            std::string code;
        };
        std::array<Side, 2> sides;
    };
    using Block =
        std::variant<Heading, Paragraph, List, Code, SideBySide, Table, Chart, Bars, PathPicture, MapPicture>;

    std::string title;
    std::vector<Block> blocks{};

    void heading(std::string text, int level = 2) { blocks.emplace_back(Heading{std::move(text), level}); }
    void say(std::string text, Paragraph::Tone tone = Paragraph::Tone::plain) {
        if (!text.empty()) blocks.emplace_back(Paragraph{std::move(text), tone});
    }
    void code(std::string text) {
        if (!text.empty()) blocks.emplace_back(Code{std::move(text)});
    }
    void chart(Chart drawn) {
        if (!drawn.is_empty()) blocks.emplace_back(std::move(drawn));
    }
    void path(PathPicture drawn) {
        if (!drawn.lanes.empty()) blocks.emplace_back(std::move(drawn));
    }
    /// Nothing, if the table is empty. A long one is cut, and says where the rest is.
    void table(const std::string& caption, Table rows, std::size_t most_rows = std::string::npos);
};

/// On a page, a scene has this width, and the height that it needs.
inline constexpr Scene::Size page_room{830, 0};

using Tone = Outline::Paragraph::Tone;

std::string as_text(const Outline& outline);
std::string as_markdown(const Outline& outline);
/// One file with no script and nothing to fetch.
std::string as_html(const Outline& outline);
/// Its answers and its pictures, one under another.
std::string as_svg(const Outline& outline);
/// Needs the helper that is built with the window. Throws InputError.
std::string as_pdf(const Outline& outline);

std::string escape_html(std::string_view text);
/// The blocks alone, as the window's rich text.
std::string as_html_body(const Outline& outline);

}  // namespace pinscope::report
