#include "core/analysis/timeline.hpp"

#include <random>

#include "core/analysis/near_search.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/constructed.hpp"

namespace pinscope::test {
namespace {

TEST(SpanIndex, OverlapsALongSpanBehindAShortOneButNoneThatItOnlyTouches) {
    analysis::SpanIndex index;
    index.add({2s, 3s});
    index.add({1s, 9s});
    index.finish_unfolded();
    EXPECT_TRUE(index.overlaps({5s, 6s}));
    EXPECT_FALSE(index.overlaps({0s, 1s}));
    EXPECT_FALSE(index.overlaps({9s, 10s}));
}

TEST(SpanIndex, AtAnyZoomHidesNothingInventsNothingAndStaysSmall) {
    std::mt19937 random(3);  // NOLINT(cert-msc51-cpp)
    std::vector<trace::Span> spans;
    analysis::SpanIndex index;
    for (Nanos now{}; spans.size() < 20'000; now = spans.back().end) {
        const Nanos start = now + Nanos(random() >> (12 + random() % 20));
        index.add({start, start + Nanos(random() >> (12 + random() % 20))},
                  static_cast<std::uint32_t>(spans.size()));
        spans.push_back(index.before(Nanos::max())->span);
    }
    index.finish();
    for (Nanos pixel = 1ns; pixel < 1s; pixel *= 3) {
        const trace::Span view{spans[5000].start, spans[5000].start + 100 * pixel};
        const auto pieces = index.pieces(view, pixel);
        EXPECT_LE(pieces.size(), 202U);
        for (std::uint32_t number = 5000; number < spans.size() && spans[number].start <= view.end;
             ++number) {
            const trace::Span span = spans[number];
            const auto holder = std::ranges::find_if(pieces, [&](const auto& it) {
                return it.span.start <= span.start && span.end <= it.span.end;
            });
            ASSERT_NE(holder, pieces.end());
            ASSERT_TRUE(span.duration() <= 3 * pixel || holder->number == number) << pixel.count();
        }
        for (const auto& piece : pieces) {
            const auto next = std::ranges::lower_bound(spans, piece.span.start, {}, &trace::Span::start);
            for (auto it = next; it + 1 != spans.end() && (it + 1)->end <= piece.span.end; ++it)
                ASSERT_LE((it + 1)->start - it->end, pixel);
        }
    }
}

TEST(TrafficCurve, SpreadsEachTransferOverItsSpan) {
    analysis::TrafficCurve curve;
    curve.add({100ns, 300ns}, 400_B);
    curve.add({200ns, 250ns}, 100_B);
    curve.finish();
    EXPECT_THAT(curve.rates({0ns, 400ns}, 4), ElementsAre(0, 2, 3, 0));
}

TEST(Timeline, HasRowsForTrafficStreamsThreadsAndRangesAndLinksACallToItsCopy) {
    Constructed program;
    program.at(4, "")
        .copy(trace::Direction::h2d, trace::HostKind::pageable, 1_MiB, 100us)
        .range("inner")
        .kernel(1us)
        .range("outer");
    const analysis::Timeline timeline(program.document().recording->trace,
                                      analysis::Timeline::Rows::by_place);
    std::vector<std::string> names;
    for (const auto& row : timeline.rows()) names.push_back(row.name);
    EXPECT_THAT(names, ElementsAre("link up", "GPU 0 stream 7", "thread 1", "ranges of 1", "ranges of 1"));
    const analysis::TimelineItem copy{analysis::TimelineItem::Kind::copy, 0};
    EXPECT_EQ(timeline.partner(timeline.partner(copy).value()), copy);
    EXPECT_EQ(timeline.details(copy),
              "1 MiB pageable: 100 µs to upload, 10.5 GB/s; queued by cuMemcpy; at train.py:4");
}

TEST(NearSearch, FindsThePartitionPointFromAnyStart) {
    for (std::vector<int> rows; rows.size() < 20; rows.push_back(static_cast<int>(rows.size()))) {
        for (int wanted = 0; wanted <= std::ssize(rows); ++wanted) {
            for (std::ptrdiff_t start = 0; start < 22; ++start) {
                std::ptrdiff_t last_found = start;
                const auto found =
                    analysis::search_near(rows, last_found, [&](int row) { return row < wanted; });
                ASSERT_EQ(found - rows.cbegin(), wanted) << rows.size() << ' ' << start;
            }
        }
    }
}

}  // namespace
}  // namespace pinscope::test
