#include "core/model/trace_part.hpp"

#include <utility>

namespace pinscope::trace {
namespace {

class Coverage {
public:
    Coverage(std::size_t processes, std::vector<Stretch> stretches) : by_process_(processes) {
        sort_by(stretches, [](const Stretch& it) { return it.span.start; });
        for (const auto& [span, process] : stretches) append_merged(by_process_[process.index], span);
    }

    /// Those that hold any of the span, from its start up to and with its end.
    [[nodiscard]] std::span<const Span> meeting(Id<Process> process, Span span) const {
        const auto& spans = by_process_[process.index];
        const auto first = std::ranges::upper_bound(spans, span.start, {}, &Span::end);
        return {first, std::ranges::upper_bound(first, spans.end(), span.end, {}, &Span::start)};
    }
    [[nodiscard]] bool holds(Id<Process> process, Nanos time) const {
        return !meeting(process, {time, time}).empty();
    }

private:
    std::vector<std::vector<Span>> by_process_;
};

/// Copies rows from one table to another when they are first asked for.
template <class Row>
class Kept {
public:
    Kept(const Table<Row>& from, Table<Row>& to) : from_(&from), to_(&to), ids_(from.size()) { to = {}; }

    [[nodiscard]] Id<Row> find(Id<Row> old) const { return old ? ids_[old.index] : old; }
    Id<Row> keep(Id<Row> old) {
        if (old && !ids_[old.index]) ids_[old.index] = to_->add((*from_)[old]);
        return find(old);
    }

private:
    const Table<Row>* from_;
    Table<Row>* to_;
    std::vector<Id<Row>> ids_;
};

class Cutter {
public:
    Cutter(const Trace& whole, std::vector<Stretch> stretches)
        : whole_(&whole),
          part_(whole),
          coverage_(whole.processes.size(), std::move(stretches)),
          calls_(whole.calls, part_.calls),
          blocks_(whole.blocks, part_.blocks),
          requests_(whole.requests, part_.requests) {}

    Trace cut() && {
        for (const Call& call : whole_->calls) {
            if (!call.is_outside && coverage_.holds(whole_->process_of(call), call.span.start))
                calls_.keep(whole_->calls.id_of(call));
        }
        inside_ = part_.calls.size();
        keep_work();
        keep_memory();
        keep_times();
        for (Call& call : std::span(part_.calls.begin(), part_.calls.end()).subspan(inside_))
            call.is_outside = true;
        part_.sort();
        return std::move(part_);
    }

private:
    [[nodiscard]] Id<Call> inside(Id<Call> old) const {
        return calls_.find(old).index < inside_ ? calls_.find(old) : Id<Call>{};
    }

    /// Drops the rows of other calls, and renumbers the rest.
    void keep_by_call(auto& rows) const {
        for (auto& row : rows) row.call = inside(row.call);
        std::erase_if(rows, [](const auto& row) { return !row.call; });
    }

    void keep_work() {
        const auto keep = [&](auto& rows) {
            std::erase_if(rows, [&](const auto& row) {
                return row.call ? !inside(row.call)
                                : !coverage_.holds(whole_->streams[row.stream].process, row.span.start);
            });
            for (auto& row : rows) row.call = inside(row.call);
        };
        keep(part_.copies);
        keep(part_.launches);
        keep(part_.memsets);
        keep_by_call(part_.fingerprints);
        keep_by_call(part_.surveys);
        keep_by_call(part_.early_touches);
        keep_by_call(part_.targets);
        for (CallTarget& target : part_.targets) target.event = inside(target.event);
        // A graph's work has its line and its memory from a call that may have come long before.
        for (Launch& launch : part_.launches) launch.origin = calls_.keep(launch.origin);
        for (const CopyRequest& request : whole_->requests) {
            if (inside(request.call)) requests_.keep(whole_->requests.id_of(request));
        }
        for (Copy& copy : part_.copies) copy.request = requests_.keep(copy.request);
        for (HostPointer& pointer : part_.host_pointers) pointer.call = calls_.find(pointer.call);
        std::erase_if(part_.host_pointers, [](const HostPointer& pointer) { return !pointer.call; });
    }

    void keep_memory() {
        for (const HostBlock& block : whole_->blocks) {
            const Span life{block.pinned_by ? whole_->calls[block.pinned_by].span.start : Nanos::min(),
                            block.released_by ? whole_->calls[block.released_by].span.start : Nanos::max()};
            if (!coverage_.meeting(block.process, life).empty()) blocks_.keep(whole_->blocks.id_of(block));
        }
        for (CopyRequest& request : part_.requests) {
            request.call = calls_.keep(request.call);
            request.block = blocks_.keep(request.block);
        }
        for (HostPointer& pointer : part_.host_pointers) pointer.block = blocks_.keep(pointer.block);
        for (HostBlock& block : part_.blocks) {
            block.pinned_by = calls_.keep(block.pinned_by);
            block.released_by = calls_.keep(block.released_by);
        }
        for (DeviceBlock& block : part_.device_blocks) {
            block.allocated_by = inside(block.allocated_by);
            block.freed_by = inside(block.freed_by);
        }
        std::erase_if(part_.device_blocks,
                      [](const DeviceBlock& block) { return !block.allocated_by && !block.freed_by; });
    }

    void keep_times() {
        const auto keep = [&](auto& rows) {
            std::erase_if(rows, [&](const auto& row) {
                return coverage_
                    .meeting(whole_->threads[row.thread].process, {row.span.start, row.span.end - Nanos(1)})
                    .empty();
            });
        };
        keep(part_.samples);
        keep(part_.pauses);
        std::erase_if(part_.ranges, [&](const Range& range) {
            return !coverage_.holds(whole_->threads[range.thread].process, range.span.start);
        });

        std::vector<Stretch> recorded = std::exchange(part_.stretches, {});
        for (Id<Process> process{0}; whole_->stretches.empty() && process.index < whole_->processes.size();
             ++process.index)
            recorded.push_back({{Nanos::min(), Nanos::max()}, process});
        Span all{Nanos::max(), Nanos::min()};
        for (const auto& [span, process] : recorded) {
            for (const Span it : coverage_.meeting(process, span)) {
                part_.stretches.push_back(
                    {{std::max(it.start, span.start), std::min(it.end, span.end)}, process});
                all = {std::min(all.start, it.start), std::max(all.end, it.end)};
            }
        }
        std::erase_if(part_.link, [&](const LinkSample& sample) {
            return sample.span.end <= all.start || sample.span.start >= all.end;
        });
        for (Process& process : part_.processes) {
            if (process.tracer_time)
                process.tracer_time = std::chrono::duration_cast<Nanos>(
                    *process.tracer_time *
                    (static_cast<double>(inside_) /
                     static_cast<double>(std::max<std::size_t>(whole_->calls.size(), 1))));
        }
    }

    const Trace* whole_;
    Trace part_;
    Coverage coverage_;
    Kept<Call> calls_;
    Kept<HostBlock> blocks_;
    Kept<CopyRequest> requests_;
    std::size_t inside_ = 0;  ///< The calls that began in a stretch come first.
};

}  // namespace

Trace part_of(const Trace& whole, std::vector<Stretch> stretches) {
    return Cutter(whole, std::move(stretches)).cut();
}

}  // namespace pinscope::trace
