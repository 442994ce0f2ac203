#pragma once

#include <set>
#include <variant>

#include "core/report/chart.hpp"
#include "core/report/pictures/bars.hpp"
#include "core/report/pictures/budget_picture.hpp"
#include "core/report/pictures/map_picture.hpp"
#include "core/report/pictures/path_picture.hpp"
#include "core/report/pictures/sketch_picture.hpp"
#include "core/report/pictures/step_strip.hpp"
#include "core/report/table.hpp"

namespace pinscope::report {

/// What a reader may leave out of a report.
enum class Section : std::uint8_t { summary, steps, findings, charts, tables, notes };

std::string_view name(Section section);
/// "summary,findings". Throws InputError.
std::set<Section> parse_sections(std::string_view text);

/// What a report says, before it has a format. All of it is plain text, and each format keeps it so.
struct Outline {
    struct Heading {
        std::string text;
        int level = 2;
    };
    struct Paragraph {
        enum class Tone : std::uint8_t { plain, lead, warning, aside, gain, loss, note };
        std::string text;
        Tone tone = Tone::plain;

        [[nodiscard]] bool leads() const {
            return tone == Tone::lead || tone == Tone::gain || tone == Tone::loss;
        }
    };
    struct List {
        std::vector<std::string> items;
        bool is_numbered = false;
    };
    struct Code {
        std::string text;
        bool is_a_fix = false;  ///< So it is there to be copied.
    };
    struct SideBySide {
        struct Side {
            std::string title;
            std::string code;
        };
        std::array<Side, 2> sides;
    };
    using Block = std::variant<Heading, Paragraph, List, Code, SideBySide, Table, Chart, Bars, PathPicture,
                               MapPicture, BudgetPicture, StepStrip, SketchPicture>;
    /// The blocks from one up to the next part's first.
    struct Part {
        std::optional<Section> section;  ///< None for what is never left out, such as what was lost.
        std::size_t first_block = 0;
        bool starts_page = false;
        std::string opens{};  ///< A heading for it and those after it, if any of them is kept.
    };

    std::string title;
    std::vector<Block> blocks{};
    std::vector<Part> parts{{}};
    std::string file_stem = "report";  ///< Of the name that is suggested for it.

    void begin(std::optional<Section> section, bool starts_page = false) {
        parts.push_back({section, blocks.size(), starts_page});
    }
    void begin_appendix() { parts.push_back({Section::tables, blocks.size(), true, "Appendix"}); }
    /// Those that have anything in them.
    [[nodiscard]] std::set<Section> sections() const;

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
    void table(const std::string& caption, Table rows, std::size_t most_rows = std::string::npos,
               std::size_t left_out = 0);
};

/// What the one who exports a report chooses.
struct Tailoring {
    std::string title{};  ///< Empty for its own.
    std::string note{};
    std::optional<std::set<Section>> sections{};  ///< None for all.
};

Outline tailored(const Outline& whole, const Tailoring& wanted = {});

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
