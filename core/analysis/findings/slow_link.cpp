#include <cmath>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

constexpr Bytes least_telling = 16_MiB;
/// A few slow copies may be a neighbour's burst, or the first use of fresh pages.
constexpr std::size_t fewest_telling = 8;
/// Packet headers take the rest.
constexpr double healthy_share = 0.85;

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

}  // namespace

void slow_link(Inquiry& inquiry) {
    const auto& trace = inquiry.trace;
    const CostModel& costs = inquiry.subject.costs;
    if (!costs.is_calibrated())
        return inquiry.skip({"slow-link"},
                            "the link's rate is not known: use `pinscope record` with its calibration");

    // A link that runs below its own generation or width slows the calibration too.
    const auto& machine = inquiry.subject.recording.calibration->start.machine;
    const auto ceiling = machine.link && machine.best_link && machine.link != machine.best_link
                             ? machine.best_link->ceiling()
                             : std::nullopt;
    const auto healthy_time = [&](const trace::Copy& copy) {
        const Nanos calibrated = costs.on_the_link(copy.direction, copy.bytes);
        return ceiling ? std::min(calibrated,
                                  Nanos(std::llround(copy.bytes.as_double() / (healthy_share * *ceiling))))
                       : calibrated;
    };
    if (!ceiling && !trace.fingerprints.empty())
        inquiry.skip({"slow-link"}, "hashing a buffer slows its copies: record without --deep");
    const auto contested = contested_copies(trace);
    CopyGroup slow;
    for (const auto direction : {trace::Direction::h2d, trace::Direction::d2h}) {
        auto rows = inquiry.open_copies([&](const trace::Copy& copy, const CopyFacts& facts) {
            return copy.direction == direction && copy.host_kind == trace::HostKind::pinned &&
                   copy.bytes >= least_telling && !has_gaps(trace, copy) && (ceiling || !facts.was_hashed) &&
                   !contested[static_cast<std::size_t>(&copy - trace.copies.data())];
        });
        const std::size_t fast = std::erase_if(rows, [&](std::uint32_t row) {
            const trace::Copy& copy = trace.copies[row];
            const auto rate = gb_per_s(copy.bytes, copy.span.duration());
            return !rate ||
                   2 * *rate >= ceiling.value_or(gb_per_s(copy.bytes, healthy_time(copy)).value_or(0));
        });
        // A link is slow for all that crosses it in one direction.
        if (rows.size() >= fewest_telling && rows.size() >= 4 * fast)
            slow.rows.insert(slow.rows.end(), rows.begin(), rows.end());
    }
    if (slow.rows.empty()) return;
    std::ranges::sort(slow.rows);
    slow.site = std::ranges::max(inquiry.by_site(slow.rows), {}, [](const CopyGroup& group) {
                    return group.rows.size();
                }).site;

    const GroupSums sum = inquiry.sums(slow);
    Candidate candidate = inquiry.candidate("slow-link", std::move(slow));
    Nanos if_healthy{};
    for (const std::uint32_t row : candidate.copies.rows) {
        if_healthy += healthy_time(trace.copies[row]);
        candidate.edits.copies.push_back({.copy = row,
                                          .device_time = healthy_time(trace.copies[row]),
                                          .call_time = costs.pinned_copy(trace.copies[row].direction, 1_B),
                                          .blocks = inquiry.subject.copies[row].is_blocking});
    }
    candidate.finding.summary =
        fmt::format("{} of pinned memory ran at {} GB/s with the link to themselves, under half of what {}.",
                    sum.noun, format_number(gb_per_s(sum.bytes, sum.device_time).value_or(0)),
                    ceiling ? machine.best_link->label() + " carries" : "this machine reaches");
    candidate.finding.evidence = {
        ceiling ? fmt::format("The link is degraded: under load it ran at {}.", machine.link->label())
                : fmt::format("The calibration, on the cores nearest the GPU, reached {} GB/s. Suspect the "
                              "far NUMA node or a busy neighbour.",
                              format_number(gb_per_s(sum.bytes, if_healthy).value_or(0)))};
    if (machine.numa_node)
        candidate.finding.fix_detail = fmt::format("The GPU is on NUMA node {}.", *machine.numa_node);
    inquiry.weigh({std::move(candidate)});
}

}  // namespace pinscope::analysis::check
