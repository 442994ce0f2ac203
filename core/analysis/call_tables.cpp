#include "core/analysis/call_tables.hpp"

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::Id;

template <class Key, class Row>
std::vector<Row> by_falling_time(std::map<Key, Row> rows) {
    std::vector<Row> all;
    all.reserve(rows.size());
    for (auto& [key, row] : rows) all.push_back(std::move(row));
    std::ranges::stable_sort(all, std::greater(), &Row::time);
    return all;
}

bool is_wait(const trace::Call& call) {
    return (call.kind == trace::CallKind::wait || call.kind == trace::CallKind::poll) && !call.error;
}

/// By call. Only some waits have a stack, so one that follows a copy at once gets the line of the others that
/// followed the same stack, and failing that the copy's.
std::vector<Id<trace::Site>> sites_of_waits_after_copies(const Subject& subject) {
    const auto& trace = subject.trace();
    std::map<Id<trace::Stack>, Id<trace::Site>> seen_after;
    for (const CopyFacts& facts : subject.copies) {
        if (const auto site = trace.site_of(facts.wait); site && facts.stack) seen_after[facts.stack] = site;
    }
    std::vector<Id<trace::Site>> sites(trace.calls.size());
    for (const CopyFacts& facts : subject.copies) {
        if (!facts.wait) continue;
        const auto seen = seen_after.find(facts.stack);
        sites[facts.wait.index] = seen != seen_after.end() ? seen->second : facts.site;
    }
    return sites;
}

}  // namespace

Id<trace::Stack> stack_of(const trace::Trace& trace, const trace::Launch& launch) {
    return trace.stack_of(trace.site_of(launch.origin) || !launch.call ? launch.origin : launch.call);
}

std::vector<KernelRow> kernels_by_name(const trace::Trace& trace, std::optional<trace::Span> within) {
    std::map<std::string, KernelRow> rows;
    std::vector<KernelRow*> row_of_text(trace.texts.size() + 1);
    for (const trace::Launch& launch : trace::starting_in(trace.launches, within)) {
        KernelRow*& row = row_of_text[launch.name ? launch.name.index : trace.texts.size()];
        if (row == nullptr) {
            const std::string name = short_function_name(std::string(trace.text(launch.name)));
            row = &rows.try_emplace(name, KernelRow{name}).first->second;
        }
        ++row->count;
        row->time += launch.span.duration();
        row->longest = std::max(row->longest, launch.span.duration());
        const auto stack = stack_of(trace, launch);
        if (stack) ++row->stacks[stack];
        if (const auto site = trace.code.site_of(stack)) ++row->sites[site];
    }
    return by_falling_time(std::move(rows));
}

std::vector<Awaited> awaited_work(const trace::Trace& trace, const DependencyGraph& graph) {
    std::vector<Awaited> all;
    for (TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
        const Edge* edge = graph[id].kind == Task::Kind::resume ? &graph.edges_into(id).back() : nullptr;
        if (edge == nullptr || edge->kind != Edge::Kind::awaited) continue;
        const Task& last = graph[graph.last_of(edge->from)];
        if (last.is_device_work() && last.span.end > trace.calls[graph[id].call].span.start)
            all.push_back({graph[id].call, last.kind, last.row});
    }
    trace::sort_by(all, &Awaited::call);
    return all;
}

Ordering ordering_of(const Subject& subject, const DependencyGraph& graph, std::span<const Awaited> awaited) {
    const auto& trace = subject.trace();
    const auto sites = sites_of_waits_after_copies(subject);
    std::map<std::pair<Id<trace::Site>, std::string_view>, WaitRow> rows;
    const auto row_of = [&](Id<trace::Call> wait) -> WaitRow& {
        const WaitRow fresh{trace.site_of(wait) ? trace.site_of(wait) : sites[wait.index],
                            trace.text(trace.calls[wait].name)};
        return rows.try_emplace({fresh.site, fresh.call}, fresh).first->second;
    };

    for (const trace::Call& call : trace.calls) {
        if (!is_wait(call)) continue;
        WaitRow& row = row_of(trace.calls.id_of(call));
        ++row.count;
        row.time += call.span.duration();
        if (trace.site_of(trace.calls.id_of(call))) row.was_seen_there = true;
    }

    Ordering ordering;
    ordering.by_events =
        static_cast<std::uint64_t>(std::ranges::count(graph.edges, Edge::Kind::event, &Edge::kind));
    ordering.by_default_stream =
        static_cast<std::uint64_t>(std::ranges::count(graph.edges, Edge::Kind::default_stream, &Edge::kind));
    for (const auto& [wait, kind, row] : awaited) {
        if (is_wait(trace.calls[wait]))
            ++(kind == Task::Kind::copy ? row_of(wait).for_copies : row_of(wait).for_kernels);
    }
    ordering.waits = by_falling_time(std::move(rows));
    return ordering;
}

std::vector<DeviceMemoryRow> device_memory_by_site(const trace::Trace& trace) {
    std::map<std::pair<Id<trace::Site>, Id<trace::Site>>, DeviceMemoryRow> rows;
    for (const trace::DeviceBlock& block : trace.device_blocks) {
        if (!block.allocated_by) continue;
        const DeviceMemoryRow fresh{trace.site_of(block.allocated_by), trace.site_of(block.freed_by)};
        DeviceMemoryRow& row = rows.try_emplace({fresh.site, fresh.freed_at}, fresh).first->second;
        ++row.count;
        row.bytes += block.bytes;
        row.time += trace.calls[block.allocated_by].span.duration();
        if (!block.freed_by) continue;
        ++row.freed;
        row.time += trace.calls[block.freed_by].span.duration();
    }
    return by_falling_time(std::move(rows));
}

}  // namespace pinscope::analysis
