#include "core/analysis/host_causes.hpp"

namespace pinscope::analysis {
namespace {

class CauseRows {
public:
    explicit CauseRows(const trace::Code& code) : code_(&code) {}

    void add(const Activity& activity, Nanos time) {
        const auto site = code_->site_of(activity.stack);
        Row& row = rows_[activity.is_in_loader() ? Key{{}, {}, true} : Key{site, activity.range, false}];
        row.cause.time += time;
        if (activity.is_waiting()) row.cause.waiting += time;
        row.cause.range = activity.range;
        row.cause.loader =
            std::max(row.cause.loader, std::min(activity.loader, Activity::Loader::from_workers));
        if (site) row.by_stack[activity.stack] += time;
    }

    std::vector<HostCause> longest_first() && {
        std::vector<HostCause> all;
        for (auto& [key, row] : rows_) {
            std::map<std::string_view, Nanos> by_callee;
            Nanos longest{};
            for (const auto& [stack, time] : row.by_stack) {
                const auto callee = callee_of(*code_, code_->stacks[stack]);
                const Nanos sum = by_callee[callee ? std::string_view(code_->frames[callee].function) : ""] +=
                    time;
                if (sum <= longest) continue;
                longest = sum;
                row.cause.site = code_->site_of(stack);
                row.cause.stack = stack;
                row.cause.inside = 2 * sum > row.cause.time ? callee : trace::Id<trace::Frame>{};
            }
            all.push_back(row.cause);
        }
        std::ranges::stable_sort(all, std::greater(), &HostCause::time);
        return all;
    }

private:
    using Key = std::tuple<trace::Id<trace::Site>, trace::TextId, bool>;
    struct Row {
        HostCause cause;
        std::map<trace::Id<trace::Stack>, Nanos> by_stack;
    };

    const trace::Code* code_;
    std::map<Key, Row> rows_;
};

}  // namespace

std::vector<HostCause> host_causes(const trace::Trace& trace, const HostActivity& host,
                                   std::span<const PathPiece> pieces) {
    CauseRows rows(trace.code);
    for (const PathPiece& piece : pieces) {
        const auto* call = trace.calls.find(piece.call);
        Nanos left = piece.span.duration();
        if (call != nullptr && piece.is_between_calls) {
            for (const Activity& activity : host.within(host.with_lines(call->thread), piece.span)) {
                const Nanos time = std::min(activity.span.overlap(piece.span), left);
                rows.add(activity, time);
                left -= time;
            }
        }
        const bool is_in_call = call != nullptr && !piece.is_between_calls;
        if (left > Nanos::zero())
            rows.add({.span = piece.span, .stack = is_in_call ? call->stack : trace::Id<trace::Stack>{}},
                     left);
    }
    return std::move(rows).longest_first();
}

}  // namespace pinscope::analysis
