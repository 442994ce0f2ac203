#include <set>
#include <utility>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

struct Pinning {
    Nanos cost{};
    std::string words;
    trace::Id<trace::Site> unused_block_site{};
};

/// What the fix has to pin, and what that costs.
Pinning pinning_for(const Inquiry& inquiry, const CopyGroup& group, const GroupSums& sum,
                    std::vector<trace::Id<trace::HostBlock>>& idle) {
    const auto& trace = inquiry.trace;
    const auto& costs = inquiry.subject.costs;
    AddressRanges touched;
    std::set<trace::Id<trace::Process>> processes;
    std::size_t after_a_launch = 0;
    Nanos last_end = Nanos::max();
    for (const std::uint32_t row : group.rows) {
        const CopyFacts& facts = inquiry.subject.copies[row];
        if (facts.host_address != 0)
            touched.add(facts.host_address, facts.host_address + trace.copies[row].bytes.count);
        processes.insert(facts.process);
        if (inquiry.subject.work[facts.process.index].launched_in(
                {std::exchange(last_end, facts.held.end), facts.held.start}))
            ++after_a_launch;
    }
    const Bytes distinct = touched.count() > 0 ? touched.total() : sum.bytes;
    const bool is_loop = sum.count >= 4 && after_a_launch + 1 >= 3;
    const bool walks_one_array = touched.count() == 1 && distinct > sum.largest * 3;

    const auto spare = std::ranges::find_if(idle, [&](auto block) {
        return trace.blocks[block].bytes >= sum.largest && processes.contains(trace.blocks[block].process);
    });
    if (spare != idle.end()) {
        const auto site = inquiry.subject.site_of(*spare);
        idle.erase(spare);
        return {.words = fmt::format(
                    "{} pinned a block that is large enough and never used, so pinning costs nothing more.",
                    inquiry.label(site)),
                .unused_block_site = site};
    }
    if (is_loop && walks_one_array) {
        return {
            .cost = costs.registering(distinct),
            .words = fmt::format("They are slices of one array, and registering its {} in place costs {}.",
                                 format_bytes(distinct), format_duration(costs.registering(distinct)))};
    }
    // A loop can fill one buffer again and again; data that is all there at once needs a place for all of it.
    const Bytes needed = is_loop ? std::min(distinct, sum.largest * processes.size()) : distinct;
    return {
        .cost = costs.allocating(needed),
        .words = fmt::format("Pinning {} once, and freeing it, costs {}.", format_bytes(needed),
                             format_duration(costs.allocating(needed))),
    };
}

/// Says so if the time went on touching pages for the first time.
std::optional<std::string> untouched_pages(const Inquiry& inquiry, const CopyGroup& group) {
    std::uint64_t faults = 0;
    Bytes bytes;
    Nanos taken{};
    Nanos expected{};
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = inquiry.trace.copies[row];
        if (copy.direction != trace::Direction::d2h || !copy.request) continue;
        faults += inquiry.trace.requests[copy.request].page_faults;
        bytes += copy.bytes;
        taken += inquiry.subject.copies[row].split.total() - inquiry.subject.copies[row].split.waiting;
        expected += inquiry.subject.costs.pageable_copy(copy.direction, copy.bytes);
    }
    constexpr Bytes huge_page = 2_MiB;
    if (faults == 0 || faults < bytes.count / huge_page.count / 2 || taken < expected * 3 / 2)
        return std::nullopt;
    return fmt::format(
        "Untouched pages are much of the cost: the downloads took {} page faults and {}, against about {} "
        "into memory that was used before. "
        "Reusing one destination avoids that even without pinning.",
        faults, format_duration(taken), format_duration(expected));
}

std::string describe_rate(Bytes bytes, Nanos taken, Nanos if_pinned) {
    return fmt::format("{} took {}: {} GB/s. Pinned, that would be about {}.", format_bytes(bytes),
                       format_duration(taken), format_number(gb_per_s(bytes, taken).value_or(0)),
                       format_duration(if_pinned));
}

/// With no call there is nothing to replay. But a pageable copy holds its caller while it runs, so its own
/// time bounds the saving.
void pageable_copies_without_calls(Inquiry& inquiry) {
    const auto& costs = inquiry.subject.costs;
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && !copy.call && copy.bytes > tiny_copy;
    };
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_pageable))) {
        const GroupSums sum = inquiry.sums(group);
        Nanos if_pinned{};
        for (const std::uint32_t row : group.rows)
            if_pinned +=
                costs.pinned_copy(inquiry.trace.copies[row].direction, inquiry.trace.copies[row].bytes);
        Candidate candidate = inquiry.candidate("pageable-transfer", std::move(group));
        candidate.finding.summary =
            fmt::format("{} moved {} through pageable memory.", sum.noun, format_bytes(sum.bytes));
        candidate.finding.evidence = {
            describe_rate(sum.bytes, sum.device_time, if_pinned),
            fmt::format(
                "The trace has no calls for them, as when a library uses the driver API. So the saving is an "
                "upper bound: it assumes that the program waited, and that one pinned buffer of {} serves "
                "all.",
                format_bytes(sum.largest))};
        inquiry.report_if_it_matters(std::move(candidate),
                                     sum.device_time - if_pinned - costs.allocating(sum.largest));
    }
}

}  // namespace

void pageable_copies(Inquiry& inquiry) {
    const auto& trace = inquiry.trace;
    const auto& costs = inquiry.subject.costs;
    std::vector<trace::Id<trace::HostBlock>> idle;
    const bool knows_use = why_use_is_unknown(inquiry.subject.recording).empty();
    for (const auto& block : trace.blocks) {
        if (knows_use && is_sizeable_and_unused(inquiry, trace.blocks.id_of(block)))
            idle.push_back(trace.blocks.id_of(block));
    }

    std::vector<Candidate> candidates;
    const auto is_pageable = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pageable && copy.call && copy.bytes > 16_KiB;
    };
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_pageable))) {
        const GroupSums sum = inquiry.sums(group);
        if (sum.held.total() < 1ms) continue;
        const auto blocking = std::ranges::count_if(
            group.rows, [&](std::uint32_t row) { return inquiry.subject.copies[row].is_blocking; });
        const bool is_meant_async = 2 * static_cast<std::uint64_t>(blocking) < sum.count;
        const Pinning pinning = pinning_for(inquiry, group, sum, idle);
        Candidate& candidate = candidates.emplace_back(
            inquiry.candidate(is_meant_async ? "async-but-pageable" : "pageable-transfer", std::move(group)));
        Nanos if_pinned{};
        for (const std::uint32_t row : candidate.copies.rows) {
            const trace::Copy& copy = trace.copies[row];
            if_pinned += costs.pinned_copy(copy.direction, copy.bytes);
            candidate.edits.copies.push_back({.copy = row,
                                              .device_time = costs.on_the_link(copy.direction, copy.bytes),
                                              .call_time = costs.pinned_copy(copy.direction, 1_B) / 2,
                                              .blocks = inquiry.subject.copies[row].is_blocking});
        }
        candidate.cost = pinning.cost;

        const Nanos own = sum.held.total() - sum.held.waiting;
        Finding& finding = candidate.finding;
        finding.summary =
            is_meant_async
                ? fmt::format("{} meant to be asynchronous used pageable memory, and so held the CPU for {}.",
                              sum.noun, format_duration(sum.held.total()))
                : fmt::format("{} moved {} through pageable memory.", sum.noun, format_bytes(sum.bytes));
        finding.evidence = {describe_rate(sum.bytes, own, if_pinned), pinning.words};
        if (!trace.times_copies) {
            finding.evidence.front() = fmt::format(
                "They held the CPU for {}, waiting included. By the usual speed of such copies, {} of that "
                "is their own, and pinned it would be about {}.",
                format_duration(sum.held.total()), format_duration(own), format_duration(if_pinned));
            inquiry.report_if_it_matters(std::move(candidate), own - if_pinned - pinning.cost);
            candidates.pop_back();
            continue;
        }
        if (auto pages = untouched_pages(inquiry, candidate.copies))
            finding.evidence.push_back(std::move(*pages));
        if (pinning.unused_block_site)
            finding.related_sites = {finding.allocation_site = pinning.unused_block_site};
        candidate.if_too_dear = fmt::format(
            "Leave this memory pageable: pinning would gain at most {} over {}, which after its cost is too "
            "small a part of the run. {}",
            format_duration(std::max(own - if_pinned, 0ns)), sum.noun, pinning.words);
    }
    inquiry.weigh(std::move(candidates));
    pageable_copies_without_calls(inquiry);
}

}  // namespace pinscope::analysis::check
