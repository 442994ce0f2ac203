#include "app/gui/recording/exploration.hpp"

#include "core/base/text.hpp"

namespace pinscope::gui {

std::shared_ptr<const Exploration> explore(const format::Document& document, const Progress& progress) {
    auto made = std::make_shared<Exploration>();
    progress(1);
    made->analysed = std::make_shared<analysis::Analysis>(
        analysis::analyse({.recording = document.recording, .files = document.files}));
    progress(1);
    made->timeline = std::make_shared<analysis::Timeline>(
        std::shared_ptr<const analysis::RecordingAnalysis>(made->analysed, &made->recording()));
    progress(1);
    made->whole_run = std::make_shared<analysis::Breakdown>(analysis::break_down(made->recording()));
    made->buffers = analysis::buffers_of(made->recording());
    made->cards = report::cards_of(made->recording());
    return made;
}

Focus focus_on_line(const Exploration& explored, trace::Id<trace::Site> site, Focus::Stacks stacks) {
    Focus focus{Focus::Kind::line, site, std::move(stacks)};
    const auto card =
        std::ranges::find_if(explored.cards, [&](const report::Card& it) { return site && it.site == site; });
    if (card != explored.cards.end()) focus.card = card - explored.cards.begin();
    return focus;
}

Focus focus_on_stack(const Exploration& explored, trace::Id<trace::Stack> stack) {
    Focus focus = focus_on_line(explored, explored.trace().code.site_of(stack), {{stack, 1}});
    if (!focus.site) focus.kind = Focus::Kind::nothing;
    return focus;
}

Focus focus_on_card(const Exploration& explored, std::size_t card) {
    const report::Card& picked = explored.cards.at(card);
    Focus focus{Focus::Kind::line, picked.site, {{picked.stack, 1}}, {}, card};
    const auto& stacks = explored.trace().code.stacks;
    if (const auto any = std::ranges::find(stacks, picked.site, &trace::Stack::site);
        !picked.stack && picked.site && any != stacks.end())
        focus.stacks = {{stacks.id_of(*any), 1}};
    if (picked.held && picked.held->part != analysis::Part::launches) {
        const auto& gaps = *explored.recording().gaps;
        const auto gap = std::ranges::find_if(
            gaps, [&](const auto& it) { return it.site == picked.site && it.range == picked.held->range; });
        if (gap != gaps.end())
            std::tie(focus.kind, focus.gap) =
                std::pair(Focus::Kind::gap, std::make_shared<analysis::GapRow>(*gap));
    }
    return focus;
}

Focus focus_on_buffer(const Exploration& explored, trace::Id<analysis::HostBuffer> buffer) {
    const trace::Trace& trace = explored.trace();
    const analysis::HostBuffer& picked = explored.buffers->all[buffer];
    auto stack =
        picked.block ? trace.stack_of(trace.blocks[picked.block].pinned_by) : trace::Id<trace::Stack>{};
    if (!stack && !picked.copies.empty())
        stack = explored.recording().subject->copies[picked.copies.front()].stack;
    Focus focus = focus_on_stack(explored, stack);
    focus.kind = Focus::Kind::buffer;
    focus.buffer = buffer;
    return focus;
}

Focus focus_on_kernel(const Exploration& explored, const analysis::KernelRow& row) {
    const auto usual = std::ranges::max_element(row.stacks, {}, [](const auto& it) { return it.second; });
    Focus focus = focus_on_line(
        explored,
        usual != row.stacks.end() ? explored.trace().code.site_of(usual->first) : trace::Id<trace::Site>{},
        row.stacks);
    focus.kind = Focus::Kind::kernel;
    focus.kernel = row.name;
    return focus;
}

Focus focus_on_gap(const Exploration& explored, const analysis::GapRow& row) {
    Focus focus = focus_on_line(explored, row.site, {{row.stack, 1}});
    focus.kind = Focus::Kind::gap;
    focus.gap = std::make_shared<analysis::GapRow>(row);
    return focus;
}

Focus focus_on_item(const Exploration& explored, analysis::TimelineItem item) {
    using enum analysis::TimelineItem::Kind;
    const trace::Trace& trace = explored.trace();
    Focus focus = focus_on_stack(explored, explored.timeline->stack_of(item));
    focus.item = item;
    if (explored.buffers && (item.kind == copy || item.kind == launch))
        focus.buffer = explored.buffers->used_by(
            item.kind == copy ? &analysis::HostBuffer::copies : &analysis::HostBuffer::launches, item.row);
    if (item.kind == launch) {
        focus.kind = Focus::Kind::kernel;
        focus.kernel = short_function_name(std::string(trace.text(trace.launches[item.row].name)));
    }
    return focus;
}

Focus focus_on_cause(const Exploration& explored, const analysis::Breakdown& figures, analysis::Part part) {
    using analysis::Part;
    if (part == Part::transfers) {
        const auto row = std::ranges::find_if(
            figures.sites, [](const auto& it) { return trace::crosses_link(it.direction); });
        return row != figures.sites.end() ? focus_on_line(explored, row->site, row->stacks) : Focus();
    }
    if ((part == Part::kernels || part == Part::launches) && figures.kernels && !figures.kernels->empty())
        return focus_on_kernel(
            explored, part == Part::kernels
                          ? figures.kernels->front()
                          : *std::ranges::max_element(*figures.kernels, {}, &analysis::KernelRow::count));
    if (part != Part::host) return {};
    const auto cause = std::ranges::find_if(figures.host, [](const auto& it) { return it.site || it.range; });
    if (cause == figures.host.end()) return {};
    for (const analysis::GapRow& gap :
         figures.gaps ? std::span(*figures.gaps) : std::span<const analysis::GapRow>()) {
        if (gap.site == cause->site && gap.range == cause->range) return focus_on_gap(explored, gap);
    }
    return focus_on_stack(explored, cause->stack);
}

std::string name_of(const Exploration& explored, const Focus& focus) {
    switch (focus.kind) {
        case Focus::Kind::line: return explored.recording().label(focus.site);
        case Focus::Kind::buffer: return "buffer " + std::to_string(focus.buffer.index + 1);
        case Focus::Kind::kernel: return *focus.kernel;
        case Focus::Kind::gap:
            return focus.site ? "gaps at " + explored.recording().label(focus.site) : "gaps";
        default: return {};
    }
}

analysis::TimelineItems items_of(const Exploration& explored, const Focus& focus) {
    switch (focus.kind) {
        case Focus::Kind::line: return analysis::items_at(*explored.timeline, focus.site);
        case Focus::Kind::buffer:
            return analysis::uses_of(*explored.timeline, explored.buffers->all[focus.buffer]);
        case Focus::Kind::kernel: return analysis::launches_named(*explored.timeline, *focus.kernel);
        case Focus::Kind::gap: return analysis::gaps_of(*explored.timeline, *focus.gap);
        default: return {};
    }
}

}  // namespace pinscope::gui
