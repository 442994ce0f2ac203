#include <fmt/format.h>

#include <utility>

#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {
namespace {

class Sheet {
public:
    /// Written only if something of its section follows.
    void begin_section(std::string heading) { heading_ = std::move(heading); }

    void write(const std::string& text, bool is_bold) {
        if (!heading_.empty()) write(std::exchange(heading_, {}), true);
        const std::string lines = paragraph(text);
        for (const auto line : split(trim(lines), '\n')) {
            page_.size.height += 20;
            page_.write({{8, page_.size.height - 8},
                         std::string(line),
                         page_room.width - 16,
                         Scene::Anchor::start,
                         Scene::type_size,
                         is_bold});
        }
    }

    /// As a group, since not every reader takes one picture inside another.
    void place(const std::string& title, const std::string& svg, Scene::Size size) {
        write(title, true);
        const auto inside = svg.find('>') + 1;
        pictures_ += fmt::format(R"svg(<g transform="translate(0 {:.0f})" font-size="12">{}</g>)svg",
                                 page_.size.height, svg.substr(inside, svg.rfind('<') - inside));
        page_.size = {std::max(page_.size.width, size.width), page_.size.height + size.height + 12};
    }

    [[nodiscard]] std::string finish(const std::string& title) {
        page_.spoken = title;
        std::string svg = as_svg(page_);
        return svg.insert(svg.rfind('<'), pictures_) + '\n';
    }

private:
    Scene page_{.size = {page_room.width, 4}};
    std::string pictures_;
    std::string heading_;
};

/// Such a paragraph says where the figures come from.
bool is_never_left_out(const Outline& outline, const Outline::Paragraph& paragraph) {
    const auto block = std::ranges::find(outline.blocks, &paragraph,
                                         [](const auto& it) { return std::get_if<Outline::Paragraph>(&it); });
    const auto at = static_cast<std::size_t>(block - outline.blocks.begin());
    const auto part = std::prev(std::ranges::upper_bound(outline.parts, at, {}, &Outline::Part::first_block));
    // A lesson is all one part.
    return at == 0 || (!part->section && !outline.sections().empty());
}

}  // namespace

std::string as_svg(const Outline& outline) {
    Sheet sheet;
    sheet.write(outline.title, true);
    const auto add = Overloaded{
        [&](const Outline::Heading& heading) { sheet.begin_section(heading.text); },
        [&](const Outline::Paragraph& it) {
            if (it.leads() || it.tone == Tone::warning || it.tone == Tone::note ||
                is_never_left_out(outline, it))
                sheet.write(it.text, false);
        },
        [&](const Chart& chart) { sheet.place(chart.title, as_svg(chart), {page_room.width, chart_height}); },
        [&](const auto& block) {
            if constexpr (requires { scene_of(block, page_room); }) {
                const Scene scene = scene_of(block, page_room);
                sheet.place(block.title, as_svg(scene), scene.size);
            }
        }};
    for (const auto& block : outline.blocks) std::visit(add, block);
    return sheet.finish(outline.title);
}

}  // namespace pinscope::report
