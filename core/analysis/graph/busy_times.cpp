#include "core/analysis/graph/busy_times.hpp"

#include "core/analysis/near_search.hpp"

namespace pinscope::analysis {

// Nearly all work comes after all that is there, or just before its end.
BusyTimes::Place BusyTimes::first_ending_from(Nanos time) const {
    const auto ends_from = [&](const Run& run) { return run.span.end >= time; };
    const auto page = gallop(pages_.rbegin() + 1, pages_.rend(), [&](const auto& it) {
                          return ends_from(it.back());
                      }).base();
    return {static_cast<std::size_t>(page - pages_.begin()),
            static_cast<std::size_t>(page->rend() - gallop(page->rbegin(), page->rend(), ends_from))};
}

Nanos BusyTimes::take(Nanos from, Nanos amount, TaskId task) {
    constexpr std::ptrdiff_t most_in_a_page = 256;
    const auto row_in = [](auto& rows, std::size_t row) {
        return rows.begin() + static_cast<std::ptrdiff_t>(row);
    };
    const Place first = first_ending_from(from);
    Place last = first;
    trace::Span taken{from, from};
    for (; !is_end(last) && run_at(last).span.start < taken.end + amount; last = after(last)) {
        const trace::Span busy = run_at(last).span;
        amount -= std::max(busy.start - taken.end, Nanos::zero());
        taken = {std::min(taken.start, busy.start), std::max(taken.end, busy.end)};
    }
    taken.end += amount;

    // One run takes the place of those that it met.
    auto& page = pages_[first.page];
    if (last.page != first.page) {
        pages_[last.page].erase(pages_[last.page].begin(), row_in(pages_[last.page], last.row));
        pages_.erase(row_in(pages_, first.page + 1), row_in(pages_, last.page));
        last.row = page.size();
    }
    page.insert(page.erase(row_in(page, first.row), row_in(page, last.row)), {taken, task});
    if (std::ssize(page) > most_in_a_page) {
        std::vector<Run> older(page.begin(), page.begin() + most_in_a_page / 2);
        page.erase(page.begin(), page.begin() + most_in_a_page / 2);
        pages_.insert(row_in(pages_, first.page), std::move(older));
    }
    return taken.end;
}

}  // namespace pinscope::analysis
