#include "core/analysis/coverage.hpp"

#include <fmt/format.h>

#include <ctime>

#include "core/analysis/staging.hpp"
#include "core/base/child_process.hpp"
#include "core/model/losses.hpp"

namespace pinscope::analysis {
namespace {

/// A job may have thousands.
std::string some_of(std::vector<std::string> labels) {
    constexpr std::size_t most_named = 8;
    if (labels.size() > most_named) {
        const std::size_t others = labels.size() - most_named;
        labels.resize(most_named);
        labels.push_back(fmt::format("{} more", others));
    }
    return join_as_prose(labels);
}

std::optional<trace::Span> time_of(const format::Invocation& invocation) {
    const auto& [start, end, processes] = invocation;
    if (!end) return std::nullopt;
    if (start.began) return trace::Span{*start.began, *start.began + end->wall_time};
    std::tm date{};
    constexpr int last_year = 2100 - 1900;
    if (strptime(start.date.c_str(), "%FT%TZ", &date) == nullptr || date.tm_year < 70 ||
        date.tm_year > last_year)
        return std::nullopt;
    const std::chrono::seconds second(timegm(&date));
    return trace::Span{second, second + std::chrono::seconds(1) + end->wall_time};
}

/// How many groups the invocations fall into, with no moment in common between them.
std::size_t separate_runs_in(const format::Recording& recording) {
    std::vector<trace::Span> times;
    for (const auto& invocation : recording.invocations) {
        if (const auto time = time_of(invocation)) times.push_back(*time);
    }
    trace::sort_by(times, &trace::Span::start);
    std::size_t runs = 0;
    Nanos reached = Nanos::min();
    for (const trace::Span time : times) {
        if (time.start > reached) ++runs;
        reached = std::max(reached, time.end);
    }
    return runs;
}

std::string describe_part(const format::Recording& recording) {
    const auto& start = recording.start;
    std::vector<std::string> parts;
    if (start.capture.kind != trace::CaptureTrigger::Kind::none) {
        const auto& stretches = recording.trace->stretches;
        parts.push_back(fmt::format(
            "{}{} under --capture {}", counted(stretches.size(), "stretch", "stretches"),
            recording.trace->processes.size() > 1 ? " of all its processes" : "", start.capture.text()));
    }
    if (start.has_time_limit()) {
        parts.push_back(fmt::format(
            "from {} {}", start.delay > Nanos::zero() ? format_duration(start.delay) : "its start",
            start.duration ? "for at most " + format_duration(*start.duration) : "on"));
    }
    return join(parts, ", ");
}

}  // namespace

std::uint64_t copies_of_earlier_blocks(const format::Recording& recording) {
    if (!recording.start.is_block()) return 0;
    const trace::Trace& trace = *recording.trace;
    return static_cast<std::uint64_t>(std::ranges::count_if(trace.copies, [&](const trace::Copy& copy) {
        return copy.host_kind == trace::HostKind::pinned && copy.bytes >= least_staged &&
               !(copy.request && trace.requests[copy.request].block);
    }));
}

std::vector<trace::Note> losses_of(const format::Recording& recording) {
    const auto& trace = *recording.trace;
    std::vector<trace::Note> losses;
    if (trace.lost_records > 0)
        losses.push_back({"records-lost", trace::describe_lost_records(trace.lost_records)});
    if (recording.was_cut) {
        losses.push_back({"file-cut", "Incomplete: the file was cut off, and this is what it holds."});
    } else if (const auto sudden = std::ranges::count(trace.processes, false, &trace::Process::has_ended)) {
        losses.push_back({"sudden-end", trace::describe_sudden_ends(static_cast<std::uint64_t>(sudden))});
    }
    for (const auto& note : trace.notes) {
        if (note.kind == trace::NoteKind::work_missing) losses.push_back(note);
    }
    return losses;
}

std::vector<std::string> failed_exits_of(const format::Recording& recording) {
    const auto& processes = recording.trace->processes;
    std::map<std::string, std::vector<std::string>> own_ends;
    std::map<std::string, std::vector<std::string>> commands_ends;
    for (const auto& [start, end, members] : recording.invocations) {
        const ExitStatus status{end ? end->exit_code.value_or(0) : 0, end ? end->signal : 0};
        std::vector<std::string> not_known_to_pass;
        bool has_culprit = false;
        for (const auto id : members) {
            const auto code = processes[id].exit_code;
            if (!code) not_known_to_pass.push_back(processes[id].label());
            if (code.value_or(0) == 0) continue;
            own_ends[ExitStatus{*code}.describe()].push_back(processes[id].label());
            has_culprit = true;
        }
        if (status.shell_code() == 0 || has_culprit) continue;
        if (not_known_to_pass.empty() && members.size() == 1)
            not_known_to_pass = {processes[members.front()].label()};
        std::ranges::move(not_known_to_pass, std::back_inserter(commands_ends[status.describe()]));
    }
    std::vector<std::string> sentences;
    sentences.reserve(own_ends.size() + commands_ends.size());
    for (const auto& [ending, labels] : own_ends)
        sentences.push_back(fmt::format("The program failed: {} {}.", some_of(labels), ending));
    for (const auto& [ending, labels] : commands_ends) {
        sentences.push_back(fmt::format("The program failed: the command{} {}.",
                                        labels.empty() ? "" : " that ran " + some_of(labels), ending));
    }
    return sentences;
}

std::vector<trace::Note> warnings_of(const format::Recording& recording) {
    const auto& trace = *recording.trace;
    std::vector<trace::Note> warnings = losses_of(recording);
    // The end of a lone program is told with its command.
    const bool is_told = recording.merged_files == 1 && trace.processes.size() <= 1 && recording.has_failed();
    for (auto& failure : is_told ? std::vector<std::string>() : failed_exits_of(recording))
        warnings.push_back({"program-failed", std::move(failure)});
    for (const auto& note : trace.notes) {
        // A helper process has other ranges, and that is nothing to tell if the capture fired elsewhere.
        const bool is_moot = note.id == "other-ranges" && !recording.capture_never_fired();
        if (note.kind != trace::NoteKind::work_missing && !is_moot) warnings.push_back(note);
    }
    if (!recording.repeats.empty()) warnings.push_back({"repeated-files", recording.repeats});
    if (const std::size_t runs = separate_runs_in(recording); runs > 1) {
        warnings.push_back({"separate-runs", fmt::format("These files are from {} different runs, made one "
                                                         "after another, and all are added up. If some "
                                                         "are left from an earlier run, leave them out.",
                                                         runs)});
    }
    if (const auto gpus = trace.gpus_used(); gpus.size() > 1) {
        warnings.push_back(
            {"different-gpus",
             fmt::format(
                 "The work ran on different GPUs, {}. Savings are priced for the first, which copied most.",
                 join_as_prose(gpus))});
    }
    if (const std::uint64_t copies = copies_of_earlier_blocks(recording); copies > 0) {
        warnings.push_back({"pinned-earlier",
                            fmt::format("{} used memory that was pinned before the block. Who pinned it is "
                                        "not known, so a framework's own staging through it cannot be told.",
                                        counted(copies, "large copy", "large copies"))});
    }
    if (recording.start.is_partial() && !recording.start.is_block() && !recording.capture_never_fired())
        warnings.push_back(
            {"partial", "Only a part of the run was recorded: " + describe_part(recording) + "."});
    return warnings;
}

std::vector<trace::Note> limits_of(const format::Recording& recording) {
    std::vector<trace::Note> limits;
    if (recording.sites_are_functions) {
        limits.push_back(
            {"function-lines", recording.tool +
                                   " gives the line at which a function was entered, not the line that "
                                   "copies. `pinscope record` gives that."});
    }
    if (recording.format == "xla") {
        limits.push_back(
            {"unseen-waits",
             "XLA's profiler leaves out most waits, such as block_until_ready, so time in them may "
             "count as the host's. `pinscope record` tells them apart."});
    }
    if (recording.is_imported()) return limits;
    const auto& trace = *recording.trace;
    const auto lacks_line = [&](const trace::Call& call) {
        const auto* site = trace.code.sites.find(trace.code.site_of(call.stack));
        return site != nullptr && !site->has_line() && !site->file.empty();
    };
    if (std::ranges::any_of(trace.calls, lacks_line))
        limits.push_back(
            {"no-lines", "Some of the program has no line information: build it with -g to see its lines."});
    if (recording.start.is_block()) {
        limits.push_back({"partial",
                          "Only a block of one process was recorded. Of memory that was pinned before it, "
                          "only the copies are known: not its size, its line, or a kernel's use of it."});
    }
    if (recording.is_old()) {
        limits.push_back(
            {"old-file",
             "This file is too old for the checks of what work waits for, what the host does while the GPU "
             "idles, "
             "kernels' lines, device allocations, the shapes of copies, how much of an upload changed, and "
             "what recording cost. Record again to have them."});
    }
    if (recording.start.guards_reads) {
        limits.push_back(
            {"guarded-reads",
             "--guard-reads closes the pages of each download until a wait. That slows the program, "
             "and may give a copy the time to end, so take times from a recording without it. Input "
             "and output that bypass the C library fail on a closed page."});
    }
    if (!recording.has(trace::Capability::kernels)) {
        limits.push_back({"light",
                          "A light recording has no kernels, and no times from the GPU: only how long each "
                          "copy held its thread. Its savings rest on the usual speed of a pageable copy."});
    }
    return limits;
}

}  // namespace pinscope::analysis
