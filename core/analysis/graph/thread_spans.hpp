#pragma once

#include "core/analysis/near_search.hpp"
#include "core/model/trace.hpp"

namespace pinscope::analysis {

/// Times of each thread, for asking how much of a span they cover. Questions in order of time are cheapest.
class ThreadSpans {
public:
    /// Of rows with a thread and a span, in any order. Time that several cover counts once.
    ThreadSpans(std::size_t threads, const auto& rows) : by_thread_(threads) {
        for (const auto& row : rows) by_thread_[row.thread.index].spans.push_back(row.span);
        for (auto& [spans, last_found] : by_thread_) {
            trace::sort_by(spans, &trace::Span::start);
            Nanos reached = Nanos::min();
            for (trace::Span& span : spans) {
                span = {std::max(span.start, reached), std::max(span.end, reached)};
                reached = span.end;
            }
        }
    }

    Nanos within(trace::Id<trace::Thread> thread, trace::Span span) {
        auto& [spans, last_found] = by_thread_[thread.index];
        Nanos time{};
        if (spans.empty() || span.end <= span.start) return time;
        for (auto next = search_near(spans, last_found, [&](trace::Span it) { return it.end <= span.start; });
             next != spans.end() && next->start < span.end; ++next)
            time += next->overlap(span);
        return time;
    }

private:
    struct OfThread {
        std::vector<trace::Span> spans;
        std::ptrdiff_t last_found = 0;
    };
    std::vector<OfThread> by_thread_;
};

}  // namespace pinscope::analysis
