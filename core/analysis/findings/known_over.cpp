#include "core/analysis/findings/known_over.hpp"

#include <ranges>

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

using trace::CallKind;

KnownOver::KnownOver(const trace::Trace& trace) : trace_(&trace), returns_(trace.processes.size()) {
    add_returns();
    add_named_waits();
}

void KnownOver::add_returns() {
    const auto add = [&](const trace::Call& call) {
        returns_[trace_->process_of(call).index].push_back(call.span.end);
    };
    for (const auto& call : trace_->calls) {
        const CallKind kind = call.kind;
        if (kind == CallKind::wait || kind == CallKind::poll || kind == CallKind::copy ||
            kind == CallKind::free || kind == CallKind::unpin)
            add(call);
    }
    for (const auto& copy : trace_->copies) {
        if (copy.call && copy.host_kind == trace::HostKind::pageable) add(trace_->calls[copy.call]);
    }
    // What it waited for outside a stretch was not seen.
    for (const auto& stretch : trace_->stretches) returns_[stretch.process.index].push_back(stretch.span.end);
    for (auto& times : returns_) std::ranges::sort(times);
}

void KnownOver::add_named_waits() {
    for (const trace::CallTarget& target : trace_->targets) {
        const trace::Call& call = trace_->calls[target.call];
        if ((call.kind != CallKind::wait && call.kind != CallKind::poll) || call.error) continue;
        // A wait for an event is one for its stream, as that was when the event was recorded.
        const trace::CallTarget* named = target.event ? trace_->target_of(target.event) : &target;
        if (named == nullptr) continue;
        const Wait wait{.covers_until = trace_->calls[named->call].span.start, .over = call.span.end};
        if (named->stream) {
            by_stream_[named->stream].push_back(wait);
        } else if (named->context != 0) {
            by_context_[{trace_->process_of(call), named->context}].push_back(wait);
        }
    }
    const auto finish = [](Waits& waits) {
        std::ranges::sort(waits, {}, &Wait::covers_until);
        Nanos first = Nanos::max();
        for (Wait& wait : std::views::reverse(waits)) first = wait.over = std::min(first, wait.over);
    };
    std::ranges::for_each(std::views::values(by_stream_), finish);
    std::ranges::for_each(std::views::values(by_context_), finish);
}

Nanos KnownOver::time_of(const trace::Copy& copy) const {
    const trace::Stream& stream = trace_->streams[copy.stream];
    const Nanos queued = copy.call ? trace_->calls[copy.call].span.end : copy.span.start;
    const auto named_in = [&](const auto& all, const auto& key) {
        const auto waits = all.find(key);
        if (waits == all.end()) return Nanos::max();
        const auto first = std::ranges::lower_bound(waits->second, queued, {}, &Wait::covers_until);
        return first != waits->second.end() ? first->over : Nanos::max();
    };
    const auto& returns = returns_[stream.process.index];
    const auto later = std::ranges::lower_bound(returns, std::max(queued, copy.span.end - clock_error));
    return std::min({later != returns.end() ? *later : Nanos::max(), named_in(by_stream_, copy.stream),
                     named_in(by_context_, std::pair(stream.process, stream.context))});
}

}  // namespace pinscope::analysis
