#include <set>

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/pulled_bytes.hpp"

namespace pinscope::analysis::check {
namespace {

/// Kernels move about this share of what the copy engine does.
constexpr double kernels_link_share = 0.92;
/// Under this, reading in place is as good as a copy and a launch.
constexpr double fewest_passes = 1.8;
/// The counters must have seen this share of the kernels' time to speak for all of it.
constexpr double least_measured = 0.25;

// Without counters, a kernel's time is all there is to go by, and it may be computing. These keep that
// inference to where computing is the less likely cause.
constexpr double fewest_inferred_passes = 3;
/// A kernel that is faster than one pass touches only a part, as in a sparse lookup.
constexpr double fewest_passes_in_a_kernel = 0.7;
constexpr double most_passes_in_a_kernel = 64;
/// A kernel that is long once or twice gets only a note.
constexpr std::size_t fewest_inferred_launches = 3;
/// Fewer threads cannot keep the link busy.
constexpr double least_gpu_share = 0.01;

/// A launch that was given sizeable host blocks.
struct MappedLaunch {
    std::uint32_t row = 0;
    trace::Id<trace::HostBlock> largest{};
    Bytes bytes{};  ///< Of all its blocks.
    /// Otherwise it was queued before the last kernel on the same memory had ended, so the host cannot have
    /// changed the data between them.
    bool may_see_new_data = true;
};

std::vector<MappedLaunch> mapped_launches(const FindingContext& context) {
    const auto& trace = context.trace;
    std::vector<MappedLaunch> all;
    std::map<std::set<std::pair<trace::Id<trace::HostBlock>, trace::Address>>, Nanos> last_ends;
    for (std::uint32_t row = 0; row < trace.launches.size() && !trace.host_pointers.empty(); ++row) {
        const trace::Launch& launch = trace.launches[row];
        if (!launch.origin || !launch.call) continue;
        MappedLaunch mapped{.row = row};
        decltype(last_ends)::key_type pointers;
        std::set<trace::Id<trace::HostBlock>> blocks;
        for (const auto& pointer : trace.pointers_of(launch)) {
            if (!pointer.block || trace.blocks[pointer.block].bytes < trace::sizeable_mapping) continue;
            const Bytes bytes = trace.blocks[pointer.block].bytes;
            pointers.emplace(pointer.block, pointer.address);
            if (blocks.insert(pointer.block).second) mapped.bytes += bytes;
            if (!mapped.largest || bytes > trace.blocks[mapped.largest].bytes) mapped.largest = pointer.block;
        }
        // A collective passes ever new data through one buffer.
        if (!mapped.largest || contains(trace.text(launch.name), "nccl")) continue;
        Nanos& last_end = last_ends[pointers];
        mapped.may_see_new_data = trace.calls[launch.call].span.start + clock_error >= last_end;
        last_end = launch.span.end;
        all.push_back(mapped);
    }
    return all;
}

/// What some launches pulled over the link.
struct Pulling {
    std::vector<MappedLaunch> launches{};
    Nanos time{};
    Bytes needed{};  ///< If the data crossed once for each time that it may have changed.
    double bytes = 0;
    bool is_measured = false;

    void add(const trace::Trace& trace, const MappedLaunch& launch) {
        if (launch.may_see_new_data || launches.empty()) needed += launch.bytes;
        launches.push_back(launch);
        time += trace.launches[launch.row].span.duration();
    }
    [[nodiscard]] double passes() const { return launches.empty() ? 0 : bytes / needed.as_double(); }
};

double kernel_bytes_per_ns(const CostModel& costs) {
    constexpr Bytes large = 256_MiB;
    return kernels_link_share * large.as_double() /
           as_double(costs.on_the_link(trace::Direction::h2d, large));
}

std::optional<Pulling> measured_pulling(const FindingContext& context,
                                        const std::vector<MappedLaunch>& launches,
                                        const std::map<std::uint32_t, Bytes>& pulled) {
    Pulling pulling{.is_measured = true};
    Nanos seen_time{};
    Bytes seen;
    for (const MappedLaunch& launch : launches) {
        pulling.add(context.trace, launch);
        if (const auto counted = pulled.find(launch.row); counted != pulled.end()) {
            seen += counted->second;
            seen_time += context.trace.launches[launch.row].span.duration();
        }
    }
    if (as_double(seen_time) <= least_measured * as_double(pulling.time)) return std::nullopt;
    // More than the link carries in that time is another process's.
    pulling.bytes =
        as_double(pulling.time) * std::min(seen.as_double() / as_double(seen_time),
                                           kernel_bytes_per_ns(context.subject.costs) / kernels_link_share);
    return pulling;
}

Pulling inferred_pulling(const FindingContext& context, const std::vector<MappedLaunch>& launches) {
    const double rate = kernel_bytes_per_ns(context.subject.costs);
    Pulling pulling;
    for (const MappedLaunch& mapped : launches) {
        const trace::Launch& launch = context.trace.launches[mapped.row];
        const double passes = as_double(launch.span.duration()) * rate / mapped.bytes.as_double();
        if (passes >= fewest_passes_in_a_kernel && passes <= most_passes_in_a_kernel &&
            context.trace.gpu_share_of(launch).value_or(1) >= least_gpu_share)
            pulling.add(context.trace, mapped);
    }
    pulling.bytes = as_double(pulling.time) * rate;
    return pulling;
}

Candidate copy_it_once(const FindingContext& context, const Pulling& pulling) {
    const auto& trace = context.trace;
    const double excess_time =
        (pulling.bytes - pulling.needed.as_double()) / kernel_bytes_per_ns(context.subject.costs);
    const double left = std::max(1 - excess_time / as_double(pulling.time), 1 / pulling.passes());
    Edits edits;
    std::vector<Cut> spans;
    std::map<trace::Id<trace::Site>, Nanos> by_line;
    std::set<trace::Id<trace::HostBlock>> blocks;
    for (const MappedLaunch& mapped : pulling.launches) {
        const trace::Launch& launch = trace.launches[mapped.row];
        const auto time = std::chrono::duration_cast<Nanos>(launch.span.duration() * left);
        edits.kernels.push_back({.launch = mapped.row, .time = time, .engine_time = time});
        spans.push_back({trace.calls[launch.call].thread, launch.span});
        by_line[trace.site_of(launch.origin)] += launch.span.duration();
        blocks.insert(mapped.largest);
    }
    const MappedLaunch& usual = *std::ranges::find(
        pulling.launches, most_usual(by_line),
        [&](const MappedLaunch& it) { return trace.site_of(trace.launches[it.row].origin); });
    // It also explains these blocks' copies, or copy-of-mapped would give the opposite advice.
    Candidate candidate{
        .finding = context.finding("mapped-reread", trace.launches[usual.row].origin),
        .copies = {.rows = context.open_copies([&](const trace::Copy& /*copy*/, const CopyFacts& facts) {
            return blocks.contains(facts.block);
        })},
        .edits = std::move(edits),
        .stretch = context.stretch_of(spans),
        .limit = UnseenLimit::kernel_time};
    Finding& finding = candidate.finding;
    finding.allocation_site = context.subject.site_of(usual.largest);
    for (const auto& [site, time] : by_line) finding.related_sites.push_back(site);
    const Fact passes{"passes", Factor{pulling.passes()}};
    const Fact kernel{"kernel", short_function_name(std::string(trace.text(trace.launches[usual.row].name)))};
    finding.summary = {pulling.is_measured ? "pulled-again" : "seems-pulled-again",
                       {kernel, {"bytes", usual.bytes}, passes}};
    finding.evidence = {{pulling.is_measured ? "pulling-measured" : "pulling-inferred",
                         {{"launches", pulling.launches.size()},
                          {"time", pulling.time},
                          {"pulled", Bytes{static_cast<std::uint64_t>(pulling.bytes)}},
                          {"needed", pulling.needed}}},
                        {"changes-during-kernels-not-seen"}};
    return candidate;
}

void find_mapped_reread(FindingContext& context) {
    // The allocation is the cause, whichever lines launch.
    std::map<trace::Id<trace::Site>, std::vector<MappedLaunch>> by_allocation;
    std::vector<std::uint32_t> rows;
    for (const MappedLaunch& launch : mapped_launches(context)) {
        by_allocation[context.subject.site_of(launch.largest)].push_back(launch);
        rows.push_back(launch.row);
    }
    if (rows.empty()) return;
    const auto pulled = pulled_bytes(context.trace, rows);
    std::vector<Candidate> candidates;
    for (const auto& [site, launches] : by_allocation) {
        auto pulling = measured_pulling(context, launches, pulled);
        if (!pulling) pulling = inferred_pulling(context, launches);
        if (pulling->passes() < (pulling->is_measured ? fewest_passes : fewest_inferred_passes)) continue;
        if (pulling->is_measured || pulling->launches.size() >= fewest_inferred_launches) {
            candidates.push_back(copy_it_once(context, *pulling));
        } else {
            const auto line =
                context.trace.site_of(context.trace.launches[pulling->launches.front().row].origin);
            context.findings.notes.push_back(
                {"may-reread",
                 line,
                 {{"long-on-mapped-memory",
                   {{"time", pulling->time}, {"passes", Factor{pulling->passes()}}}}}});
        }
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor mapped_reread() {
    return {.name = "mapped-reread",
            .stage = Stage::read_quickly,
            .find = find_mapped_reread,
            .needs = {Capability::kernels, Capability::kernel_arguments, need::undisturbed_times},
            .lesson = "when-mapped-wins"};
}

}  // namespace pinscope::analysis::check
