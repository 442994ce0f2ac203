#pragma once

#include "core/model/capabilities.hpp"
#include "core/model/capture_trigger.hpp"
#include "core/model/lab/results.hpp"

namespace pinscope::format {

struct RecordingStart {
    std::vector<std::string> command{};
    std::string date{};  ///< ISO 8601, UTC; empty if unknown.
    bool deep = false;
    bool link = false;
    bool reads_arguments = false;
    Nanos delay{};
    std::optional<Nanos> duration{};
    std::optional<Nanos> began{};  ///< Since 1970. Version 1 has only the date.
    bool light = false;
    bool guards_reads = false;
    trace::CaptureTrigger capture{};
    std::optional<trace::Capabilities> shows{};  ///< An older file does not say.

    /// What it says that it shows, or else what its options gave at the time.
    [[nodiscard]] trace::Capabilities capabilities() const {
        using enum trace::Capability;
        return shows.value_or(trace::Capabilities()
                                  .add_if(true, {kernels, copy_times, host_addresses})
                                  .add_if(reads_arguments, {kernel_arguments})
                                  .add_if(deep, {fingerprints}));
    }
    [[nodiscard]] bool has_time_limit() const { return delay > Nanos::zero() || duration; }
    [[nodiscard]] bool is_block() const { return capture.kind == trace::CaptureTrigger::Kind::block; }
    [[nodiscard]] bool is_partial() const {
        return has_time_limit() || capture.kind != trace::CaptureTrigger::Kind::none;
    }
};

struct RecordingEnd {
    std::optional<int> exit_code;  ///< None if the program outlived the recording.
    int signal = 0;
    Nanos wall_time{};
};

/// One `pinscope record`, which may have written many files.
struct Invocation {
    RecordingStart start{};
    std::optional<RecordingEnd> end{};
    std::vector<trace::Id<trace::Process>> processes{};
};

/// The part of a recording that a report was narrowed to.
struct Selection {
    std::string label;  ///< "steps 100..110".
    double share = 1;   ///< Of the whole recording's copies and kernels.
};

/// A traced program: recorded by pinscope or imported, from one file or merged from several.
struct Recording {
    std::string format = "pinscope";
    std::string tool{};  ///< The profiler that an imported trace is from.
    std::string gpu{};   ///< The one that copied most; empty if unknown.
    RecordingStart start{};
    std::optional<RecordingEnd> end{};
    std::uint64_t merged_files = 1;
    std::vector<Invocation> invocations{};
    std::string repeats{};  ///< Says which files were left out, if any held a run that another did.
    bool was_cut = false;   ///< A file stops before its end.
    bool sites_are_functions = false;  ///< A line is where its function begins, not where it copies.
    std::shared_ptr<const trace::Trace> trace{};
    std::optional<lab::Run> calibration{};
    std::optional<Selection> selection{};

    [[nodiscard]] bool is_imported() const { return format != "pinscope"; }
    [[nodiscard]] trace::Capabilities capabilities() const {
        return is_imported() ? trace::Capabilities().add_if(
                                   true, {trace::Capability::kernels, trace::Capability::copy_times})
                             : start.capabilities();
    }
    [[nodiscard]] bool has(trace::Capability capability) const { return capabilities().has(capability); }
    /// Whether a file of it is from before recordings said what they show.
    [[nodiscard]] bool is_old() const {
        return std::ranges::any_of(invocations, [](const Invocation& it) { return !it.start.shows; });
    }
    /// Whether the pinscope that made it could not have shown this, with any option.
    [[nodiscard]] bool predates(trace::Capability capability) const {
        return !is_imported() && is_old() &&
               !RecordingStart{.deep = true, .reads_arguments = true}.capabilities().has(capability);
    }
    [[nodiscard]] bool capture_never_fired() const {
        return start.capture.kind != trace::CaptureTrigger::Kind::none && trace->stretches.empty() &&
               !selection;
    }
    [[nodiscard]] bool has_failed() const {
        return end && (end->exit_code.value_or(0) != 0 || end->signal != 0);
    }
    /// The GPU that its savings are priced for; empty if unknown.
    [[nodiscard]] const std::string& priced_gpu() const {
        return calibration ? calibration->start.machine.gpu : gpu;
    }
    /// Whether it holds all the work of the time that it covers.
    [[nodiscard]] bool is_complete() const {
        return !was_cut && trace->lost_records == 0 && !trace->has_note(trace::NoteKind::work_missing) &&
               std::ranges::all_of(trace->processes, &trace::Process::has_ended);
    }
    /// Whether it saw every use of memory from the program's start to its end.
    [[nodiscard]] bool saw_whole_run() const {
        return is_complete() && !selection && start.delay == Nanos::zero() && end && end->exit_code &&
               start.capture.kind == trace::CaptureTrigger::Kind::none &&
               (!start.duration || end->wall_time < *start.duration);
    }
};

/// What one or more files hold.
struct Document {
    std::vector<lab::Run> runs{};
    std::optional<Recording> recording{};
    std::vector<std::string> files{};  ///< As they were named when it was opened.
};

}  // namespace pinscope::format
