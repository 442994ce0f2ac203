#include <cmath>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// A healthy link may move a smaller copy at half its rate, if the CPU has just written the source.
constexpr Bytes min_copy_bytes = 16_MiB;
/// A few slow copies may be a neighbour's burst, or the first use of fresh pages.
constexpr std::size_t fewest_slow_copies = 8;
/// Packet headers take the rest.
constexpr double healthy_share = 0.85;

bool is_flat(const trace::Trace& trace, const trace::Copy& copy) {
    return !has_gaps(trace, copy) && shape_with_gaps(trace, copy) == nullptr;
}

/// Marks the copies that shared the link, or the host's memory, with another copy or with a kernel on mapped
/// memory.
std::vector<bool> contested_copies(const trace::Trace& trace) {
    struct Use {
        trace::Span span;
        std::optional<std::size_t> copy;
    };
    std::vector<Use> uses;
    for (std::size_t row = 0; row < trace.copies.size(); ++row) {
        if (trace.copies[row].direction != trace::Direction::d2d && trace.copies[row].bytes > tiny_copy)
            uses.push_back({trace.copies[row].span, row});
    }
    for (const auto& launch : trace.launches) {
        if (trace.was_given_host_memory(launch.origin)) uses.push_back({launch.span, std::nullopt});
    }
    trace::sort_by(uses, [](const Use& use) { return use.span.start; });
    std::vector<bool> contested(trace.copies.size());
    Nanos reached{};
    for (auto use = uses.begin(); use != uses.end(); reached = std::max(reached, use++->span.end)) {
        if (use->copy)
            contested[*use->copy] =
                reached > use->span.start || (use + 1 != uses.end() && (use + 1)->span.start < use->span.end);
    }
    return contested;
}

void find_slow_link(FindingContext& context) {
    const auto& trace = context.trace;
    const CostModel& costs = context.subject.costs;
    if (!costs.is_calibrated()) return context.skip("slow-link", {"lacks-calibration"});

    // A link that runs below its own generation or width slows the calibration too.
    const auto& machine = context.subject.recording.calibration->start.machine;
    const auto ceiling = machine.link && machine.best_link && machine.link != machine.best_link
                             ? machine.best_link->ceiling()
                             : std::nullopt;
    const auto healthy_time = [&](const trace::Copy& copy) {
        const Nanos calibrated = costs.on_the_link(copy.direction, copy.bytes);
        return ceiling ? std::min(calibrated,
                                  Nanos(std::llround(copy.bytes.as_double() / (healthy_share * *ceiling))))
                       : calibrated;
    };
    if (!ceiling && !trace.fingerprints.empty()) context.skip("slow-link", {"hashing-slows-copies"});
    const auto contested = contested_copies(trace);
    CopyGroup slow;
    for (const auto direction : {trace::Direction::h2d, trace::Direction::d2h}) {
        auto rows = context.open_copies([&](const trace::Copy& copy, const CopyFacts& facts) {
            return copy.direction == direction && copy.host_kind == trace::HostKind::pinned &&
                   copy.bytes >= min_copy_bytes && is_flat(trace, copy) && (ceiling || !facts.was_hashed) &&
                   !contested[static_cast<std::size_t>(&copy - trace.copies.data())];
        });
        const std::size_t fast = std::erase_if(rows, [&](std::uint32_t row) {
            const trace::Copy& copy = trace.copies[row];
            const auto rate = gb_per_s(copy.bytes, copy.span.duration());
            return !rate ||
                   2 * *rate >= ceiling.value_or(gb_per_s(copy.bytes, healthy_time(copy)).value_or(0));
        });
        // A link is slow for all that crosses it in one direction.
        if (rows.size() >= fewest_slow_copies && rows.size() >= 4 * fast)
            slow.rows.insert(slow.rows.end(), rows.begin(), rows.end());
    }
    if (slow.rows.empty()) return;
    std::ranges::sort(slow.rows);
    slow.site = std::ranges::max(context.by_site(slow.rows), {}, [](const CopyGroup& group) {
                    return group.rows.size();
                }).site;

    const GroupSums sum = context.sums(slow);
    Candidate candidate = context.candidate("slow-link", std::move(slow));
    Nanos if_healthy{};
    for (const std::uint32_t row : candidate.copies.rows) {
        if_healthy += healthy_time(trace.copies[row]);
        candidate.edits.copies.push_back({.copy = row,
                                          .device_time = healthy_time(trace.copies[row]),
                                          .call_time = costs.pinned_copy(trace.copies[row].direction, 1_B),
                                          .blocks = context.subject.copies[row].is_blocking});
    }
    Finding& finding = candidate.finding;
    const Fact copies{"copies", sum.copies};
    const Fact rate{"rate", Rate{sum.bytes, sum.device_time}};
    if (ceiling) {
        finding.summary = {"slower-than-the-link", {copies, rate, {"link", machine.best_link->label()}}};
        finding.evidence = {{"link-degraded", {{"link", machine.link->label()}}}};
    } else {
        finding.summary = {"slower-than-calibrated", {copies, rate}};
        finding.evidence = {{"calibration-reached", {{"rate", Rate{sum.bytes, if_healthy}}}}};
    }
    if (machine.numa_node)
        finding.fix_detail = {"gpus-numa-node", {{"node", static_cast<std::uint64_t>(*machine.numa_node)}}};
    context.estimate_savings({std::move(candidate)});
}

}  // namespace

Descriptor slow_link() {
    return {.name = "slow-link",
            .stage = Stage::mend_link,
            .find = find_slow_link,
            .needs = {Capability::kernels, need::undisturbed_times},
            .needs_to_be_sure = {need::host_kinds},
            .lesson = "when-mapped-wins"};
}

}  // namespace pinscope::analysis::check
