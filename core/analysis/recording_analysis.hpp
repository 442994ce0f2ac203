#pragma once

#include "core/analysis/call_tables.hpp"
#include "core/analysis/data_path.hpp"
#include "core/analysis/finding.hpp"
#include "core/analysis/gpu_gaps.hpp"
#include "core/analysis/narrowing.hpp"
#include "core/analysis/recording_cost.hpp"
#include "core/analysis/site_table.hpp"
#include "core/analysis/time_budget.hpp"
#include "core/analysis/totals.hpp"

namespace pinscope::analysis {

struct ProcessRow {
    trace::Process process;
    Totals totals;
};

struct FailureRow {
    trace::Id<trace::Site> site;
    std::string call;
    std::string error;
    std::uint64_t count = 0;
};

/// Copies across the link whose sizes are within a factor of 4.
struct SizeClass {
    trace::Direction direction = trace::Direction::unknown;
    trace::HostKind host_kind = trace::HostKind::unknown;
    Bytes up_to;
    std::uint64_t count = 0;
    Bytes bytes{};
    Nanos time{};  ///< From call to end without waiting for earlier work, as the lab times a copy.
};

struct Tally {
    std::uint64_t count = 0;
    Nanos time{};
};

struct RecordingAnalysis {
    std::shared_ptr<const Subject> subject;
    std::string provenance;
    std::vector<trace::Note> warnings;  ///< What was lost or left out, which is shown before all else.
    std::vector<trace::Note> limits;    ///< What a recording of its kind cannot show.
    std::string headline;
    Totals totals;
    std::vector<ProcessRow> processes;  ///< By rank.
    std::vector<SiteRow> sites;
    std::vector<SizeClass> sizes;
    Ledger ledger;
    std::vector<FailureRow> failures;
    std::map<std::string, Tally> calls;   ///< By name.
    std::map<std::string, Tally> ranges;  ///< By name.
    Findings findings;
    std::map<trace::Id<trace::Site>, DataPath> paths;  ///< Of the findings' lines.
    // Each is none where the recording cannot show it.
    std::optional<Steps> steps;
    std::optional<TimeBudget> budget;
    std::optional<std::vector<KernelRow>> kernels;
    std::optional<std::vector<GapRow>> gaps;
    std::optional<Ordering> ordering;
    std::optional<std::vector<DeviceMemoryRow>> device_memory;
    std::optional<RecordingCost> cost;
    // For the questions that are asked of a part of it.
    std::shared_ptr<const HostActivity> activity;
    std::vector<Staging> staging;
    std::vector<Awaited> awaited;

    [[nodiscard]] const trace::Trace& trace() const { return subject->trace(); }
    [[nodiscard]] const format::Recording& recording() const { return subject->recording; }
    /// Those that the budget covers. Where nothing repeats, the work counts as one.
    [[nodiscard]] std::int64_t steady_step_count() const { return steps ? std::ssize(steps->steady()) : 1; }
    /// From the blocks that a framework pins. With no blocks to go by, a profiler timed it.
    [[nodiscard]] bool staging_is_inferred() const {
        return recording().has(trace::Capability::host_addresses);
    }
    [[nodiscard]] std::ptrdiff_t copying_processes() const {
        return std::ranges::count_if(processes,
                                     [](const ProcessRow& it) { return !it.totals.by_kind().empty(); });
    }
    /// "train.py:12", or that no line is known.
    [[nodiscard]] std::string label(trace::Id<trace::Site> site) const;
};

RecordingAnalysis analyse(const format::Recording& whole, const Narrowing& narrowing = {});

/// What was moved and what it cost, in a sentence or two.
std::string describe(const std::vector<SiteRow>& sites);

}  // namespace pinscope::analysis
