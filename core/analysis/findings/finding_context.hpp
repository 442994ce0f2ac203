#pragma once

#include <functional>
#include <memory>

#include "core/analysis/address_ranges.hpp"
#include "core/analysis/findings/copy_usage.hpp"
#include "core/analysis/findings/needs.hpp"
#include "core/analysis/findings/savings.hpp"
#include "core/analysis/site_table.hpp"
#include "core/base/text.hpp"
#include "generated/checks.hpp"

namespace pinscope::analysis {

using trace::Capability;

class SameData;

/// Rows of the trace's copies, in order of time, that share a line.
struct CopyGroup {
    trace::Id<trace::Site> site{};
    std::vector<std::uint32_t> rows{};
};

struct GroupSums {
    std::uint64_t count = 0;
    Bytes bytes;
    Bytes largest;
    Nanos device_time{};
    TimeSplit held;
    CopyCount copies{};
};

/// A finding about time, before it is known to matter.
struct Candidate {
    Finding finding;
    CopyGroup copies{};  ///< Those that it explains.
    Edits edits{};
    Nanos cost{};                      ///< Of the fix itself, such as pinning.
    Nanos stretch{};                   ///< In which the fault occurs.
    std::optional<Statement> price{};  ///< What the fix pins. Such a fix gets a note if it is not worth it.
    std::optional<UnseenLimit> limit{};
    Nanos replacements{};  ///< The inferred time of calls that the edits add, such as a launch for each read.
};

/// The state that the checks share. Each copy is explained by one finding at most, and each saving is what
/// its fix adds to those accepted before it.
class FindingContext {
public:
    FindingContext(const Subject& studied, const Schedule& timed, const std::optional<TimeBudget>& budget,
                   const Ledger& locked);

    const Subject& subject;
    const Schedule& schedule;
    const trace::Trace& trace;
    const Ledger& ledger;
    Findings findings;

    using CopyTest = std::function<bool(const trace::Copy&, const CopyFacts&)>;

    /// The unexplained copies between host and GPU that pass the test.
    [[nodiscard]] std::vector<std::uint32_t> open_copies(const CopyTest& test) const;
    [[nodiscard]] std::vector<CopyGroup> by_site(const std::vector<std::uint32_t>& rows) const;
    [[nodiscard]] bool is_open(std::uint32_t row) const { return !explained_[row]; }
    [[nodiscard]] GroupSums sums(const CopyGroup& group) const;
    /// The line to name for copies of several: the first that moves at least half of what any does. So lines
    /// that move about the same do not change places from run to run.
    [[nodiscard]] trace::Id<trace::Site> main_site(const std::vector<std::uint32_t>& rows) const;
    /// Null unless a framework passed the copy through a pinned buffer of its own.
    [[nodiscard]] const Staging* staging_of(std::uint32_t row) const;
    /// Made when it is first asked for.
    [[nodiscard]] const SameData& same_data() const;
    /// Takes a copy away, or all but a part of it, and as much of its staging.
    void send_only(std::uint32_t row, Bytes part, Edits& edits) const;
    /// The copy as a flat one of that size, from the same kind of memory.
    [[nodiscard]] CopyEdit resized(std::uint32_t row, Bytes bytes) const;

    /// From the first of the spans to the last, without the tracer's time. A gap in the warm-up, or in which
    /// code was loaded or compiled, counts as a usual gap.
    [[nodiscard]] Nanos stretch_of(const std::vector<Cut>& spans) const;
    [[nodiscard]] Nanos stretch_of(const CopyGroup& group) const;

    /// With the group's line, stack, buffer and framework.
    [[nodiscard]] Finding finding(std::string id, const CopyGroup& group) const;
    [[nodiscard]] Finding finding(std::string id, const LedgerRow& blocks) const;
    [[nodiscard]] Finding finding(std::string id, trace::Id<trace::Call> call) const;
    [[nodiscard]] Candidate candidate(std::string id, CopyGroup group) const;
    [[nodiscard]] trace::Framework framework_of(trace::Id<trace::Stack> stack) const;

    /// Prices the candidates together, and reports those that matter.
    void estimate_savings(std::vector<Candidate> candidates);
    /// For a gain that cannot be replayed, and that a check has bounded itself. It is reported if the likely
    /// gain matters. Both are summed over the processes.
    void report_at_most(Candidate candidate, Nanos likely, Nanos most);
    void report(Finding finding, const CopyGroup& explained = {});
    /// Only the first reason for a finding is kept.
    void skip(std::string_view id, Statement why, bool is_too_old = false);

private:
    /// What can be said of a candidate before it is replayed.
    struct Worth {
        Nanos most_gain{};       ///< Summed over its processes.
        double in_steps = 0;     ///< The share of that which lies in steady steps.
        double on_the_wall = 1;  ///< Processes that run side by side do not add up.
        Nanos stretch{};
        Nanos whole_cost{};
        Nanos cost{};  ///< A part of a run bears its share.
    };

    /// The rule for a finding about time.
    [[nodiscard]] bool matters(Nanos saving, Nanos stretch) const;
    [[nodiscard]] bool pays(Nanos gain, const Worth& worth) const;
    [[nodiscard]] std::vector<bool> which_pay(std::span<const std::pair<Candidate, Worth>> open,
                                              const Savings::Shares& shares) const;
    /// With each candidate's gain and stretch.
    [[nodiscard]] std::vector<bool> which_pay(std::span<const std::pair<Nanos, Worth>> open) const;
    [[nodiscard]] Worth worth_of(const Candidate& candidate) const;
    [[nodiscard]] std::optional<Nanos> per_step(Nanos gain, const Worth& worth) const;
    void say_why_not(const Candidate& candidate, const Worth& worth, Nanos gain);
    void report_saving(Candidate candidate, const Worth& worth, Nanos gain);
    /// Each span is its process's.
    [[nodiscard]] Nanos stretch_of(std::span<const trace::Stretch> spans) const;

    std::vector<bool> explained_;
    Nanos working_time_;
    Nanos least_saving_;
    Savings savings_;
    bool is_paced_;
    bool has_pytorch_ranges_;
    mutable std::shared_ptr<const SameData> same_data_;
};

/// Whether no copy touched the block and no kernel was given it, though it is large enough to matter.
bool is_sizeable_and_unused(const FindingContext& context, trace::Id<trace::HostBlock> block);

}  // namespace pinscope::analysis
