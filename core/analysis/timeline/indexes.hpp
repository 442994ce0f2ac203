#pragma once

#include "core/model/trace.hpp"

// Indexes that answer for a view in time that depends on its pixels, and not on the number of events.
namespace pinscope::analysis {

/// Spans, each with a number, that fold together where they are too close to tell apart.
class SpanIndex {
public:
    struct Piece {
        trace::Span span;
        std::optional<std::uint32_t> number;  ///< None for several, folded.
    };

    void reserve(std::size_t spans) { entries_.reserve(spans); }
    void add(trace::Span span, std::uint32_t number = 0) { entries_.push_back({span, number}); }
    /// After the last add().
    void finish();
    /// In place of finish(), for spans that are searched and never drawn.
    void finish_unfolded();

    /// What shows within the view. No two pieces start within `pixel` of each other.
    [[nodiscard]] std::vector<Piece> pieces(trace::Span view, Nanos pixel) const;
    /// The first span that starts after the time, or the last before it.
    [[nodiscard]] std::optional<Piece> after(Nanos time) const;
    [[nodiscard]] std::optional<Piece> before(Nanos time) const;
    /// Spans that only touch do not overlap.
    [[nodiscard]] bool overlaps(trace::Span span) const;

private:
    struct Entry {
        trace::Span
            span;  ///< Once finished, it ends no earlier than the one before, so both ends can be searched.
        std::uint32_t number = 0;
    };
    static constexpr std::uint32_t several = trace::Id<Entry>::none;

    std::vector<Entry> entries_;
    std::map<Nanos, std::vector<Entry>> folded_;  ///< By the gap under which neighbours were joined.
};

/// Bytes moved by any time, each transfer's spread evenly over its span.
class TrafficCurve {
public:
    void reserve(std::size_t spans) { points_.reserve(2 * spans); }
    void add(trace::Span span, Bytes bytes);
    void finish();

    /// GB/s in each of `columns` equal parts of the view. Their edges may be off by a tenth of one.
    [[nodiscard]] std::vector<double> rates(trace::Span view, int columns) const;

private:
    struct Point {
        Nanos time;
        double bytes = 0;  ///< Until finished, the change in the rate.
    };
    static constexpr std::ptrdiff_t stride = 64;

    std::vector<Point> points_;
    std::vector<Point> signposts_;  ///< Every stride-th point, which together fit in the cache.
};

}  // namespace pinscope::analysis
