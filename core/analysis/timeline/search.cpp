#include "core/analysis/timeline/search.hpp"

#include <charconv>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using Sought = TimelineItem::Kind;

TimelineItems items_where(const Timeline& timeline, std::initializer_list<Sought> kinds, const auto& test,
                          const std::stop_token& stop = {}) {
    TimelineItems found;
    for (const Sought kind : kinds) {
        const std::uint32_t count = timeline.count_of(kind);
        for (TimelineItem item{kind}; item.row < count && !stop.stop_requested(); ++item.row) {
            if (test(item)) found.push_back(item);
        }
    }
    return found;
}

/// A call that gave the GPU work is found as that work.
bool stands_for_its_line(const Timeline& timeline, TimelineItem item) {
    if (item.kind != Sought::call) return true;
    const auto other = timeline.partner(item);
    return !other || timeline.partner(*other) != item;
}

std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view text, int base) {
    if (!text.starts_with(prefix)) return std::nullopt;
    text = trim(text.substr(prefix.size()));
    std::uint64_t number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number, base);
    return problem == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

const HostBuffer* buffer_named(const Buffers& buffers, std::string_view text) {
    const auto number = number_after("buffer", text, 10);
    const auto address = number_after("0x", text, 16);
    const auto found = std::ranges::find_if(buffers.all, [&](const HostBuffer& it) {
        return number == buffers.all.id_of(it).index + 1ULL ||
               (address && *address - it.address < it.bytes.count);
    });
    return found != buffers.all.end() ? &*found : nullptr;
}

/// Which names and stacks hold a text. Each is looked at once, however many items have it.
class TextMatcher {
public:
    TextMatcher(const Timeline& timeline, std::string wanted)
        : timeline_(&timeline), trace_(&timeline.trace()), wanted_(std::move(wanted)) {
        const trace::Code& code = trace_->code;
        for (const std::string& text : trace_->texts)
            texts_.push_back(holds(text) || (text.starts_with("_Z") && holds(short_function_name(text))));
        for (const trace::Site& site : code.sites)
            sites_.push_back(holds(site.label()) || holds(site.function) || holds(code.source_at(site)));
        std::vector<bool> frames;
        for (const trace::Frame& frame : code.frames)
            frames.push_back(frame.is_python() && holds(frame.label()));
        for (const trace::Stack& stack : code.stacks)
            stacks_.push_back(std::ranges::any_of(stack.frames, [&](auto id) { return frames[id.index]; }));
    }

    bool operator()(TimelineItem item) const {
        if (is_named_so(item)) return true;
        const auto stack = timeline_->stack_of(item);
        const auto site = trace_->code.site_of(stack);
        if (item.kind == Sought::host && stack && stacks_[stack.index]) return true;
        return site && sites_[site.index] && stands_for_its_line(*timeline_, item);
    }

private:
    [[nodiscard]] bool holds(std::string_view text) const { return contains(lower(text), wanted_); }

    [[nodiscard]] bool is_named_so(TimelineItem item) const {
        const auto matches = [&](trace::TextId name) { return name && texts_[name.index]; };
        switch (item.kind) {
            case Sought::call: return matches(trace_->calls[{item.row}].name);
            case Sought::range: return matches(trace_->ranges[item.row].name);
            case Sought::launch:
                return matches(trace_->launches[item.row].name) ||
                       (wanted_ == "mapped" && role_of(*trace_, trace_->launches[item.row]) == Role::mapped);
            case Sought::memset: return wanted_ == "memset";
            case Sought::step: {
                const std::string label = timeline_->label(item);
                return wanted_ == label.substr(0, label.find(',')) || label.ends_with(", " + wanted_);
            }
            case Sought::copy: {
                const trace::Copy& copy = trace_->copies[item.row];
                return crosses_link(copy) &&
                       (wanted_ == trace::name(copy.host_kind) ||
                        wanted_ == (copy.direction == trace::Direction::h2d ? "upload" : "download"));
            }
            default: return false;
        }
    }

    const Timeline* timeline_;
    const trace::Trace* trace_;
    std::string wanted_;
    std::vector<bool> texts_;
    std::vector<bool> sites_;
    std::vector<bool> stacks_;  ///< By any of their Python frames.
};

}  // namespace

TimelineItems search(const Timeline& timeline, const Buffers* buffers, std::string_view text,
                     const std::stop_token& stop) {
    const std::string wanted = lower(trim(text));
    if (wanted.empty()) return {};
    if (const HostBuffer* buffer = buffers != nullptr ? buffer_named(*buffers, wanted) : nullptr)
        return uses_of(timeline, *buffer);
    using enum TimelineItem::Kind;
    return items_where(timeline, {launch, copy, memset, call, range, step, host},
                       TextMatcher(timeline, wanted), stop);
}

TimelineItems items_at(const Timeline& timeline, trace::Id<trace::Site> site) {
    using enum TimelineItem::Kind;
    const auto is_there = [&](TimelineItem item) {
        return timeline.trace().code.site_of(timeline.stack_of(item)) == site &&
               stands_for_its_line(timeline, item);
    };
    if (site) return items_where(timeline, {copy, launch, memset, call, host}, is_there);
    // Most calls and kernels have no stack, so "no line" is said of transfers alone.
    return items_where(timeline, {copy}, [&](TimelineItem item) {
        return crosses_link(timeline.trace().copies[item.row]) && is_there(item);
    });
}

TimelineItems launches_named(const Timeline& timeline, std::string_view name) {
    const trace::Trace& trace = timeline.trace();
    std::vector<std::optional<bool>> by_text(trace.texts.size() + 1);
    return items_where(timeline, {Sought::launch}, [&](TimelineItem item) {
        const trace::TextId text = trace.launches[item.row].name;
        auto& known = by_text[text ? text.index : trace.texts.size()];
        if (!known) known = short_function_name(std::string(trace.text(text))) == name;
        return *known;
    });
}

TimelineItems uses_of(const Timeline& timeline, const HostBuffer& buffer) {
    TimelineItems uses;
    for (const std::uint32_t row : buffer.copies) uses.push_back({Sought::copy, row});
    for (const std::uint32_t row : buffer.launches) uses.push_back({Sought::launch, row});
    std::ranges::inplace_merge(uses, uses.begin() + std::ssize(buffer.copies), {},
                               [&](TimelineItem item) { return timeline.span_of(item).start; });
    if (const auto* block = timeline.trace().blocks.find(buffer.block)) {
        if (block->pinned_by) uses.insert(uses.begin(), {Sought::call, block->pinned_by.index});
        if (block->released_by) uses.push_back({Sought::call, block->released_by.index});
    }
    return uses;
}

TimelineItems gaps_of(const Timeline& timeline, const GapRow& row) {
    SpanIndex spans;
    for (const trace::Span gap : row.gaps) spans.add(gap);
    spans.finish_unfolded();
    return items_where(timeline, {Sought::gap},
                       [&](TimelineItem item) { return spans.overlaps(timeline.span_of(item)); });
}

Matches::Matches(const Timeline& timeline, const TimelineItems& found) {
    std::vector<std::pair<trace::Span, TimelineItem>> timed;
    timed.reserve(found.size());
    for (const TimelineItem item : found) timed.emplace_back(timeline.span_of(item), item);
    trace::sort_by(timed, [](const auto& it) { return it.first.start; });
    items_.reserve(timed.size());
    for (const auto& [span, item] : timed) {
        by_row_[timeline.row_of(item)].add(span);
        all_.add(span, static_cast<std::uint32_t>(items_.size()));
        items_.push_back(item);
    }
    for (auto& [row, index] : by_row_) index.finish();
    all_.finish();
}

std::size_t Matches::first_from(Nanos time) const {
    const auto next = all_.after(time - Nanos(1));
    return next ? *next->number : items_.size();
}

}  // namespace pinscope::analysis
