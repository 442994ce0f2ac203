#include "core/analysis/findings/needs.hpp"

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::need {
namespace {

bool holds_for_every_transfer(const trace::Trace& trace, auto test) {
    return std::ranges::any_of(trace.copies, crosses_link) &&
           std::ranges::all_of(trace.copies,
                               [&](const auto& copy) { return !crosses_link(copy) || test(copy); });
}

/// PyTorch's profiler leaves out the driver API's copy calls, and any trace lacks those from before its
/// start. A check is given up if there are enough such copies to make its finding.
std::optional<Statement> calls_of(const trace::Trace& trace, auto test) {
    const auto count = static_cast<std::uint64_t>(std::ranges::count_if(trace.copies, [&](const auto& copy) {
        return !copy.call && crosses_link(copy) && copy.is_sized &&
               copy.host_kind != trace::HostKind::managed && test(copy);
    }));
    if (count < fewest_in_a_loop) return std::nullopt;
    return Statement{"lacks-some-calls", {{"copies", count}}};
}

}  // namespace

std::optional<Statement> gpu_work(const FindingContext& context) {
    const auto& recording = context.subject.recording;
    const bool shows_whole_ledger = !context.ledger.rows.empty() && recording.is_complete() &&
                                    !recording.start.is_partial() && !recording.selection;
    if (!context.trace.copies.empty() || !context.trace.launches.empty() || shows_whole_ledger)
        return std::nullopt;
    if (recording.is_imported()) return Statement{"imported-without-work"};
    return Statement{recording.capture_never_fired() ? "capture-never-fired" : "recorded-without-work"};
}

std::optional<Statement> every_use(const FindingContext& context) {
    using enum trace::Capability;
    const auto& recording = context.subject.recording;
    if (!recording.has(host_addresses)) return Statement{"uses-not-imported"};
    if (!recording.has(kernels)) return Statement{"lacks-kernels"};
    if (!recording.has(kernel_arguments)) return Statement{"lacks-kernel-arguments"};
    if (recording.selection) return Statement{"uses-outside-selection"};
    if (!recording.saw_whole_run()) return Statement{"uses-outside-recording"};
    if (context.trace.has_note(trace::NoteKind::use_unknown)) return Statement{"uses-not-followed"};
    const auto unplaced =
        static_cast<std::uint64_t>(std::ranges::count_if(context.trace.copies, [](const trace::Copy& copy) {
            return copy.host_kind == trace::HostKind::pinned && !copy.request;
        }));
    if (unplaced == 0) return std::nullopt;
    return Statement{"uses-not-placed", {{"copies", unplaced}}};
}

std::optional<Statement> undisturbed_times(const FindingContext& context) {
    // The least that a line must gain to be part of a finding.
    constexpr double most_disturbance = 0.02;
    Nanos guarding{};
    for (const trace::Process& process : context.trace.processes)
        guarding = std::max(guarding, process.guard_time);
    if (guarding == Nanos::zero()) return std::nullopt;
    const Nanos working = working_time(context.trace, context.subject.work);
    const Share share{as_double(guarding) / as_double(working + guarding)};
    if (share.of_one <= most_disturbance) return std::nullopt;
    return Statement{"slowed-by-the-guard", {{"share", share}}};
}

std::optional<Statement> comparable_uploads(const FindingContext& context) {
    const SameData& data = context.same_data();
    Bytes all;
    Bytes unseen;
    std::uint64_t count = 0;
    for (std::uint32_t row = 0; row < context.trace.copies.size(); ++row) {
        const trace::Copy& copy = context.trace.copies[row];
        if (copy.direction != trace::Direction::h2d || copy.bytes <= tiny_copy) continue;
        all += copy.bytes;
        if (data.key_of(row)) continue;
        unseen += copy.bytes;
        ++count;
    }
    if (count < fewest_in_a_loop || unseen <= all / 2) return std::nullopt;
    return Statement{"uploads-not-compared", {{"copies", count}}};
}

std::optional<Statement> host_kinds(const FindingContext& context) {
    const auto is_unknown = [](const trace::Copy& copy) {
        return copy.host_kind == trace::HostKind::unknown;
    };
    if (!holds_for_every_transfer(context.trace, is_unknown)) return std::nullopt;
    return Statement{"lacks-host-kinds"};
}

std::optional<Statement> copy_calls(const FindingContext& context) {
    if (!holds_for_every_transfer(context.trace, [](const trace::Copy& copy) { return !copy.call; }))
        return std::nullopt;
    return Statement{"lacks-all-calls"};
}

std::optional<Statement> calls_of_tiny_copies(const FindingContext& context) {
    return calls_of(context.trace, [](const trace::Copy& copy) { return copy.bytes <= tiny_copy; });
}

std::optional<Statement> calls_of_pinned_copies(const FindingContext& context) {
    return calls_of(context.trace, [](const trace::Copy& copy) {
        return copy.bytes > tiny_copy && copy.host_kind == trace::HostKind::pinned;
    });
}

}  // namespace pinscope::analysis::need
