#include "core/analysis/recording_analysis.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/analysis/coverage.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/base/child_process.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::HostKind;

std::string provenance_of(const format::Recording& recording) {
    const auto& [command, date] = std::tie(recording.start.command, recording.start.date);
    if (recording.is_imported())
        return fmt::format("Imported from {}{}.", recording.tool,
                           recording.gpu.empty() ? "" : ", on " + recording.gpu);
    std::string text = fmt::format("Recorded {}: {}{}", day_of(date),
                                   recording.start.is_block() ? "a block of " : "", as_shell_words(command));
    if (!recording.priced_gpu().empty()) text += ", on " + recording.priced_gpu();
    if (recording.merged_files > 1)
        return fmt::format("{}. That is the first of {} files, which are added up here.", text,
                           recording.merged_files);
    if (!recording.end || !recording.end->exit_code) return text + '.';
    return fmt::format("{}. It {} after {}.", text,
                       ExitStatus{*recording.end->exit_code, recording.end->signal}.describe(),
                       format_duration(recording.end->wall_time));
}

std::string headline_of(const RecordingAnalysis& analysis) {
    const auto& trace = analysis.trace();
    const auto& recording = analysis.recording();
    if (const auto count = analysis.copying_processes(); count > 1)
        return fmt::format("{} That is summed over {} processes.", describe(analysis.sites), count);
    if (!trace.copies.empty() || !analysis.sites.empty()) return describe(analysis.sites);
    if (!trace.launches.empty())
        return fmt::format("No transfer was seen, beside {}.",
                           counted(trace.launches.size(), "kernel", "kernels"));
    if (recording.selection) return fmt::format("No GPU work was seen in {}.", recording.selection->label);
    if (recording.is_imported())
        return "This trace holds no GPU activity, so it says nothing about transfers.";
    if (!recording.is_complete()) return "Nothing was recorded, so nothing is known about transfers.";
    if (recording.capture_never_fired())
        return recording.start.capture.describe_silence(recording.start.has_time_limit());
    if (!recording.has(trace::Capability::kernels) && !trace.processes.empty())
        return "No copy was seen, and kernels were not recorded.";
    if (recording.start.is_partial()) return "No GPU work was seen in the time recorded.";
    return trace.processes.empty() ? "The program never used CUDA."
                                   : "The program started CUDA, and no copy or kernel ran.";
}

std::vector<FailureRow> failures_of(const trace::Trace& trace) {
    std::map<std::tuple<trace::Id<trace::Site>, std::string_view, std::string_view>, std::uint64_t> counts;
    for (const auto& call : trace.calls) {
        if (call.error)
            ++counts[{trace.code.site_of(call.stack), trace.text(call.name), trace.text(call.error)}];
    }
    std::vector<FailureRow> rows;
    for (const auto& [key, count] : counts) {
        const auto& [site, call, error] = key;
        rows.push_back(
            {.site = site, .call = std::string(call), .error = std::string(error), .count = count});
    }
    return rows;
}

std::vector<SizeClass> size_classes(const Subject& subject) {
    std::map<std::tuple<trace::Direction, HostKind, Bytes>, SizeClass> classes;
    for (std::size_t row = 0; row < subject.copies.size(); ++row) {
        const trace::Copy& copy = subject.trace().copies[row];
        if (!crosses_link(copy) || copy.bytes == 0_B) continue;
        const Bytes up_to{std::uint64_t{1}
                          << ((static_cast<unsigned>(std::bit_width(copy.bytes.count - 1)) + 1) / 2 * 2)};
        SizeClass& size = classes
                              .try_emplace({copy.direction, copy.host_kind, up_to},
                                           SizeClass{copy.direction, copy.host_kind, up_to})
                              .first->second;
        const TimeSplit& held = subject.copies[row].split;
        ++size.count;
        size.bytes += copy.bytes;
        if (subject.trace().times_copies)
            size.time += std::max(copy.span.duration(), held.total() - held.waiting);
    }
    std::vector<SizeClass> all;
    all.reserve(classes.size());
    for (const auto& [key, size] : classes) all.push_back(size);
    return all;
}

std::map<std::string, Tally> tally_by_name(const trace::Trace& trace, const auto& rows,
                                           bool is_narrowed = false) {
    std::vector<Tally> by_text(trace.texts.size());
    for (const auto& row : rows) {
        if constexpr (requires { row.is_outside; }) {
            if (row.is_outside && is_narrowed) continue;
        }
        if (!row.name) continue;
        ++by_text[row.name.index].count;
        by_text[row.name.index].time += row.span.duration();
    }
    std::map<std::string, Tally> tallies;
    for (std::uint32_t text = 0; text < by_text.size(); ++text) {
        if (by_text[text].count == 0) continue;
        Tally& tally = tallies[trace.texts[{text}]];
        tally.count += by_text[text].count;
        tally.time += by_text[text].time;
    }
    return tallies;
}

}  // namespace

std::string describe(const std::vector<SiteRow>& sites) {
    std::map<HostKind, Bytes> by_kind;
    Bytes total;
    std::uint64_t copies = 0;
    bool has_unknown_sizes = false;
    bool has_mapped = false;
    std::optional<TimeSplit> held;
    Nanos hidden{};
    for (const SiteRow& row : sites) {
        has_mapped = has_mapped || row.route;
        if (row.direction != trace::Direction::h2d && row.direction != trace::Direction::d2h) continue;
        copies += row.count;
        hidden += row.hidden_staging;
        has_unknown_sizes = has_unknown_sizes || !row.bytes;
        total += row.bytes.value_or(0_B);
        by_kind[row.host_kind] += row.bytes.value_or(0_B);
        if (row.held) (held = held.value_or(TimeSplit{})).value() += *row.held;
    }
    if (copies == 0)
        return has_mapped ? "No copy crossed the link: kernels were given mapped host memory."
                          : "No copy crossed between host and GPU.";

    std::vector<std::string> shares;
    for (const auto& [kind, bytes] : by_kind) {
        const std::string name =
            kind == HostKind::unknown ? "of an unknown kind" : std::string(trace::name(kind));
        shares.push_back(fmt::format("{} {}", by_kind.size() == 1 ? "all" : format_bytes(bytes), name));
    }
    std::string text =
        fmt::format("{} moved {}{} between host and GPU, {}", counted(copies, "copy", "copies"),
                    has_unknown_sizes ? "at least " : "", format_bytes(total), join_as_prose(shares));
    if (held) text += ", and held the CPU for " + format_duration(held->total());
    // Less is not worth the words.
    if (held && 20 * hidden > held->total())
        text +=
            fmt::format(", with {} in a framework's own copies of pageable arrays", format_duration(hidden));
    return text + (has_mapped ? ". Kernels were also given mapped host memory." : ".");
}

std::string RecordingAnalysis::label(trace::Id<trace::Site> site) const {
    return site ? trace().code.sites[site].label() : "(no line of yours)";
}

RecordingAnalysis analyse(const format::Recording& whole, const Narrowing& narrowing) {
    auto [recording, picked_steps] = narrow(whole, narrowing);
    const auto subject = std::make_shared<const Subject>(recording);
    const auto& trace = subject->trace();
    RecordingAnalysis result{.subject = subject,
                             .provenance = provenance_of(recording),
                             .warnings = warnings_of(recording),
                             .limits = limits_of(recording),
                             .sizes = size_classes(*subject),
                             .ledger = ledger_of(*subject),
                             .failures = failures_of(trace),
                             .calls = tally_by_name(trace, trace.calls, recording.selection.has_value()),
                             .ranges = tally_by_name(trace, trace.ranges)};
    Schedule schedule(*subject, std::move(picked_steps));
    result.sites = site_table(*subject, schedule.staging);
    result.budget = budget_of(*subject, schedule);
    result.findings = find_faults(*subject, schedule, result.budget, result.ledger, narrowing.findings);
    result.paths = paths_of(*subject, result.findings.found, schedule.staging);
    result.totals.add(trace);
    auto by_process = Totals::by_process(trace);
    for (const auto& process : trace.processes)
        result.processes.push_back({process, std::move(by_process[trace.processes.id_of(process).index])});
    std::ranges::stable_sort(result.processes, {}, [](const ProcessRow& row) { return row.process.rank; });
    result.headline = headline_of(result);
    using trace::Capability;
    if (recording.has(Capability::kernels)) result.kernels = kernels_by_name(trace);
    if (recording.has(Capability::host_samples) ||
        (recording.has(Capability::kernels) && !trace.ranges.empty()))
        result.gaps = gaps_by_site(*subject, schedule.activity, span_of_gaps(*subject, schedule.steps));
    result.awaited = awaited_work(trace, schedule.graph);
    if (recording.has(Capability::ordering))
        result.ordering = ordering_of(*subject, schedule.graph, result.awaited);
    result.steps = std::move(schedule.steps);
    result.staging = std::move(schedule.staging);
    result.activity = std::make_shared<const HostActivity>(std::move(schedule.activity));
    if (recording.has(Capability::device_allocations)) result.device_memory = device_memory_by_site(trace);
    result.cost = cost_of_recording(*subject);
    return result;
}

}  // namespace pinscope::analysis
