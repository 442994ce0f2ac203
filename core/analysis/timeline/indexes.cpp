#include "core/analysis/timeline/indexes.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/analysis/near_search.hpp"

namespace pinscope::analysis {

namespace {

/// By the number of bits in a gap's length.
using GapCounts = std::array<std::size_t, 64>;

std::ptrdiff_t bits_in(Nanos gap) {
    return static_cast<std::ptrdiff_t>(
        std::bit_width(static_cast<std::uint64_t>(std::max(gap, Nanos::zero()).count())));
}

GapCounts count_gaps(const auto& entries) {
    GapCounts counts{};
    for (std::size_t at = 1; at < entries.size(); ++at)
        ++*(counts.begin() + bits_in(entries[at].span.start - entries[at - 1].span.end));
    return counts;
}

}  // namespace

void SpanIndex::finish_unfolded() {
    trace::sort_by(entries_, [](const Entry& entry) { return entry.span.start; });
    Nanos reached = Nanos::min();
    for (Entry& entry : entries_) entry.span.end = reached = std::max(reached, entry.span.end);
}

void SpanIndex::finish() {
    finish_unfolded();

    // A level is kept only if it halves the one before, so all of them take no more room than the entries.
    const std::vector<Entry>* finer = &entries_;
    GapCounts gaps = count_gaps(entries_);
    for (Nanos gap(64); finer->size() > 64 && gap < Nanos::max() / 4; gap *= 4) {
        if (2 * (1 + std::accumulate(gaps.begin() + bits_in(gap), gaps.end(), std::size_t{0})) >
            finer->size())
            continue;
        // Joining what is wide enough to see would hide it.
        std::vector<Entry> level;
        bool may_join = false;
        for (const Entry& entry : *finer) {
            const bool is_narrow = entry.number == several || entry.span.duration() < gap;
            if (may_join && is_narrow && entry.span.start - level.back().span.end < gap) {
                level.back() = {{level.back().span.start, entry.span.end}, several};
            } else {
                level.push_back(entry);
            }
            may_join = is_narrow;
        }
        if (2 * level.size() > finer->size()) continue;
        finer = &(folded_[gap] = std::move(level));
        gaps = count_gaps(*finer);
    }
}

std::vector<SpanIndex::Piece> SpanIndex::pieces(trace::Span view, Nanos pixel) const {
    pixel = std::max(pixel, Nanos(1));
    const auto coarser = folded_.upper_bound(pixel);
    const auto& level = coarser == folded_.begin() ? entries_ : std::prev(coarser)->second;
    std::vector<Piece> shown;
    auto at = std::ranges::partition_point(level, [&](const Entry& it) { return it.span.end < view.start; });
    while (at != level.end() && at->span.start <= view.end) {
        const Nanos next_pixel = std::max(at->span.start, view.start) + pixel;
        auto next = gallop(at + 1, level.end(), [&](const Entry& it) { return it.span.start < next_pixel; });
        // The last of these may be wide, and then stands alone.
        if (next - at > 1 && (next - 1)->span.end - (next - 2)->span.end > 2 * pixel) --next;
        const bool is_one = next - at == 1 && at->number != several;
        shown.push_back(
            {{at->span.start, (next - 1)->span.end}, is_one ? std::optional(at->number) : std::nullopt});
        at = next;
    }
    return shown;
}

std::optional<SpanIndex::Piece> SpanIndex::after(Nanos time) const {
    const auto next =
        std::ranges::partition_point(entries_, [&](const Entry& it) { return it.span.start <= time; });
    return next != entries_.end() ? std::optional(Piece{next->span, next->number}) : std::nullopt;
}

std::optional<SpanIndex::Piece> SpanIndex::before(Nanos time) const {
    const auto next =
        std::ranges::partition_point(entries_, [&](const Entry& it) { return it.span.start < time; });
    return next != entries_.begin() ? std::optional(Piece{(next - 1)->span, (next - 1)->number})
                                    : std::nullopt;
}

bool SpanIndex::overlaps(trace::Span span) const {
    const auto last = before(span.end);
    return last && last->span.end > span.start;
}

void TrafficCurve::add(trace::Span span, Bytes bytes) {
    const Nanos time = std::max(span.duration(), Nanos(1));
    const double rate = bytes.as_double() / as_double(time);
    if (rate <= 0) return;
    points_.push_back({span.start, rate});
    points_.push_back({span.start + time, -rate});
}

void TrafficCurve::finish() {
    trace::sort_by(points_, &Point::time);
    double rate = 0;
    double total = 0;
    std::int64_t running = 0;
    Nanos last = points_.empty() ? Nanos() : points_.front().time;
    for (Point& point : points_) {
        total += rate * as_double(point.time - std::exchange(last, point.time));
        running += point.bytes > 0 ? 1 : -1;
        rate = running > 0 ? rate + point.bytes : 0;  // Rounding must not leave a trickle.
        point.bytes = total;
    }
    for (std::size_t at = stride; at < points_.size(); at += stride) signposts_.push_back(points_[at]);
}

std::vector<double> TrafficCurve::rates(trace::Span view, int columns) const {
    std::vector<double> all;
    const double width = std::max(as_double(view.duration()), 1.0) / columns;
    auto signpost = std::ranges::upper_bound(signposts_, view.start, {}, &Point::time);
    double earlier = 0;
    for (int edge = 0; edge <= columns; ++edge) {
        const double offset = edge * width;
        const auto since_view = [&](const Point& point) { return as_double(point.time - view.start); };
        const auto is_passed = [&](const Point& point) { return since_view(point) <= offset; };
        signpost = gallop(signpost, signposts_.end(), is_passed);
        // Where the signposts are close enough, the points between them stay out of the cache.
        const bool is_dense = signpost != signposts_.begin() && signpost != signposts_.end() &&
                              10 * as_double(signpost->time - (signpost - 1)->time) < width;
        const auto first = points_.begin() + stride * (signpost - signposts_.begin());
        const auto next = is_dense ? signpost
                                   : std::partition_point(
                                         first, first + std::min(stride, points_.end() - first), is_passed);
        const bool has_earlier = is_dense || next != points_.begin();
        double bytes = has_earlier ? (next - 1)->bytes : 0;
        if (is_dense || (has_earlier && next != points_.end()))
            bytes = std::lerp(bytes, next->bytes,
                              (offset - since_view(*(next - 1))) / as_double(next->time - (next - 1)->time));
        if (edge > 0) all.push_back((bytes - earlier) / width);
        earlier = bytes;
    }
    return all;
}

}  // namespace pinscope::analysis
