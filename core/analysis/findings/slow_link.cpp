#include <cmath>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

constexpr Bytes least_telling = 16_MiB;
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
    const auto& calibration = inquiry.subject.recording.calibration;
    const auto link = calibration ? calibration->start.machine.best_link : std::nullopt;
    const auto ceiling = link ? link->ceiling() : std::nullopt;
    if (!ceiling)
        return inquiry.skip({"slow-link"},
                            "the link's rate is not known: use `pinscope record` with its calibration");

    const auto contested = contested_copies(trace);
    const auto telling = inquiry.open_copies([&](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        const bool has_gaps = copy.request && trace.requests[copy.request].reach != copy.bytes;
        return copy.host_kind == trace::HostKind::pinned && copy.bytes >= least_telling && !has_gaps &&
               !contested[static_cast<std::size_t>(&copy - trace.copies.data())];
    });
    CopyGroup slow;
    std::ranges::copy_if(telling, std::back_inserter(slow.rows), [&](std::uint32_t row) {
        return gb_per_s(trace.copies[row].bytes, trace.copies[row].span.duration()).value_or(*ceiling) <
               *ceiling / 2;
    });
    // A link is slow for all that crosses it in one direction; a few slow copies are something else.
    if (slow.rows.empty() || 3 * slow.rows.size() < telling.size()) return;
    slow.site = std::ranges::max(inquiry.by_site(slow.rows), {}, [](const CopyGroup& group) {
                    return group.rows.size();
                }).site;

    const GroupSums sum = inquiry.sums(slow);
    Candidate candidate = inquiry.candidate("slow-link", std::move(slow));
    for (const std::uint32_t row : candidate.copies.rows) {
        const Nanos healthy(std::llround(trace.copies[row].bytes.as_double() / (healthy_share * *ceiling)));
        candidate.edits.copies.push_back(
            {.copy = row,
             .device_time = healthy,
             .call_time = inquiry.subject.costs.pinned_copy(trace.copies[row].direction, 1_B),
             .blocks = inquiry.subject.copies[row].is_blocking});
    }
    const auto& machine = calibration->start.machine;
    candidate.finding.summary = fmt::format(
        "{} of pinned memory ran at {} GB/s with the link to themselves, under half of what {} carries.",
        sum.noun, format_number(gb_per_s(sum.bytes, sum.device_time).value_or(0)), link->label());
    candidate.finding.evidence = {
        machine.link && machine.link != link
            ? fmt::format("The link is degraded: under load it ran at {}.", machine.link->label())
            : fmt::format("The calibration, on the cores nearest the GPU, reached {} GB/s. If that is "
                          "higher, suspect the far NUMA node or a busy neighbour.",
                          format_number(gb_per_s(64_MiB, inquiry.subject.costs.pinned_copy(
                                                             trace::Direction::h2d, 64_MiB))
                                            .value_or(0)))};
    if (machine.numa_node)
        candidate.finding.fix_detail = fmt::format("The GPU is on NUMA node {}.", *machine.numa_node);
    inquiry.weigh({std::move(candidate)});
}

}  // namespace pinscope::analysis::check
