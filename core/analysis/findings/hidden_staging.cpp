#include <set>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

using trace::Id;

/// The framework's innermost Python function on a stack, by which the same operation is known on another
/// line.
std::string_view entry_of(const trace::Code& code, Id<trace::Stack> stack) {
    if (!stack) return {};
    for (const auto id : code.stacks[stack].frames) {
        if (code.frames[id].is_python())
            return code.frames[id].owner == trace::Owner::framework
                       ? std::string_view(code.frames[id].function)
                       : "";
    }
    return {};
}

/// XLA gets the memory of every array, in any memory space, through this allocator, and staging buffers
/// never.
bool is_from_an_array_allocator(const trace::Code& code, Id<trace::Stack> allocation) {
    return allocation && std::ranges::any_of(code.stacks[allocation].frames, [&](Id<trace::Frame> id) {
               return contains(code.frames[id].function, "MultiDeviceAdapter::Allocate");
           });
}

/// Says, for each block, whether a framework made it to pass other memory's data through.
class StagingBlocks {
public:
    explicit StagingBlocks(const Inquiry& inquiry) : inquiry_(&inquiry) {
        const auto& trace = inquiry.trace;
        std::set<Id<trace::HostBlock>> seen;
        for (std::size_t row = 0; row < trace.copies.size(); ++row) {
            const CopyFacts& facts = inquiry.subject.copies[row];
            // JAX keeps its pinned_host arrays in blocks apart, and copies them as it does device memory.
            const auto* call = trace.calls.find(trace.copies[row].call);
            if (facts.block && call != nullptr && trace.text(call->name).starts_with("cuMemcpyDtoD"))
                arrays_.insert(facts.block);
            if (!facts.block || !seen.insert(facts.block).second) continue;
            // The line that uploads a block cannot have filled it itself, if that line also made it.
            const bool is_made_in_the_call = facts.site &&
                                             facts.site == inquiry.subject.site_of(facts.block) &&
                                             trace.copies[row].direction == trace::Direction::h2d &&
                                             trace.code.framework_of(facts.stack) != trace::Framework::cpp;
            if (is_from_an_array_allocator(trace.code, trace.stack_of(trace.blocks[facts.block].pinned_by)))
                arrays_.insert(facts.block);
            if (is_made_in_the_call) made_in_a_call_.insert(facts.block);
        }
    }

    [[nodiscard]] bool stages(const trace::Copy& copy, const CopyFacts& facts) const {
        const auto& trace = inquiry_->trace;
        if (!facts.block || copy.host_kind != trace::HostKind::pinned) return false;
        const auto allocation = trace.stack_of(trace.blocks[facts.block].pinned_by);
        if (trace.code.framework_of(allocation) == trace::Framework::jax)
            return !arrays_.contains(facts.block);
        if (!made_in_a_call_.contains(facts.block) || copy.direction != trace::Direction::h2d) return false;
        const std::string_view entry = entry_of(trace.code, facts.stack);
        return facts.site == trace.code.site_of(allocation) ||
               (!entry.empty() && entry == entry_of(trace.code, allocation));
    }

private:
    const Inquiry* inquiry_;
    std::set<Id<trace::HostBlock>> made_in_a_call_;
    std::set<Id<trace::HostBlock>> arrays_;
};

/// Where the CPU's copy must lie: before an upload's call, or after a download, and before the next work is
/// given.
trace::Span room_for_staging(const Inquiry& inquiry, std::uint32_t row, Nanos wanted) {
    const auto& trace = inquiry.trace;
    const trace::Copy& copy = trace.copies[row];
    const CopyFacts& facts = inquiry.subject.copies[row];
    const auto& calls = inquiry.subject.work[facts.process.index].calls;
    const auto start = [&](Id<trace::Call> id) { return trace.calls[id].span.start; };
    if (copy.direction == trace::Direction::h2d) {
        const auto own = std::ranges::lower_bound(calls, facts.held.start, {}, start);
        const Nanos before =
            own != calls.begin() ? trace.calls[*(own - 1)].span.end : facts.held.start - wanted;
        const bool is_in_a_callback =
            copy.span.start - facts.held.start > wanted / 2 && facts.held.start - before < wanted / 2;
        if (is_in_a_callback) return {std::max(facts.held.end, copy.span.start - wanted), copy.span.start};
        return {std::clamp(before, facts.held.start - wanted, facts.held.start), facts.held.start};
    }
    const Nanos arrived = std::max(copy.span.end, facts.held.end);
    const auto next = std::find_if(std::ranges::upper_bound(calls, arrived, {}, start), calls.end(),
                                   [&](Id<trace::Call> id) {
                                       return trace.calls[id].kind != trace::CallKind::wait &&
                                              trace.calls[id].kind != trace::CallKind::host_callback;
                                   });
    return {arrived, std::min(arrived + wanted, next != calls.end() ? start(*next) : arrived + wanted)};
}

}  // namespace

void hidden_staging(Inquiry& inquiry) {
    const StagingBlocks blocks(inquiry);
    const auto is_staged = [&](const trace::Copy& copy, const CopyFacts& facts) {
        return copy.bytes >= 1_MiB && copy.call && blocks.stages(copy, facts);
    };
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_staged))) {
        const GroupSums sum = inquiry.sums(group);
        Candidate candidate = inquiry.candidate("hidden-staging", std::move(group));
        Nanos staging{};
        std::vector<Cut> spans;
        for (const std::uint32_t row : candidate.copies.rows) {
            const trace::Copy& copy = inquiry.trace.copies[row];
            // The driver's pageable path is the same CPU copy.
            const trace::Span room = room_for_staging(
                inquiry, row, inquiry.subject.costs.pageable_copy(copy.direction, copy.bytes));
            staging += std::max(room.duration(), Nanos::zero());
            candidate.edits.cuts.push_back({inquiry.subject.copies[row].process, room});
            spans.push_back({inquiry.subject.copies[row].process,
                             {std::min(room.start, copy.span.start), std::max(room.end, copy.span.end)}});
        }
        std::erase_if(candidate.edits.cuts,
                      [](const Cut& cut) { return cut.span.duration() <= Nanos::zero(); });
        candidate.stretch = inquiry.stretch_of(spans);
        candidate.finding.summary = fmt::format(
            "{} passes {} ({}) through a pinned buffer of its own, with a CPU copy that no trace shows.",
            trace::name(candidate.finding.framework), sum.noun, format_bytes(sum.bytes));
        candidate.finding.evidence = {
            fmt::format("The GPU's part ran at {} GB/s. With the CPU's, inferred as at least {}, it is {} "
                        "GB/s or less.",
                        format_number(gb_per_s(sum.bytes, sum.device_time).value_or(0)),
                        format_duration(staging),
                        format_number(gb_per_s(sum.bytes, sum.device_time + staging).value_or(0))),
            "The framework allocated the pinned block itself, inside the copying call or on its own thread."};
        inquiry.weigh({std::move(candidate)});
    }
}

}  // namespace pinscope::analysis::check
