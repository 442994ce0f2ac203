#include "core/analysis/site_table.hpp"

#include <fmt/format.h>

#include "core/analysis/address_ranges.hpp"
#include "core/analysis/chunk_comparer.hpp"

namespace pinscope::analysis {
namespace {

using trace::Id;

class SiteRows {
public:
    SiteRow& row_for(const SiteRow& fresh) {
        const auto key = std::tuple(fresh.site, fresh.direction, fresh.host_kind, fresh.flavour,
                                    fresh.buffer_site, fresh.route);
        return rows_.try_emplace(key, fresh).first->second;
    }

    std::vector<SiteRow> costliest_first() && {
        // A row is large, so each moves once.
        using Cost = std::pair<Nanos, SiteRow*>;
        std::vector<Cost> costs;
        costs.reserve(rows_.size());
        for (auto& [key, row] : rows_) {
            const Nanos held = row.held ? row.held->total() - row.held->waiting : Nanos::zero();
            costs.emplace_back(std::max(row.device_time, held), &row);
        }
        std::ranges::stable_sort(costs, std::greater(), &Cost::first);
        std::vector<SiteRow> all;
        all.reserve(costs.size());
        for (const auto& [cost, row] : costs) all.push_back(std::move(*row));
        return all;
    }

private:
    std::map<std::tuple<Id<trace::Site>, trace::Direction, trace::HostKind, trace::Flavour, Id<trace::Site>,
                        std::optional<trace::PointerRoute>>,
             SiteRow>
        rows_;
};

void note_shape(const trace::Trace& trace, const trace::Copy& copy, SiteRow& row) {
    const auto shape = copy.request ? trace.requests[copy.request].shape : Id<trace::CopyShape>{};
    const auto size = [&](Id<trace::CopyShape> id) {
        return trace.shapes[id].width.count * trace.shapes[id].height * trace.shapes[id].depth;
    };
    if (shape && (!row.shape || size(shape) > size(row.shape))) row.shape = shape;
}

using Changes = std::vector<std::pair<Nanos, std::int64_t>>;

std::vector<std::pair<Nanos, Bytes>> running_total(Changes changes) {
    std::ranges::sort(changes);
    std::vector<std::pair<Nanos, Bytes>> totals;
    totals.reserve(changes.size());
    std::int64_t total = 0;
    for (const auto& [time, change] : changes) {
        total += change;
        totals.emplace_back(time, Bytes{static_cast<std::uint64_t>(std::max<std::int64_t>(total, 0))});
    }
    return totals;
}

std::vector<std::pair<Nanos, Bytes>> locked_over_time(const Subject& subject, const auto& blocks) {
    const auto& trace = subject.trace();
    Changes changes;
    for (const auto id : blocks) {
        const trace::HostBlock& block = trace.blocks[id];
        const auto bytes = static_cast<std::int64_t>(block.bytes.count);
        changes.emplace_back(block.pinned_by ? trace.calls[block.pinned_by].span.end : subject.extent.start,
                             bytes);
        if (block.released_by) changes.emplace_back(trace.calls[block.released_by].span.end, -bytes);
    }
    return running_total(std::move(changes));
}

Bytes peak_of(const std::vector<std::pair<Nanos, Bytes>>& totals) {
    return totals.empty() ? 0_B : std::ranges::max(totals, {}, &std::pair<Nanos, Bytes>::second).second;
}

std::vector<Bytes> used_bytes(const trace::Trace& trace) {
    std::vector<AddressRanges> touched(trace.blocks.size());
    for (const auto& request : trace.requests) {
        if (!request.block) continue;
        const trace::HostBlock& block = trace.blocks[request.block];
        const trace::Address block_end = block.address + block.bytes.count;
        for (const trace::Address end : {request.source, request.destination}) {
            touched[request.block.index].add(std::max(end, block.address),
                                             std::min(end + request.reach.count, block_end));
        }
    }
    std::vector<Bytes> used;
    used.reserve(touched.size());
    for (const auto& ranges : touched) used.push_back(ranges.total());
    for (const auto& pointer : trace.host_pointers) {
        if (pointer.block) used[pointer.block.index] = trace.blocks[pointer.block].bytes;
    }
    return used;
}

}  // namespace

std::string SiteRow::memory_label() const {
    if (route) return fmt::format("mapped ({})", trace::name(*route));
    if (flavour == trace::Flavour::mapped) return "pinned (mappable)";
    return std::string(host_kind == trace::HostKind::none ? "device" : trace::name(flavour));
}

std::vector<SiteRow> site_table(const Subject& subject, std::span<const Staging> hidden,
                                std::optional<trace::Span> within) {
    const auto& trace = subject.trace();
    SiteRows rows;
    ChunkComparer chunks(trace);
    for (const auto& copy : trace::starting_in(trace.copies, within)) {
        const auto at = static_cast<std::uint32_t>(&copy - trace.copies.data());
        const CopyFacts& facts = subject.copies[at];
        SiteRow& row = rows.row_for({.site = facts.site,
                                     .direction = copy.direction,
                                     .host_kind = copy.host_kind,
                                     .flavour = facts.flavour,
                                     .buffer_site = subject.site_of(facts.block),
                                     .bytes = 0_B});
        ++row.count;
        row.bytes = row.bytes && copy.is_sized ? std::optional(*row.bytes + copy.bytes) : std::nullopt;
        row.device_time += copy.span.duration();
        const Nanos staged = staging_time(hidden, at);
        row.hidden_staging += staged;
        row.own_time += staged + std::max(copy.span.duration(), facts.split.total() - facts.split.waiting);
        if (copy.call) {
            (row.held = row.held.value_or(TimeSplit{})).value() += facts.split;
            row.held->staging += staged;
        }
        if (facts.stack) ++row.stacks[facts.stack];
        row.is_inferred = row.is_inferred || trace.code.is_inferred(facts.stack);
        note_shape(trace, copy, row);
        if (const auto share = chunks.unchanged_share(copy, facts)) {
            ++row.compared;
            row.unchanged_shares += *share;
        }
    }
    for (const auto& launch : trace::starting_in(trace.launches, within)) {
        for (const auto& pointer : trace.pointers_of(launch)) {
            SiteRow& row = rows.row_for(
                {.site = trace.site_of(launch.origin),
                 .host_kind = trace::HostKind::mapped,
                 .flavour = pointer.block ? trace.blocks[pointer.block].flavour : trace::Flavour::unknown,
                 .buffer_site = subject.site_of(pointer.block),
                 .route = pointer.route});
            ++row.count;
            row.device_time += launch.span.duration();
            if (const auto stack = trace.stack_of(launch.origin)) ++row.stacks[stack];
        }
    }
    return std::move(rows).costliest_first();
}

Ledger ledger_of(const Subject& subject) {
    const auto& trace = subject.trace();
    Ledger ledger{.used = used_bytes(trace)};
    std::map<std::pair<Id<trace::Site>, trace::Flavour>, LedgerRow> rows;
    std::vector<Id<trace::HostBlock>> all;
    for (const auto& block : trace.blocks) {
        const auto id = all.emplace_back(trace.blocks.id_of(block));
        const LedgerRow fresh{
            .site = subject.site_of(id), .stack = trace.stack_of(block.pinned_by), .flavour = block.flavour};
        LedgerRow& row = rows.try_emplace({fresh.site, fresh.flavour}, fresh).first->second;
        row.blocks.push_back(id);
        row.bytes += block.bytes;
        row.used += ledger.used[id.index];
        for (const auto call : {block.pinned_by, block.released_by}) {
            // The end of a context frees blocks too, among much else.
            if (call && trace.calls[call].kind != trace::CallKind::load)
                row.pinning_time += trace.calls[call].span.duration();
        }
    }
    for (auto& [key, row] : rows) {
        row.peak = peak_of(locked_over_time(subject, row.blocks));
        ledger.rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(ledger.rows, std::greater(), &LedgerRow::peak);
    ledger.over_time = locked_over_time(subject, all);
    ledger.peak = peak_of(ledger.over_time);
    return ledger;
}

}  // namespace pinscope::analysis
