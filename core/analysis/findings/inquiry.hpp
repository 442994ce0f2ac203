#pragma once

#include <fmt/format.h>

#include <functional>

#include "core/analysis/address_ranges.hpp"
#include "core/analysis/finding.hpp"
#include "core/analysis/findings/replay.hpp"
#include "core/analysis/site_table.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {

/// Up to this, a copy's time is nearly all that of making it.
inline constexpr Bytes tiny_copy = 64_KiB;
/// Fewer copies than this may be a program setting up.
inline constexpr std::size_t fewest_in_a_loop = 10;

inline constexpr const char* lacks_kernels =
    "kernels and the GPU's times were not recorded: record without --light";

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
    std::string noun;  ///< "3 uploads", "1 download" or "4 copies".
};

/// A finding about time, before it is known to matter.
struct Candidate {
    Finding finding;
    CopyGroup copies{};  ///< Those that it explains.
    Edits edits{};
    Nanos cost{};     ///< Of the fix itself, such as pinning.
    Nanos stretch{};  ///< In which the fault occurs.
    /// Said if the fix would gain enough but for its cost.
    std::string if_too_dear{};
};

/// The state that the checks share. Each copy is explained by one finding at most, and each saving is what
/// its fix adds to those accepted before it.
class Inquiry {
public:
    Inquiry(const Subject& studied, const Ledger& locked);

    const Subject& subject;
    const trace::Trace& trace;
    const Ledger& ledger;
    Findings findings;

    using CopyTest = std::function<bool(const trace::Copy&, const CopyFacts&)>;

    /// The unexplained copies between host and GPU that pass the test.
    [[nodiscard]] std::vector<std::uint32_t> open_copies(const CopyTest& test) const;
    [[nodiscard]] std::vector<CopyGroup> by_site(const std::vector<std::uint32_t>& rows) const;
    [[nodiscard]] bool is_open(std::uint32_t row) const { return !explained_[row]; }
    [[nodiscard]] GroupSums sums(const CopyGroup& group) const;

    /// From the first of the spans to the last, without the tracer's time. A gap in which code was loaded or
    /// compiled counts as a usual gap.
    [[nodiscard]] Nanos stretch_of(const std::vector<Cut>& spans) const;
    [[nodiscard]] Nanos stretch_of(const CopyGroup& group) const;

    /// With the group's line, stack, buffer and framework.
    [[nodiscard]] Finding finding(std::string id, const CopyGroup& group) const;
    [[nodiscard]] Finding finding(std::string id, const LedgerRow& blocks) const;
    [[nodiscard]] Candidate candidate(std::string id, CopyGroup group) const;
    [[nodiscard]] std::string label(trace::Id<trace::Site> site) const;

    /// Prices the candidates together, and reports those that matter.
    void weigh(std::vector<Candidate> candidates);
    /// For a saving that a check has worked out itself.
    void report_if_it_matters(Candidate candidate, Nanos saving);
    void report(Finding finding, const CopyGroup& explained = {});
    void skip(std::initializer_list<const char*> ids, const std::string& why);

    /// The gain of all accepted fixes.
    [[nodiscard]] Nanos gained() const { return gain_ - tracers_gain_; }

private:
    /// The rule for a finding about time.
    [[nodiscard]] bool matters(Nanos saving, Nanos stretch) const;
    [[nodiscard]] Nanos most_gain(const Candidate& candidate) const;
    [[nodiscard]] Nanos as_wall_time(Nanos summed, const Candidate& candidate) const;

    std::vector<bool> explained_;
    Nanos least_saving_;
    Edits accepted_;
    Nanos tracers_gain_{};
    Nanos gain_{};
};

/// Empty if every use of a block was seen; otherwise why not, and what to do.
std::string why_use_is_unknown(const format::Recording& recording);

/// Whether no copy touched the block and no kernel was given it, though it is large enough to matter.
bool is_sizeable_and_unused(const Inquiry& inquiry, trace::Id<trace::HostBlock> block);

}  // namespace pinscope::analysis
